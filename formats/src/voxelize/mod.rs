//! Mesh voxelisation: turning triangles into voxels and crossings.
//!
//! Triangles are sorted by the chunks that they come near, and each of those chunks is worked out
//! by itself, in parallel. Memory follows the number of triangles and chunks, and never the volume.
//!
//! The steps are: `fit` scales the model to voxels, `palette` quantises its colours, `repair` sorts
//! its triangles into closed solids and open *sheets*, `thin` and `wires` find the parts that could
//! slip between voxels' centres, and `pass` writes the chunks: solids by winding number (`solid`),
//! and sheets by conservative voxelisation (`conservative`).

mod bins;
mod bvh;
mod conservative;
mod fit;
mod hull;
mod job;
mod lattice;
mod palette;
mod pass;
mod points;
mod repair;
mod samples;
mod shader;
mod slabs;
mod solid;
mod thin;
mod triangle;
mod welded;
mod wires;

use std::path::Path;

use budwood_world::{Edit, SourceUnits};

use self::fit::{Fit, MAX_RESOLUTION, fit};
use self::job::VoxelizeJob;
use self::palette::QuantizedPalette;
pub(crate) use self::palette::materials_for;
pub(crate) use self::points::PointBins;
use self::repair::RepairedMesh;
use crate::chunks::MAX_SURFACE;
use crate::error::{Result, check_limit};
use crate::mesh::SourceModel;
use crate::progress::Progress;
use crate::settings::{Fill, ImportSettings};

/// Writes the model of the file at `path` into `edit`.
pub(crate) fn import(
    mut model: SourceModel,
    path: &Path,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let Fit { region, units } = fit(&mut model, settings)?;
    let area: f64 = (0..model.triangles.len() as u32).map(|triangle| model.area(triangle)).sum();
    check_limit("voxels of surface", area as u128, MAX_SURFACE)?;
    settings.make_room(region, edit)?;
    let palette = QuantizedPalette::new(&model, edit)?;
    let job = VoxelizeJob { model: &model, palette, region, is_smooth: !settings.is_blocky };
    let extent = region.size().max_element() as u32;
    let name = path.display();

    if settings.fill != Some(Fill::Surface) {
        let covers_holes = settings.fill == Some(Fill::Solid);
        let repaired = RepairedMesh::new(&model, extent, &job.palette.cut_shares, covers_holes);
        let edges = repaired.open_edges;
        if edges > 0 && !covers_holes {
            let (subject, own) = if repaired.solids.faces.is_empty() {
                ("the mesh is", "its")
            } else {
                ("parts of the mesh are", "their")
            };
            log::warn!(
                "{name}: {subject} open along {edges} edges, so only {own} surface is filled; \
                 a solid fill would cover the holes"
            );
        }
        if repaired.ambiguous_rooms > 0 {
            log::warn!(
                "{name}: sealed spaces among touching parts are filled ({} of them), since the faces \
                 around them are flipped or left out so that they could be rooms or parts; give each \
                 part all of its faces, wound outward, to keep a room empty",
                repaired.ambiguous_rooms
            );
        }
        let thin = thin::find(&repaired);
        if let Some(thickness) = thin.thickness {
            let remedy = remedy(thickness, extent, settings);
            log::warn!(
                "{name}: parts that are thinner than a voxel are kept one voxel thick; {remedy}"
            );
        }
        if pass::write(&job, &repaired, &thin.sheets, edit, progress)? {
            return Ok(units);
        }
        log::warn!("{name}: the mesh holds no voxel's centre, so its surface is filled");
    }
    pass::write(&job, &RepairedMesh::sheets(&model, extent), &[], edit, progress)?;
    Ok(units)
}

/// Writes a model that is a cloud of points, which is placed as a mesh would be.
pub(crate) fn import_points(
    mut model: SourceModel,
    settings: &ImportSettings,
    edit: &mut Edit,
) -> Result<SourceUnits> {
    let Fit { region, units } = fit(&mut model, settings)?;
    // A resolution is the cloud's whole extent. On a grid, a point on a face lies in the voxel above that.
    let last = region.max() - i64::from(settings.voxel_size.is_none());
    let mut bins = PointBins::default();
    for (nth, position) in model.positions.iter().enumerate() {
        let color = model.cloud().and_then(|cloud| *cloud.colors.get(nth)?);
        bins.add((region.min() + position.as_i64vec3()).min(last), color)?;
    }
    bins.write(settings, edit).map(|()| units)
}

/// Says which setting would make a part that is `thickness` voxels thick one voxel thick.
fn remedy(thickness: f64, extent: u32, settings: &ImportSettings) -> String {
    // The margin is for the rounding in a thickness such as 0.2.
    let resolution = (f64::from(extent) / thickness * (1.0 - 1e-4)).ceil();
    match settings.voxel_size {
        _ if !(1.0..=MAX_RESOLUTION.into()).contains(&resolution) => {
            format!("no resolution up to {MAX_RESOLUTION} would hold the thinnest")
        }
        Some(voxel) => {
            let size = voxel * thickness * (1.0 + 1e-4);
            // Three digits, rounded down.
            let digits = (2.0 - size.log10().floor()).max(0.0);
            let size = (size * 10_f64.powf(digits)).floor() / 10_f64.powf(digits);
            format!("--voxel-size {size} would hold them")
        }
        None => format!("--resolution {resolution} would hold them"),
    }
}
