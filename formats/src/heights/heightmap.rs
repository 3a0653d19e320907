//! What every reader of heights gives.

use glam::DMat2;

use super::grid::Grid;

/// A file's samples, and what it says of their size.
pub(crate) struct Heightmap {
    pub(super) grid: Grid,
    pub(super) unit: Unit,
}

/// What a file's values are.
pub(super) enum Unit {
    /// Metres. The matrix has the steps along a row and down a column, in metres east and south.
    Metres(DMat2),
    /// Those of a system that could not be understood, and the steps in its units.
    NotUnderstood {
        steps: DMat2,
        cause: String,
    },
    /// Shares of some height that the file does not give, in 16 bits.
    SixteenBits,
    Unknown,
}

impl From<Grid> for Heightmap {
    fn from(grid: Grid) -> Self {
        Self { grid, unit: Unit::Unknown }
    }
}
