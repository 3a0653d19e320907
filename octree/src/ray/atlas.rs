//! What a reader's rays have found out about its smooth ground.
//!
//! Triangles depend on their neighbours, so they belong to places and not to nodes. The atlas is a
//! tree of places, grown where rays go, which threads extend without waiting for each other.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

use super::tile::{Tile, is_near};
use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, Cube, Level};
use crate::tree::Tree;

/// An edition is replaced by an empty one once it is this large: about 1.5 million faces.
const MOST_BYTES: usize = if cfg!(test) { 256 << 10 } else { 128 << 20 };

/// Clones share all that any of them finds.
#[derive(Clone, Default)]
pub(crate) struct Atlas(Arc<RwLock<Option<Arc<Edition>>>>);

impl Atlas {
    /// The current edition, which is not full.
    pub(super) fn edition(&self, tree: &Tree) -> Arc<Edition> {
        let usable = |edition: &Option<Arc<Edition>>| edition.clone().filter(|it| !it.is_full());
        if let Some(edition) = usable(&self.0.read()) {
            return edition;
        }
        let mut current = self.0.write();
        usable(&current).unwrap_or_else(|| current.insert(Arc::new(Edition::new(tree))).clone())
    }
}

pub(super) struct Edition {
    pub(super) top: Place,
    bytes: AtomicUsize,
}

/// One node of the tree, and what its surroundings make of it.
pub(super) struct Place {
    pub(super) id: Id,
    pub(super) cube: Cube,
    pub(super) form: Form,
}

pub(super) enum Form {
    /// No cube is cut.
    Blocks,
    Tile(Box<Tile>),
    Split(Box<[OnceLock<Place>; 8]>),
}

impl Edition {
    fn new(tree: &Tree) -> Self {
        // Smooth ground bulges out of the root, which takes two levels to grow on every side.
        let root = tree.root;
        let level = Level::new(root.level.get() + 2).unwrap_or(Level::MAX);
        let (id, cube, form) = (root.id_at(level), Cube::root(level), Form::Split(Box::default()));
        Self { top: Place { id, cube, form }, bytes: AtomicUsize::new(0) }
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.load(Relaxed) > MOST_BYTES
    }

    /// The half of a split place that holds `address`, or `None` if the place is not split.
    #[inline]
    pub(super) fn below<'a>(
        &self,
        tree: &Tree,
        place: &'a Place,
        address: Address,
    ) -> Result<Option<&'a Place>> {
        let Form::Split(halves) = &place.form else { return Ok(None) };
        let octant = address.octant(place.cube.level);
        if let Some(half) = halves[octant].get() {
            return Ok(Some(half));
        }
        let id = tree.children(place.id, place.cube.level)?[octant];
        let half = self.survey(tree, id, place.cube.child(octant))?;
        Ok(Some(halves[octant].get_or_init(|| half)))
    }

    #[cold]
    fn survey(&self, tree: &Tree, id: Id, cube: Cube) -> Result<Place> {
        let form = if !is_near(tree, cube)? && id != Id::ABOVE_ROOT {
            Form::Blocks
        } else if cube.level > Tile::LEVEL {
            self.bytes.fetch_add(size_of::<[OnceLock<Place>; 8]>(), Relaxed);
            Form::Split(Box::default())
        } else if let Some(tile) = Tile::fit(tree, cube.min())? {
            self.bytes.fetch_add(tile.bytes(), Relaxed);
            Form::Tile(Box::new(tile))
        } else {
            Form::Blocks
        };
        Ok(Place { id, cube, form })
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::{Field, MaterialId, Ray, Region, Store, Voxel};

    #[test]
    fn a_ray_goes_on_through_any_number_of_editions() {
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

        let first = reader.atlas().edition(reader.tree());
        let hit = reader.cast(&Ray::new([0, 1, 1], DVec3::X).unwrap()).unwrap().unwrap();
        assert!((hit.distance - 2000.25).abs() < 1e-3, "{hit:?}");
        assert!((MOST_BYTES..2 * MOST_BYTES).contains(&first.bytes.load(Relaxed)));
    }
}
