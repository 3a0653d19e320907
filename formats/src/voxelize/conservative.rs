//! Conservative surface voxelisation: filling every voxel that a triangle touches.
//!
//! The result has no gap, even across the corners of voxels. Its smooth surface is that of the
//! triangles' hulls, and so lies about half a voxel to each side of them.

use glam::{DVec3, IVec3};

use super::hull::{LineHit, MinkowskiHull, ceil, floor};
use super::job::VoxelizeJob;
use super::samples::{ChunkRaster, EdgeCrossing, SurfaceVoxel, center};
use super::triangle::{Triangle, nearest};

/// Vertices move up by this much, so that a triangle between two voxels touches only the upper.
const NUDGE: f64 = 1.0 / 4096.0;
/// Half a voxel, and enough more that rounding opens no gap.
const REACH: f64 = 0.5 + NUDGE / 64.0;
/// A bevel counts as this much nearer, so that it loses a tie with the face of the next triangle.
const BEVEL_INSET: f64 = 1e-5;
/// No crossing at the rim of a wall comes nearer to its voxel's centre than this.
const MIN_RIM_DISTANCE: f64 = 0.125;

/// A triangle whose voxels are to be filled.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub(super) corners: Triangle,
    /// The model's triangle that it is, or that lies beside it.
    pub(super) triangle: u32,
    pub(super) kind: SheetKind,
}

/// What a sheet stands for, which decides where its smooth surface lies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SheetKind {
    /// Itself, with the surface half a voxel away on all sides.
    Plain,
    /// The middle of a wall with this unit normal. The wall grows thicker, but no wider.
    Wall(DVec3),
    /// The axis of a wire. Voxels whose centres are in the wire keep the wire's own surface.
    Axis,
}

impl Sheet {
    /// One of the model's own triangles.
    pub(super) fn of(triangle: u32, job: &VoxelizeJob) -> Self {
        Self {
            corners: job.model.corners(triangle).map(|point| point + NUDGE),
            triangle,
            kind: SheetKind::Plain,
        }
    }

    /// Its corners, of which those on the model's upper bounds are moved just within them.
    pub(super) fn corners_within(&self, job: &VoxelizeJob) -> Triangle {
        let highest = job.region.size().as_dvec3() - NUDGE;
        self.corners.map(|point| point.clamp(DVec3::splat(NUDGE), highest))
    }
}

/// Makes ground of the voxels that sheets touch, and adds what will colour and smooth them.
pub(super) fn draw(
    job: &VoxelizeJob,
    sheets: impl Iterator<Item = Sheet>,
    raster: &mut ChunkRaster,
    candidates: &mut [Vec<EdgeCrossing>; 3],
    contacts: &mut Vec<SurfaceVoxel>,
) {
    let samples = raster.samples;
    let solid = raster.ground().clone();
    let mut touches = Vec::new();
    for sheet in sheets {
        let hull = MinkowskiHull::new(sheet.corners_within(job), REACH);
        for axis in if job.is_smooth { 0..3 } else { 2..3 } {
            hull.for_each_span(axis, [samples.first, samples.last], 0.5, |line, [entry, exit]| {
                if axis == 2 {
                    let first = ceil(entry.at - 0.5).max(samples.first.z);
                    let last = floor(exit.at - 0.5).min(samples.last.z);
                    for voxel in (first..=last).map(|z| line.with_z(z)) {
                        if raster.is_ground(voxel) {
                            continue;
                        } else if job.palette.is_plain() {
                            raster.fill_one(voxel, job.palette.material(0));
                        } else {
                            touches.push(touch(job, voxel, sheet.triangle));
                        }
                    }
                }
                if !job.is_smooth {
                    return;
                }
                for (end, way) in [(entry, -1.0), (exit, 1.0)] {
                    let crossing = candidate(line, axis, end, way, &sheet);
                    let inner_end = crossing.voxel + IVec3::AXES[axis] * i32::from(way < 0.0);
                    if (samples.first[axis]..samples.last[axis]).contains(&crossing.voxel[axis])
                        && !(sheet.kind == SheetKind::Axis && solid.contains(inner_end))
                    {
                        candidates[axis].push(crossing);
                    }
                }
            });
        }
    }

    touches.sort_unstable_by_key(|(contact, _)| contact.key(samples));
    touches.dedup_by_key(|(contact, _)| contact.voxel);
    for (contact, _) in touches.into_iter().filter(|&(_, is_cut)| !is_cut) {
        raster.fill_one(contact.voxel, job.palette.material(0));
        contacts.push(contact);
    }
}

/// A triangle's claim on a voxel, and whether that is to leave it empty. The least distance wins.
///
/// A hole in one leaf must not cut another that crosses it, so what shows straight beside the centre
/// always wins. Otherwise the nearest point decides: a neighbouring triangle that only touches the
/// voxel's corner shows a texel that belongs to the next voxel.
fn touch(job: &VoxelizeJob, voxel: IVec3, triangle: u32) -> (SurfaceVoxel, bool) {
    let sure = SurfaceVoxel { voxel, distance: 0.0, triangle };
    if !job.model.may_have_holes(triangle) {
        return (sure, false);
    }
    let found = nearest(job.model.corners(triangle), center(voxel));
    let is_cut = job.model.appearance(triangle, found.weights.as_vec3()).is_none();
    let distance = 1.0 + found.point.distance(center(voxel)) as f32;
    (if found.is_foot && !is_cut { sure } else { SurfaceVoxel { distance, ..sure } }, is_cut)
}

/// Where a line leaves a hull, going `way` along its axis.
fn candidate(mut voxel: IVec3, axis: usize, end: LineHit, way: f64, sheet: &Sheet) -> EdgeCrossing {
    voxel[axis] = floor(end.at - 0.5);
    let normal = end.normal;
    let mut t = end.at - 0.5 - f64::from(voxel[axis]);
    if !end.is_on_face {
        t = (t - way * BEVEL_INSET).clamp(0.0, 1.0);
    }
    // A hull reaches half a voxel beyond its triangle sideways too.
    if matches!(sheet.kind, SheetKind::Wall(wall) if wall.dot(normal).abs() < 0.5) {
        t = (t - way * 0.5).clamp(MIN_RIM_DISTANCE, 1.0 - MIN_RIM_DISTANCE);
    }
    EdgeCrossing { voxel, t: t as f32, normal: normal.as_vec3(), triangle: sheet.triangle }
}
