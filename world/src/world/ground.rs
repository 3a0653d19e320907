//! Finding where things can stand.

use std::f64::consts::TAU;
use std::ops::Range;

use budwood_octree::{Level, Node, Point, Region, Summary, Voxel};
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};

use super::World;
use crate::collide::{Body, Collider, Space, Sweep};
use crate::error::{Error, Result};
use crate::palette::Hint;
use crate::place::{Candidate, Scatter};
use crate::storage::lazy::or_log;

/// In a generated world, ground is looked for this far up and down.
const REACH: i64 = 4096;
/// One scatter may have this many cells.
const MAX_CELLS: usize = 1 << 22;
/// Safe ground is looked for on this many rings, each this much wider than the last: out to 1,500 voxels.
const RINGS: (i32, f64) = (18, 1.45);
/// The places that are tried on each ring.
const PLACES_A_RING: i32 = 12;
/// Safe ground is no steeper than 35 degrees, whose cosine this is.
const MIN_LEVELNESS: f64 = 0.82;

impl World {
    /// A collider for the world as it is now, with its instances. It is cheap: take a new one for each
    /// frame.
    pub fn collider(&self) -> Collider {
        let collider = Collider::new(self.state.lods().visible(), self.palette());
        match or_log(self.figures().map(Some)) {
            Some(figures) => collider.with_figures(figures),
            None => collider,
        }
    }

    /// Where something that is let go at `at` comes to stand: the open voxel on top of the ground that
    /// `at` is in, or else of the first ground below it, or else of the first above it.
    ///
    /// Water is not ground, and nor are a generator's plants. A generated world is searched for 4,096
    /// voxels each way, and generated as need be.
    pub fn ground_at(&mut self, at: impl Into<I64Vec3>) -> Result<Option<I64Vec3>> {
        let at = Region::voxel(at)?.min();
        let reach = if self.state.generation().is_some() { REACH } else { i64::MAX };
        let column = at.xz();
        let low = at.y.saturating_sub(reach);
        let high = at.y.saturating_add(reach);
        let start =
            match self.search(column, low..at.y + 1, Direction::Down, Summary::has_ground)? {
                None => self.search(column, at.y..high, Direction::Up, Summary::has_ground)?,
                below => below,
            };
        let Some(start) = start else { return Ok(None) };
        let is_open = |summary: Summary| summary.has_air() || summary.has_open();
        let top = self.search(column, start..high, Direction::Up, is_open)?;
        top.map(|y| self.under_plants(at.with_y(y))).transpose()
    }

    /// A body of `size` that stands on safe ground near a point: dry, nearly level, and with room for it.
    ///
    /// Ground just under the point is taken. Otherwise places ever farther around are tried, out to 1,500
    /// voxels, and a wide one is preferred to a ledge or a nook. The world is generated as need be.
    pub fn safe_ground(
        &mut self,
        near: impl Into<Point>,
        size: impl Into<DVec3>,
    ) -> Result<Option<Body>> {
        let near = near.into();
        let size = Body::standing(near, size)?.size();
        let (rings, growth) = RINGS;
        let around = (0..rings * PLACES_A_RING).map(|number| {
            let ring = number / PLACES_A_RING;
            // Each ring is turned against the last, so that the places do not lie on a few spokes.
            let turns = f64::from(number) / f64::from(PLACES_A_RING) + 0.382 * f64::from(ring);
            let aside = DVec2::from_angle(TAU * turns) * 2.7 * growth.powi(ring);
            near + DVec3::new(aside.x, 0.0, aside.y)
        });
        let mut cramped = None;
        for place in [near].into_iter().chain(around) {
            let Some(body) = self.stand(place, size)? else { continue };
            if (body.feet() - near).length() <= 2.0 * size.y || self.is_roomy(body)? {
                return Ok(Some(body));
            }
            cramped.get_or_insert(body);
        }
        Ok(cramped)
    }

