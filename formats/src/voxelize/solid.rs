//! Solid voxelisation by scanlines and the non-zero winding rule.
//!
//! One line of centres runs along each row of chunks, past their corners. It gives the winding
//! number at which each chunk starts, and finds the runs of chunks that are wholly inside. From
//! there every chunk needs only the triangles near it.

use std::collections::HashMap;
use std::ops::{AddAssign, RangeInclusive};

use budwood_octree::{CHUNK_SIDE, MaterialId, Region, Shape};
use budwood_world::Edit;
use glam::IVec3;

use super::bins::Bins;
use super::job::VoxelizeJob;
use super::lattice::Intersection;
use super::samples::{ChunkRaster, EdgeCrossing, SIDE, SampleBox, center};
use super::triangle::Triangle;
use super::welded::{Face, WeldedMesh};
use crate::error::Result;

const CHUNK: i32 = CHUNK_SIDE as i32;

/// The weight of the shells that lie around a point, and which they are.
#[derive(Clone, Copy, Default)]
pub(super) struct Winding {
    /// The winding number: the sum of the shells' weights.
    number: i64,
    /// The sum of the palette numbers that fill the shells, each times its shell's weight.
    fills: i64,
    /// How many cavities lie around the point.
    cavities: i64,
}

impl AddAssign for Winding {
    fn add_assign(&mut self, other: Self) {
        self.number = self.number.wrapping_add(other.number);
        self.fills = self.fills.wrapping_add(other.fills);
        self.cavities += other.cavities;
    }
}

/// Some of a mesh's shells.
pub(super) struct SolidFill<'a> {
    job: &'a VoxelizeJob<'a>,
    mesh: &'a WeldedMesh,
    /// Their faces' numbers in the mesh. A place in this list is a triangle's number in the bins.
    faces: Vec<u32>,
    /// For each shell, the palette's number for the material that fills it.
    fills: &'a [u8],
    /// The range of `fills` over these shells.
    fill_range: RangeInclusive<i64>,
}

impl<'a> SolidFill<'a> {
    pub(super) fn new(
        job: &'a VoxelizeJob,
        mesh: &'a WeldedMesh,
        faces: Vec<u32>,
        fills: &'a [u8],
    ) -> Self {
        let own =
            || faces.iter().map(|&nth| i64::from(fills[mesh.faces[nth as usize].shell as usize]));
        let fill_range = own().min().unwrap_or_default()..=own().max().unwrap_or_default();
        Self { job, mesh, faces, fills, fill_range }
    }

    /// The number of faces.
    pub(super) fn len(&self) -> usize {
        self.faces.len()
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.faces.iter().map(|&nth| self.mesh.corners(&self.mesh.faces[nth as usize]))
    }

    /// Fills the chunks that are inside and in no bin. Gives the winding at which each bin starts.
    pub(super) fn fill_whole_chunks(
        &self,
        bins: &Bins,
        edit: &mut Edit,
    ) -> Result<HashMap<IVec3, Winding>> {
        let at = self.job.region.min();
        let mut starts = HashMap::new();
        let mut winding = Winding::default();
        let mut next = IVec3::ZERO;
        for pairs in bins.iter() {
            let corner = IVec3::from(pairs[0].chunk);
            // A line ends outside, so one that is inside is still in the same row of chunks.
            if let Some(material) = self.filling(winding, next).filter(|_| next != corner) {
                let end = corner + IVec3::new(CHUNK, CHUNK, 0);
                let run = Region::new(at + next.as_i64vec3(), at + end.as_i64vec3())?;
                edit.fill(&Shape::cuboid(run), material)?;
            }
            starts.insert(corner, winding);
            let first = SampleBox::around(corner).first;
            let line = SampleBox { first, last: first + IVec3::Z * CHUNK };
            self.intersect(pairs.iter().map(|entry| entry.triangle), 2, line, |_, _, step| {
                winding += step
            });
            next = corner + IVec3::Z * CHUNK;
        }
        Ok(starts)
    }

