//! What a generator keeps of the work that all the chunks of a column share.

use std::sync::{Arc, OnceLock};

use budwood_octree::{CHUNK_SIDE, COARSEST_LOD};
use glam::I64Vec2;
use parking_lot::Mutex;

use super::footprint::Footprint;

/// Recent tiles, and an outline of many more: enough to tell that a chunk is all air or all rock.
pub(super) struct Memory<Tile, Outline> {
    tiles: Shelves<Arc<Tile>>,
    outlines: Shelves<Outline>,
}

impl<Tile, Outline: Clone> Memory<Tile, Outline> {
    pub(super) fn new() -> Self {
        Self { tiles: Shelves::new([16, 8]), outlines: Shelves::new([64, 32]) }
    }

    /// `make` runs under a lock, so it must not wait for a thread pool.
    pub(super) fn tile(&self, footprint: Footprint, make: impl FnOnce() -> Tile) -> Arc<Tile> {
        self.tiles.recall(footprint, || Arc::new(make()))
    }

    pub(super) fn outline(&self, footprint: Footprint, make: impl FnOnce() -> Outline) -> Outline {
        self.outlines.recall(footprint, make)
    }
}

/// For each level of detail, a grid that wraps around. It takes no room until it is used.
struct Shelves<T> {
    /// The side of the finest grid, and of the others.
    sides: [i64; 2],
    grids: [OnceLock<Vec<Slot<T>>>; COARSEST_LOD as usize + 1],
}

type Slot<T> = Mutex<Option<(I64Vec2, T)>>;

impl<T: Clone> Shelves<T> {
    fn new(sides: [i64; 2]) -> Self {
        Self { sides, grids: Default::default() }
    }

    fn recall(&self, Footprint { corner, lod }: Footprint, make: impl FnOnce() -> T) -> T {
        let side = self.sides[usize::from(lod > 0)];
        let slots = self.grids[usize::from(lod)]
            .get_or_init(|| (0..side * side).map(|_| Mutex::new(None)).collect());
        let place = ((corner >> lod) / CHUNK_SIDE).rem_euclid(I64Vec2::splat(side));
        let mut slot = slots[(place.x * side + place.y) as usize].lock();
        slot.take_if(|(known, _)| *known != corner);
        slot.get_or_insert_with(|| (corner, make())).1.clone()
    }
}