    /// Whether a body could stand as well at its own height's distance each way, and not far up or down.
    fn is_roomy(&mut self, body: Body) -> Result<bool> {
        let height = body.size().y;
        for way in [DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z] {
            let beside = self.stand(body.feet() + (way + DVec3::Y) * height, body.size())?;
            if beside.is_none_or(|it| (it.feet() - body.feet()).y.abs() > height / 2.0) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A body on the ground under a point, if that is safe.
    fn stand(&mut self, place: Point, size: DVec3) -> Result<Option<Body>> {
        if !Region::ALL.contains(place.voxel()) {
            return Ok(None);
        }
        let Some(site) = self.ground_at(place.voxel())? else { return Ok(None) };
        let material = self.get(site)?;
        if matches!(self.palette().get(material).and_then(|it| it.hint()), Some(Hint::Water { .. }))
        {
            return Ok(None);
        }
        // It is let down from above any slope that it could stand on.
        let drop = size.x.max(size.z) + 1.0;
        let above = Body::standing(Point::new(site, place.fraction().with_y(drop)), size)?;
        let reach = I64Vec3::splat((size.max_element() + 2.0 * drop) as i64 + 4);
        self.generate(Region::clamped(site - reach, site + reach))?;
        let mut collider = self.collider();
        let mut starts = [above, above.moved(DVec3::NEG_Y * (drop - 0.01))].into_iter();
        let start = loop {
            let Some(start) = starts.next() else { return Ok(None) };
            if collider.overlap(start)? == Space::Clear {
                break start;
            }
        };
        Ok(match collider.sweep(start, DVec3::NEG_Y * 2.0 * drop)? {
            Sweep::Hit(floor) if floor.normal.y >= MIN_LEVELNESS => {
                Some(start.moved(DVec3::NEG_Y * (floor.distance - 1e-3).max(0.0)))
            }
            _ => None,
        })
    }

    /// The candidates of a scatter that lie over `region`, each with the voxel on top of the highest
    /// ground under it. Those are left out for which that is not air, or not in the region.
    pub fn scatter(
        &mut self,
        scatter: &Scatter,
        region: Region,
    ) -> Result<Vec<(I64Vec3, Candidate)>> {
        let min = region.min();
        let max = region.max();
        let mut candidates: Vec<_> =
            scatter.candidates(min.xz(), max.xz()).take(MAX_CELLS + 1).collect();
        if candidates.len() > MAX_CELLS {
            let problem = "the box has over 2^22 cells: use a smaller box or a larger cell";
            return Err(Error::InvalidScatter(problem.into()));
        }
        let place =
            |candidate: &Candidate, y| I64Vec3::new(candidate.position.x, y, candidate.position.y);
        candidates.retain(|candidate| region.contains(place(candidate, min.y)));
        let mut sites = Vec::new();
        for candidate in candidates {
            let top = self.search(
                candidate.position,
                min.y - 1..max.y,
                Direction::Down,
                Summary::has_ground,
            )?;
            let Some(site) =
                top.map(|y| place(&candidate, y + 1)).filter(|&site| region.contains(site))
            else {
                continue;
            };
            let bare = self.under_plants(site)?;
            if region.contains(bare) && self.snapshot().get(site)? == Voxel::AIR {
                sites.push((bare, candidate));
            }
        }
        Ok(sites)
    }

    /// The first voxel of a column that is of the wanted kind.
    fn search(
        &mut self,
        column: I64Vec2,
        heights: Range<i64>,
        way: Direction,
        is_wanted: fn(Summary) -> bool,
    ) -> Result<Option<i64>> {
        let corner = |y, step| I64Vec3::new(column.x + step, y, column.y + step);
        let line = Region::clamped(corner(heights.start, 0), corner(heights.end, 1));
        loop {
            let reader = self.snapshot().reader();
            let stops = |summary: Summary| summary.has_unset() || is_wanted(summary);
            let Some(node) = first(reader.node_at([0; 3], Level::MAX)?, line, way, &stops)? else {
                return Ok(None);
            };
            let Some(part) = node.region().intersection(line) else { return Ok(None) };
            let y = if way == Direction::Up { part.min().y } else { part.max().y - 1 };
            if node.bud() != Some(Voxel::UNSET) {
                return Ok(Some(y));
            }
            self.generate_towards(part, way)?;
        }
    }

    /// Generates the near end of a line: a few chunks, or as much as is all sky or all rock.
    fn generate_towards(&mut self, mut line: Region, way: Direction) -> Result<()> {
        let missing = || Error::malformed("voxels", "some are unset, and there is no generator");
        let generator = self.state.generation().ok_or_else(missing)?.generator()?;
        while line.size().y > 256 && generator.uniform(line.rounded_to_chunks()).is_none() {
            let mut min = line.min();
            let mut max = line.max();
            (if way == Direction::Up { &mut max } else { &mut min }).y =
                line.min().y + line.size().y / 2;
            line = Region::clamped(min, max);
        }
        self.generate(line)
    }

    /// The generator's bare ground under a site, if the site is on something that it generated.
    fn under_plants(&self, site: I64Vec3) -> Result<I64Vec3> {
        let is_generated = self.stored().get(site - I64Vec3::Y)? == Voxel::UNSET;
        let bare =
            self.generator().filter(|_| is_generated).and_then(|it| it.ground_height(site.xz()));
        let is_there = |&y: &i64| {
            y < site.y && self.stored().get(site.with_y(y - 1)).is_ok_and(|it| it == Voxel::UNSET)
        };
        Ok(site.with_y(bare.filter(is_there).unwrap_or(site.y)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
}

/// The first bud along a vertical line whose summary `stops` the search.
fn first<'a>(
    node: Node<'a>,
    line: Region,
    way: Direction,
    stops: &dyn Fn(Summary) -> bool,
) -> Result<Option<Node<'a>>> {
    let mut pending = vec![node];
    while let Some(node) = pending.pop() {
        if node.region().intersection(line).is_none() || !stops(node.summary()?) {
            continue;
        }
        if node.bud().is_some() {
            return Ok(Some(node));
        }
        let mut children = node.children()?;
        if way == Direction::Up {
            children.reverse();
        }
        pending.extend(children);
    }
    Ok(None)
}
