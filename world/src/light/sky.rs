//! Sky light: full under the open sky, and flooded from there by a breadth-first search.
//!
//! Light reaches 14 cells, so a tile is worked out from the cells within 14 of it and needs no other
//! tile. Tiles are therefore made when they are asked for, and an edit only drops them.

use std::collections::VecDeque;
use std::fmt;

use budwood_octree::{Point, Region, Snapshot, Voxel};
use glam::{DVec3, I64Vec2, I64Vec3, Vec3Swizzles};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::flood::TILE_SIDE;
use super::optics::{Optics, optics_by_id};
use super::skyline::{Skyline, shaft};
use crate::error::Result;
use crate::palette::Palette;

/// Stands for the level of an opaque cell. No light is brighter, so none enters.
const OPAQUE: u8 = u8::MAX;
/// How many cells light spreads from the open sky.
const REACH: i64 = SkyLight::FULL as i64 - 1;
/// With more tiles and skylines than this, which take up to 32 MiB, all are forgotten.
const MAX_CACHED: usize = 8192;

/// A view of how much of the sky's light reaches each cell, from 0 to 15: for spawning, or for meshes.
///
/// A cell has level 15 if no opaque cube is in it or above it, however far. From there light loses one
/// level with each step, and is stopped by what stops [block light](super::BlockLight). It is worked out
/// where it is asked for, so it needs no range. It knows nothing of the time of day.
///
/// ```
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{SkyLight, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([0, 9, -99], [99, 10, 99])?), MaterialId::new(1)?)?;
/// edit.finish()?;
///
/// let mut sky = SkyLight::new();
/// sky.update(&world.snapshot(), world.palette())?;
/// assert_eq!([sky.get([-1, 0, 0])?, sky.get([4, 0, 0])?, sky.get([50, 0, 0])?], [15, 10, 0]);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Default)]
pub struct SkyLight {
    voxels: Option<Snapshot>,
    /// What each id does to light.
    optics: Vec<Option<Optics>>,
    palette_revision: Option<u64>,
    /// By their lowest x and z. One that has a tile has all eight neighbours, whose changes drop it.
    shafts: HashMap<I64Vec2, Shaft>,
    /// At least as many as there are tiles and skylines.
    cached: usize,
    revision: u64,
}

/// What is known of the tiles that lie over each other.
struct Shaft {
    skyline: Skyline,
    /// By their lowest y: their cells in `[x][y][z]` order, or none if all are dark.
    tiles: HashMap<i64, Box<[u8]>>,
}

impl SkyLight {
    /// The level under the open sky.
    pub const FULL: u8 = 15;

    /// A view that has seen nothing, and is dark.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the light that of these voxels. Unset voxels count as air.
    ///
    /// It works no light out, but forgets what is over, under and beside each change.
    pub fn update(&mut self, voxels: &Snapshot, palette: &Palette) -> Result<()> {
        if self.palette_revision.replace(palette.revision()) != Some(palette.revision()) {
            let optics = optics_by_id(palette);
            let opacity = |optics: &Option<Optics>| optics.map(|it| it.is_opaque);
            let is_changed = |(id, old): (usize, &Option<Optics>)| {
                old.is_some() && opacity(old) != optics.get(id).and_then(opacity)
            };
            if self.optics.iter().enumerate().any(is_changed) {
                self.voxels = None;
            }
            self.optics = optics;
        }
        // If a comparison fails, the view is left dark, and the next call starts again.
        match self.voxels.take() {
            Some(before) if before.diff(voxels, Region::ALL).is_empty()? => {}
            Some(before) => {
                self.revision += 1;
                self.forget_changes(&before, voxels)?;
            }
            None => {
                self.revision += 1;
                self.forget_all();
            }
        }
        self.voxels = Some(voxels.clone());
        Ok(())
    }

    /// The level in a cell. An opaque one is dark. It fails only on damage in the world's file.
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<u8> {
        self.cell(position.into()).map(|level| if level == OPAQUE { 0 } else { level })
    }

    /// The linear share of the sky's light at a point, from 0 to 1, blended as block light is from the
    /// cells around that are not opaque. For a surface, ask half a cell in front of it.
    pub fn sample(&mut self, point: impl Into<Point>) -> Result<f32> {
        let low = point.into() + DVec3::splat(-0.5);
        let share = low.fraction().as_vec3();
        let mut sum = 0.0;
        let mut total = f32::MIN_POSITIVE;
        for corner in 0..8 {
            let step = I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let level = self.cell(low.voxel().saturating_add(step))?;
            if level != OPAQUE {
                let weight = (1.0 - step.as_vec3() - share).abs().element_product();
                sum += weight * (f32::from(level) / f32::from(Self::FULL));
                total += weight;
            }
        }
        Ok((sum / total).powi(3))
    }

