//! The shapes of blocks, as convex pieces.

use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::piece::{ConvexPiece, HalfSpace};

/// What part of its cell an upright block fills. Ramps and stairs rise towards -Z, and their corners
/// towards -X too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BlockShape {
    /// All of it.
    #[default]
    Cube,
    /// The lower half.
    Slab,
    /// A post in the middle, a quarter as wide as the cell.
    Pole,
    /// A slope of 45 degrees.
    Ramp,
    /// Two ramps that meet in a valley.
    RampInner,
    /// Two ramps that meet in a ridge.
    RampOuter,
    /// Two steps.
    Stair,
    /// A stair that lacks only one upper quarter.
    StairInner,
    /// A slab with one upper quarter.
    StairOuter,
}

impl BlockShape {
    /// Every shape.
    pub const ALL: &[Self] = &[
        Self::Cube,
        Self::Slab,
        Self::Pole,
        Self::Ramp,
        Self::RampInner,
        Self::RampOuter,
        Self::Stair,
        Self::StairInner,
        Self::StairOuter,
    ];

    pub(super) fn pieces(self) -> Vec<ConvexPiece> {
        let [to_back, to_left] = [IVec3::new(0, 1, 1), IVec3::new(1, 1, 0)]
            .map(|normal| HalfSpace { normal, offset: ConvexPiece::SIDE });
        let cube = ConvexPiece::new([0; 3], [8; 3]);
        let slab = ConvexPiece::new([0; 3], [8, 4, 8]);
        let step = ConvexPiece::new([0, 4, 0], [8, 8, 4]);
        match self {
            Self::Cube => vec![cube],
            Self::Slab => vec![slab],
            Self::Pole => vec![ConvexPiece::new([3, 0, 3], [5, 8, 5])],
            Self::Ramp => vec![cube.under(&[to_back])],
            Self::RampInner => vec![cube.under(&[to_back]), cube.under(&[to_left])],
            Self::RampOuter => vec![cube.under(&[to_back, to_left])],
            Self::Stair => vec![slab, step],
            Self::StairInner => vec![slab, step, ConvexPiece::new([0, 4, 4], [4, 8, 8])],
            Self::StairOuter => vec![slab, ConvexPiece::new([0, 4, 0], [4, 8, 4])],
        }
    }
}
