//! The box that collides.

use budwood_octree::{Point, Region};
use glam::DVec3;

use crate::error::{Error, Result};

/// An axis-aligned box anywhere in the world, such as a player's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Aabb")]
pub struct Body {
    min: Point,
    size: DVec3,
}

impl Body {
    /// The longest side that a body may have, in voxels.
    pub const MAX_SIDE: f64 = 64.0;

    /// The box of `size` whose lowest corner is `min`.
    ///
    /// Fails unless each side is from 1/64 to [`Body::MAX_SIDE`], and the corner is in range.
    pub fn new(min: impl Into<Point>, size: impl Into<DVec3>) -> Result<Self> {
        let min = min.into();
        let size = size.into();
        Region::voxel(min.voxel())?;
        if !size.to_array().iter().all(|side| (1.0 / 64.0..=Self::MAX_SIDE).contains(side)) {
            let problem =
                format!("the body's size is {size}, but each side must be from 1/64 to 64");
            return Err(Error::InvalidMotion(problem));
        }
        if min.fraction().is_nan() {
            return Err(Error::InvalidMotion("the body's position is not finite".into()));
        }
        Ok(Self { min, size })
    }

    /// The box of `size` that has the middle of its bottom at `feet`.
    pub fn standing(feet: impl Into<Point>, size: impl Into<DVec3>) -> Result<Self> {
        let size = size.into();
        Self::new(feet.into() + size.with_y(0.0) * -0.5, size)
    }

    /// The lowest corner.
    pub fn min(self) -> Point {
        self.min
    }

    /// The length of each side.
    pub fn size(self) -> DVec3 {
        self.size
    }

    /// The middle of the bottom.
    pub fn feet(self) -> Point {
        self.min + self.size.with_y(0.0) * 0.5
    }

    /// The same box, somewhere else.
    #[must_use]
    pub fn moved(self, offset: impl Into<DVec3>) -> Self {
        Self { min: self.min + offset.into(), ..self }
    }
}
