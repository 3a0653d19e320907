//! Heightmaps: a grid of heights, with ground beneath.

mod geotiff;
mod globe;
mod grid;
mod ground;
mod plain;

use budwood_world::{Edit, SourceUnits};
use glam::{DVec2, DVec3};

pub(crate) use self::geotiff::read_geotiff;
pub(crate) use self::grid::Grid;
use self::ground::Ground;
pub(crate) use self::plain::{read_hgt, read_png, read_raw};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::settings::Settings;

/// The height of the highest point of a 16-bit image, unless there is a scale.
const IMAGE_HEIGHT: f64 = 256.0;
/// Cells more oblong than this are a fault, and making them square would multiply them as often.
/// Those of the tile at a pole are 115 to 1.
const MOST_OBLONG: f64 = 256.0;

/// A file's samples, and what it says of their size.
pub(crate) struct Heightmap {
    grid: Grid,
    unit: Unit,
}

/// What a file's values are.
#[derive(Clone, Copy)]
enum Unit {
    /// Metres, over cells of this many metres from west to east and from north to south.
    Metres(DVec2),
    /// Shares of some height that the file does not give, in 16 bits.
    SixteenBits,
    Unknown,
}

impl From<Grid> for Heightmap {
    fn from(grid: Grid) -> Self {
        Self { grid, unit: Unit::Unknown }
    }
}

/// Writes the ground under a heightmap into `edit`.
pub(crate) fn import(
    Heightmap { mut grid, unit }: Heightmap,
    settings: &Settings,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let scale = settings.scale.map(|scale| positive("scale", scale)).transpose()?;
    let voxel = settings.voxel_size.map(|size| positive("voxel size", size)).transpose()?;
    let [_, highest] = grid.range()?;
    let (own_scale, cell) = match (unit, voxel) {
        (Unit::Metres(cell), None) if scale.is_some() => (1.0, cell),
        (Unit::Metres(cell), None) if cell.max_element() > MOST_OBLONG * cell.min_element() => {
            return Err(Problem::Invalid(format!(
                "its cells are {:.3e} by {:.3e} metres, which is beyond {MOST_OBLONG} to 1: \
                 give a voxel size or a scale",
                cell.x, cell.y
            )));
        }
        (Unit::Metres(cell), voxel) => {
            let voxel = voxel.unwrap_or(cell.min_element());
            grid = grid.resampled(voxel / cell)?;
            (voxel.recip(), DVec2::splat(voxel))
        }
        (_, Some(_)) => {
            let problem = "the file does not give the size of its cells, so it takes a scale \
                           and no voxel size";
            return Err(Problem::Unsupported(problem.into()));
        }
        (Unit::SixteenBits, None) if highest > 0.0 => (IMAGE_HEIGHT / highest, DVec2::ONE),
        (_, None) => (1.0, DVec2::ONE),
    };
    let scale = scale.unwrap_or(own_scale);
    Ground::new(&grid, scale, settings)?.write(edit, progress)?;
    Ok(SourceUnits::new(settings.at, DVec3::ZERO, [cell.x, scale.recip(), cell.y])?)
}

fn positive(what: &str, value: f64) -> Result<f64> {
    let problem =
        || Problem::Invalid(format!("the {what} is {value}, and must be finite and above 0"));
    Some(value).filter(|value| value.is_normal() && *value > 0.0).ok_or_else(problem)
}
