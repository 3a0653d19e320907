//! Terrain: heightmaps and lidar with ground beneath, their place on a map, and pictures that are draped over them.

mod alpha_blocks;
mod ascii;
mod cloud;
mod colors;
mod control_points;
mod crs;
mod drape;
mod export;
mod georeference;
mod geotiff;
mod grid;
mod heightfield;
mod heightmap;
mod las;
mod lidar;
mod metadata;
mod mosaic;
mod picture;
mod plain;
mod seam;
mod surface;
mod tiff;
mod tin;

use budwood_world::{Edit, MapFrame, SourceUnits};
use glam::{DMat2, DVec2, DVec3};

pub(crate) use self::ascii::read_ascii_grid;
pub(crate) use self::drape::drape;
pub use self::export::top_heights;
pub(crate) use self::export::{export, frame_of};
pub(crate) use self::georeference::placed;
pub(crate) use self::geotiff::read_geotiff;
pub(crate) use self::grid::HeightGrid;
use self::heightfield::Heightfield;
pub(crate) use self::heightmap::Heightmap;
use self::heightmap::{HeightUnit, Placement};
pub(crate) use self::lidar::{import_lidar, import_ply_ground};
use self::mosaic::{Layout, require_same, unplaced};
pub(crate) use self::plain::{read_hgt, read_png, read_raw};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// The height of the highest point of a 16-bit image, unless there is a scale.
const IMAGE_HEIGHT: f64 = 256.0;
/// The greatest ratio of a cell's sides. More is a fault, and making such cells square would
/// multiply their number by as much. The cells of an SRTM tile at a pole are 115 to 1.
const MAX_CELL_ASPECT: f64 = 256.0;

/// Writes the ground under a heightmap into `edit`, and gives its units unless it has taken the world's.
pub(crate) fn import(
    heightmap: Heightmap,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<Option<SourceUnits>> {
    let Some(map) = settings.world_map.as_ref().filter(|_| !settings.is_placed) else {
        return import_alone(heightmap, settings, edit, progress).map(Some);
    };
    match heightmap {
        Heightmap { grid, placement: Some(placement), .. } => {
            import_onto(grid, &placement, map, settings, edit, progress).map(|()| None)
        }
        Heightmap { unit: HeightUnit::UnsupportedCrs { cause, .. }, .. } => Err(unplaced(cause)),
        _ => Err(unplaced("it does not say where it lies, and the world is on a map".into())),
    }
}

/// Writes a tile in its place on the world's map.
fn import_onto(
    grid: HeightGrid,
    placement: &Placement,
    map: &MapFrame,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let scale = (map.rise() * map.height_unit()).recip();
    let width = settings.world_units.map_or(scale.recip(), |units| units.voxel_size().x);
    require_same("scale", settings.checked_scale()?, scale)?;
    require_same("voxel size", settings.checked_voxel_size()?, width)?;
    grid.range()?;
    let (grid, at) = placement.onto(grid, map)?;
    let base = settings.base.map(|base| base - map.position_of(at).z * map.height_unit());
    Heightfield::new(&grid, scale, at, base, !settings.is_blocky)?.import(settings, edit, progress)
}

/// Writes a heightmap on a grid of its own. If it lies on a map and the world does not yet, the world then does.
fn import_alone(
    Heightmap { grid, unit, placement }: Heightmap,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let mut on_ground = None;
    let scale = settings.checked_scale()?;
    let voxel = settings.checked_voxel_size()?;
    let [_, highest] = grid.range()?;
    let keeps_samples = scale.is_some() && voxel.is_none();
    let (grid, cell, own_scale) = match unit {
        HeightUnit::Metres(steps) => {
            let (grid, layout) = lay_out(grid, steps, voxel, keeps_samples)?;
            let cell = layout.cell;
            on_ground = Some(layout);
            (grid, cell, cell.x.recip())
        }
        HeightUnit::UnsupportedCrs { steps, .. } if keeps_samples => {
            (lay_out(grid, steps, None, true)?.0, DVec2::ONE, 1.0)
        }
        HeightUnit::UnsupportedCrs { cause, .. } => {
            return Err(Problem::Unsupported(format!(
                "{cause}, so its proportions cannot be told: give --scale alone, which is \
                 one unit of height over the width of a cell"
            )));
        }
        _ if voxel.is_some() => {
            let problem = "the file does not give the size of its cells, so it takes a scale \
                           and no voxel size";
            return Err(Problem::Unsupported(problem.into()));
        }
        HeightUnit::Normalized16 if highest > 0.0 => (grid, DVec2::ONE, IMAGE_HEIGHT / highest),
        HeightUnit::Normalized16 | HeightUnit::Unknown => (grid, DVec2::ONE, 1.0),
    };
    let scale = scale.unwrap_or(own_scale);
    let field = Heightfield::new(&grid, scale, settings.at, settings.base, !settings.is_blocky)?;
    field.import(settings, edit, progress)?;
    if let (Some(placement), Some(layout), None) = (placement, on_ground, edit.map_frame()) {
        edit.set_map_frame(Some(placement.frame(&layout, settings.at, scale)?))?;
    }
    Ok(SourceUnits::new(settings.at, DVec3::ZERO, [cell.x, scale.recip(), cell.y])?)
}

/// Puts north up, and makes the cells square unless the samples are to be kept.
/// `steps` are those along a row and down a column, east and south.
fn lay_out(
    grid: HeightGrid,
    steps: DMat2,
    voxel: Option<f64>,
    keeps_samples: bool,
) -> Result<(HeightGrid, Layout)> {
    let spacing = |steps: DMat2| DVec2::new(steps.x_axis.length(), steps.y_axis.length());
    if !(steps.determinant().is_normal() && spacing(steps).is_finite()) {
        return Err(Problem::Invalid(format!("its cells have no area: their sides are {steps}")));
    }
    let samples = grid.size();
    let (grid, steps) = grid.upright(steps);
    let cell = spacing(steps);
    let is_aligned = grid.is_aligned(steps);
    let laid = |grid: HeightGrid, cell| {
        let layout = Layout { samples, columns: grid.size(), cell, is_aligned };
        (grid, layout)
    };
    if keeps_samples && is_aligned {
        return Ok(laid(grid, cell));
    } else if voxel.is_none() && cell.max_element() > MAX_CELL_ASPECT * cell.min_element() {
        return Err(Problem::Invalid(format!(
            "its cells are {:.3e} by {:.3e} metres, which is beyond {MAX_CELL_ASPECT} to 1: \
             give a voxel size or a scale",
            cell.x, cell.y
        )));
    }
    let voxel = voxel.unwrap_or(cell.min_element());
    let grid = if is_aligned { grid.resampled(voxel / cell) } else { grid.warped(steps / voxel) };
    Ok(laid(grid?, DVec2::splat(voxel)))
}
