//! Solids to fill, as callers describe them.

use glam::DQuat;

use crate::space::{Point, Region};

/// A solid to fill or paint, which may be turned.
///
/// A voxel is in a shape when its centre is. Round shapes include their boundary, and boxes are
/// half-open. Positions are [`Point`]s, so a shape has the same voxels wherever it is put. Its
/// numbers are checked when it is filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    solid: Solid,
    rotation: Option<(Point, DQuat)>,
}

/// A [`Shape`] before it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// An axis-aligned box.
    Cuboid {
        /// The lowest corner.
        min: Point,
        /// The highest corner.
        max: Point,
    },
    /// A ball.
    Sphere {
        /// The centre of the ball.
        center: Point,
        /// The radius, in voxels.
        radius: f64,
    },
    /// Everything near a line segment.
    Capsule {
        /// One end of the segment.
        from: Point,
        /// The other end.
        to: Point,
        /// The greatest distance from the segment, in voxels.
        radius: f64,
    },
    /// A cone with flat ends, or if its radii are equal, a cylinder.
    Cone {
        /// The middle of one end.
        from: Point,
        /// The middle of the other.
        to: Point,
        /// The radius at each of them, in voxels.
        radii: [f64; 2],
    },
}

impl Shape {
    /// An axis-aligned box of whole voxels. Filling it costs its depth, whatever its size.
    pub fn cuboid(region: Region) -> Self {
        Self::cuboid_between(region.min(), region.max())
    }

    /// An axis-aligned box whose corners need not be whole.
    pub fn cuboid_between(min: impl Into<Point>, max: impl Into<Point>) -> Self {
        Self { solid: Solid::Cuboid { min: min.into(), max: max.into() }, rotation: None }
    }

    /// A ball.
    pub fn sphere(center: impl Into<Point>, radius: f64) -> Self {
        Self { solid: Solid::Sphere { center: center.into(), radius }, rotation: None }
    }

    /// Everything within `radius` of a line segment.
    pub fn capsule(from: impl Into<Point>, to: impl Into<Point>, radius: f64) -> Self {
        Self { solid: Solid::Capsule { from: from.into(), to: to.into(), radius }, rotation: None }
    }

    /// A cylinder with flat ends, around a line segment.
    pub fn cylinder(from: impl Into<Point>, to: impl Into<Point>, radius: f64) -> Self {
        Self::cone(from, to, [radius; 2])
    }

    /// A cone around a line segment, with a radius for each end. One of 0 makes a tip.
    pub fn cone(from: impl Into<Point>, to: impl Into<Point>, radii: [f64; 2]) -> Self {
        Self { solid: Solid::Cone { from: from.into(), to: to.into(), radii }, rotation: None }
    }

    /// The same solid, turned about `pivot` instead of as before. The rotation need not be normalised.
    #[must_use]
    pub fn with_rotation(self, pivot: impl Into<Point>, rotation: DQuat) -> Self {
        Self { rotation: Some((pivot.into(), rotation)), ..self }
    }

    /// The shape before it is turned.
    pub fn solid(&self) -> Solid {
        self.solid
    }

    /// The pivot and the rotation, if the shape is turned.
    pub fn rotation(&self) -> Option<(Point, DQuat)> {
        self.rotation
    }
}
