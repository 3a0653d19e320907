//! A reader's cache of the surface tiles that its rays have needed.
//!
//! Triangles depend on their neighbours, so they are cached by place and not by node. The cache is
//! a tree with 64 children a node that grows lazily where rays go, and threads extend it without waiting for each other.
//! Nothing is evicted: a full generation is replaced as a whole.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::tile::{SurfaceTile, is_near};
use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;

/// A generation is replaced by an empty one once it takes this many bytes: about six million faces.
const MAX_BYTES: usize = if cfg!(test) { 256 << 10 } else { 512 << 20 };

/// The tiles of one snapshot. Clones share one cache.
#[derive(Clone, Default)]
pub(crate) struct TileCache(Arc<RwLock<Option<Arc<Generation>>>>);

impl TileCache {
    /// The current generation, which is not full.
    pub(super) fn generation(&self, tree: &Tree) -> Arc<Generation> {
        let usable =
            |generation: &Option<Arc<Generation>>| generation.clone().filter(|it| !it.is_full());
        if let Some(generation) = usable(&self.0.read()) {
            return generation;
        }
        let mut current = self.0.write();
        usable(&current).unwrap_or_else(|| current.insert(Arc::new(Generation::new(tree))).clone())
    }
}

pub(super) struct Generation {
    pub(super) top: CacheNode,
    bytes: AtomicUsize,
}

/// A node of the voxel tree at one place, with the smooth ground that passes through it.
pub(super) struct CacheNode {
    pub(super) id: Id,
    pub(super) cube: Cube,
    pub(super) content: CacheContent,
}

pub(super) enum CacheContent {
    /// No cube is cut.
    Blocks,
    Tile(Box<CachedTile>),
    /// A bit for each of the 4 x 4 x 4 children that may be visible or cut, and all the children. Both are
    /// in the order `x | y << 2 | z << 4`. A child that turns out to be empty loses its bit.
    Split(AtomicU64, Box<[OnceLock<CacheNode>; 64]>),
}

pub(super) struct CachedTile {
    pub(super) surface: SurfaceTile,
    /// A bit for each brick that has a cube which is visible or cut.
    pub(super) occupied: u64,
    /// The id of each brick, and the mask of its visible voxels.
    pub(super) bricks: [(Id, u64); 64],
    /// Whether any voxel is of water, glass or the like.
    pub(super) has_open: bool,
}

impl Generation {
    fn new(tree: &Tree) -> Self {
        // Smooth ground bulges out of the root, which takes two levels to grow on every side.
        let root = tree.root;
        let level = Level::new((root.level.get() + 2).next_multiple_of(2)).unwrap_or(Level::MAX);
        let id = root.id_at(level);
        let cube = Cube::root(level);
        // Damage is for the ray that meets it to report.
        let content = split(occupied_cells(tree, id, cube).unwrap_or(u64::MAX));
        Self { top: CacheNode { id, cube, content }, bytes: AtomicUsize::new(0) }
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) > MAX_BYTES
    }

    /// The child of a split node that holds `address`, or `None` if the node is not split.
    #[inline]
    pub(super) fn below<'a>(
        &self,
        tree: &Tree,
        place: &'a CacheNode,
        address: Address,
    ) -> Result<Option<&'a CacheNode>> {
        let CacheContent::Split(_, children) = &place.content else { return Ok(None) };
        self.child(tree, place, children, cell_index(address, place.cube.level)).map(Some)
    }

    /// One of the `children` of a split node.
    #[inline]
    pub(super) fn child<'a>(
        &self,
        tree: &Tree,
        place: &CacheNode,
        children: &'a [OnceLock<CacheNode>; 64],
        index: usize,
    ) -> Result<&'a CacheNode> {
        match children[index].get() {
            Some(child) => Ok(child),
            None => {
                self.classify(tree, place, index).map(|child| children[index].get_or_init(|| child))
            }
        }
    }

    #[cold]
    fn classify(&self, tree: &Tree, parent: &CacheNode, index: usize) -> Result<CacheNode> {
        let (id, cube) = cell_of(tree, parent.id, parent.cube, index)?;
        let content = if !is_near(tree, cube)? && id != Id::ABOVE_ROOT {
            CacheContent::Blocks
        } else if cube.level > SurfaceTile::LEVEL {
            self.bytes.fetch_add(size_of::<[OnceLock<CacheNode>; 64]>(), Relaxed);
            split(occupied_cells(tree, id, cube)?)
        } else if let Some(surface) = SurfaceTile::fit(tree, cube.min())? {
            self.bytes.fetch_add(surface.bytes() + size_of::<CachedTile>(), Relaxed);
            CacheContent::Tile(Box::new(CachedTile::new(tree, id, cube, surface)?))
        } else {
            CacheContent::Blocks
        };
        let is_empty = match &content {
            CacheContent::Blocks => id.as_bud().is_some_and(|voxel| !voxel.is_visible()),
            CacheContent::Split(occupied, _) => occupied.load(Relaxed) == 0,
            CacheContent::Tile(_) => false,
        };
        if is_empty && let CacheContent::Split(occupied, _) = &parent.content {
            occupied.fetch_and(!(1 << index), Relaxed);
        }
        Ok(CacheNode { id, cube, content })
    }
}

