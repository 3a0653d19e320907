//! The way back from voxels to the units of an imported file.

use budwood_octree::Point;
use glam::{DVec3, I64Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::whole;

/// A world's frame: where the coordinates of the file that it was imported from lie in it.
///
/// The point `at + offset` of the world is the point `origin + offset * voxel_size` of the file,
/// with Y up.
///
/// It is serialised as `at`, `origin` and `voxel_size`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UnitsForm", into = "UnitsForm")]
pub struct SourceUnits {
    at: I64Vec3,
    origin: DVec3,
    voxel_size: DVec3,
}

impl SourceUnits {
    /// Fails unless the origin is finite, and the size is finite and above zero.
    pub fn new(
        at: impl Into<I64Vec3>,
        origin: impl Into<DVec3>,
        voxel_size: impl Into<DVec3>,
    ) -> Result<Self> {
        let at = at.into();
        let origin = origin.into();
        let voxel_size = voxel_size.into();
        if origin.is_finite() && voxel_size.is_finite() && voxel_size.min_element() > 0.0 {
            Ok(Self { at, origin, voxel_size })
        } else {
            Err(Error::InvalidUnits { origin, voxel_size })
        }
    }

    /// The size of one voxel in the file's units, along each axis.
    pub fn voxel_size(&self) -> DVec3 {
        self.voxel_size
    }

    /// The file's coordinates for a point of the world.
    pub fn position_of(&self, point: impl Into<Point>) -> DVec3 {
        self.origin + (point.into() - Point::from(self.at)) * self.voxel_size
    }

    /// The point of the world at some coordinates of the file.
    pub fn point_at(&self, position: impl Into<DVec3>) -> Point {
        Point::new(self.at, (position.into() - self.origin) / self.voxel_size)
    }

    /// The frame of the same content once that has moved by `offset` voxels.
    pub fn moved(&self, offset: impl Into<I64Vec3>) -> Self {
        Self { at: self.at.saturating_add(offset.into()), ..*self }
    }
}

/// Units in the JSON form.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct UnitsForm {
    #[serde(default, deserialize_with = "whole")]
    at: [i64; 3],
    #[serde(default)]
    origin: [f64; 3],
    voxel_size: [f64; 3],
}

impl TryFrom<UnitsForm> for SourceUnits {
    type Error = Error;

    fn try_from(form: UnitsForm) -> Result<Self> {
        Self::new(form.at, form.origin, form.voxel_size)
    }
}

impl From<SourceUnits> for UnitsForm {
    fn from(SourceUnits { at, origin, voxel_size }: SourceUnits) -> Self {
        Self { at: at.into(), origin: origin.into(), voxel_size: voxel_size.into() }
    }
}
