//! Filling the inside of a closed surface: wherever its winding number is not zero.
//!
//! One line of centres runs along each row of chunks, past their corners. It gives the winding
//! number at which each chunk starts, and finds the runs of chunks that are wholly inside. From
//! there every chunk needs only the triangles near it.

use std::collections::{BTreeMap, HashMap};
use std::ops::AddAssign;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use budwood_octree::{CHUNK_SIDE, MaterialId, Region, Shape};
use budwood_world::Edit;
use glam::IVec3;

use super::bins::Bins;
use super::job::Job;
use super::lattice::{Lattice, Pierce};
use super::repair::{Closed, Face};
use super::samples::{Candidate, Canvas, SIDE, Samples};
use crate::chunks::write_chunks;
use crate::error::Result;
use crate::progress::Progress;

const CHUNK: i32 = CHUNK_SIDE as i32;

/// How many shells lie around a point, and which.
#[derive(Clone, Copy, Default)]
struct Winding {
    number: i32,
    /// The sum of their cores, each counted as it counts in the number.
    cores: i64,
}

impl AddAssign for Winding {
    fn add_assign(&mut self, other: Self) {
        self.number += other.number;
        self.cores += other.cores;
    }
}

pub(super) struct Solid<'a> {
    job: &'a Job<'a>,
    surface: Closed,
    lattice: Lattice,
    bins: Bins,
    /// For each face, the palette's number for the commonest colour of its shell, which fills that.
    cores: Vec<u8>,
}

impl<'a> Solid<'a> {
    pub(super) fn new(job: &'a Job, surface: Closed, lattice: Lattice) -> Result<Self> {
        let corners = |face| surface.corners(face).map(|point| lattice.position(point));
        let bins = Bins::new(surface.faces.iter().map(corners), job.region.min())?;
        Ok(Self { job, cores: cores(job, &surface), surface, lattice, bins })
    }

    /// Writes the solid, and tells whether any voxel's centre is in it.
    pub(super) fn write(&self, edit: &mut Edit, progress: &mut Progress) -> Result<bool> {
        let (at, has_ground) = (self.job.region.min(), AtomicBool::new(false));
        let mut starts = HashMap::new();
        let (mut winding, mut next) = (Winding::default(), IVec3::ZERO);
        for corner in self.bins.iter().map(|pairs| IVec3::from(pairs[0].0)) {
            // A line ends outside, so one that is inside is still in the same row of chunks.
            if let Some(material) = self.filling(winding).filter(|_| next != corner) {
                let end = corner + IVec3::new(CHUNK, CHUNK, 0);
                let run = Region::new(at + next.as_i64vec3(), at + end.as_i64vec3())?;
                edit.fill(&Shape::cuboid(run), material)?;
            }
            starts.insert(corner, winding);
            let first = Samples::around(corner).first;
            let line = Samples { first, last: first + IVec3::Z * CHUNK };
            self.pierce(corner, 2, line, |_, _, step| winding += step);
            next = corner + IVec3::Z * CHUNK;
        }

        write_chunks(edit, &self.job.chunks(&self.bins), progress, |chunk| {
            let mut canvas = Canvas::new(chunk, at);
            let corner = canvas.samples.first + 1;
            self.draw(&mut canvas, corner, starts[&corner]);
            has_ground.fetch_or(canvas.has_ground(), Relaxed);
        })?;
        Ok(has_ground.into_inner())
    }

    fn draw(&self, canvas: &mut Canvas, corner: IVec3, start: Winding) {
        let samples = canvas.samples;
        let (mut steps, mut along_z) = (Vec::new(), Vec::new());
        let has_detail = self.job.is_smooth || !self.job.paint.is_plain();
        self.pierce(corner, 2, samples, |face, pierce, step| {
            steps.push((samples.index(pierce.voxel) + 1, step));
            along_z.extend(has_detail.then(|| self.candidate(face, pierce)));
        });
        steps.sort_unstable_by_key(|&(index, _)| index);

        let mut steps = steps.into_iter().peekable();
        for (row, mut winding) in self.row_starts(corner, start).into_iter().enumerate() {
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

        if has_detail {
            let mut brush = self.job.paint.brush();
            let mut finish = |axis, candidates| {
                canvas.finish_edges(axis, candidates, self.job.is_smooth, &mut brush)
            };
            finish(2, along_z);
            // A voxel has one colour, and it is that of its top if it has one.
            for axis in [0, 1] {
                let mut candidates = Vec::new();
                self.pierce(corner, axis, samples, |face, pierce, _| {
                    candidates.push(self.candidate(face, pierce));
                });
                finish(axis, candidates);
            }
        }
    }

    /// The winding at the first sample of each row: from the chunk's start along x, and then y.
    fn row_starts(&self, corner: IVec3, start: Winding) -> Vec<Winding> {
        let samples @ Samples { first, last } = Samples::around(corner);
        let mut rows = vec![Winding::default(); SIDE * SIDE];
        for (axis, last) in [first.with_x(last.x), last.with_z(first.z)].into_iter().enumerate() {
            self.pierce(corner, axis, Samples { first, last }, |_, pierce, step| {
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

    /// Visits each place where a face near a chunk pierces an edge, with what that adds going up.
    fn pierce(
        &self,
        chunk: IVec3,
        axis: usize,
        samples: Samples,
        mut visit: impl FnMut(&Face, Pierce, Winding),
    ) {
        for nth in self.bins.triangles(chunk) {
            let (face, core) = (&self.surface.faces[nth as usize], self.cores[nth as usize]);
            self.lattice.pierce(self.surface.corners(face), axis, samples, |pierce| {
                let cores = i64::from(pierce.step) * i64::from(core);
                visit(face, pierce, Winding { number: pierce.step, cores });
            });
        }
    }

    fn candidate(&self, face: &Face, Pierce { voxel, t, .. }: Pierce) -> Candidate {
        Candidate { voxel, t, normal: self.surface.normal(face).as_vec3(), triangle: face.triangle }
    }

    /// What fills a place, if it is inside. Where shells of different colours overlap, no surface
    /// shows, and any of the model's colours will do.
    #[inline]
    fn filling(&self, Winding { number, cores }: Winding) -> Option<MaterialId> {
        let core = cores.checked_div(number.into())?;
        Some(self.job.paint.material(core.try_into().unwrap_or_default()))
    }
}

/// For each face, the palette's number for the colour that has the greatest area in its shell.
fn cores(job: &Job, surface: &Closed) -> Vec<u8> {
    if job.paint.is_plain() {
        return vec![0; surface.faces.len()];
    }
    let (shells, mut areas) = (surface.shells(), BTreeMap::new());
    for (face, &shell) in surface.faces.iter().zip(&shells) {
        let color = job.paint.number_at_middle(face.triangle);
        *areas.entry((shell, color)).or_insert(0.0) += surface.normal(face).length();
    }
    let mut greatest = HashMap::new();
    for ((shell, color), area) in areas {
        let best = greatest.entry(shell).or_insert((area, color));
        if area > best.0 {
            *best = (area, color);
        }
    }
    shells.iter().map(|shell| greatest[shell].1).collect()
}
