//! Heightmaps: a grid of heights, with ground beneath.

mod alpha_blocks;
mod colors;
mod control_points;
mod crs;
mod georeference;
mod geotiff;
mod grid;
mod heightfield;
mod heightmap;
mod metadata;
mod plain;
mod tiff;

use budwood_world::{Edit, SourceUnits};
use glam::{DMat2, DVec2, DVec3};

pub(crate) use self::geotiff::read_geotiff;
pub(crate) use self::grid::HeightGrid;
use self::heightfield::Heightfield;
use self::heightmap::HeightUnit;
pub(crate) use self::heightmap::Heightmap;
pub(crate) use self::plain::{read_hgt, read_png, read_raw};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::settings::ImportSettings;

/// The height of the highest point of a 16-bit image, unless there is a scale.
const IMAGE_HEIGHT: f64 = 256.0;
/// The greatest ratio of a cell's sides. More is a fault, and making such cells square would
/// multiply their number by as much. The cells of an SRTM tile at a pole are 115 to 1.
const MAX_CELL_ASPECT: f64 = 256.0;

/// Writes the ground under a heightmap into `edit`.
pub(crate) fn import(
    Heightmap { grid, unit }: Heightmap,
    settings: &ImportSettings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let scale = settings.checked_scale()?;
    let voxel = settings.checked_voxel_size()?;
    let [_, highest] = grid.range()?;
    let keeps_samples = scale.is_some() && voxel.is_none();
    let (grid, cell, own_scale) = match unit {
        HeightUnit::Metres(steps) => {
            let (grid, cell) = lay_out(grid, steps, voxel, keeps_samples)?;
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
    Heightfield::new(&grid, scale, settings)?.write(edit, progress)?;
    Ok(SourceUnits::new(settings.at, DVec3::ZERO, [cell.x, scale.recip(), cell.y])?)
}

/// Puts north up, and makes the cells square unless the samples are to be kept. Gives the grid and
/// the size of its cells. `steps` are those along a row and down a column, east and south.
fn lay_out(
    grid: HeightGrid,
    steps: DMat2,
    voxel: Option<f64>,
    keeps_samples: bool,
) -> Result<(HeightGrid, DVec2)> {
    let spacing = |steps: DMat2| DVec2::new(steps.x_axis.length(), steps.y_axis.length());
    if !(steps.determinant().is_normal() && spacing(steps).is_finite()) {
        return Err(Problem::Invalid(format!("its cells have no area: their sides are {steps}")));
    }
    let (grid, steps) = grid.upright(steps);
    let cell = spacing(steps);
    let is_aligned = grid.is_aligned(steps);
    if keeps_samples && is_aligned {
        return Ok((grid, cell));
    } else if voxel.is_none() && cell.max_element() > MAX_CELL_ASPECT * cell.min_element() {
        return Err(Problem::Invalid(format!(
            "its cells are {:.3e} by {:.3e} metres, which is beyond {MAX_CELL_ASPECT} to 1: \
             give a voxel size or a scale",
            cell.x, cell.y
        )));
    }
    let voxel = voxel.unwrap_or(cell.min_element());
    let grid = if is_aligned { grid.resampled(voxel / cell) } else { grid.warped(steps / voxel) };
    Ok((grid?, DVec2::splat(voxel)))
}
