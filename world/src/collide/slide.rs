//! A kinematic character controller, by "collide and slide": a box that slides along walls, climbs
//! steps and slopes, and keeps to the ground.

use std::cell::Cell;

use glam::DVec3;

use super::body::Body;
use super::collider::{Collider, legs};
use super::convex::{Bounds, Cuboid, SKIN};
use super::escape::way_out;
use super::obstacles::Obstacles;
use crate::error::{Error, Result};

/// A body that is this near the ground stands on it.
const FOOTING: f64 = 8.0 * SKIN;
/// How often one motion may be turned aside.
const DEFLECTIONS: usize = 8;

/// What a walker can climb.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "CharacterSettings", alias = "CharacterController")]
pub struct Gait {
    /// The highest step that it takes, up or down, from 0 to 16 voxels: 1 by default.
    pub step_height: f64,
    /// The steepest slope that it stands on, from 0 to 85 degrees: 50 by default.
    pub slope_degrees: f64,
}

impl Default for Gait {
    fn default() -> Self {
        Self { step_height: 1.0, slope_degrees: 50.0 }
    }
}

/// Where a walker came to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "MoveResult")]
pub struct Slide {
    /// The body, after its move.
    pub body: Body,
    /// Whether it stands on ground that is not too steep.
    pub is_on_ground: bool,
    /// Whether something above stopped its rise.
    pub hit_ceiling: bool,
    /// Whether it was held back by voxels that have not been generated.
    pub is_waiting: bool,
    /// Whether it began inside something, with no room nearby to be pushed to. If it is wholly inside,
    /// it stays where it is, and counts as on the ground.
    pub is_buried: bool,
}

impl Collider {
    /// Moves `body` as far as it can go, and comes to rest within 0.01 voxel of what it meets.
    ///
    /// The level part of `motion` comes first. It slides along walls, and if the body is on the
    /// ground and not rising it follows slopes and steps, up and down. The rest then lifts or drops
    /// the body, which slips off slopes that are too steep.
    ///
    /// A body that overlaps something is first pushed out, by up to 3 voxels along each axis, or 1.5
    /// times its longest side if that is more. If that is not enough, it [is buried](Slide::is_buried).
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Region, Shape};
    /// use budwood_world::{Body, Gait, World};
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.fill(&Shape::cuboid(Region::new([-9, -1, -9], [9, 0, 9])?), MaterialId::new(1)?)?;
    /// edit.fill(&Shape::cuboid(Region::new([2, 0, -9], [9, 1, 9])?), MaterialId::new(1)?)?;
    /// edit.finish()?;
    ///
    /// let player = Body::standing([0, 0, 0], [0.6, 1.8, 0.6])?;
    /// let slide = world.collider().move_and_slide(player, [4.0, -0.1, 0.0], Gait::default())?;
    /// assert!(slide.is_on_ground && slide.body.feet().voxel().y == 1);
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn move_and_slide(
        &mut self,
        body: Body,
        motion: impl Into<DVec3>,
        gait: Gait,
    ) -> Result<Slide> {
        let Gait { step_height, slope_degrees } = gait;
        if !((0.0..=16.0).contains(&step_height) && (0.0..=85.0).contains(&slope_degrees)) {
            return Err(Error::InvalidMotion(format!(
                "the step is {step_height} and the slope {slope_degrees}, \
                 but they must be from 0 to 16 voxels and from 0 to 85 degrees"
            )));
        }
        let mut slide = Slide {
            body,
            is_on_ground: false,
            hit_ceiling: false,
            is_waiting: false,
            is_buried: false,
        };
        let step = step_height + FOOTING;
        let least_level = slope_degrees.to_radians().cos() - 1e-9;
        for (number, leg) in legs(motion.into())?.enumerate() {
            let mut start = self.obstacles.gather(slide.body, usual_offsets(leg, step))?;
            if number == 0 && self.obstacles.blocks(start)? {
                let offset = way_out(&mut self.obstacles, body)?;
                slide.is_buried = offset.is_none();
                slide.body = offset.map_or(body, |offset| body.moved(offset));
                start = self.obstacles.gather(slide.body, usual_offsets(leg, step))?;
                // One that the surface still cuts is held by that, and may work its way out.
                if slide.is_buried && !self.obstacles.cuts(start) {
                    return Ok(Slide { is_on_ground: true, ..slide });
                }
            }
            let walk = |obstacles: &Obstacles| {
                let has_strayed = Cell::new(false);
                let mut walker = CharacterController {
                    obstacles,
                    has_strayed: &has_strayed,
                    least_level,
                    cuboid: start,
                    hit_ceiling: false,
                    is_waiting: false,
                };
                let next = Slide {
                    is_on_ground: walker.walk(leg, step),
                    body: slide.body.moved(walker.cuboid.center - start.center),
                    hit_ceiling: slide.hit_ceiling || walker.hit_ceiling,
                    is_waiting: slide.is_waiting || walker.is_waiting,
                    is_buried: slide.is_buried,
                };
                (next, has_strayed.get())
            };
            slide = match walk(&self.obstacles) {
                (next, false) => next,
                _ => {
                    self.obstacles.gather(slide.body, all_offsets(leg, step))?;
                    walk(&self.obstacles).0
                }
            };
        }
        Ok(slide)
    }
}

