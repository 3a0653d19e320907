//! Where an instance stands.

use std::f64::consts::FRAC_1_SQRT_2;

use budwood_octree::{Point, Region};
use glam::{DMat3, DQuat, DVec3, I64Vec3};

use super::orientation::Orientation;
use crate::error::{Error, Result};

/// A position, any rotation, a mirror and a scale.
///
/// A model is mirrored in x, scaled and turned about its *foot*: the middle of the bottom face of
/// its anchor cell. The foot then goes to `position`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Where the model's foot is, in voxels.
    pub position: Point,
    /// The turn, which need not be normalised.
    pub rotation: DQuat,
    /// Whether x is mirrored first.
    pub is_mirrored: bool,
    /// The width of one of the model's cells in voxels, from 1/1024 to 1024.
    pub scale: f64,
}

impl Transform {
    /// Where the foot lies in the anchor cell.
    pub const FOOT: DVec3 = DVec3::new(0.5, 0.0, 0.5);

    /// Upright and at full size, with its foot at `position`.
    pub fn at(position: impl Into<Point>) -> Self {
        Self {
            position: position.into(),
            rotation: DQuat::IDENTITY,
            is_mirrored: false,
            scale: 1.0,
        }
    }

    /// The transform that draws exactly the voxels that a stamp at `at` would write.
    pub fn of_stamp(at: impl Into<I64Vec3>, orientation: Orientation) -> Self {
        const HALF: f64 = FRAC_1_SQRT_2;
        let turns = [(0.0, 1.0), (-HALF, HALF), (1.0, 0.0), (HALF, HALF)];
        let (y, w) = turns[usize::from(orientation.get() & 3)];
        let rotation = DQuat::from_xyzw(0.0, y, 0.0, w);
        let is_mirrored = orientation.is_mirrored();
        Self { rotation, is_mirrored, ..Self::at(Point::new(at, Self::FOOT)) }
    }

    /// Takes a step in the model's cells to a step in the world. Quarter turns are exact.
    pub fn matrix(&self) -> DMat3 {
        let turn = DMat3::from_quat(self.rotation.normalize()).to_cols_array();
        let snapped =
            |entry: f64| if (entry - entry.round()).abs() < 1e-12 { entry.round() } else { entry };
        let flip = DVec3::ONE.with_x(if self.is_mirrored { -1.0 } else { 1.0 });
        DMat3::from_cols_array(&turn.map(snapped)) * DMat3::from_diagonal(flip * self.scale)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { position, rotation, scale, .. } = *self;
        let problem = if position.fraction().is_nan() || !Region::ALL.contains(position.voxel()) {
            format!("its position is {position}, but must be within 2^60 of the origin")
        } else if !rotation.length().is_normal() {
            format!("its rotation is {rotation}, but must be finite and not zero")
        } else if !(1.0 / 1024.0..=1024.0).contains(&scale) {
            format!("its scale is {scale}, but must be from 1/1024 to 1024")
        } else {
            return Ok(());
        };
        Err(Error::InvalidInstance(problem))
    }
}
