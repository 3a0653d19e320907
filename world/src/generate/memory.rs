//! What a generator keeps of the work that all the chunks of a column share.

use std::sync::OnceLock;

use budwood_octree::CHUNK_SIDE;
use glam::I64Vec2;
use parking_lot::Mutex;

/// Values for columns of chunks, on a grid that wraps around. It takes no room until it is used.
pub(super) struct Memory<T> {
    side: i64,
    slots: OnceLock<Vec<Slot<T>>>,
}

type Slot<T> = Mutex<Option<(I64Vec2, T)>>;

impl<T: Clone> Memory<T> {
    pub(super) fn new(side: i64) -> Self {
        Self { side, slots: OnceLock::new() }
    }

    pub(super) fn recall(&self, corner: I64Vec2, make: impl FnOnce() -> T) -> T {
        let slots = self
            .slots
            .get_or_init(|| (0..self.side * self.side).map(|_| Mutex::new(None)).collect());
        let place = (corner / CHUNK_SIDE).rem_euclid(I64Vec2::splat(self.side));
        let mut slot = slots[(place.x * self.side + place.y) as usize].lock();
        slot.take_if(|(known, _)| *known != corner);
        slot.get_or_insert_with(|| (corner, make())).1.clone()
    }
}
