//! Binning: sorting triangles by the chunks that they come near.

use budwood_octree::CHUNK_SIDE;
use glam::{DVec3, I64Vec3, IVec3};
use rayon::prelude::*;

use super::hull::{MinkowskiHull, ceil, floor};
use crate::error::{Result, check_limit};

/// The most pairs of a triangle and a chunk: 4 GiB of them.
const MAX_PAIRS: u64 = 1 << 28;
const SIDE: f64 = CHUNK_SIDE as f64;
/// How far from a chunk's middle a triangle can matter to it: it may touch a voxel just outside.
const REACH: f64 = SIDE / 2.0 + 1.125;

/// A chunk, and a triangle that comes near it. Entries sort by chunk first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BinEntry {
    /// The chunk's lowest voxel, counted from the model's first.
    pub(super) chunk: [i32; 3],
    pub(super) triangle: u32,
}

/// All pairs, in order of x, y, z and triangle.
pub(super) struct Bins(Vec<BinEntry>);

impl Bins {
    /// Sorts triangles of a model whose first voxel is the world's `at`.
    pub(super) fn new(triangles: impl Iterator<Item = [DVec3; 3]>, at: I64Vec3) -> Result<Self> {
        let origin = -at.rem_euclid(I64Vec3::splat(CHUNK_SIDE)).as_ivec3();
        // In these units, the middles of chunks are the whole numbers.
        let in_chunks = |point: DVec3| (point - origin.as_dvec3()) / SIDE - 0.5;
        let mut pairs = Vec::new();
        for (triangle, corners) in (0..).zip(triangles) {
            near_chunks(corners.map(in_chunks), |chunk| {
                let chunk = (origin + chunk * CHUNK_SIDE as i32).into();
                pairs.push(BinEntry { chunk, triangle });
            });
            check_limit("meetings of a triangle and a chunk", pairs.len() as u128, MAX_PAIRS)?;
        }
        pairs.par_sort_unstable();
        Ok(Self(pairs))
    }

    /// The pairs of each chunk that has any.
    pub(super) fn iter(&self) -> impl Iterator<Item = &[BinEntry]> {
        self.0.chunk_by(|a, b| a.chunk == b.chunk)
    }

    /// The triangles near the chunk whose lowest voxel is `corner`.
    pub(super) fn triangles(&self, corner: IVec3) -> impl Iterator<Item = u32> + Clone {
        let corner = corner.to_array();
        let from = &self.0[self.0.partition_point(|entry| entry.chunk < corner)..];
        from.iter().take_while(move |entry| entry.chunk == corner).map(|entry| entry.triangle)
    }
}

fn near_chunks([a, b, c]: [DVec3; 3], mut visit: impl FnMut(IVec3)) {
    let reach = REACH / SIDE;
    let first = (a.min(b).min(c) - reach).ceil().as_ivec3();
    let last = (a.max(b).max(c) + reach).floor().as_ivec3();
    if first == last {
        return visit(first);
    }
    MinkowskiHull::new([a, b, c], reach).for_each_span(
        2,
        [first, last],
        0.0,
        |line, [entry, exit]| {
            (ceil(entry.at)..=floor(exit.at)).for_each(|z| visit(line.with_z(z)));
        },
    );
}
