//! The six sides of a cell.

use glam::IVec3;
use serde::{Deserialize, Serialize};

/// A side of a cell, or the direction out through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Towards -X.
    Left,
    /// Towards +X.
    Right,
    /// Towards -Y.
    Bottom,
    /// Towards +Y.
    Top,
    /// Towards -Z.
    Back,
    /// Towards +Z.
    Front,
}

impl Side {
    /// All six, in order: a side's place is twice its axis, plus one if it is the upper.
    pub const ALL: [Self; 6] =
        [Self::Left, Self::Right, Self::Bottom, Self::Top, Self::Back, Self::Front];

    /// The side that a step points most towards.
    pub fn towards(step: impl Into<IVec3>) -> Self {
        let step = step.into();
        let axis = step.as_i64vec3().abs().max_position();
        Self::ALL[2 * axis + usize::from(step[axis] > 0)]
    }

    /// The step to the neighbour on this side.
    #[inline]
    pub fn step(self) -> IVec3 {
        IVec3::AXES[self.axis()] * if self as u8 & 1 == 1 { 1 } else { -1 }
    }

    /// 0 for x, 1 for y and 2 for z.
    #[inline]
    pub fn axis(self) -> usize {
        self as usize / 2
    }

    /// The side across from it.
    #[inline]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The ways that a tile's columns and rows count on this side.
    pub(crate) fn tile_axes(self) -> [Self; 2] {
        match self {
            Self::Left => [Self::Front, Self::Bottom],
            Self::Right => [Self::Back, Self::Bottom],
            Self::Bottom => [Self::Right, Self::Back],
            Self::Top => [Self::Right, Self::Front],
            Self::Back => [Self::Left, Self::Bottom],
            Self::Front => [Self::Right, Self::Bottom],
        }
    }
}
