//! The voxels that decide one chunk, and what triangles leave among them.
//!
//! Coordinates count from the model's first voxel.

use std::ops::Range;

use budwood_octree::{Axis, CHUNK_SIDE, Chunk, Crossing, Edge, MaterialId};
use glam::{DVec3, I64Vec3, IVec3, Vec3};
use hashbrown::HashMap;

use crate::chunks::index_in_chunk;

/// A chunk, with one more voxel on each side for the crossings on its faces.
pub(super) const SIDE: usize = CHUNK_SIDE as usize + 2;

/// A box of voxels' centres, with both of its corners.
#[derive(Clone, Copy)]
pub(super) struct SampleBox {
    pub(super) first: IVec3,
    pub(super) last: IVec3,
}

impl SampleBox {
    /// The samples that decide the chunk whose lowest voxel is `corner`.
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
pub(super) struct EdgeCrossing {
    /// The voxel at the edge's lower end.
    pub(super) voxel: IVec3,
    /// The distance from that voxel's centre, in voxels.
    pub(super) t: f32,
    /// The surface's normal, either way.
    pub(super) normal: Vec3,
    /// The model's triangle that colours it.
    pub(super) triangle: u32,
}

/// A voxel on the surface, and a triangle of the model that comes close to it.
#[derive(Clone, Copy)]
pub(super) struct SurfaceVoxel {
    pub(super) voxel: IVec3,
    /// The rank of the triangle, roughly its distance in voxels. The least one colours the voxel.
    pub(super) distance: f32,
    pub(super) triangle: u32,
}

impl SurfaceVoxel {
    /// Orders contacts by voxel, and then with the one that counts first.
    #[inline]
    pub(super) fn key(&self, samples: SampleBox) -> (usize, u32, u32) {
        (samples.index(self.voxel), self.distance.to_bits(), self.triangle)
    }
}

pub(super) fn center(voxel: IVec3) -> DVec3 {
    voxel.as_dvec3() + 0.5
}

/// Which of a chunk's samples are ground.
#[derive(Clone)]
pub(super) struct GroundMask {
    samples: SampleBox,
    /// For each row along z, a bit for each voxel.
    rows: Vec<u128>,
}

impl GroundMask {
    #[inline]
    pub(super) fn contains(&self, voxel: IVec3) -> bool {
        self.rows[self.samples.row(voxel)] >> (voxel.z - self.samples.first.z) & 1 == 1
    }
}

/// A chunk that is being written, which knows where there is ground in it and just around it.
pub(super) struct ChunkRaster<'a> {
    chunk: &'a mut Chunk<MaterialId>,
    /// The world's voxel for the model's first.
    at: I64Vec3,
    pub(super) samples: SampleBox,
    ground: GroundMask,
}

impl<'a> ChunkRaster<'a> {
    pub(super) fn new(chunk: &'a mut Chunk<MaterialId>, at: I64Vec3) -> Self {
        let samples = SampleBox::around((chunk.region().min() - at).as_ivec3());
        Self { chunk, at, samples, ground: GroundMask { samples, rows: vec![0; SIDE * SIDE] } }
    }

    pub(super) fn ground(&self) -> &GroundMask {
        &self.ground
    }

    pub(super) fn has_ground(&self) -> bool {
        self.ground.rows.iter().any(|&row| row != 0)
    }

    /// Makes ground of a span of a row, counted from the row's first sample.
    #[inline(always)]
    pub(super) fn fill(&mut self, row: usize, span: Range<usize>, material: MaterialId) {
        self.ground.rows[row] |= (1 << span.end) - (1 << span.start);
        let x = row / SIDE;
        let y = row % SIDE;
        let inner = 1..SIDE - 1;
        let start = span.start.max(inner.start);
        let end = span.end.min(inner.end);
        if inner.contains(&x) && inner.contains(&y) && start < end {
            let first = index_in_chunk(I64Vec3::new(x as i64, y as i64, start as i64) - 1);
            self.chunk.values_mut()[first..][..end - start].fill(material);
        }
    }

    #[inline]
    pub(super) fn fill_one(&mut self, voxel: IVec3, material: MaterialId) {
        let nth = (voxel.z - self.samples.first.z) as usize;
        self.fill(self.samples.row(voxel), nth..nth + 1, material);
    }

    /// Keeps one candidate for each edge along `axis` that has just one end in ground: that which is
    /// seen from outside.
    pub(super) fn keep_outermost(&self, axis: usize, candidates: &mut Vec<EdgeCrossing>) {
        let step = IVec3::AXES[axis];
        // Those that are kept move to the front, where the map finds each by its edge.
        let mut places = HashMap::with_capacity(candidates.len());
        for number in 0..candidates.len() {
            let found = candidates[number];
            let faces_up = self.is_ground(found.voxel);
            if faces_up != self.is_ground(found.voxel + step) {
                let next = places.len() as u32;
                let place = *places.entry(self.samples.index(found.voxel) as u32).or_insert(next);
                let kept = &mut candidates[place as usize];
                if place == next || (found.t > kept.t) == faces_up {
                    *kept = found;
                }
            }
        }
        candidates.truncate(places.len());
    }

    /// The ground end of a candidate's edge.
    #[inline]
    pub(super) fn contact(
        &self,
        axis: usize,
        &EdgeCrossing { voxel, t, triangle, .. }: &EdgeCrossing,
    ) -> SurfaceVoxel {
        if self.is_ground(voxel) {
            SurfaceVoxel { voxel, distance: t, triangle }
        } else {
            SurfaceVoxel { voxel: voxel + IVec3::AXES[axis], distance: 1.0 - t, triangle }
        }
    }

    /// Gives each voxel of the chunk that has a contact the material for its nearest, if there is one.
    pub(super) fn paint(
        &mut self,
        mut contacts: Vec<SurfaceVoxel>,
        mut material: impl FnMut(IVec3, u32) -> Option<MaterialId>,
    ) {
        contacts.sort_unstable_by_key(|contact| contact.key(self.samples));
        contacts.dedup_by_key(|contact| contact.voxel);
        for SurfaceVoxel { voxel, triangle, .. } in contacts {
            let position = self.at + voxel.as_i64vec3();
            if self.chunk.region().contains(position)
                && let Some(material) = material(voxel, triangle)
            {
                self.chunk.set(position, material);
            }
        }
    }

    /// Records the crossings of those outermost candidates whose ground ends are in the chunk.
    pub(super) fn record_crossings(&mut self, axis: usize, candidates: &[EdgeCrossing]) {
        for outer in candidates {
            let faces_up = self.is_ground(outer.voxel);
            let lower = self.at + outer.voxel.as_i64vec3();
            let ground = if faces_up { lower } else { lower + I64Vec3::AXES[axis] };
            let is_outward = (outer.normal[axis] > 0.0) == faces_up;
            let normal = if is_outward { outer.normal } else { -outer.normal };
            if self.chunk.region().contains(ground)
                && let Ok(crossing) = Crossing::new(outer.t, normal)
            {
                self.chunk.set_crossing(Edge::new(lower, Axis::ALL[axis]), crossing);
            }
        }
    }

    #[inline]
    pub(super) fn is_ground(&self, voxel: IVec3) -> bool {
        self.ground.contains(voxel)
    }
}
