//! Filling the inside of a closed surface: wherever its winding number is not zero.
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
use super::job::Job;
use super::lattice::Pierce;
use super::samples::{Candidate, Canvas, SIDE, Samples};
use super::triangle::Triangle;
use super::welded::{Face, Welded};
use crate::error::Result;

const CHUNK: i32 = CHUNK_SIDE as i32;

/// The weight of the shells that lie around a point, and which they are.
#[derive(Clone, Copy, Default)]
pub(super) struct Winding {
    number: i64,
    /// The sum of their cores, each counted as it counts in the number.
    cores: i64,
}

impl AddAssign for Winding {
    fn add_assign(&mut self, other: Self) {
        self.number = self.number.wrapping_add(other.number);
        self.cores = self.cores.wrapping_add(other.cores);
    }
}

/// Some of a mesh's shells.
pub(super) struct Solid<'a> {
    job: &'a Job<'a>,
    mesh: &'a Welded,
    /// Their faces' numbers in the mesh. A place in this list is a triangle's number in the bins.
    faces: Vec<u32>,
    /// For each shell, the palette's number for the material that fills it.
    cores: &'a [u8],
    /// The numbers between which those of these shells lie.
    core_range: RangeInclusive<i64>,
}

impl<'a> Solid<'a> {
    pub(super) fn new(job: &'a Job, mesh: &'a Welded, faces: Vec<u32>, cores: &'a [u8]) -> Self {
        let own =
            || faces.iter().map(|&nth| i64::from(cores[mesh.faces[nth as usize].shell as usize]));
        let core_range = own().min().unwrap_or_default()..=own().max().unwrap_or_default();
        Self { job, mesh, faces, cores, core_range }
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
            let corner = IVec3::from(pairs[0].0);
            // A line ends outside, so one that is inside is still in the same row of chunks.
            if let Some(material) = self.filling(winding).filter(|_| next != corner) {
                let end = corner + IVec3::new(CHUNK, CHUNK, 0);
                let run = Region::new(at + next.as_i64vec3(), at + end.as_i64vec3())?;
                edit.fill(&Shape::cuboid(run), material)?;
            }
            starts.insert(corner, winding);
            let first = Samples::around(corner).first;
            let line = Samples { first, last: first + IVec3::Z * CHUNK };
            self.pierce(pairs.iter().map(|pair| pair.1), 2, line, |_, _, step| winding += step);
            next = corner + IVec3::Z * CHUNK;
        }
        Ok(starts)
    }

    /// Fills a chunk from the triangles `near` it. Gives where they cross its edges along each axis,
    /// if the job needs that.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        near: impl Iterator<Item = u32> + Clone,
        start: Winding,
    ) -> [Vec<Candidate>; 3] {
        let samples = canvas.samples;
        let mut candidates = [const { Vec::new() }; 3];
        if self.faces.is_empty() {
            return candidates;
        }
        let has_detail = self.job.is_smooth || !self.job.paint.is_plain();
        let mut steps = Vec::new();
        self.pierce(near.clone(), 2, samples, |face, pierce, step| {
            steps.push((samples.index(pierce.voxel) + 1, step));
            candidates[2].extend(has_detail.then(|| self.candidate(face, pierce)));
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
                if let Some(material) = self.filling(winding) {
                    canvas.fill(row, from..to, material);
                }
                winding += step;
                from = to;
            }
        }

        for axis in (0..2).filter(|_| has_detail) {
            self.pierce(near.clone(), axis, samples, |face, pierce, _| {
                candidates[axis].push(self.candidate(face, pierce));
            });
        }
        candidates
    }

    /// The winding at the first sample of each row: from the chunk's start along x, and then y.
    fn row_starts(
        &self,
        samples: Samples,
        near: impl Iterator<Item = u32> + Clone,
        start: Winding,
    ) -> Vec<Winding> {
        let Samples { first, last } = samples;
        let mut rows = vec![Winding::default(); SIDE * SIDE];
        for (axis, last) in [first.with_x(last.x), last.with_z(first.z)].into_iter().enumerate() {
            self.pierce(near.clone(), axis, Samples { first, last }, |_, pierce, step| {
                rows[samples.row(pierce.voxel + IVec3::AXES[axis])] += step;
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
    fn pierce(
        &self,
        near: impl Iterator<Item = u32>,
        axis: usize,
        samples: Samples,
        mut visit: impl FnMut(&Face, Pierce, Winding),
    ) {
        for &nth in near.map_while(|nth| self.faces.get(nth as usize)) {
            let face = &self.mesh.faces[nth as usize];
            let core = i64::from(self.cores[face.shell as usize]);
            self.mesh.lattice.pierce(self.mesh.lattice_corners(face), axis, samples, |pierce| {
                let number = face.weight.wrapping_mul(pierce.step.into());
                visit(face, pierce, Winding { number, cores: number.wrapping_mul(core) });
            });
        }
    }

    fn candidate(&self, face: &Face, Pierce { voxel, t, .. }: Pierce) -> Candidate {
        let [a, b, c] = self.mesh.lattice_corners(face).map(|corner| corner.as_i64vec3());
        let normal = (b - a).cross(c - a).as_dvec3().as_vec3();
        Candidate { voxel, t, normal, triangle: face.triangle }
    }

    /// What fills a place, if it is inside. Where shells of different materials overlap, no surface
    /// shows, and any between theirs will do.
    #[inline]
    fn filling(&self, Winding { number, cores }: Winding) -> Option<MaterialId> {
        let core = (number != 0).then(|| cores.wrapping_div(number))?;
        Some(
            self.job
                .paint
                .material(core.clamp(*self.core_range.start(), *self.core_range.end()) as u8),
        )
    }
}