/// Where a walker goes unless a slanted surface turns it aside. Gathering is most of a move's cost,
/// so this is tried first.
fn usual_offsets(motion: DVec3, step: f64) -> Bounds {
    let level = motion.with_y(0.0);
    let climb = step + level.length() + FOOTING;
    let low = level.min(DVec3::ZERO).with_y(motion.y.min(-step - FOOTING));
    Bounds { low, high: level.max(DVec3::ZERO).with_y(motion.y.max(climb)) }.widened(FOOTING)
}

/// Where it can go at all. No deflection lengthens a motion, but one may point it anywhere.
fn all_offsets(motion: DVec3, step: f64) -> Bounds {
    let stray = motion.with_y(0.0).length() + motion.y.abs() + FOOTING;
    let high = DVec3::splat(stray).with_y(stray + step + FOOTING);
    Bounds { low: -high, high }
}

/// A box on its way. It is copied to try a move out.
#[derive(Clone, Copy)]
struct CharacterController<'a> {
    obstacles: &'a Obstacles,
    /// Whether it, or a copy, has left the part of the world that was gathered.
    has_strayed: &'a Cell<bool>,
    /// The least upward part of the normal of ground that it can stand on.
    least_level: f64,
    cuboid: Cuboid,
    hit_ceiling: bool,
    is_waiting: bool,
}

impl CharacterController<'_> {
    /// Tells whether it ends on the ground.
    fn walk(&mut self, motion: DVec3, step: f64) -> bool {
        let start = *self;
        let level = motion.with_y(0.0);
        let keeps_to_ground = motion.y <= 0.0 && self.lands(FOOTING).is_some();
        let is_hindered = self.slide_level(level);
        if keeps_to_ground {
            let progress = |walker: &Self| (walker.cuboid.center - start.cuboid.center).dot(level);
            if is_hindered
                && let Some(stepped) = start.step_up(level, step)
                && progress(&stepped) > progress(self) + SKIN * level.length()
            {
                *self = stepped;
            }
            if let Some(landed) = self.lands(step) {
                *self = landed;
                return true;
            }
        }
        self.slide_upright(motion.y)
    }

    /// Goes over what is in the way, if there is somewhere to stand beyond.
    fn step_up(mut self, level: DVec3, step: f64) -> Option<Self> {
        let bottom = self.cuboid.center.y;
        self.advance(DVec3::Y * step);
        let lift = self.cuboid.center.y - bottom;
        self.slide_level(level);
        self.lands(lift + FOOTING)
    }

    /// The walker on the ground that lies within `depth` below it, if there is any.
    fn lands(mut self, depth: f64) -> Option<Self> {
        let (_, normal) = self.advance(DVec3::NEG_Y * depth)?;
        (normal.y >= self.least_level).then_some(self)
    }

    /// Tells whether it met a wall, or a slope that is too steep.
    fn slide_level(&mut self, wanted: DVec3) -> bool {
        let mut motion = wanted;
        let mut is_hindered = false;
        for _ in 0..DEFLECTIONS {
            let Some((rest, normal)) = self.advance(motion) else { break };
            motion = if normal.y >= self.least_level {
                // Up the slope, on the same heading and no farther.
                let level = rest.with_y(0.0);
                level.with_y(-level.dot(normal) / normal.y).clamp_length_max(rest.length())
            } else {
                is_hindered = true;
                // A steep slope is a wall: it gives no lift.
                let wall = normal.with_y(0.0).try_normalize().filter(|_| normal.y > 0.0);
                rest.reject_from_normalized(wall.unwrap_or(normal))
            };
            // In a corner it would be thrown from wall to wall.
            if motion.dot(wanted) <= 0.0 {
                break;
            }
        }
        is_hindered
    }

    /// Tells whether it has come down on ground.
    fn slide_upright(&mut self, rise: f64) -> bool {
        let mut motion = DVec3::Y * rise;
        let mut last = None::<DVec3>;
        for _ in 0..DEFLECTIONS {
            let Some((rest, normal)) = self.advance(motion) else { return false };
            if rise > 0.0 && normal.y < -0.1 {
                self.hit_ceiling = true;
                return false;
            }
            if normal.y >= self.least_level {
                return rise < 0.0;
            }
            motion = rest.reject_from_normalized(normal);
            // Between two steep slopes it follows their crease.
            if let Some(last) = last.replace(normal).filter(|last| motion.dot(*last) < -1e-9) {
                let crease = last.cross(normal).normalize_or_zero();
                // One that is level enough holds it, and it can jump from there.
                if crease.y.hypot(self.least_level) <= 1.0 {
                    return rise < 0.0;
                }
                motion = crease * (rest.length() * crease.y * rise.signum());
            }
        }
        false
    }

    /// Moves until something is in the way, and gives what is left of the motion and that thing's
    /// normal. Voxels that have not been generated stop it for good.
    fn advance(&mut self, motion: DVec3) -> Option<(DVec3, DVec3)> {
        if motion == DVec3::ZERO {
            return None;
        }
        if !self.obstacles.covers(self.cuboid, motion) {
            self.has_strayed.set(true);
        }
        let Some((meeting, facet)) = self.obstacles.first(self.cuboid, motion) else {
            self.cuboid = self.cuboid.moved(motion);
            return None;
        };
        let time = (meeting.time - SKIN / motion.dot(meeting.normal).abs()).max(0.0);
        self.cuboid = self.cuboid.moved(motion * time);
        self.is_waiting |= facet.is_none();
        facet.map(|_| (motion * (1.0 - time), meeting.normal))
    }
}