    /// A number that changes whenever this view's light may have.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn forget_all(&mut self) {
        self.shafts.clear();
        self.cached = 0;
    }

    fn forget_changes(&mut self, before: &Snapshot, after: &Snapshot) -> Result<()> {
        let mut changed = Vec::new();
        for &corner in self.shafts.keys() {
            if !before.diff(after, shaft(corner)).is_empty()? {
                changed.push(corner);
            }
        }
        for corner in changed {
            self.shafts.remove(&corner);
            for beside in squares_around(corner) {
                self.shafts.get_mut(&beside).into_iter().for_each(|it| it.tiles.clear());
            }
        }
        self.cached = self.shafts.values().map(|it| 1 + it.tiles.len()).sum();
        Ok(())
    }

    /// A cell's level, or [`OPAQUE`].
    fn cell(&mut self, position: I64Vec3) -> Result<u8> {
        if self.voxels.is_none() || !Region::ALL.contains(position) {
            return Ok(0);
        } else if self.cached > MAX_CACHED {
            self.forget_all();
        }
        let corner = position & -TILE_SIDE;
        let index = (position - corner).dot(I64Vec3::new(TILE_SIDE * TILE_SIDE, TILE_SIDE, 1));
        let level_in = |tile: &[u8]| tile.get(index as usize).copied().unwrap_or(0);
        let shaft = self.shaft_at(corner.xz())?;
        if position.y >= shaft.skyline.height(position.xz()) {
            return Ok(Self::FULL);
        } else if let Some(tile) = shaft.tiles.get(&corner.y) {
            return Ok(level_in(tile));
        }
        let tile = self.light_tile(corner)?;
        let level = level_in(&tile);
        self.shaft_at(corner.xz())?.tiles.insert(corner.y, tile);
        self.cached += 1;
        Ok(level)
    }

    fn shaft_at(&mut self, corner: I64Vec2) -> Result<&mut Shaft> {
        Ok(match self.shafts.entry(corner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let reader = self.voxels.as_ref().expect("a dark view is asked nothing").reader();
                let is_opaque = |voxel| Optics::of(voxel, &self.optics).is_opaque;
                let skyline = Skyline::find(&reader, corner, is_opaque)?;
                self.cached += 1;
                place.insert(Shaft { skyline, tiles: HashMap::new() })
            }
        })
    }

    fn light_tile(&mut self, corner: I64Vec3) -> Result<Box<[u8]>> {
        let mut lowest = i64::MAX;
        for square in squares_around(corner.xz()) {
            lowest = lowest.min(self.shaft_at(square)?.skyline.lowest());
        }
        // The cells next to such a tile are dark too, so a sample need not know which are opaque.
        let (Some(voxels), true) = (&self.voxels, lowest < corner.y + 2 * TILE_SIDE) else {
            return Ok(Box::default());
        };
        let region = Region::clamped(corner - REACH, corner + TILE_SIDE + REACH);
        let mut levels = vec![0; region.volume() as usize];
        let level =
            |voxel: Voxel| if Optics::of(voxel, &self.optics).is_opaque { OPAQUE } else { 0 };
        voxels.reader().read_with(region, &mut levels, level)?;
        let size = region.size();
        let columns = (0..size.x).flat_map(|x| (0..size.z).map(move |z| I64Vec2::new(x, z)));
        let heights = columns.map(|step| step + region.min().xz()).map(|column| {
            let height = self.shafts[&(column & -TILE_SIDE)].skyline.height(column);
            height.saturating_sub(region.min().y).clamp(0, size.y) as usize
        });
        let size = size.to_array().map(|side| side as usize);
        flood(&mut levels, size, &heights.collect::<Vec<_>>());

        let side = TILE_SIDE as usize;
        let [left, bottom, back] = (corner - region.min()).to_array().map(|it| it as usize);
        let rows = (left..left + side).flat_map(|x| (bottom..bottom + side).map(move |y| (x, y)));
        let row = |(x, y): (usize, usize)| &levels[(x * size[1] + y) * size[2] + back..][..side];
        Ok(rows.flat_map(row).copied().collect())
    }
}

/// Lights a box of dark and opaque cells. `heights` tells where the open sky begins, in `[x][z]` order.
fn flood(levels: &mut [u8], size: [usize; 3], heights: &[usize]) {
    let strides = [size[1] * size[2], size[2], 1];
    let index_of = |cell: [usize; 3]| cell[0] * strides[0] + cell[1] * strides[1] + cell[2];
    let mut queue = VecDeque::new();
    for (column, &height) in heights.iter().enumerate() {
        let x = column / size[2];
        let z = column % size[2];
        (height..size[1]).for_each(|y| levels[index_of([x, y, z])] = SkyLight::FULL);
        // Only cells that lie beside a shaded column have anything to give.
        let beside =
            [column.wrapping_sub(size[2]), column.wrapping_sub(1), column + 1, column + size[2]];
        let shade = beside.iter().filter_map(|&it| heights.get(it)).fold(0, |a, &b| a.max(b));
        queue.extend((height..shade).map(|y| [x, y, z]));
    }
    while let Some(cell) = queue.pop_front() {
        let given = levels[index_of(cell)] - 1;
        for axis in 0..3 {
            for along in [cell[axis].wrapping_sub(1), cell[axis] + 1] {
                let mut next = cell;
                next[axis] = along;
                if along < size[axis] && levels[index_of(next)] < given {
                    levels[index_of(next)] = given;
                    queue.push_back(next);
                }
            }
        }
    }
}

/// A square's corner, and those of the eight around it.
fn squares_around(corner: I64Vec2) -> impl Iterator<Item = I64Vec2> {
    (0..9).map(move |it| corner + (I64Vec2::new(it % 3, it / 3) - 1) * TILE_SIDE)
}

impl fmt::Debug for SkyLight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SkyLight").field("cached", &self.cached).finish_non_exhaustive()
    }
}
