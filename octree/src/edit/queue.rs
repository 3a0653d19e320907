//! Small changes to one chunk, handed out brick by brick in the order of a walk.

use crate::space::{Address, Cube};

/// A change to one voxel of a chunk.
#[derive(Clone, Copy)]
pub(crate) struct VoxelEdit<T> {
    brick: u16,
    index: u16,
    pub(super) value: T,
}

impl<T> VoxelEdit<T> {
    #[inline]
    pub(super) fn new(address: Address, value: T) -> Self {
        let place = address.place_in_chunk();
        Self { brick: (place / 64) as u16, index: (place % 64) as u16, value }
    }

    /// The brick's number in its chunk.
    #[inline]
    pub(super) fn brick(&self) -> usize {
        self.brick.into()
    }

    /// The voxel's bit in its brick.
    #[inline]
    pub(super) fn index(&self) -> u32 {
        self.index.into()
    }

    #[inline]
    pub(super) fn is_at(&self, address: Address) -> bool {
        (self.brick, self.index) == (address.brick_in_chunk() as u16, address.brick_index() as u16)
    }
}

pub(super) struct EditQueue<T> {
    /// Sorted by brick. The sort is stable, so that the last change to a voxel wins.
    items: Vec<VoxelEdit<T>>,
    done: usize,
}

impl<T: Copy> EditQueue<T> {
    pub(super) fn new(mut items: Vec<VoxelEdit<T>>) -> Self {
        // A chunk has 2^12 bricks, so two radix passes sort it. They do not pay for a few items.
        if items.len() < 32 {
            items.sort_by_key(|item| item.brick);
        } else {
            let mut half_sorted = items.clone();
            sort_by_six_bits(&items, &mut half_sorted, 0);
            sort_by_six_bits(&half_sorted, &mut items, 6);
        }
        Self { items, done: 0 }
    }

    /// Whether any edit is left in `cube`. The edits that come before it must all have been taken.
    #[inline]
    pub(super) fn reaches(&self, cube: Cube) -> bool {
        let end = cube.corner.brick_in_chunk() + cube.bricks();
        self.items.get(self.done).is_some_and(|next| usize::from(next.brick) < end)
    }

    /// The next item, if it is in `brick`.
    #[inline]
    pub(super) fn take(&mut self, brick: Cube) -> Option<VoxelEdit<T>> {
        self.reaches(brick).then(|| {
            self.done += 1;
            self.items[self.done - 1]
        })
    }

    /// The same, unless another in `brick` follows it.
    #[inline]
    pub(super) fn take_if_alone(&mut self, brick: Cube) -> Option<VoxelEdit<T>> {
        let second = self.items.get(self.done + 1);
        let is_alone = second.is_none_or(|it| it.brick() != brick.corner.brick_in_chunk());
        if is_alone { self.take(brick) } else { None }
    }
}

/// One stable pass of a radix sort on the brick number.
fn sort_by_six_bits<T: Copy>(from: &[VoxelEdit<T>], to: &mut [VoxelEdit<T>], shift: u32) {
    let digit = |item: &VoxelEdit<T>| usize::from(item.brick >> shift & 63);
    let mut next = [0usize; 64];
    from.iter().for_each(|item| next[digit(item)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for item in from {
        to[next[digit(item)]] = *item;
        next[digit(item)] += 1;
    }
}
