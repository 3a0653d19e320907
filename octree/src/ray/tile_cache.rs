//! A reader's cache of the surface tiles that its rays have needed.
//!
//! Triangles depend on their neighbours, so they are cached by place and not by node. The cache is
//! an octree that grows lazily where rays go, and threads extend it without waiting for each other.
//! Nothing is evicted: a full generation is replaced as a whole.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::tile::{SurfaceTile, is_near};
use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;

/// A generation is replaced by an empty one once it takes this many bytes: about 1.5 million faces.
const MAX_BYTES: usize = if cfg!(test) { 256 << 10 } else { 128 << 20 };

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
    Tile(Box<SurfaceTile>),
    Split(Box<[OnceLock<CacheNode>; 8]>),
}

impl Generation {
    fn new(tree: &Tree) -> Self {
        // Smooth ground bulges out of the root, which takes two levels to grow on every side.
        let root = tree.root;
        let level = Level::new(root.level.get() + 2).unwrap_or(Level::MAX);
        let id = root.id_at(level);
        let cube = Cube::root(level);
        let content = CacheContent::Split(Box::default());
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
        let CacheContent::Split(children) = &place.content else { return Ok(None) };
        let octant = address.octant(place.cube.level);
        if let Some(child) = children[octant].get() {
            return Ok(Some(child));
        }
        let id = tree.children(place.id, place.cube.level)?[octant];
        let child = self.classify(tree, id, place.cube.child(octant))?;
        Ok(Some(children[octant].get_or_init(|| child)))
    }

    #[cold]
    fn classify(&self, tree: &Tree, id: Id, cube: Cube) -> Result<CacheNode> {
        let content = if !is_near(tree, cube)? && id != Id::ABOVE_ROOT {
            CacheContent::Blocks
        } else if cube.level > SurfaceTile::LEVEL {
            self.bytes.fetch_add(size_of::<[OnceLock<CacheNode>; 8]>(), Relaxed);
            CacheContent::Split(Box::default())
        } else if let Some(tile) = SurfaceTile::fit(tree, cube.min())? {
            self.bytes.fetch_add(tile.bytes(), Relaxed);
            CacheContent::Tile(Box::new(tile))
        } else {
            CacheContent::Blocks
        };
        Ok(CacheNode { id, cube, content })
    }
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
