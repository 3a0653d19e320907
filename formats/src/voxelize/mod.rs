//! Turning triangles into voxels and crossings.
//!
//! Triangles are sorted by the chunks that they come near, and each of those chunks is worked out
//! by itself, in parallel. Memory follows the number of triangles and chunks, and never the volume.

mod bins;
mod hull;
mod job;
mod lattice;
mod paint;
mod repair;
mod samples;
mod skin;
mod solid;

use std::path::Path;

use budwood_octree::Region;
use budwood_world::{Edit, SourceUnits};
use glam::{DVec3, I64Vec3};

use self::job::Job;
use self::lattice::Lattice;
use self::paint::Paint;
use self::repair::Closed;
use self::solid::Solid;
use crate::chunks::MAX_SURFACE;
use crate::error::{Problem, Result, check_limit};
use crate::mesh::Model;
use crate::progress::Progress;
use crate::settings::{Fill, Settings};

const MAX_RESOLUTION: u32 = 1 << 16;

/// Writes the model of the file at `path` into `edit`.
pub(crate) fn import(
    mut model: Model,
    path: &Path,
    settings: &Settings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let (units, size) = fit(&mut model, settings)?;
    let region = Region::new(settings.at, settings.at.saturating_add(size))?;
    let area: f64 = (0..model.triangles.len() as u32).map(|triangle| model.area(triangle)).sum();
    check_limit("voxels of surface", area as u128, MAX_SURFACE)?;
    let paint = Paint::new(&model, edit)?;
    let job = Job { model: &model, paint, region, is_smooth: !settings.is_blocky };

    let (name, lattice) = (path.display(), Lattice::new(settings.resolution));
    let closed = (settings.fill != Some(Fill::Surface)).then(|| Closed::new(&model, lattice));
    match closed {
        Some(Closed { open_edges: edges @ 1.., .. }) if settings.fill.is_none() => log::warn!(
            "{name}: the mesh is open along {edges} edges, so only its surface is filled; \
             a solid fill would cover the holes"
        ),
        Some(closed) => {
            if Solid::new(&job, closed, lattice)?.write(edit, progress)? {
                return Ok(units);
            }
            let instead = if settings.fill.is_none() { "its surface" } else { "nothing" };
            log::warn!(
                "{name}: the mesh is too thin to hold a voxel's centre at resolution {}, \
                 so {instead} is filled",
                settings.resolution
            );
        }
        None => {}
    }
    if settings.fill != Some(Fill::Solid) {
        skin::write(&job, edit, progress)?;
    }
    Ok(units)
}

/// Turns, scales and moves a model into voxels from zero. Gives the way back, and its size.
fn fit(model: &mut Model, settings: &Settings) -> Result<(SourceUnits, I64Vec3)> {
    let resolution = settings.resolution;
    if !(1..=MAX_RESOLUTION).contains(&resolution) {
        let problem =
            format!("the resolution is {resolution}, and must be from 1 to {MAX_RESOLUTION}");
        return Err(Problem::Invalid(problem));
    }
    model.positions.iter_mut().for_each(|position| *position = settings.up.to_world(*position));
    let used =
        model.triangles.as_flattened().iter().map(|&vertex| model.positions[vertex as usize]);
    let (min, max) =
        used.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let longest = (max - min).max_element();
    let voxel = longest / f64::from(resolution);
    if !voxel.is_normal() {
        return Err(Problem::Invalid(format!(
            "the mesh cannot be scaled: its extent is {longest:e}"
        )));
    }

    let in_voxels =
        |position: DVec3| (position.clamp(min, max) - min) / longest * f64::from(resolution);
    model.positions.iter_mut().for_each(|position| *position = in_voxels(*position));
    let size = in_voxels(max).ceil().as_i64vec3().max(I64Vec3::ONE);
    Ok((SourceUnits::new(settings.at, min, DVec3::splat(voxel))?, size))
}
