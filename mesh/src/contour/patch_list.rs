//! Finding the patches that have any surface.

use budwood_octree::backend::Patch;
use budwood_octree::{Level, Node, Reader, Region, Summary};
use glam::{DVec3, I64Vec3};
use hashbrown::HashMap;

use crate::error::{Error, Result};

/// A level surface that reached this many patches would have twice too many faces.
const MAX_PATCHES: usize = 1 << 18;
/// The widest surface, in voxels. Beyond this, an `f64` cannot hold a vertex exactly.
const MAX_WIDTH: i64 = 1 << 40;
const TILE_LEVEL: Level = Level::new(8).expect("a level");
const DENSE_TILE_LEVEL: Level = Level::new(7).expect("a level");
/// Half of all that a tile could have. That bounds what a thread holds at full detail.
const MAX_TILE_PATCHES: usize = 256;
/// More than the triangles of a tile reach beyond it.
const TILE_OVERLAP: i64 = 4;
/// The side of the small patches that cover the surroundings of a few cells.
const SMALL_SIDE: i64 = 8;

/// What is to be meshed.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) region: Region,
    /// Whether the surface is capped at the region's walls.
    pub(crate) is_closed: bool,
    /// Whether the surface is that of water and glass, and not of ground.
    pub(crate) is_of_open_materials: bool,
}

/// The patches to fit for one surface.
pub(crate) struct PatchList {
    pub(crate) scope: Scope,
    /// Each is the part of one node that lies in the region. They come in the order of a walk.
    pub(super) patches: Vec<Region>,
}

impl PatchList {
    pub(crate) fn new(reader: &Reader, scope: Scope) -> Result<Self> {
        Self::of_parts(reader, scope, |node| node.intersection(scope.region))
    }

    /// The patches of part of the surface. `part_of` gives what is wanted of a node's box, within the region.
    pub(crate) fn of_parts(
        reader: &Reader,
        scope: Scope,
        part_of: impl Fn(Region) -> Option<Region>,
    ) -> Result<Self> {
        let mut patches = Vec::new();
        let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
        // Larger nodes count too: a walk along a huge hidden face could find nothing, for ever.
        for _ in 0..8 * MAX_PATCHES {
            let Some(node) = pending.pop() else { return Ok(Self { scope, patches }) };
            let Some(part) = part_of(node.region()) else { continue };
            if !scope.may_have_faces(reader, node)? {
                continue;
            }
            if node.level().side() > Patch::MAX_SIDE {
                pending.extend(node.children()?.into_iter().rev());
            } else if patches.len() < MAX_PATCHES {
                patches.push(part);
            } else {
                break;
            }
        }
        Err(Error::TooLarge)
    }

    /// Small patches that cover the voxels within `reach` of some cells, in groups that do not touch.
    pub(super) fn groups_around(
        scope: Scope,
        cells: impl Iterator<Item = I64Vec3>,
        reach: i64,
    ) -> Vec<Self> {
        let place = |voxel: I64Vec3| voxel.div_euclid(I64Vec3::splat(SMALL_SIDE));
        // The part of each small cube that is wanted.
        let mut left = HashMap::<I64Vec3, Region>::new();
        for cell in cells {
            let wanted = Region::clamped(cell - reach, cell + 2 + reach);
            let Some(wanted) = wanted.intersection(scope.region) else { continue };
            for place in box_of(place(wanted.min()), place(wanted.max() - 1)) {
                let cube = Region::clamped(place * SMALL_SIDE, (place + 1) * SMALL_SIDE);
                let Some(part) = cube.intersection(wanted) else { continue };
                left.entry(place).and_modify(|it| *it = it.union(part)).or_insert(part);
            }
        }
        let mut groups = Vec::new();
        for first in Vec::from_iter(left.keys().copied()) {
            let mut group = Vec::from_iter(left.remove_entry(&first));
            let mut done = 0;
            while let Some(&(place, _)) = group.get(done) {
                let beside = I64Vec3::AXES.iter().flat_map(|&axis| [place + axis, place - axis]);
                group.extend(beside.filter_map(|it| left.remove_entry(&it)));
                done += 1;
            }
            // In one order, a group is reviewed alike however its cells were found.
            group.sort_unstable_by_key(|(place, _)| place.to_array());
            let patches = Vec::from_iter(group.iter().map(|&(_, part)| part));
            groups.extend((done > 0).then_some(Self { scope, patches }));
        }
        groups
    }

