//! The geometry of a cone or a cylinder, relative to the middle of its first end.

use std::f64::consts::PI;

use glam::DVec3;

#[derive(Clone, Copy)]
pub(super) struct Cone {
    /// The unit vector from the first end to the second.
    way: DVec3,
    length: f64,
    radii: [f64; 2],
    /// The cosine and the sine of the angle by which its side opens out.
    flare: [f64; 2],
}

impl Cone {
    /// The axis must have a length.
    pub(super) fn new(axis: DVec3, radii: [f64; 2]) -> Self {
        let length = axis.length();
        let widening = radii[1] - radii[0];
        let side = (length * length + widening * widening).sqrt();
        Self { way: axis / length, length, radii, flare: [length / side, widening / side] }
    }

    /// How far it reaches beyond the box of its axis.
    pub(super) fn reach(&self) -> DVec3 {
        (1.0 - self.way * self.way).max(DVec3::ZERO).map(f64::sqrt)
            * self.radii[0].max(self.radii[1])
    }

    /// The area of the cylinder around it, which is at least a voxel wide.
    pub(super) fn surface(&self) -> f64 {
        let radius = self.radii[0].max(self.radii[1]).max(1.0);
        2.0 * PI * radius * (radius + self.length)
    }

    /// A point's height over the end or the side that it is farthest out of, and the normal of that. The
    /// height is never more than the true distance.
    #[inline]
    pub(super) fn height(&self, point: DVec3) -> (f64, DVec3) {
        let [cosine, sine] = self.flare;
        let along = point.dot(self.way);
        let (outward, radius) = (point - self.way * along).normalize_and_length();
        let side = (radius - self.radii[0]) * cosine - along * sine;
        let end = if along < self.length / 2.0 {
            (-along, -self.way)
        } else {
            (along - self.length, self.way)
        };
        if end.0 > side { end } else { (side, outward * cosine - self.way * sine) }
    }
}