impl CachedTile {
    fn new(tree: &Tree, id: Id, cube: Cube, surface: SurfaceTile) -> Result<Self> {
        let mut bricks = [(id, 0); 64];
        let mut occupied = 0;
        for (index, brick) in bricks.iter_mut().enumerate() {
            let (id, _) = cell_of(tree, id, cube, index)?;
            let visible = match id.as_bud() {
                Some(voxel) => u64::MAX * u64::from(voxel.is_visible()),
                None => tree.nodes().packed(id)?.visible(),
            };
            *brick = (id, visible);
            occupied |= u64::from(visible | surface.cut(index) != 0) << index;
        }
        Ok(Self { surface, occupied, bricks, has_open: tree.summary(id, cube.level)?.has_open() })
    }
}

/// Which of the 4 x 4 x 4 cells of a node of `level` holds an address.
#[inline]
pub(super) fn cell_index(address: Address, level: Level) -> usize {
    let cell = address.bits() >> (level.get() - 2) & 3;
    (cell.x | cell.y << 2 | cell.z << 4) as usize
}

fn split(occupied: u64) -> CacheContent {
    CacheContent::Split(occupied.into(), Box::new([const { OnceLock::new() }; 64]))
}

fn cell_of(tree: &Tree, id: Id, cube: Cube, index: usize) -> Result<(Id, Cube)> {
    let [upper, lower] = [index >> 1, index].map(|bits| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4);
    let half = tree.children(id, cube.level)?[upper];
    Ok((tree.children(half, cube.level.below())?[lower], cube.child(upper).child(lower)))
}

fn occupied_cells(tree: &Tree, id: Id, cube: Cube) -> Result<u64> {
    (0..64).try_fold(0, |mask, index| {
        let (id, cube) = cell_of(tree, id, cube, index)?;
        let is_empty =
            id.as_bud().is_some_and(|voxel| !voxel.is_visible()) && !is_near(tree, cube)?;
        Ok(mask | u64::from(!is_empty) << index)
    })
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{Field, MaterialId, Ray, Region, Store, Voxel};

    #[test]
    fn a_ray_goes_on_through_any_number_of_generations() {
        // A pipe that is closed at its far end.
        let bounds = Region::new([0, -8, -8], [2010, 8, 8]).unwrap();
        let pipe = Field::new([0; 3], bounds, |at: DVec3| {
            let aside = at.y.hypot(at.z);
            (aside - 6.2).max(-(aside - 3.3).max(at.x - 2000.25))
        });
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty).unwrap();
        edit.fill_smooth(&pipe, Voxel::ground(MaterialId::from_u8(1))).unwrap();
        let reader = edit.finish().unwrap().reader();

        let first = reader.tile_cache().generation(reader.tree());
        let hit = reader.cast(&Ray::new([0, 1, 1], DVec3::X).unwrap()).unwrap().unwrap();
        assert!((hit.distance - 2000.25).abs() < 1e-3, "{hit:?}");
        assert!((MAX_BYTES..2 * MAX_BYTES).contains(&first.bytes.load(Relaxed)));
    }
}
