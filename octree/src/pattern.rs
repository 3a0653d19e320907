//! Filling a chunk a node at a time, with no dense array.

use glam::UVec3;

use crate::space::{Address, CHUNK_SIDE};

const SIDE: u32 = CHUNK_SIDE as u32;
const BRICK_SIDE: u32 = 4;

/// The content of a [`Chunk`](crate::Chunk), described by whole nodes, so that filling the chunk
/// costs the content's surface and not its volume.
///
/// A pattern is asked about the chunk, and then, depth first, about the octants of each node that
/// it could not settle. Places count cells from the chunk's corner.
pub trait Pattern<T> {
    /// The value that fills the cube of `side` cells from `corner`, if that is known. The side is 64,
    /// 32, 16 or 8.
    fn node(&mut self, corner: UVec3, side: u32) -> Option<T>;

    /// Calls `paint` with each value in the 4 x 4 x 4 cells from `corner`, and a mask in which cell
    /// `(x, y, z)` is bit `x | y << 2 | z << 4`. A cell gets the first value that names it, or else the
    /// default.
    fn brick(&mut self, corner: UVec3, paint: impl FnMut(T, u64));
}

/// What one brick holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BrickContent<T> {
    All(T),
    /// `count` masks, from number `first` on.
    Masks {
        first: u32,
        count: u8,
    },
}

/// A chunk as a pattern left it.
#[derive(Debug)]
pub(crate) struct BrickGrid<T> {
    /// The content of each brick, in the order of a walk.
    pub(crate) contents: Vec<BrickContent<T>>,
    /// Values with their masks. The masks of one brick do not overlap, and cover it.
    pub(crate) masks: Vec<(T, u64)>,
}

impl<T: Copy> BrickGrid<T> {
    /// Asks a pattern about the octants of a chunk that is not uniform.
    pub(crate) fn of(pattern: &mut impl Pattern<T>, default: T) -> Self {
        let contents = Vec::with_capacity((SIDE / BRICK_SIDE).pow(3) as usize);
        let mut bricks = Self { contents, masks: Vec::new() };
        bricks.split(pattern, UVec3::ZERO, SIDE, default);
        bricks
    }

    /// The value of a cell, counted from the chunk's corner.
    pub(crate) fn get(&self, cell: UVec3) -> T {
        let address = Address::of(cell.as_i64vec3());
        match self.contents[address.brick_in_chunk()] {
            BrickContent::All(value) => value,
            BrickContent::Masks { first, count } => {
                let masks = &self.masks[first as usize..][..usize::from(count)];
                let found = masks.iter().find(|(_, mask)| mask >> address.brick_index() & 1 == 1);
                found.expect("the masks cover every cell").0
            }
        }
    }

    /// Every value, in `[x][y][z]` order.
    pub(crate) fn to_dense(&self) -> Vec<T> {
        let cell = |index| UVec3::new(index / SIDE / SIDE, index / SIDE, index) % SIDE;
        (0..SIDE.pow(3)).map(|index| self.get(cell(index))).collect()
    }

    fn split(&mut self, pattern: &mut impl Pattern<T>, corner: UVec3, side: u32, default: T) {
        let half = side / 2;
        for octant in 0..8 {
            let corner = corner + (UVec3::new(octant, octant >> 1, octant >> 2) & 1) * half;
            if half == BRICK_SIDE {
                self.add_brick(pattern, corner, default);
            } else if let Some(value) = pattern.node(corner, half) {
                let bricks = (half / BRICK_SIDE).pow(3) as usize;
                self.contents.extend(std::iter::repeat_n(BrickContent::All(value), bricks));
            } else {
                self.split(pattern, corner, half, default);
            }
        }
    }

    #[inline]
    fn add_brick(&mut self, pattern: &mut impl Pattern<T>, corner: UVec3, default: T) {
        let first = self.masks.len();
        let mut left = u64::MAX;
        let mut paint = |value, mask: u64| {
            if mask & left != 0 {
                self.masks.push((value, mask & left));
                left &= !mask;
            }
        };
        pattern.brick(corner, &mut paint);
        paint(default, u64::MAX);
        self.contents.push(match self.masks[first..] {
            [(value, _)] => {
                self.masks.truncate(first);
                BrickContent::All(value)
            }
            ref masks => BrickContent::Masks { first: first as u32, count: masks.len() as u8 },
        });
    }
}