    /// Whether a box of positions, which count from `origin`, comes near the wall of any tile.
    pub(crate) fn is_near_tile_wall(origin: I64Vec3, [low, high]: [DVec3; 2]) -> bool {
        let tile = |position: DVec3, margin: i64| {
            DENSE_TILE_LEVEL.corner_of(origin + position.as_i64vec3() + margin)
        };
        tile(low, -TILE_OVERLAP) != tile(high, TILE_OVERLAP)
    }

    pub(crate) fn len(&self) -> usize {
        self.patches.len()
    }

    /// Splits the list into tiles: nodes 256 voxels wide, or their octants where the surface is dense.
    pub(crate) fn tiles(&self) -> Vec<Self> {
        let share = |level: Level| {
            move |a: &Region, b: &Region| level.corner_of(a.min()) == level.corner_of(b.min())
        };
        let tiles = self.patches.chunk_by(share(TILE_LEVEL)).flat_map(|tile| {
            tile.chunk_by(share(if tile.len() > MAX_TILE_PATCHES {
                DENSE_TILE_LEVEL
            } else {
                TILE_LEVEL
            }))
        });
        tiles.map(|patches| Self { scope: self.scope, patches: patches.to_vec() }).collect()
    }

    /// The point for positions to count from: the region's minimum, unless that is too far away.
    pub(crate) fn origin(patch_lists: &[Self], region: Region) -> Result<I64Vec3> {
        let patches = patch_lists.iter().flat_map(|patch_list| &patch_list.patches).copied();
        let Some(bounds) = patches.reduce(Region::union) else { return Ok(region.min()) };
        if (bounds.max() - region.min()).max_element() <= 1 << 32 {
            Ok(region.min())
        } else if bounds.size().max_element() <= MAX_WIDTH {
            Ok(bounds.min())
        } else {
            Err(Error::TooWide(bounds.size().max_element()))
        }
    }
}

impl Scope {
    pub(super) fn patch(self) -> Patch {
        let patch = if self.is_closed { Patch::new().clipped(self.region) } else { Patch::new() };
        if self.is_of_open_materials { patch.of_open_materials() } else { patch }
    }

    fn may_have_faces(self, reader: &Reader, node: Node<'_>) -> Result<bool> {
        let [has_inside, has_outside] = self.sides(node.summary()?);
        if !has_inside || has_outside {
            return Ok(has_inside);
        }
        let min = node.origin();
        let side = node.level().side();
        if self.is_closed && !(self.region.contains(min - 1) && self.region.contains(min + side)) {
            return Ok(true);
        }
        for step in I64Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let next = reader.node_at(min.wrapping_add(step * side), node.level())?;
            if self.sides(next.summary()?)[1] {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a node has voxels inside the surface, and outside it.
    fn sides(self, summary: Summary) -> [bool; 2] {
        let ground = summary.has_ground();
        let open = summary.has_open();
        let (inside, other) =
            if self.is_of_open_materials { (open, ground) } else { (ground, open) };
        [inside, other || summary.has_air() || summary.has_unset()]
    }
}

/// The points of a box, with both corners.
pub(super) fn box_of(low: I64Vec3, high: I64Vec3) -> impl Iterator<Item = I64Vec3> {
    let columns = (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| (x, y)));
    columns.flat_map(move |(x, y)| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z)))
}
