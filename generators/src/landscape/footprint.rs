//! A column of chunks, seen from above.

use budwood_octree::CHUNK_SIDE;
use glam::{I64Vec2, Vec2, Vec3Swizzles};

use super::spline::{Grid2, Interpolate};
use budwood_world::Chunk;

/// The land is known this many cells beyond a chunk: for slopes, normals and plants rooted next door.
pub(crate) const MARGIN: i32 = 4;
/// The cells along a chunk and both its margins.
pub(crate) const SIDE: usize = CHUNK_SIDE as usize + 2 * MARGIN as usize;
/// The cells between samples of the land.
const STRIDE: usize = 2;

/// Where a column of chunks stands, and its level of detail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub(crate) corner: I64Vec2,
    pub(crate) lod: u8,
}

impl Footprint {
    pub(crate) fn of(chunk: &Chunk) -> Self {
        Self { corner: chunk.region().min().xz(), lod: chunk.lod() }
    }

    /// The column of fine chunks that holds a column of voxels.
    pub(crate) fn around(column: I64Vec2) -> Self {
        Self { corner: column & -CHUNK_SIDE, lod: 0 }
    }

    /// The width of a cell, in voxels.
    #[inline]
    pub(crate) fn cell(self) -> f32 {
        (1 << self.lod) as f32
    }

    /// The number of the lowest cell whose middle is above `height`.
    #[inline]
    pub(crate) fn level(self, height: f32) -> i16 {
        // Truncating rounds down above zero, and `floor` is a library call on the baseline x86-64.
        (height / self.cell() + 1024.5) as i16 - 1024
    }

    /// The column of voxels in the middle of a cell, which is counted from the corner.
    #[inline]
    pub(crate) fn middle_of(self, cell: I64Vec2) -> I64Vec2 {
        self.corner + (cell << self.lod) + (1 << self.lod >> 1)
    }

    /// A smooth field at every cell, from [`MARGIN`] before the corner, for a quarter as many samples.
    /// Neighbours agree exactly where their margins overlap.
    pub(crate) fn survey<T: Interpolate>(self, sample: impl Fn(I64Vec2) -> T) -> Grid2<T> {
        let cell = |index: usize| (index * STRIDE) as i64 - i64::from(MARGIN) - STRIDE as i64 / 2;
        let place = |x, z| self.corner + (I64Vec2::new(cell(x), cell(z)) << self.lod);
        let samples = Grid2::new(SIDE / STRIDE + 2, |x, z| sample(place(x, z)));
        samples.refined::<STRIDE, _>(SIDE, |_, _, sample| sample)
    }

    /// The rise for each voxel at one cell of a survey.
    #[inline]
    pub(crate) fn slope(self, [x, z]: [usize; 2], height: impl Fn(usize, usize) -> f32) -> f32 {
        let rise =
            Vec2::new(height(x + 1, z) - height(x - 1, z), height(x, z + 1) - height(x, z - 1));
        rise.length() / (2.0 * self.cell())
    }
}

/// Where a cell, counted from the corner, is in a survey.
#[inline]
pub(crate) fn surveyed(cell: I64Vec2) -> [usize; 2] {
    (cell + i64::from(MARGIN)).as_usizevec2().to_array()
}

/// The rise for each voxel at any column, whose own height is `here`.
pub(crate) fn slope_at(column: I64Vec2, here: f32, height: impl Fn(I64Vec2) -> f32) -> f32 {
    const STEP: i64 = 3;
    (Vec2::from(I64Vec2::AXES.map(|axis| height(column + axis * STEP))) - here).length()
        / STEP as f32
}
