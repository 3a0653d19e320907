//! Which chunks a point wants at each level of detail, and in which order.
//!
//! The levels are nested like those of a clipmap: each covers a ball twice as wide as the next finer,
//! as far as the horizon. A chunk ranks by its distance in its own cells. So all levels grow together,
//! and a small radius with its whole horizon is complete long before a large one.

use budwood_octree::{CHUNK_SIDE, Level, Point, Region};
use glam::{DVec3, I64Vec3};

/// Levels are chosen so that the horizon is reached once each has this radius, in its own cells.
pub(super) const FIRST_RADIUS: f64 = 128.0;
/// No radius is larger, in cells: 137,000 chunks a level.
const MAX_RADIUS: f64 = 2048.0;

/// A chunk of one level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ChunkKey {
    pub(super) corner: I64Vec3,
    pub(super) level: Level,
}

impl ChunkKey {
    pub(super) fn lod(self) -> u8 {
        self.level.get() - Level::CHUNK.get()
    }

    pub(super) fn region(self) -> Region {
        Region::clamped(self.corner, self.corner + self.level.side())
    }

    /// In its own cells: to its centre at full detail, and otherwise to its nearest point, so that a
    /// ball of coarse chunks has no gap.
    #[inline]
    pub(super) fn distance(self, point: Point) -> f64 {
        let half = self.level.side() as f64 / 2.0;
        let way = (Point::from(self.corner) - point + half).abs();
        let way = if self.level == Level::CHUNK { way } else { (way - half).max(DVec3::ZERO) };
        way.length() / f64::from(1 << self.lod())
    }
}

/// The chunks of one level that lie within a radius, which is in their own cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ball {
    pub(super) point: Point,
    pub(super) level: Level,
    pub(super) radius: f64,
}

impl Ball {
    /// A radius that is not a number is taken for zero.
    pub(super) fn new(point: Point, level: Level, radius: f64) -> Self {
        Self { point, level, radius: if radius > 0.0 { radius.min(MAX_RADIUS) } else { 0.0 } }
    }

    #[inline]
    pub(super) fn holds(self, key: ChunkKey) -> bool {
        key.level == self.level && key.distance(self.point) <= self.radius
    }

    pub(super) fn keys(self) -> impl Iterator<Item = ChunkKey> {
        let home =
            self.level.corner_of(self.point.voxel().clamp(Region::ALL.min(), Region::ALL.max()));
        let reach = (self.radius / CHUNK_SIDE as f64) as i64 + 1;
        let steps = move || -reach..=reach;
        let rows = steps().flat_map(move |x| steps().map(move |z| (x, z)));
        let all = rows.flat_map(move |(x, z)| steps().map(move |y| I64Vec3::new(x, y, z)));
        all.map(move |step| ChunkKey { corner: home + step * self.level.side(), level: self.level })
            .filter(move |&key| self.holds(key) && !key.region().is_empty())
    }
}

/// What is wanted of one level, and what may stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ring {
    pub(super) wanted: Ball,
    pub(super) kept: Ball,
}

impl Ring {
    pub(super) fn new(point: Point, level: Level, [radius, keep]: [f64; 2], horizon: f64) -> Self {
        let cell = (level.side() / CHUNK_SIDE) as f64;
        let keep = keep.max(radius);
        if level == Level::CHUNK {
            return Self {
                wanted: Ball::new(point, level, radius),
                kept: Ball::new(point, level, keep),
            };
        }
        // The extra is for the slack that `is_like` allows.
        let wanted = radius.max(FIRST_RADIUS).min(horizon / cell) + SLACK;
        let kept = wanted + (keep - radius).max(2.0 * SLACK).min(wanted / 2.0);
        Self { wanted: Ball::new(point, level, wanted), kept: Ball::new(point, level, kept) }
    }

    /// Whether it is not worth looking through the chunks again. At full detail, any change is.
    pub(super) fn is_like(self, other: Self) -> bool {
        let cell = (self.wanted.level.side() / CHUNK_SIDE) as f64;
        let slack = if self.wanted.level == Level::CHUNK { 0.0 } else { SLACK * cell };
        let has_same_radii =
            [self.wanted.radius, self.kept.radius] == [other.wanted.radius, other.kept.radius];
        has_same_radii && (self.wanted.point - other.wanted.point).length() <= slack
    }
}

/// A coarse level is looked through again once the point has moved by this many of its cells.
const SLACK: f64 = 4.0;
