//! A simple polygon, and the signed distance to it.

use glam::DVec2;
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use crate::error::{Error, Result};

/// A side, with the number of the corner at which it starts.
type Side = GeomWithData<Line<[f64; 2]>, usize>;

pub(super) struct Polygon {
    sides: RTree<Side>,
}

impl Polygon {
    pub(super) fn new(corners: &[DVec2]) -> Self {
        let side = |nth: usize| {
            Side::new(
                Line::new(corners[nth].into(), corners[(nth + 1) % corners.len()].into()),
                nth,
            )
        };
        Self { sides: RTree::bulk_load((0..corners.len()).map(side).collect()) }
    }

    pub(super) fn bounds(&self) -> [DVec2; 2] {
        let bounds = self.sides.root().envelope();
        [bounds.lower().into(), bounds.upper().into()]
    }

    /// The distance to the nearest side, which is negative inside.
    pub(super) fn distance(&self, point: DVec2) -> f64 {
        let nearest = self.sides.nearest_neighbor(point.into());
        let distance = nearest.map_or(f64::INFINITY, |side| side.distance_2(&point.into()).sqrt());
        let ray = AABB::from_corners(point.into(), [f64::MAX, point.y]);
        let is_crossed = |side: &&Side| {
            let [from, to] = ends(side);
            (from.y > point.y) != (to.y > point.y)
                && (turn(from, to, point) > 0.0) == (to.y > from.y)
        };
        let crossed = self.sides.locate_in_envelope_intersecting(ray).filter(is_crossed).count();
        if crossed % 2 == 1 { -distance } else { distance }
    }
}

/// Refuses corners that do not make a simple polygon. No two in a row may be the same.
pub(super) fn check(corners: &[DVec2]) -> Result<()> {
    let count = corners.len();
    if count < 3 {
        return Err(Error::InvalidCommand(format!(
            "a polygon needs 3 different corners or more, and has {count}"
        )));
    }
    let sides = Polygon::new(corners).sides;
    for side in &sides {
        let [a, b] = ends(side);
        for other in sides.locate_in_envelope_intersecting(side.envelope()) {
            let [c, d] = ends(other);
            let meets = match (other.data + count - side.data) % count {
                1 => turn(a, b, d) == 0.0 && (b - a).dot(d - c) < 0.0,
                // Their boxes overlap, which settles it for sides that lie in one line.
                ahead if ahead > 1 && ahead < count - 1 => {
                    turn(a, b, c) * turn(a, b, d) <= 0.0 && turn(c, d, a) * turn(c, d, b) <= 0.0
                }
                _ => false,
            };
            if meets {
                return Err(Error::InvalidCommand(format!(
                    "the polygon crosses itself: its side from {a} to {b} meets that from {c} to {d}"
                )));
            }
        }
    }
    Ok(())
}

fn ends(side: &Side) -> [DVec2; 2] {
    [side.geom().from.into(), side.geom().to.into()]
}

/// A number whose sign tells on which side of a line a point lies.
fn turn(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    (to - from).perp_dot(point - from)
}
