//! The voxels that decide one chunk, and what triangles leave among them.
//!
//! Coordinates count from the model's first voxel.

use std::ops::Range;

use budwood_octree::{Axis, CHUNK_SIDE, Chunk, Crossing, Edge, MaterialId};
use glam::{DVec3, I64Vec3, IVec3, Vec3};

use crate::chunks::index_in_chunk;

/// A chunk, with one more voxel on each side for the crossings on its faces.
pub(super) const SIDE: usize = CHUNK_SIDE as usize + 2;

/// A box of voxels' centres, with both of its corners.
#[derive(Clone, Copy)]
pub(super) struct Samples {
    pub(super) first: IVec3,
    pub(super) last: IVec3,
}

impl Samples {
    /// Those that decide the chunk whose lowest voxel is `corner`.
    pub(super) fn around(corner: IVec3) -> Self {
        Self { first: corner - 1, last: corner + CHUNK_SIDE as i32 }
    }

    /// The number of a voxel's row along z.
    #[inline]
    pub(super) fn row(self, voxel: IVec3) -> usize {
        (voxel.x - self.first.x) as usize * SIDE + (voxel.y - self.first.y) as usize
    }

    /// A number that rises along a row, and from row to row.
    #[inline]
    pub(super) fn index(self, voxel: IVec3) -> usize {
        self.row(voxel) * SIDE + (voxel.z - self.first.z) as usize
    }
}

/// A place where some surface crosses an edge. The edge has a crossing if just one end is ground.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The voxel at the edge's lower end.
    pub(super) voxel: IVec3,
    pub(super) t: f32,
    /// The surface's normal, either way.
    pub(super) normal: Vec3,
    /// The model's triangle that colours it.
    pub(super) triangle: u32,
}

impl Candidate {
    pub(super) fn position(&self, axis: usize) -> DVec3 {
        self.voxel.as_dvec3() + 0.5 + DVec3::AXES[axis] * f64::from(self.t)
    }
}

/// A chunk that is being written, which knows where there is ground in it and just around it.
pub(super) struct Canvas<'a> {
    chunk: &'a mut Chunk<MaterialId>,
    /// The world's voxel for the model's first.
    at: I64Vec3,
    pub(super) samples: Samples,
    /// For each row, a bit for each voxel.
    ground: Vec<u128>,
}

impl<'a> Canvas<'a> {
    pub(super) fn new(chunk: &'a mut Chunk<MaterialId>, at: I64Vec3) -> Self {
        let samples = Samples::around((chunk.region().min() - at).as_ivec3());
        Self { chunk, at, samples, ground: vec![0; SIDE * SIDE] }
    }

    pub(super) fn has_ground(&self) -> bool {
        self.ground.iter().any(|&row| row != 0)
    }

    /// Makes ground of a span of a row, counted from the row's first sample.
    #[inline]
    pub(super) fn fill(&mut self, row: usize, span: Range<usize>, material: MaterialId) {
        self.ground[row] |= (1 << span.end) - (1 << span.start);
        let (x, y, inner) = (row / SIDE, row % SIDE, 1..SIDE - 1);
        let (start, end) = (span.start.max(inner.start), span.end.min(inner.end));
        if inner.contains(&x) && inner.contains(&y) && start < end {
            let first = index_in_chunk(I64Vec3::new(x as i64, y as i64, start as i64) - 1);
            self.chunk.values_mut()[first..][..end - start].fill(material);
        }
    }

    /// Colours the ground end of each crossed edge along `axis`, and with `is_smooth` records its
    /// crossing. Of several candidates on an edge, the one that is seen from outside counts.
    pub(super) fn finish_edges(
        &mut self,
        axis: usize,
        mut candidates: Vec<Candidate>,
        is_smooth: bool,
        mut material: impl FnMut(u32, DVec3) -> MaterialId,
    ) {
        let step = IVec3::AXES[axis];
        candidates
            .retain(|found| self.is_ground(found.voxel) != self.is_ground(found.voxel + step));
        candidates
            .sort_unstable_by_key(|found| (self.samples.index(found.voxel), found.t.to_bits()));
        for on_edge in candidates.chunk_by(|a, b| a.voxel == b.voxel) {
            let faces_up = self.is_ground(on_edge[0].voxel);
            let outer = if faces_up { &on_edge[on_edge.len() - 1] } else { &on_edge[0] };
            let lower = self.at + outer.voxel.as_i64vec3();
            let ground = if faces_up { lower } else { lower + step.as_i64vec3() };
            if !self.chunk.region().contains(ground) {
                continue;
            }
            self.chunk.set(ground, material(outer.triangle, outer.position(axis)));
            if is_smooth {
                let is_outward = (outer.normal[axis] > 0.0) == faces_up;
                let normal = if is_outward { outer.normal } else { -outer.normal };
                if let Ok(crossing) = Crossing::new(outer.t, normal) {
                    self.chunk.set_crossing(Edge::new(lower, Axis::ALL[axis]), crossing);
                }
            }
        }
    }

    #[inline]
    fn is_ground(&self, voxel: IVec3) -> bool {
        self.ground[self.samples.row(voxel)] >> (voxel.z - self.samples.first.z) & 1 == 1
    }
}
