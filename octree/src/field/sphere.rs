//! SIMD tests of a ball against a whole brick, or against all the children of a branch.
//!
//! A squared distance is a sum over the axes, so a few squares serve every voxel. Positions are
//! relative to the ball's centre.

use fearless_simd::{dispatch, f64x8, prelude::*};
use glam::DVec3;

use super::overlap::{OverlapMasks, SLACK};
use crate::simd;

/// The voxels inside, in the brick whose first has its centre at `first`.
#[inline]
pub(super) fn mask(first: DVec3, radius: f64) -> u64 {
    dispatch!(simd::level(), simd => {
        let squares = |first: f64, steps: [f64; 8]| {
            let offsets = f64x8::load_array(simd, steps) + first;
            offsets * offsets
        };
        let x = squares(first.x, [0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0]);
        let low = x + squares(first.y, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
        let high = x + squares(first.y, [2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0]);
        let mut inside = 0;
        for layer in 0..4 {
            let z = first.z + f64::from(layer);
            let within = |sums: f64x8<_>| (sums + z * z).simd_le(radius * radius).to_bitmask();
            inside |= (within(low) | within(high) << 8) << (16 * layer);
        }
        inside
    })
}

/// Where the children of `side` lie, in the branch whose first voxel has its centre at `first`.
#[inline]
pub(super) fn overlaps(first: DVec3, side: f64, radius: f64) -> OverlapMasks {
    dispatch!(simd::level(), simd => {
        // The voxels' centres fill a box that is one voxel narrower.
        let reach = (side - 1.0) / 2.0;
        let mut nearest = f64x8::splat(simd, 0.0);
        let mut farthest = f64x8::splat(simd, 0.0);
        for axis in 0..3 {
            let halves = f64x8::from_fn(simd, |octant| (octant >> axis & 1) as f64);
            let middles = (halves * side + (first[axis] + reach)).abs();
            let near = (middles - (reach + SLACK)).max(0.0);
            let far = middles + (reach + SLACK);
            nearest += near * near;
            farthest += far * far;
        }
        let inside = farthest.simd_lt(radius * radius).to_bitmask() as u8;
        OverlapMasks { inside, across: nearest.simd_le(radius * radius).to_bitmask() as u8 & !inside }
    })
}
