//! The result of every heightmap reader: samples and their unit.

use glam::{DAffine2, DMat2};

use super::grid::HeightGrid;

/// A file's samples, and what it says of their size.
pub(crate) struct Heightmap {
    pub(super) grid: HeightGrid,
    pub(super) unit: HeightUnit,
    pub(super) placement: Option<Placement>,
}

/// Where a file's samples lie on a map.
pub(super) struct Placement {
    /// From a column and a row, counted from the raster's corner, to the map's coordinates.
    pub(super) transform: DAffine2,
    /// What turns a step on the map into metres east and south.
    pub(super) to_ground: DMat2,
    /// The name of the coordinate system, if it has one.
    pub(super) system: Option<String>,
    /// The metres in the unit that the file's heights had.
    pub(super) height_unit: f64,
}

impl Heightmap {
    /// Samples that do not say where they lie.
    pub(super) fn unplaced(grid: HeightGrid, unit: HeightUnit) -> Self {
        Self { grid, unit, placement: None }
    }
}

/// The unit of a file's values.
pub(super) enum HeightUnit {
    /// Metres. The matrix has the steps along a row and down a column, in metres east and south.
    Metres(DMat2),
    /// The unit of a coordinate system that is not supported, with the steps in that system's
    /// units.
    UnsupportedCrs {
        steps: DMat2,
        cause: String,
    },
    /// Fractions, in 16 bits, of a height that the file does not give.
    Normalized16,
    Unknown,
}

impl From<HeightGrid> for Heightmap {
    fn from(grid: HeightGrid) -> Self {
        Self::unplaced(grid, HeightUnit::Unknown)
    }
}
