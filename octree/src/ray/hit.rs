//! A ray and its hit.

use glam::{DVec3, I64Vec3, IVec3};

use crate::error::{Error, Result};
use crate::space::Point;
use crate::voxel::Voxel;

/// A ray may start this far out, well beyond the voxels, so that a camera can see all of them.
const ORIGIN_LIMIT: i64 = 5 << 60;

/// A half-line, with an optional range and level of detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Point,
    direction: DVec3,
    range: f64,
    width: f64,
    spread: f64,
}

impl Ray {
    /// An endless, exact ray. The direction is normalised.
    ///
    /// Fails if the direction is zero or not finite, or the origin lies beyond 5 x 2^60.
    #[inline]
    pub fn new(origin: impl Into<Point>, direction: impl Into<DVec3>) -> Result<Self> {
        let origin = origin.into();
        let direction = direction.into();
        if origin.voxel().min_element() < -ORIGIN_LIMIT
            || origin.voxel().max_element() > ORIGIN_LIMIT
        {
            return Err(Error::OutOfRange(origin.voxel()));
        }
        if origin.fraction().is_nan() {
            return Err(Error::InvalidNumber {
                what: "the ray's origin",
                value: f64::NAN,
                expected: "finite",
            });
        }
        let Some(direction) = direction.try_normalize() else {
            let what = "the length of the ray's direction";
            let value = direction.length();
            return Err(Error::InvalidNumber { what, value, expected: "finite and above zero" });
        };
        Ok(Self { origin, direction, range: f64::INFINITY, width: 0.0, spread: 0.0 })
    }

    /// The same ray, which hits nothing farther than `distance`.
    #[inline]
    #[must_use]
    pub fn within(self, distance: f64) -> Self {
        Self { range: distance, ..self }
    }

    /// The same ray with a level of detail: it is `width + spread * distance` voxels wide, and
    /// hits any node that is narrower and holds something visible, as a cube of the voxel
    /// that shows on that side. Where it is
    /// more than a voxel wide, it hits smooth ground's cubes, which have its mean normal.
    #[doc(alias("cone", "LOD"))]
    #[inline]
    #[must_use]
    pub fn with_footprint(self, width: f64, spread: f64) -> Self {
        Self { width, spread, ..self }
    }

    /// Where the ray starts.
    #[inline]
    pub fn origin(&self) -> Point {
        self.origin
    }

    /// The ray's direction, of length 1.
    #[inline]
    pub fn direction(&self) -> DVec3 {
        self.direction
    }

    /// How far the ray reaches; infinite unless [`Ray::within`] set it.
    #[inline]
    pub fn range(&self) -> f64 {
        self.range
    }

    /// How wide the ray is at `distance`; zero unless [`Ray::with_footprint`] set it.
    #[inline]
    pub fn footprint(&self, distance: f64) -> f64 {
        self.width + self.spread * distance
    }

    /// The distance at which the ray is `width` wide.
    #[inline]
    pub(super) fn distance_of_footprint(&self, width: f64) -> f64 {
        (width - self.width) / self.spread
    }

    /// The point at `distance` along the ray.
    #[inline]
    pub fn at(&self, distance: f64) -> Point {
        self.origin + self.direction * distance
    }
}

/// Where a ray met a block, or smooth ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the ray, in voxels: 0 if it started inside.
    pub distance: f64,
    /// The voxel's coordinate. Smooth ground lies up to two voxels from its voxel's centre.
    pub position: I64Vec3,
    /// The content of the voxel.
    pub voxel: Voxel,
    /// The step from the voxel to its neighbour across the face that was hit: zero if the ray
    /// started inside.
    pub face: IVec3,
    /// The outward unit normal: zero if the ray started inside. On a block it equals `face`. On
    /// smooth ground it turns evenly over curves, and abruptly at creases.
    pub normal: DVec3,
}

impl Hit {
    /// A hit on a block, for a ray caster outside this crate. Its normal is `face`.
    #[inline]
    pub fn new(distance: f64, position: I64Vec3, voxel: Voxel, face: IVec3) -> Self {
        Self { distance, position, voxel, face, normal: face.as_dvec3() }
    }

    /// The same hit, on smooth ground with this unit normal.
    #[inline]
    #[must_use]
    pub fn with_normal(self, normal: DVec3) -> Self {
        Self { normal, ..self }
    }
}

/// What an any-hit test decides about a ray that has entered an open voxel.
#[derive(Clone, Copy, Debug)]
pub enum AnyHit {
    /// The ray goes on, through all of the bud that the voxel is in.
    SkipBud,
    /// The ray goes on, through this voxel alone.
    SkipVoxel,
    /// The ray ends at this hit, which is somewhere in the voxel.
    Accept(Hit),
}
