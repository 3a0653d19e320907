//! A convex part of a cell, in eighths of it.

use glam::{DVec3, IVec3};

use super::side::Side;
use super::stance::Stance;

/// The points `p` with `normal . p <= offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HalfSpace {
    /// The plane's outward normal. Each component is -1, 0 or 1.
    pub normal: IVec3,
    /// The plane's offset, in eighths of a cell.
    pub offset: i32,
}

impl HalfSpace {
    /// Positive inside, and negative outside. The point is in cells, and not in eighths.
    pub(super) fn depth(self, point: DVec3) -> f64 {
        f64::from(self.offset) / f64::from(ConvexPiece::SIDE) - self.normal.as_dvec3().dot(point)
    }

    pub(super) fn reversed(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

/// A box, of which up to two slopes cut parts off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConvexPiece {
    /// The box's corners.
    pub corners: [IVec3; 2],
    /// The half-spaces that clip the box.
    pub slopes: [Option<HalfSpace>; 2],
    /// Which of the cell's blocks it belongs to: 0 or 1.
    pub part: u8,
    /// The side whose tile its slopes wear.
    pub top: Side,
}

impl ConvexPiece {
    /// The steps along a cell.
    pub const SIDE: i32 = 8;

    pub(super) fn new(min: [i32; 3], max: [i32; 3]) -> Self {
        Self { corners: [min.into(), max.into()], slopes: [None; 2], part: 0, top: Side::Top }
    }

    pub(super) fn under(self, slopes: &[HalfSpace]) -> Self {
        Self { slopes: [0, 1].map(|place| slopes.get(place).copied()), ..self }
    }

    pub(super) fn placed(self, stance: Stance, part: u8) -> Self {
        let middle = IVec3::splat(Self::SIDE / 2);
        let [a, b] = self.corners.map(|corner| stance.step(corner - middle) + middle);
        let slope = |HalfSpace { normal, offset }| {
            let turned = stance.step(normal);
            HalfSpace { normal: turned, offset: offset + (turned - normal).dot(middle) }
        };
        let slopes = self.slopes.map(|it| it.map(slope));
        Self { corners: [a.min(b), a.max(b)], slopes, part, top: stance.top() }
    }

    /// All that bounds it, each with the side whose tile it wears.
    pub(super) fn planes(&self) -> impl Iterator<Item = (HalfSpace, Side)> + Clone + use<> {
        let corners = self.corners;
        let top = self.top;
        let wall = move |side: Side| {
            let normal = side.step();
            (HalfSpace { normal, offset: normal.dot(corners[side as usize & 1]) }, side)
        };
        let slopes = self.slopes.into_iter().flatten().map(move |slope| (slope, top));
        Side::ALL.into_iter().map(wall).chain(slopes)
    }

    pub(super) fn contains(&self, point: DVec3) -> bool {
        self.planes().all(|(plane, _)| plane.depth(point) >= 0.0)
    }

    /// How far a ray from a point of the cell goes until it is inside, and the plane that it enters
    /// by, unless it is inside from the start.
    pub(super) fn entry(&self, from: DVec3, way: DVec3) -> Option<(f64, Option<(IVec3, Side)>)> {
        let mut enters = 0.0;
        let mut leaves = f64::INFINITY;
        let mut by = None;
        for (plane, side) in self.planes() {
            let depth = plane.depth(from);
            let rate = plane.normal.as_dvec3().dot(way);
            if rate > 0.0 {
                leaves = leaves.min(depth / rate);
            } else if rate == 0.0 && depth < 0.0 {
                return None;
            } else if rate < 0.0 && depth / rate > enters {
                enters = depth / rate;
                by = Some((plane.normal, side));
            }
        }
        (enters < leaves).then_some((enters, by))
    }
}
