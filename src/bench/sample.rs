//! Choosing a box of a world, and copying it.

use std::fmt;

use super::error::{Error, Result};
use crate::glam::{DVec3, I64Vec3, UVec2};
use crate::octree::{self, Level, Node, Point, Region, Snapshot, Store, Voxel};
use crate::world::render::{Camera, View};
use crate::world::{Palette, Scene, World};

/// The most voxels in a box that is chosen.
const MAX_CHOSEN_VOXELS: u128 = 1 << 25;

/// A copy of one box of a world, with its crossings and without its instances.
pub struct Sample {
    region: Region,
    /// The box's voxels, in `[x][y][z]` order.
    pub(super) dense: Vec<Voxel>,
    pub(super) voxels: Snapshot,
    pub(super) palette: Palette,
    camera: Camera,
    memory_bytes: usize,
}

impl Sample {
    /// The most voxels that a box may have.
    pub const MAX_VOXELS: u128 = 1 << 28;
    /// The size of the picture whose rays are cast.
    pub const PICTURE: UVec2 = UVec2::new(1280, 720);

    /// All that is stored, or else 2^25 voxels at the surface near its middle. In a generated world
    /// that has nothing stored, they are around the spawn point.
    pub fn choose(world: &mut World) -> Result<Self> {
        let stored = world.stored();
        let is_generated = world.recipe().is_some();
        let (bounds, middle) = match stored.bounds()? {
            Some(bounds) => (bounds, surface_in(stored.reader().root(), bounds)?),
            None if is_generated => {
                (Region::ALL, world.camera(&View::default(), Self::PICTURE)?.eye().voxel())
            }
            None => return Err(Error::Empty),
        };
        Self::of(world, part_of(bounds, middle, MAX_CHOSEN_VOXELS))
    }

    /// The voxels in `region`, which are generated if need be.
    pub fn of(world: &mut World, region: Region) -> Result<Self> {
        if region.volume() > Self::MAX_VOXELS {
            return Err(Error::TooLarge { voxels: region.volume(), limit: Self::MAX_VOXELS });
        }
        world.generate(region)?;
        let source = world.snapshot().reader();
        let mut dense = vec![Voxel::AIR; region.volume() as usize];
        source.read(region, &mut dense)?;

        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty)?;
        edit.write(region, &dense)?;
        if source.root().summary()?.has_crossings() {
            let blocks = edit.snapshot()?.reader();
            let add_crossings = |chunk: &mut octree::Chunk<Voxel>| {
                let own = chunk.region();
                blocks.read(own, chunk.values_mut())?;
                source.crossings(own, |edge, crossing| chunk.set_crossing(edge, crossing))
            };
            edit.write_chunks(chunks_of(region), add_crossings, |voxel| Ok(Some(voxel)))?;
        }
        let voxels = edit.finish()?;
        store.collect()?;

        let bounds = voxels.bounds()?.ok_or(Error::Empty)?;
        let half_size = bounds.size().as_dvec3() / 2.0;
        let towards = DVec3::new(-0.5, -0.55, -0.7);
        let eye =
            Point::from(bounds.min()) + (half_size - towards * 1.5 * (half_size.length() + 1.0));
        let camera = Camera::new(eye, towards)?;
        let palette = world.palette().clone();
        Ok(Self { region, dense, voxels, palette, camera, memory_bytes: store.memory_bytes() })
    }

    /// The box that was copied.
    pub fn region(&self) -> Region {
        self.region
    }

    /// What the copy takes in memory, with its table.
    pub fn memory_bytes(&self) -> usize {
        self.memory_bytes
    }

    /// The copy, for timing a renderer on it.
    pub fn scene(&self) -> Scene {
        Scene::new(self.voxels.clone(), self.palette.clone())
    }

    /// The camera whose rays are cast, which looks down on the copy from outside.
    pub fn camera(&self) -> Camera {
        self.camera
    }
}

impl fmt::Debug for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sample").field("region", &self.region).finish_non_exhaustive()
    }
}

/// The corner of each chunk that a box touches.
pub(super) fn chunks_of(region: Region) -> impl Iterator<Item = I64Vec3> {
    let chunks = region.rounded_to_chunks();
    let along =
        move |axis| (chunks.min()[axis]..chunks.max()[axis]).step_by(octree::CHUNK_SIDE as usize);
    along(0)
        .flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| I64Vec3::new(x, y, z))))
}

/// The part of `bounds` around `middle` that is left when its longest side has been halved often enough.
pub(super) fn part_of(bounds: Region, middle: I64Vec3, max_voxels: u128) -> Region {
    let mut size = bounds.size();
    while Region::clamped([0; 3], size).volume() > max_voxels {
        // Worlds are wider than they are high.
        let longest = (size * I64Vec3::new(1, 2, 1)).max_position();
        size[longest] = (size[longest] + 1) / 2;
    }
    let min = (middle - size / 2).clamp(bounds.min(), bounds.max() - size);
    Region::clamped(min, min + size)
}

/// A place where visible voxels meet others, near the middle of `bounds`.
fn surface_in(mut node: Node<'_>, bounds: Region) -> octree::Result<I64Vec3> {
    let middle = bounds.min() + bounds.size() / 2;
    while node.level() > Level::VOXEL {
        let mut best = None;
        for child in node.children()? {
            let summary = child.summary()?;
            let region = child.region();
            let is_buried = !(summary.has_air() || summary.has_unset());
            let gap = (middle.clamp(region.min(), region.max()) - middle).abs().max_element();
            // Of two that are alike the later is taken, which is never the lower.
            if summary.coverage() > 0 && best.is_none_or(|(rank, _)| (is_buried, gap) <= rank) {
                best = Some(((is_buried, gap), child));
            }
        }
        let Some((_, child)) = best.filter(|_| node.bud().is_none()) else { break };
        node = child;
    }
    // The top of a bud is as near to the surface as it gets.
    let region = node.region();
    Ok(middle.clamp(region.min(), region.max() - 1).with_y(region.max().y - 1))
}
