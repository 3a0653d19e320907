//! Casting arrays of rays.

use budwood::backend::check_interrupt;
use budwood::octree::{Point, Ray};
use numpy::{PyReadonlyArray2, PyReadwriteArray1, PyReadwriteArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::call::{long, report};
use crate::failure::{Result, invalid};
use crate::snapshot::Snapshot;
use crate::values::id_of;

/// A thread casts this many rays at once. Neighbours in one call share their work.
const RAYS_PER_JOB: usize = 2048;
/// Each thread does this many jobs between two chances to be interrupted.
const JOBS_PER_THREAD: usize = 32;

/// Arrays with a row for each ray.
#[derive(FromPyObject)]
pub(crate) struct Hits<'py> {
    distance: PyReadwriteArray1<'py, f64>,
    normal: PyReadwriteArray2<'py, f32>,
    material: PyReadwriteArray1<'py, u16>,
    voxel: PyReadwriteArray2<'py, i64>,
}

/// Origins count from `base`. There is an origin for each ray or one for all, and the same goes for directions.
#[pyfunction]
pub(crate) fn cast(
    py: Python<'_>,
    snapshot: &Snapshot,
    base: [i64; 3],
    origins: PyReadonlyArray2<'_, f64>,
    directions: PyReadonlyArray2<'_, f64>,
    reach: f64,
    mut hits: Hits<'_>,
) -> Result<()> {
    let origins = origins.as_slice()?.as_chunks::<3>().0;
    let directions = directions.as_slice()?.as_chunks::<3>().0;
    let distances = hits.distance.as_slice_mut()?;
    let normals = hits.normal.as_slice_mut()?.as_chunks_mut::<3>().0;
    let materials = hits.material.as_slice_mut()?;
    let voxels = hits.voxel.as_slice_mut()?.as_chunks_mut::<3>().0;
    let count = distances.len();
    if [origins.len(), directions.len()].iter().any(|&it| it != count && it != 1) {
        return Err(invalid(format!(
            "there are {} origins and {} directions",
            origins.len(),
            directions.len()
        )));
    }
    let ray = |nth: usize| {
        let [origin, direction] = [origins, directions].map(|rows| rows[nth.min(rows.len() - 1)]);
        Ok(Ray::new(Point::new(base, origin), direction)?.within(reach))
    };
    let parts = distances.chunks_mut(RAYS_PER_JOB).zip(normals.chunks_mut(RAYS_PER_JOB));
    let parts = parts.zip(materials.chunks_mut(RAYS_PER_JOB)).zip(voxels.chunks_mut(RAYS_PER_JOB));
    let mut jobs = Vec::from_iter((0..count).step_by(RAYS_PER_JOB).zip(parts));
    long(py, "casting", || {
        for batch in jobs.chunks_mut(JOBS_PER_THREAD * rayon::current_num_threads()) {
            report(batch[0].0 as f64 / count as f64);
            check_interrupt()?;
            batch.par_iter_mut().try_for_each(
                |(first, (((distances, normals), materials), voxels))| -> Result<()> {
                    let mut rays = Vec::with_capacity(distances.len());
                    for nth in *first..*first + distances.len() {
                        let made: Result<Ray> = ray(nth);
                        rays.push(made?);
                    }
                    for (nth, hit) in snapshot.reader.cast_all(&rays)?.into_iter().enumerate() {
                        distances[nth] = hit.map_or(f64::INFINITY, |hit| hit.distance);
                        normals[nth] = hit.map_or([0.0; 3], |hit| hit.normal.as_vec3().into());
                        materials[nth] = hit.map_or(0, |hit| id_of(hit.voxel));
                        voxels[nth] = hit.map_or([0; 3], |hit| hit.position.into());
                    }
                    Ok(())
                },
            )?;
        }
        Ok(())
    })
}
