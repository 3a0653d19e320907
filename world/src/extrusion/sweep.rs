//! The solid that a profile sweeps: a straight part for each leg of its path, and a round one on the outside of each bend.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::polygon::Polygon;
use crate::error::{Error, Result};

/// Parts reach this far into each other, so that rounding leaves no voxel between two.
const OVERLAP: f64 = 1e-3;

pub(super) struct SweptSolid {
    profile: Polygon,
    parts: RTree<GeomWithData<Rectangle<[f64; 3]>, Part>>,
}

#[derive(Clone, Copy)]
enum Part {
    Leg {
        start: DVec3,
        /// Its direction and its length, seen from above.
        way: DVec2,
        length: f64,
        grade: f64,
    },
    Bend {
        at: DVec3,
        /// The directions of the legs before and after.
        ways: [DVec2; 2],
    },
}

impl SweptSolid {
    pub(super) fn new(profile: Polygon, path: &[DVec3]) -> Result<Self> {
        let [low, high] = profile.bounds();
        let width = low.x.abs().max(high.x.abs()) + OVERLAP;
        let entry = |from: DVec3, to: DVec3, part| {
            let corners = [
                from.min(to) + DVec3::new(-width, low.y, -width),
                from.max(to) + DVec3::new(width, high.y, width),
            ];
            GeomWithData::new(
                Rectangle::from_aabb(AABB::from_corners(corners[0].into(), corners[1].into())),
                part,
            )
        };
        let mut parts = Vec::new();
        let mut before = None;
        for ends in path.windows(2) {
            let [start, end] = [ends[0], ends[1]];
            let (way, length) = (end - start).xz().normalize_and_length();
            if length < OVERLAP {
                return Err(Error::InvalidCommand(format!(
                    "the path has no length from {start} to {end}, as seen from above: make a shaft of a prism or a cylinder"
                )));
            }
            parts.push(entry(
                start,
                end,
                Part::Leg { start, way, length, grade: (end.y - start.y) / length },
            ));
            let turned = before.replace(way).filter(|&before| before != way);
            parts.extend(
                turned.map(|before| {
                    entry(start, start, Part::Bend { at: start, ways: [before, way] })
                }),
            );
        }
        Ok(Self { profile, parts: RTree::bulk_load(parts) })
    }

    pub(super) fn bounds(&self) -> [DVec3; 2] {
        let bounds = self.parts.root().envelope();
        [bounds.lower().into(), bounds.upper().into()]
    }

    /// A number that is negative inside, and never more than the distance to the surface.
    pub(super) fn distance(&self, point: DVec3) -> f64 {
        let mut least = f64::INFINITY;
        for (part, square) in self.parts.nearest_neighbor_iter_with_distance_2(point.into()) {
            if square > least.max(0.0).powi(2) {
                break;
            }
            let own = self.distance_to(part.data, point, least);
            least = least.min(if square > 0.0 { own.max(square.sqrt()) } else { own });
        }
        least
    }

    /// The same for one part, unless that is sure to be `least` or more.
    fn distance_to(&self, part: Part, point: DVec3, least: f64) -> f64 {
        let (beyond, across, stretch) = match part {
            Part::Leg { start, way, length, grade } => {
                let offset = point - start;
                let along = offset.xz().dot(way);
                let across = DVec2::new(way.perp_dot(offset.xz()), offset.y - grade * along);
                ((-along).max(along - length), across, (1.0 + grade * grade).sqrt())
            }
            Part::Bend { at, ways: [before, after] } => {
                let offset = point - at;
                // The outside of a turn to the right is on the left.
                let right = offset.xz().length().copysign(-before.perp_dot(after));
                (
                    (-offset.xz().dot(before)).max(offset.xz().dot(after)),
                    DVec2::new(right, offset.y),
                    1.0,
                )
            }
        };
        let beyond = beyond - OVERLAP;
        if beyond >= least { beyond } else { beyond.max(self.profile.distance(across) / stretch) }
    }
}