    /// Fills a chunk from the triangles `near` it. Gives where they cross its edges along each axis,
    /// if the job needs that.
    pub(super) fn draw(
        &self,
        raster: &mut ChunkRaster,
        near: impl Iterator<Item = u32> + Clone,
        start: Winding,
    ) -> [Vec<EdgeCrossing>; 3] {
        let samples = raster.samples;
        let mut candidates = [const { Vec::new() }; 3];
        if self.faces.is_empty() {
            return candidates;
        }
        let has_detail = self.job.is_smooth || !self.job.palette.is_plain();
        let mut steps = Vec::new();
        self.intersect(near.clone(), 2, samples, |face, intersect, step| {
            steps.push((samples.index(intersect.voxel) + 1, step));
            candidates[2].extend(has_detail.then(|| self.candidate(face, intersect)));
        });
        steps.sort_unstable_by_key(|&(index, _)| index);

        let mut steps = steps.into_iter().peekable();
        for (row, mut winding) in
            self.row_starts(samples, near.clone(), start).into_iter().enumerate()
        {
            let mut from = 0;
            while from < SIDE {
                let change = steps.next_if(|&(index, _)| index < (row + 1) * SIDE);
                let (to, step) =
                    change.map_or((SIDE, Winding::default()), |(index, step)| (index % SIDE, step));
                let offset = IVec3::new((row / SIDE) as i32, (row % SIDE) as i32, from as i32);
                if let Some(material) = self.filling(winding, samples.first + offset) {
                    raster.fill(row, from..to, material);
                }
                winding += step;
                from = to;
            }
        }

        for axis in (0..2).filter(|_| has_detail) {
            self.intersect(near.clone(), axis, samples, |face, intersect, _| {
                candidates[axis].push(self.candidate(face, intersect));
            });
        }
        candidates
    }

    /// The winding at the first sample of each row: from the chunk's start along x, and then y.
    fn row_starts(
        &self,
        samples: SampleBox,
        near: impl Iterator<Item = u32> + Clone,
        start: Winding,
    ) -> Vec<Winding> {
        let SampleBox { first, last } = samples;
        let mut rows = vec![Winding::default(); SIDE * SIDE];
        for (axis, last) in [first.with_x(last.x), last.with_z(first.z)].into_iter().enumerate() {
            self.intersect(near.clone(), axis, SampleBox { first, last }, |_, intersect, step| {
                rows[samples.row(intersect.voxel + IVec3::AXES[axis])] += step;
            });
        }
        rows[0] = start;
        for row in 1..rows.len() {
            let before = rows[row - if row % SIDE == 0 { SIDE } else { 1 }];
            rows[row] += before;
        }
        rows
    }

    /// Visits each place where a face among those `near` pierces an edge, with what that adds going up.
    fn intersect(
        &self,
        near: impl Iterator<Item = u32>,
        axis: usize,
        samples: SampleBox,
        mut visit: impl FnMut(&Face, Intersection, Winding),
    ) {
        for &nth in near.map_while(|nth| self.faces.get(nth as usize)) {
            let face = &self.mesh.faces[nth as usize];
            let fill = i64::from(self.fills[face.shell as usize]);
            self.mesh.lattice.intersect(
                self.mesh.lattice_corners(face),
                axis,
                samples,
                |intersect| {
                    let number = face.weight.wrapping_mul(intersect.step.into());
                    let fills = number.wrapping_mul(fill);
                    let cavities = face.cavity_weight() * i64::from(intersect.step);
                    visit(face, intersect, Winding { number, fills, cavities });
                },
            );
        }
    }

    fn candidate(&self, face: &Face, Intersection { voxel, t, .. }: Intersection) -> EdgeCrossing {
        let [a, b, c] = self.mesh.lattice_corners(face).map(|corner| corner.as_i64vec3());
        let normal = (b - a).cross(c - a).as_dvec3().as_vec3();
        EdgeCrossing { voxel, t, normal, triangle: face.triangle }
    }

    /// The winding at a voxel by a ray of its own, which tells one shell's cavities from another's.
    #[cold]
    fn winding_among_cavities(&self, voxel: IVec3) -> Winding {
        let fill = |shell: u32| i64::from(self.fills[shell as usize]);
        // Glass sorts last in the palette, so the range holds no shell of another pass.
        let is_own = |face: &Face| self.fill_range.contains(&fill(face.shell));
        let mut winding = Winding::default();
        for (shell, number) in self.mesh.shell_windings(center(voxel), is_own) {
            winding += Winding { number, fills: number.wrapping_mul(fill(shell)), cavities: 0 };
        }
        winding
    }

    /// What fills a voxel, if it is inside. Where shells of different materials overlap, no surface
    /// shows, and any between theirs will do.
    #[inline]
    fn filling(&self, winding: Winding, voxel: IVec3) -> Option<MaterialId> {
        let Winding { number, fills, .. } =
            if winding.cavities < 2 { winding } else { self.winding_among_cavities(voxel) };
        let fill = (number != 0).then(|| fills.wrapping_div(number))?;
        Some(
            self.job
                .palette
                .material(fill.clamp(*self.fill_range.start(), *self.fill_range.end()) as u8),
        )
    }
}
