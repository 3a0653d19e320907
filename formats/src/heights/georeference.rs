//! From a raster's samples and metadata to heights and cells in metres.

use std::path::Path;

use glam::{DAffine2, DMat2, DVec2};

use super::crs::{Crs, CrsResult, Horizontal, metres_in};
use super::grid::HeightGrid;
use super::heightmap::{HeightUnit, Heightmap, Placement};
use super::metadata::Metadata;

/// What GDAL's drivers and others write for a band that has no unit.
const NO_UNIT: [&str; 6] = ["", "none", "unknown", "unspecified", "elevation", "height"];
/// A map in degrees has cells under this size.
const MAX_CELL_DEGREES: f64 = 0.005;
/// No ground is this many times higher than it is wide.
const MAX_HEIGHT_TO_WIDTH: f64 = 50.0;
/// From north to the world's +Z, which is south.
pub(super) const NORTH_TO_SOUTH: DMat2 = DMat2::from_diagonal(DVec2::new(1.0, -1.0));

/// The heightmap of a raster whose values have had their scale and offset. `unplaced` is the unit
/// of one that does not say where it lies.
pub(super) fn georeference(
    mut grid: HeightGrid,
    metadata: Metadata,
    unplaced: HeightUnit,
    path: &Path,
) -> Heightmap {
    let Metadata { transform, crs: Crs { mut horizontal, vertical, name }, unit, .. } = metadata;
    let height_unit = height_unit(unit.as_deref(), vertical);
    let Some(transform) = transform else {
        // With no size for the cells, a unit that is not known spoils no proportions.
        let Ok(Some(metres)) = height_unit else { return Heightmap::unplaced(grid, unplaced) };
        grid.scale(metres, 0.0);
        return grid.into();
    };
    if matches!(horizontal, Ok(None)) && can_only_be_degrees(&grid, transform) {
        log::warn!(
            "{}: it names no system, and its cells are too small to share the heights' unit, \
             so they are taken as degrees",
            path.display()
        );
        horizontal = Ok(Some(Horizontal::DEGREES));
    }

    let middle = transform.transform_point2(grid.size().as_dvec2() / 2.0);
    match units_at(middle, horizontal, height_unit) {
        Ok((to_metres, height_unit)) => {
            grid.scale(height_unit, 0.0);
            let to_ground = NORTH_TO_SOUTH * to_metres;
            let placement =
                Placement { transform, to_ground, system: name, height_unit: height_unit.abs() };
            let unit = HeightUnit::Metres(to_ground * transform.matrix2);
            Heightmap { grid, unit, placement: Some(placement) }
        }
        Err(cause) => {
            let steps = NORTH_TO_SOUTH * transform.matrix2;
            Heightmap::unplaced(grid, HeightUnit::UnsupportedCrs { steps, cause })
        }
    }
}

/// The heightmap of a grid whose place and system are given apart from it.
pub(crate) fn placed(
    grid: HeightGrid,
    transform: Option<DAffine2>,
    system: Option<&str>,
    name: &Path,
) -> Heightmap {
    let crs = system.map_or(Crs::UNNAMED, Crs::from_name);
    georeference(grid, Metadata { transform, crs, ..Metadata::NONE }, HeightUnit::Unknown, name)
}

/// What turns a step on a map near `place` into metres east and north, and the metres in its unit of height.
pub(super) fn units_at(
    place: DVec2,
    horizontal: CrsResult<Option<Horizontal>>,
    height_unit: CrsResult<Option<f64>>,
) -> CrsResult<(DMat2, f64)> {
    Ok(match (horizontal?, height_unit?) {
        (Some(it), height_unit) => {
            (it.to_metres(place)?, height_unit.unwrap_or(it.default_height_unit()))
        }
        (None, height_unit) => {
            let shared = height_unit.unwrap_or(1.0);
            (DMat2::IDENTITY * shared.abs(), shared)
        }
    })
}

/// The metres in one unit of height. The band's own unit overrides its system's, as in GDAL.
fn height_unit(name: Option<&str>, system: CrsResult<Option<f64>>) -> CrsResult<Option<f64>> {
    let name = name.map(str::trim);
    let Some(name) = name.filter(|name| !NO_UNIT.iter().any(|it| it.eq_ignore_ascii_case(name)))
    else {
        return system;
    };
    match (metres_in(name), system.ok().flatten()) {
        (Some(metres), system) => Ok(Some(metres.copysign(system.unwrap_or(1.0)))),
        (None, Some(metres)) => Ok(Some(metres)),
        (None, None) => Err(format!("its heights' unit, {name:?}, is not known")),
    }
}

/// Whether a raster lies within the range of degrees, and would otherwise be a needle.
fn can_only_be_degrees(grid: &HeightGrid, transform: DAffine2) -> bool {
    let cell = transform.matrix2.x_axis.length().max(transform.matrix2.y_axis.length());
    let width = cell * grid.size().max_element() as f64;
    cell < MAX_CELL_DEGREES
        && transform.translation.abs().cmple(DVec2::new(360.0, 90.0 + cell)).all()
        // Ground is filled from zero, so even a level plateau would be one.
        && grid
            .range()
            .is_ok_and(|[lowest, highest]| highest.max(0.0) - lowest.min(0.0) > MAX_HEIGHT_TO_WIDTH * width)
}
