//! Level of detail: decides how finely each node is needed, from the width of a pixel there.

use budwood_octree::backend::{MAX_SMOOTH_FOOTPRINT, SurfaceTile};
use budwood_octree::{Level, Node, Point, Region};
use glam::DVec3;

use super::sight::Sight;

/// A node takes one level of detail throughout once it is this many of its sides away.
const DISTANT_SIDES: f64 = 4.0;

/// A plan serves an eye that has moved by this part of the distance at which a voxel is a pixel wide,
/// and by this part of the view distance.
const MAX_DRIFTS: [f64; 2] = [0.25, 1.0 / 32.0];
/// It also serves no eye that is farther than this from its own, in voxels.
const MAX_DRIFT: f64 = 1024.0;

/// Where rays come from, and how much they can tell apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RayBundle {
    pub(crate) eye: Point,
    /// The direction of the rays, if they are parallel.
    pub(crate) heading: Option<DVec3>,
    /// How far from the eye rays may start, in voxels.
    pub(crate) spread: f64,
    /// How far from their origins they go, in voxels.
    pub(crate) reach: f64,
    /// The width of a pixel, or `None` where every voxel counts.
    pub(crate) footprint: Option<PixelFootprint>,
    /// How many times narrower the footprint is in a world that has smooth ground.
    pub(crate) smooth_fineness: f64,
    /// Whether any of them go through open voxels.
    pub(crate) needs_ground: bool,
    /// Whether what they hit is lit.
    pub(crate) needs_light: bool,
    /// Whether the kernels know triangles. If not, smooth ground is built of its voxels.
    pub(crate) may_fit: bool,
    /// Where they are likely to go, if they can ask for the rest.
    pub(crate) sight: Option<Sight>,
}

/// A pixel is `width + angle * distance` voxels wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PixelFootprint {
    pub(crate) width: f64,
    pub(crate) angle: f64,
}

impl RayBundle {
    /// Rays of no width that go any way from a point.
    pub(crate) fn around(eye: Point) -> Self {
        Self {
            eye,
            heading: None,
            spread: 0.0,
            reach: f64::INFINITY,
            footprint: None,
            smooth_fineness: 1.0,
            needs_ground: true,
            needs_light: false,
            may_fit: true,
            sight: None,
        }
    }

    /// Whether a plan for this viewpoint shows the same things from `other`, if not in the same detail.
    pub(super) fn may_stand_in_for(&self, other: &Self) -> bool {
        let is_perspective = self.heading.is_none() && other.heading.is_none();
        let is_near = is_perspective
            && (other.eye - self.eye).length() <= self.max_drift()
            && self.reach == other.reach
            && self.footprint.is_some() == other.footprint.is_some()
            && self.needs_light == other.needs_light
            && (other.may_fit || !self.may_fit)
            && self.sight.zip(other.sight).is_some_and(|(own, other)| own.may_stand_in_for(&other));
        is_near || self == other
    }

    /// Whether `other` has moved and turned so little that a plan for this will serve it a while longer.
    pub(super) fn is_close_to(&self, other: &Self) -> bool {
        (other.eye - self.eye).length() <= self.max_drift() / 3.0
            && self.footprint == other.footprint
            && self.sight.zip(other.sight).is_some_and(|(own, other)| own.is_close_to(&other))
    }

    /// How far from the eye a plan still serves, in voxels.
    fn max_drift(&self) -> f64 {
        let [by_detail, by_reach] = MAX_DRIFTS;
        let angle = self.footprint.map_or(0.0, |it| it.angle);
        (by_detail / angle).min(by_reach * self.reach).min(MAX_DRIFT)
    }

    /// This viewpoint with the detail of `other`, if that is coarser.
    pub(super) fn as_coarse_as(&self, other: &Self) -> Option<Self> {
        let (own, theirs) = self.footprint.zip(other.footprint)?;
        let is_coarser = own.angle > 0.0 && theirs.angle > own.angle;
        is_coarser.then_some(Self {
            footprint: other.footprint,
            smooth_fineness: other.smooth_fineness,
            ..*self
        })
    }

    /// The distances from the eye to the nearest and the farthest point of a box.
    pub(super) fn distances_to(&self, region: Region) -> (f64, f64) {
        let low = Point::from(region.min()) - self.eye;
        let high = Point::from(region.max()) - self.eye;
        (low.max(-high).max(DVec3::ZERO).length(), low.abs().max(high.abs()).length())
    }
}

#[derive(Clone, Copy)]
pub(super) enum LodChoice {
    /// No ray gets there.
    Nothing,
    /// Cells down to this level, wherever the node is.
    Level(u8),
    /// Voxels, and the triangles of smooth ground.
    Fitted,
    /// Each child must be asked.
    Mixed,
}

/// The detail of one window.
pub(super) struct LodSelector<'a> {
    pub(super) viewpoint: &'a RayBundle,
    /// The level of the window's unit.
    pub(super) unit_level: u8,
    /// How many times the size of a pixel is doubled to save memory.
    pub(super) halvings: u8,
    /// Whether the snapshot has smooth ground.
    pub(super) is_smooth: bool,
}

impl LodSelector<'_> {
    pub(super) fn need(&self, node: &Node<'_>) -> LodChoice {
        let (near, far) = self.viewpoint.distances_to(node.region());
        let reach = self.viewpoint.reach + self.viewpoint.spread;
        if near > reach {
            return LodChoice::Nothing;
        }
        let finest = self.finest_level(near);
        let is_even = far <= reach && self.finest_level(far) == finest;
        let is_distant = near >= DISTANT_SIDES * node.level().side() as f64;
        if self.is_fitted(near) {
            // Triangles cost so much that no more than a chunk is rounded up to them.
            let is_whole = self.is_fitted(far) && (is_even || is_distant);
            let is_small =
                node.level() <= if is_distant { Level::CHUNK } else { SurfaceTile::LEVEL };
            if is_whole || is_small { LodChoice::Fitted } else { LodChoice::Mixed }
        } else if is_even || is_distant || node.level().get() <= finest + 2 {
            LodChoice::Level(finest)
        } else {
            LodChoice::Mixed
        }
    }

    /// Whether a node is so small for its distance that it is never split.
    pub(super) fn is_distant(&self, node: &Node<'_>) -> bool {
        self.viewpoint.distances_to(node.region()).0 >= DISTANT_SIDES * node.level().side() as f64
    }

    /// The highest even level whose cells are no wider than a pixel at `distance`.
    fn finest_level(&self, distance: f64) -> u8 {
        ((self.pixel(distance) as u64).max(1).ilog2() as u8 & !1).max(self.unit_level)
    }

    fn is_fitted(&self, distance: f64) -> bool {
        self.is_smooth && self.unit_level == 0 && self.pixel(distance) <= MAX_SMOOTH_FOOTPRINT
    }

    /// How many voxels a pixel counts for at `distance`.
    pub(super) fn pixel(&self, distance: f64) -> f64 {
        let pixel = self.viewpoint.footprint.map_or(0.0, |f| f.width + f.angle * distance);
        let fineness = if self.is_smooth { self.viewpoint.smooth_fineness } else { 1.0 };
        pixel * f64::from(1u32 << self.halvings) / fineness
    }
}
