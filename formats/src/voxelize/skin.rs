//! Filling only the voxels that the triangles touch.
//!
//! Such a skin has no gap, even across the corners of voxels. Its smooth surface is that of the
//! triangles' hulls, and so lies about half a voxel to each side of them.

use budwood_world::Edit;
use glam::{DVec3, IVec3};

use super::bins::Bins;
use super::hull::{Bound, Hull};
use super::job::Job;
use super::samples::{Candidate, Canvas, Samples};
use crate::chunks::write_chunks;
use crate::error::Result;
use crate::progress::Progress;

/// Vertices move up by this much, so that a triangle between two voxels touches only the upper.
const NUDGE: f64 = 1.0 / 4096.0;
/// Half a voxel, and enough more that rounding opens no gap.
const REACH: f64 = 0.5 + NUDGE / 64.0;

pub(super) fn write(job: &Job, edit: &mut Edit, progress: &mut Progress) -> Result<()> {
    let (at, highest) = (job.region.min(), job.region.size().as_dvec3() - NUDGE);
    let corners = |triangle| job.model.corners(triangle).map(|point| (point + NUDGE).min(highest));
    let bins = Bins::new((0..job.model.triangles.len() as u32).map(corners), at)?;
    write_chunks(edit, &job.chunks(&bins), progress, |chunk| {
        let (mut canvas, mut brush) = (Canvas::new(chunk, at), job.paint.brush());
        let samples = canvas.samples;
        let mut candidates = [const { Vec::new() }; 3];
        for triangle in bins.triangles(samples.first + 1) {
            let hull = Hull::new(corners(triangle), REACH);
            spans(&hull, 2, samples, |mut voxel, [entry, exit]| {
                let first = ((entry.at - 0.5).ceil() as i32).max(samples.first.z);
                for z in first..=((exit.at - 0.5).floor() as i32).min(samples.last.z) {
                    voxel.z = z;
                    let nth = (z - samples.first.z) as usize;
                    canvas.fill(samples.row(voxel), nth..nth + 1, brush(triangle, center(voxel)));
                }
            });
            for (axis, found) in candidates.iter_mut().enumerate().filter(|_| job.is_smooth) {
                spans(&hull, axis, samples, |voxel, ends| {
                    let on_edges =
                        ends.into_iter().map(|end| candidate(voxel, axis, end, triangle));
                    let edges = samples.first[axis]..samples.last[axis];
                    found.extend(on_edges.filter(|end| edges.contains(&end.voxel[axis])));
                });
            }
        }
        for (axis, found) in candidates.into_iter().enumerate() {
            canvas.finish_edges(axis, found, true, &mut brush);
        }
    })
}

/// Visits each line of `samples` along `axis` that meets a hull, with a voxel on it and the ends.
fn spans(hull: &Hull, axis: usize, samples: Samples, mut visit: impl FnMut(IVec3, [Bound; 2])) {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let first = (hull.min - 0.5).ceil().as_ivec3().max(samples.first);
    let last = (hull.max - 0.5).floor().as_ivec3().min(samples.last);
    let mut voxel = first;
    for line in (first[u]..=last[u]).flat_map(|u| (first[v]..=last[v]).map(move |v| (u, v))) {
        (voxel[u], voxel[v]) = line;
        if let Some(ends) = hull.span(center(voxel), axis) {
            visit(voxel, ends);
        }
    }
}

fn candidate(mut voxel: IVec3, axis: usize, end: Bound, triangle: u32) -> Candidate {
    let lower = (end.at - 0.5).floor();
    voxel[axis] = lower as i32;
    let normal = end.normal.normalize_or_zero().as_vec3();
    Candidate { voxel, t: (end.at - 0.5 - lower) as f32, normal, triangle }
}

fn center(voxel: IVec3) -> DVec3 {
    voxel.as_dvec3() + 0.5
}
