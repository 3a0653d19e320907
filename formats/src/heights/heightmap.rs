//! The result of every heightmap reader: samples and their unit.

use glam::DMat2;

use super::grid::HeightGrid;

/// A file's samples, and what it says of their size.
pub(crate) struct Heightmap {
    pub(super) grid: HeightGrid,
    pub(super) unit: HeightUnit,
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
        Self { grid, unit: HeightUnit::Unknown }
    }
}
