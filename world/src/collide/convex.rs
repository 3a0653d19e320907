//! A moving box against one triangle, square or other box, by separating axes.
//!
//! Two convex shapes overlap just when their shadows on every axis do. Each axis thus gives a span
//! of time, and the shapes meet when the last of those spans begins (Ericson 2005, section 5.5).

use glam::{DVec3, I64Vec3};

/// Shapes that overlap by less than this only touch. It is far above rounding, and below notice.
const TOUCH: f64 = 1e-9;

/// A body stops this far from a surface, so that it does not catch on the edges between triangles.
pub(super) const SKIN: f64 = 1.0 / 1024.0;

/// An axis-aligned box by its corners, for the broad phase.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub(super) low: DVec3,
    pub(super) high: DVec3,
}

/// An axis-aligned box, in numbers that are small enough to be exact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cuboid {
    pub(super) center: DVec3,
    pub(super) half: DVec3,
}

/// A triangle whose corners run anticlockwise as seen from outside.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub(super) corners: [DVec3; 3],
    pub(super) normal: DVec3,
}

/// When a moving box begins to overlap something: before 0 if it does from the start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    pub(super) time: f64,
    pub(super) normal: DVec3,
}

impl Bounds {
    #[inline]
    pub(super) fn around<const N: usize>(points: [DVec3; N]) -> Self {
        let low = points.into_iter().fold(DVec3::INFINITY, DVec3::min);
        Self { low, high: points.into_iter().fold(DVec3::NEG_INFINITY, DVec3::max) }
    }

    pub(super) fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    #[inline]
    pub(super) fn touches(self, other: Self) -> bool {
        self.low.cmple(other.high).all() && other.low.cmple(self.high).all()
    }

    #[inline]
    pub(super) fn contains(self, point: DVec3) -> bool {
        self.touches(Self { low: point, high: point })
    }

    /// The minimum and the exclusive maximum of the cells that it touches, if it counts from `origin`.
    pub(super) fn cells(self, origin: I64Vec3) -> [I64Vec3; 2] {
        [self.low, self.high + 1.0].map(|corner| origin.saturating_add(corner.floor().as_i64vec3()))
    }
}

impl Cuboid {
    pub(super) fn bounds(self) -> Bounds {
        Bounds { low: self.center - self.half, high: self.center + self.half }
    }

    /// The box around all of its path.
    pub(super) fn swept(self, motion: DVec3) -> Bounds {
        let Bounds { low, high } = self.bounds();
        Bounds { low: low + motion.min(DVec3::ZERO), high: high + motion.max(DVec3::ZERO) }
    }

    pub(super) fn moved(self, offset: DVec3) -> Self {
        Self { center: self.center + offset, ..self }
    }

    /// When this box meets another, if it does by time 1.
    pub(super) fn meets_cuboid(self, motion: DVec3, other: Self) -> Option<Impact> {
        self.meets(motion, DVec3::AXES, |axis| other.shadow(axis))
    }

    /// When it meets the face of a cube, from either side, if it does by time 1.
    pub(super) fn meets_square(
        self,
        motion: DVec3,
        square: Bounds,
        normal: DVec3,
    ) -> Option<Impact> {
        let first = normal.abs().max_position();
        let axes = [0, 1, 2].map(|turn| DVec3::AXES[(first + turn) % 3]);
        self.meets(motion, axes, |axis| {
            let [a, b] = [square.low, square.high].map(|corner| corner.dot(axis));
            if a < b { [a, b] } else { [b, a] }
        })
    }

    /// When it meets a triangle, from either side, if it does by time 1.
    pub(super) fn meets_triangle(self, motion: DVec3, triangle: &Triangle) -> Option<Impact> {
        let [a, b, c] = triangle.corners;
        let edges = [b - a, c - b, a - c].into_iter();
        let across =
            edges.flat_map(|edge| DVec3::AXES.map(|axis| edge.cross(axis).try_normalize()));
        let axes = [triangle.normal].into_iter().chain(DVec3::AXES).chain(across.flatten());
        self.meets(motion, axes, |axis| {
            let along = DVec3::new(a.dot(axis), b.dot(axis), c.dot(axis));
            [along.min_element(), along.max_element()]
        })
    }

    /// Of axes whose spans begin together, the first gives the normal.
    fn meets(
        self,
        motion: DVec3,
        axes: impl IntoIterator<Item = DVec3>,
        shadow: impl Fn(DVec3) -> [f64; 2],
    ) -> Option<Impact> {
        let mut meeting = Impact { time: f64::NEG_INFINITY, normal: DVec3::ZERO };
        let mut end = 1f64;
        for axis in axes {
            // The box moves towards higher numbers on this axis, if at all.
            let axis = if motion.dot(axis) < 0.0 { -axis } else { axis };
            let [low, high] = shadow(axis);
            let [own_low, own_high] = self.shadow(axis);
            let gap = low - own_high;
            let passed = high - own_low;
            let speed = motion.dot(axis);
            if passed <= TOUCH || speed - gap <= TOUCH {
                return None;
            }
            if speed > 0.0 {
                let begin = if gap > -TOUCH { gap.max(0.0) } else { gap } / speed;
                if begin > meeting.time + TOUCH {
                    meeting = Impact { time: begin, normal: -axis };
                }
                end = end.min((passed - TOUCH) / speed);
            }
        }
        (meeting.time <= end).then_some(meeting)
    }

    fn shadow(self, axis: DVec3) -> [f64; 2] {
        let middle = self.center.dot(axis);
        let radius = self.half.dot(axis.abs());
        [middle - radius, middle + radius]
    }
}

impl Triangle {
    /// Gives `None` if it has no area.
    pub(super) fn new(corners: [DVec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        Some(Self { corners, normal: (b - a).cross(c - a).try_normalize()? })
    }

    /// A point inside it, on none of its lines of symmetry.
    pub(super) fn inner_point(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        a * 0.2871 + b * 0.3319 + c * 0.381
    }

    /// How many lengths of `direction` from `origin` a ray passes through it.
    pub(super) fn pierced(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let [a, b, c] = self.corners.map(|corner| corner - origin);
        let turns = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|it| it.dot(direction)));
        let is_inside = turns.min_element() >= 0.0 || turns.max_element() <= 0.0;
        Some(a.dot(self.normal) / direction.dot(self.normal))
            .filter(|&time| is_inside && time >= 0.0)
    }
}
