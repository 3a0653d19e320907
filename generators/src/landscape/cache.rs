//! A direct-mapped cache of the work that all the chunks of a column share.

use std::sync::{Arc, OnceLock};

use budwood_octree::{CHUNK_SIDE, COARSEST_LOD};
use glam::I64Vec2;
use parking_lot::Mutex;

use super::footprint::Footprint;

/// Recent tiles, and an outline of many more: enough to tell that a chunk is all air or all rock.
pub(crate) struct TileCache<Tile, Outline> {
    tiles: WrappingGrids<Arc<Tile>>,
    outlines: WrappingGrids<Outline>,
}

impl<Tile, Outline: Clone> TileCache<Tile, Outline> {
    pub(crate) fn new() -> Self {
        Self { tiles: WrappingGrids::new([16, 8]), outlines: WrappingGrids::new([64, 32]) }
    }

    /// `make` runs under a lock, so it must not wait for a thread pool.
    pub(crate) fn tile(&self, footprint: Footprint, make: impl FnOnce() -> Tile) -> Arc<Tile> {
        self.tiles.get_or_insert(footprint, || Arc::new(make()))
    }

    pub(crate) fn outline(&self, footprint: Footprint, make: impl FnOnce() -> Outline) -> Outline {
        self.outlines.get_or_insert(footprint, make)
    }
}

/// For each level of detail, a grid that wraps around. It takes no room until it is used.
struct WrappingGrids<T> {
    /// The side of the finest grid, and of the others.
    sides: [i64; 2],
    grids: [OnceLock<Vec<CacheSlot<T>>>; COARSEST_LOD as usize + 1],
}

type CacheSlot<T> = Mutex<Option<(I64Vec2, T)>>;

impl<T: Clone> WrappingGrids<T> {
    fn new(sides: [i64; 2]) -> Self {
        Self { sides, grids: Default::default() }
    }

    fn get_or_insert(&self, Footprint { corner, lod }: Footprint, make: impl FnOnce() -> T) -> T {
        let side = self.sides[usize::from(lod > 0)];
        let slots = self.grids[usize::from(lod)]
            .get_or_init(|| (0..side * side).map(|_| Mutex::new(None)).collect());
        let place = ((corner >> lod) / CHUNK_SIDE).rem_euclid(I64Vec2::splat(side));
        let mut slot = slots[(place.x * side + place.y) as usize].lock();
        slot.take_if(|(known, _)| *known != corner);
        slot.get_or_insert_with(|| (corner, make())).1.clone()
    }
}
