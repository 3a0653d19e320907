//! Flat shapes, through which parts are cut.

use std::fmt;

use budwood_octree::{Axis, COARSEST_LOD};
use glam::IVec2;

use crate::noise::random::hash;

/// The side of a tile.
const TILE: i32 = 256;
/// A stencil reaches no farther from its middle.
const MAX_REACH: i32 = 1024;
/// An outline moves by no more cells.
pub(super) const MAX_INSET: i32 = 32;

/// A flat shape, a bit for each voxel, with a copy at every level of detail.
#[doc(alias = "Bitmap")]
pub struct Stencil {
    /// The bitmap at each level of detail.
    mip_levels: Vec<MipLevel>,
}

/// A [`Stencil`] in its place, which cuts all the way along an axis.
///
/// Seen along Y, the stencil's coordinates are x and z; along Z, x and y; and along X, z and y.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "Extrusion")]
pub struct Cut<'a> {
    pub(super) stencil: &'a Stencil,
    pub(super) axis: Axis,
    pub(super) middle: IVec2,
    pub(super) inset: i32,
}

impl Stencil {
    /// The voxels from `-half` up to `half` that are `inside`. It reaches 1,024 at most. From afar, it
    /// has the cells that it covers half of.
    pub fn new(half: impl Into<IVec2>, inside: impl Fn(IVec2) -> bool) -> Self {
        Self::build(half.into().clamp(IVec2::ONE, IVec2::splat(MAX_REACH)), false, inside)
    }

    /// The voxels from 0 up to 256 that are `inside`, repeated for ever. From afar it is dithered, so
    /// that small things, such as windows, keep their share of a wall.
    pub fn tiled(inside: impl Fn(IVec2) -> bool) -> Self {
        Self::build(IVec2::splat(TILE / 2), true, |at| inside(at & (TILE - 1)))
    }

    /// Cuts along `axis`, with its origin at `middle`.
    pub fn along(&self, axis: Axis, middle: impl Into<IVec2>) -> Cut<'_> {
        Cut { stencil: self, axis, middle: middle.into(), inset: 0 }
    }

    /// 128 cells of a row, from `start` on, which counts from the origin.
    #[inline]
    pub(super) fn row(&self, lod: u8, start: IVec2) -> u128 {
        self.mip_levels[usize::from(lod)].row(start)
    }

    fn build(mut half: IVec2, is_tiled: bool, inside: impl Fn(IVec2) -> bool) -> Self {
        let places = |half: IVec2| {
            (-half.y..half.y).flat_map(move |v| (-half.x..half.x).map(move |u| IVec2::new(u, v)))
        };
        // How many voxels of each cell are inside.
        let mut counts: Vec<u16> = places(half).map(|at| inside(at).into()).collect();
        let mut mip_levels = Vec::new();
        for lod in 0..=u32::from(COARSEST_LOD) {
            let count = |at: IVec2| {
                let is_known = at.cmpge(-half).all() && at.cmplt(half).all();
                let place = at + half;
                if is_known { counts[(place.y * 2 * half.x + place.x) as usize] } else { 0 }
            };
            let voxels = 1u64 << (2 * lod);
            let least = |at: IVec2| match is_tiled {
                true if lod > 0 => 1 + hash(lod.into(), at.x.into(), at.y.into()) % voxels,
                _ => voxels.div_ceil(2),
            };
            mip_levels.push(MipLevel::new(half, is_tiled, |at| u64::from(count(at)) >= least(at)));
            if lod < COARSEST_LOD.into() {
                let quarters = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
                let sum = |at| quarters.iter().map(|&step| count(2 * at + step)).sum();
                let coarser = (half + 1) / 2;
                counts = places(coarser).map(sum).collect();
                half = coarser;
            }
        }
        Self { mip_levels }
    }
}

impl Cut<'_> {
    /// Moves the outline inwards, or outwards if `voxels` is negative: by whole cells, at least one, and
    /// at most 32. So a skin stays a skin at any level of detail.
    #[must_use]
    pub fn inset(self, voxels: i32) -> Self {
        Self { inset: self.inset.saturating_add(voxels), ..self }
    }
}

/// A stencil at one level of detail.
struct MipLevel {
    half: IVec2,
    is_tiled: bool,
    /// The words in a row. The row of a tile repeats to the end of its last word.
    stride: i32,
    words: Vec<u64>,
}

impl MipLevel {
    fn new(half: IVec2, is_tiled: bool, inside: impl Fn(IVec2) -> bool) -> Self {
        let width = 2 * half.x;
        let stride = (2 * half.x + 63) / 64;
        let mut words = vec![0; (stride * 2 * half.y) as usize];
        for (v, row) in (-half.y..).zip(words.chunks_exact_mut(stride as usize)) {
            for bit in 0..if is_tiled { 64 * stride } else { width } {
                let u = if is_tiled { bit & (width - 1) } else { bit } - half.x;
                row[bit as usize / 64] |= u64::from(inside(IVec2::new(u, v))) << (bit % 64);
            }
        }
        Self { half, is_tiled, stride, words }
    }

    #[inline]
    fn row(&self, start: IVec2) -> u128 {
        let start = start + self.half;
        let size = IVec2::new(self.stride, 2 * self.half.y);
        let word = |step: i32| {
            let place = IVec2::new((start.x >> 6) + step, start.y);
            // A tile's sides are powers of two.
            let place = if self.is_tiled { place & (size - 1) } else { place };
            let is_known = place.cmpge(IVec2::ZERO).all() && place.cmplt(size).all();
            u128::from(if is_known { self.words[(place.y * size.x + place.x) as usize] } else { 0 })
        };
        let shift = start.x & 63;
        (word(0) | word(1) << 64) >> shift | word(2) << 64 << (63 - shift) << 1
    }
}

impl fmt::Debug for Stencil {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stencil").field("half", &self.mip_levels[0].half).finish_non_exhaustive()
    }
}
