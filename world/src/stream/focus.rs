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

/// A point that a [`Streamer`](super::Streamer) keeps the world around, such as a player's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Focus {
    /// The centre.
    pub point: Point,
    /// The chunks whose centres lie within this many voxels are generated. It does not count past 2,048.
    pub radius: f64,
    /// Those within this many stay: by default 1.5 times the radius, and never less than it.
    pub keep: Option<f64>,
}

impl Focus {
    /// A focus that keeps chunks out to the default distance.
    pub fn new(point: impl Into<Point>, radius: f64) -> Self {
        Self { point: point.into(), radius, keep: None }
    }

    /// The same, but chunks stay out to `keep` voxels.
    #[must_use]
    pub fn keeping(self, keep: f64) -> Self {
        Self { keep: Some(keep), ..self }
    }
}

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

    /// Its distance from the nearest of some points. The lowest rank is built first.
    pub(super) fn rank(self, points: &[Point]) -> f64 {
        points.iter().map(|&point| self.distance(point)).fold(f64::INFINITY, f64::min)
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

/// The union of some balls of one level. They are sorted along x, so that a chunk is tested against
/// only those in one slab.
#[derive(Default)]
pub(super) struct Balls {
    sorted: Vec<Ball>,
    /// No ball reaches this far from its centre, in voxels.
    reach: i64,
}

impl Balls {
    pub(super) fn new(balls: impl Iterator<Item = Ball>) -> Self {
        let mut sorted: Vec<Ball> = balls.collect();
        sorted.sort_unstable_by_key(|ball| ball.point.voxel().x);
        let reach = |ball: &Ball| (ball.radius as i64 + 2) * (ball.level.side() / CHUNK_SIDE);
        Self { reach: sorted.iter().map(reach).max().unwrap_or(0), sorted }
    }

    pub(super) fn holds(&self, key: ChunkKey) -> bool {
        self.near(key.corner.x, key.corner.x + key.level.side()).any(|ball| ball.holds(key))
    }

    /// For balls of full detail: whether they may hold a chunk of a box. If not, they surely hold none.
    pub(super) fn may_hold_any(&self, region: Region) -> bool {
        let inset = CHUNK_SIDE / 2;
        let centers = [region.min() + inset, region.max() - inset].map(Point::from);
        self.near(region.min().x, region.max().x).any(|ball| {
            let way = (centers[0] - ball.point).max(ball.point - centers[1]).max(DVec3::ZERO);
            // The extra voxel is for rounding.
            way.length() <= ball.radius + 1.0
        })
    }

    fn near(&self, low: i64, high: i64) -> impl Iterator<Item = &Ball> {
        let first = self.sorted.partition_point(|ball| ball.point.voxel().x < low - self.reach);
        self.sorted[first..].iter().take_while(move |it| it.point.voxel().x <= high + self.reach)
    }
}

/// What is wanted of one level, and what may stay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ring {
    pub(super) wanted: Ball,
    pub(super) kept: Ball,
}

impl Ring {
    pub(super) fn new(Focus { point, radius, keep }: Focus, level: Level, horizon: f64) -> Self {
        let cell = (level.side() / CHUNK_SIDE) as f64;
        let keep = keep.unwrap_or(1.5 * radius).max(radius);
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
