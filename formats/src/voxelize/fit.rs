//! Turning, scaling and moving a model into voxels.

use budwood_octree::Region;
use budwood_world::SourceUnits;
use glam::{DVec3, I64Vec3};

use crate::error::{Problem, Result};
use crate::mesh::SourceModel;
use crate::settings::ImportSettings;

pub(super) const MAX_RESOLUTION: u32 = 1 << 16;
/// Two voxel sizes that differ by less than this share are one, written with other digits.
const SAME_SIZE: f64 = 1e-6;
/// A bound that is this near to a voxel's face, in voxels, is on it.
const ROUNDING: f64 = 1e-6;

/// Where a model lies in the world. Its positions count from the region's lowest corner.
pub(super) struct Fit {
    pub(super) region: Region,
    /// The way back to the file's coordinates.
    pub(super) units: SourceUnits,
}

pub(super) fn fit(model: &mut SourceModel, settings: &ImportSettings) -> Result<Fit> {
    model.positions.iter_mut().for_each(|position| *position = settings.up.to_world(*position));
    let points = model.cloud().map_or(&[][..], |_| &model.positions).iter().copied();
    let used = model
        .triangles
        .as_flattened()
        .iter()
        .map(|&vertex| model.positions[vertex as usize])
        .chain(points);
    let (min, max) =
        used.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    // Vertices that no triangle uses may lie anywhere.
    model.positions.iter_mut().for_each(|position| *position = position.clamp(min, max));
    match settings.checked_voxel_size()? {
        Some(voxel) => to_grid(model, [min, max], grid(voxel, settings)?),
        None => to_resolution(model, [min, max], settings),
    }
}

fn to_resolution(
    model: &mut SourceModel,
    [min, max]: [DVec3; 2],
    settings: &ImportSettings,
) -> Result<Fit> {
    let resolution = settings.resolution;
    if !(1..=MAX_RESOLUTION).contains(&resolution) {
        let problem =
            format!("the resolution is {resolution}, and must be from 1 to {MAX_RESOLUTION}");
        return Err(Problem::Invalid(problem));
    }
    let longest = (max - min).max_element();
    let voxel = longest / f64::from(resolution);
    if !voxel.is_normal() {
        return Err(Problem::Invalid(format!(
            "the mesh cannot be scaled: its extent is {longest:e}"
        )));
    }

    let in_voxels = |position: DVec3| (position - min) / longest * f64::from(resolution);
    model.positions.iter_mut().for_each(|position| *position = in_voxels(*position));
    let size = in_voxels(max).ceil().as_i64vec3().max(I64Vec3::ONE);
    let region = Region::new(settings.at, settings.at.saturating_add(size))?;
    Ok(Fit { region, units: SourceUnits::new(settings.at, min, DVec3::splat(voxel))? })
}

/// The world's own grid, if it has one and the import names no place.
fn grid(voxel: f64, settings: &ImportSettings) -> Result<SourceUnits> {
    let Some(frame) = settings.world_units.filter(|_| !settings.is_placed) else {
        return Ok(SourceUnits::new(settings.at, DVec3::ZERO, DVec3::splat(voxel))?);
    };
    let own = frame.voxel_size();
    if own.abs_diff_eq(DVec3::splat(voxel), SAME_SIZE * voxel) {
        return Ok(frame);
    }
    let (own, remedy) = if own.abs_diff_eq(DVec3::splat(own.x), SAME_SIZE * own.x) {
        (own.x.to_string(), "give that size, or ")
    } else {
        (format!("{} by {} by {}", own.x, own.y, own.z), "")
    };
    Err(Problem::Invalid(format!(
        "the voxel size is {voxel}, but the world's voxels measure {own}, so the mesh would not line \
         up: {remedy}give --at to place it by itself"
    )))
}

fn to_grid(model: &mut SourceModel, [min, max]: [DVec3; 2], units: SourceUnits) -> Result<Fit> {
    let lowest = units.point_at(min);
    // 0.3 is a little under three voxels of 0.1, and must not start in the second.
    let carry = (lowest.fraction() + ROUNDING).floor();
    let in_voxels =
        |position: DVec3| (position - min) / units.voxel_size() + lowest.fraction() - carry;
    let size = (in_voxels(max) - ROUNDING).ceil().max(DVec3::ONE);
    if !in_voxels(max).is_finite() || size.max_element() > MAX_RESOLUTION.into() {
        let longest = (max - min).max_element();
        return Err(Problem::Invalid(format!(
            "the mesh is {longest} long, which is {:.0} voxels, and the limit is {MAX_RESOLUTION}: \
             give a larger voxel size",
            longest / units.voxel_size().x
        )));
    }
    model
        .positions
        .iter_mut()
        .for_each(|position| *position = in_voxels(*position).clamp(DVec3::ZERO, size));
    let corner = lowest.voxel().saturating_add(carry.as_i64vec3());
    Ok(Fit { region: Region::new(corner, corner.saturating_add(size.as_i64vec3()))?, units })
}
