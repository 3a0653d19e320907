//! Where the user is, and how they get about: flying, walking or in orbit.

use std::f64::consts::FRAC_PI_2;

use budwood::glam::{DVec2, DVec3};
use budwood::octree::{Point, Region};
use budwood::world::render::Camera;
use budwood::world::{Body, Gait, Hint, Result, Space, World};

/// A walker's size, the height of their eyes and that of the steps that they take, in metres.
const BODY: DVec3 = DVec3::new(0.45, 1.8, 0.45);
const EYE_HEIGHT: f64 = 1.65;
const STEP_HEIGHT: f64 = 0.5;
/// Speeds are in metres a second, and gravity in metres a second squared.
const WALKING_SPEED: f64 = 4.5;
const FLYING_SPEED: f64 = 8.0;
const JUMPING_SPEED: f64 = 8.5;
const SWIMMING_SPEED: f64 = 3.0;
const MAX_FALL_SPEED: f64 = 60.0;
const GRAVITY: f64 = 28.0;

/// One frame's steering.
#[derive(Clone, Copy, Default)]
pub(super) struct Controls {
    /// Right, up and forward, each from -1 to 1.
    pub(super) motion: DVec3,
    /// Right and down, in radians.
    pub(super) turn: DVec2,
    /// How far an orbit's centre is dragged right and down, as a share of its radius.
    pub(super) pan: DVec2,
    pub(super) wheel: f64,
    pub(super) is_fast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Fly,
    Walk(WalkState),
    /// Around the point that lies this far ahead.
    Orbit(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct WalkState {
    /// The vertical speed, in metres a second.
    rise: f64,
    is_on_ground: bool,
    /// How far the view trails behind the last steps up or down, to smooth them.
    lag: f64,
}

pub(super) struct Player {
    pub(super) mode: Mode,
    /// The speed of flight, in voxels a second.
    pub(super) speed: f64,
    eye: Point,
    /// The heading from +Z towards +X, in radians.
    yaw: f64,
    /// The angle above the horizon, in radians.
    pitch: f64,
}

impl Player {
    /// `metre` is in voxels.
    pub(super) fn new(camera: &Camera, mode: Mode, metre: f64) -> Self {
        let forward = camera.forward();
        let yaw = forward.x.atan2(forward.z);
        let pitch = forward.y.clamp(-1.0, 1.0).asin();
        let mut player = Self { mode, speed: FLYING_SPEED * metre, eye: camera.eye(), yaw, pitch };
        player.turn(DVec2::ZERO);
        player
    }

    pub(super) fn eye(&self) -> Point {
        match self.mode {
            Mode::Walk(walk) => self.eye + DVec3::Y * walk.lag,
            _ => self.eye,
        }
    }

    pub(super) fn forward(&self) -> DVec3 {
        self.ahead() * self.pitch.cos() + DVec3::Y * self.pitch.sin()
    }

    /// Arrives in flight, so as not to fall before there is ground.
    pub(super) fn go_to(&mut self, eye: Point) {
        self.eye = eye;
        self.mode = Mode::Fly;
    }

    /// Starts to walk on safe ground nearby, and tells whether there is any.
    pub(super) fn land(&mut self, world: &mut World) -> Result<bool> {
        let metre = world.voxels_per_metre();
        let Some(body) = world.safe_ground(self.eye, BODY * metre)? else { return Ok(false) };
        self.eye = body.feet() + DVec3::Y * (EYE_HEIGHT * metre);
        self.mode = Mode::Walk(WalkState::default());
        Ok(true)
    }

    /// Faces `center`, and orbits it.
    pub(super) fn orbit(&mut self, center: Point) -> Result<()> {
        let mode = Mode::Orbit((center - self.eye).length());
        *self =
            Self { speed: self.speed, ..Self::new(&Camera::look_at(self.eye, center)?, mode, 1.0) };
        Ok(())
    }

    /// Moves on by `seconds`. After an error the player flies, which cannot fail.
    pub(super) fn advance(
        &mut self,
        world: &World,
        controls: Controls,
        seconds: f64,
    ) -> Result<()> {
        let zoom = 1.2f64.powf(controls.wheel);
        let before = self.forward();
        self.turn(controls.turn);
        let forward = self.forward();
        let right = self.ahead().cross(DVec3::Y);
        let DVec3 { x, y, z } = controls.motion * if controls.is_fast { 5.0 } else { 1.0 };
        let flight = (right * x + DVec3::Y * y + forward * z) * seconds;
        match self.mode {
            Mode::Fly => {
                self.speed = (self.speed * zoom).clamp(0.5, 1e6);
                self.eye = self.eye + flight * self.speed;
            }
            Mode::Orbit(radius) => {
                let closer = if zoom == 1.0 { radius } else { (radius / zoom).clamp(0.5, 4e18) };
                let pan =
                    (right.cross(forward) * controls.pan.y - right * controls.pan.x + flight) * 0.6;
                self.eye = self.eye + (before * radius - forward * closer + pan * radius);
                self.mode = Mode::Orbit(closer);
            }
            Mode::Walk(walk) => {
                self.mode = Mode::Fly;
                self.mode = Mode::Walk(self.walk(world, walk, controls, seconds)?);
            }
        }
        let voxel = self.eye.voxel().clamp(Region::ALL.min() * 4, Region::ALL.max() * 4);
        self.eye = Point::new(voxel, self.eye.fraction());
        Ok(())
    }

    fn turn(&mut self, by: DVec2) {
        // Straight up or down there would be no telling which way is ahead.
        const MAX_PITCH: f64 = FRAC_PI_2 - 1e-3;
        self.yaw -= by.x;
        self.pitch = (self.pitch - by.y).clamp(-MAX_PITCH, MAX_PITCH);
    }

    fn ahead(&self) -> DVec3 {
        DVec3::new(self.yaw.sin(), 0.0, self.yaw.cos())
    }

    fn walk(
        &mut self,
        world: &World,
        mut walk: WalkState,
        controls: Controls,
        seconds: f64,
    ) -> Result<WalkState> {
        let metre = world.voxels_per_metre();
        let body = Body::standing(self.eye + DVec3::NEG_Y * (EYE_HEIGHT * metre), BODY * metre)?;
        let mut collider = world.collider();
        if collider.overlap(body)? == Space::Blocked {
            // Whoever is built in, or starts walking underground, rises to the surface.
            self.eye = self.eye + DVec3::Y * (2.0 * FLYING_SPEED * metre * seconds).min(1.0);
            return Ok(WalkState::default());
        }
        let is_swimming = is_water(world, body.feet() + DVec3::Y * (body.size().y / 2.0))?;
        let before =
            if walk.is_on_ground && controls.motion.y > 0.0 { JUMPING_SPEED } else { walk.rise };
        walk.rise = if is_swimming {
            let wanted = SWIMMING_SPEED * (1.8 * controls.motion.y - 0.3);
            wanted + (before - wanted) * (-6.0 * seconds).exp()
        } else {
            (before - GRAVITY * seconds).max(-MAX_FALL_SPEED)
        };
        let speed = if is_swimming { SWIMMING_SPEED } else { WALKING_SPEED };
        let heading =
            self.ahead().cross(DVec3::Y) * controls.motion.x + self.ahead() * controls.motion.z;
        let velocity =
            heading.normalize_or_zero() * speed * if controls.is_fast { 2.0 } else { 1.0 };
        // With the mean of the two speeds, a jump is as high at any frame rate.
        let motion = velocity.with_y((before + walk.rise) / 2.0) * seconds * metre;
        let mut gait = Gait::default();
        gait.step_height = gait.step_height.max(STEP_HEIGHT * metre);

        let slide = collider.move_and_slide(body, motion, gait)?;
        let mut moved = slide.body.min() - body.min();
        // Rounding must not stir one who stands still, or the picture would never sharpen.
        if moved.length() < 1e-9 {
            moved = DVec3::ZERO;
        }
        self.eye = self.eye + moved;
        if walk.is_on_ground && slide.is_on_ground {
            walk.lag =
                (walk.lag - moved.y).clamp(-1.5 * gait.step_height, (BODY.y - EYE_HEIGHT) * metre);
        }
        walk.lag *= if walk.lag.abs() < 1e-2 { 0.0 } else { (-14.0 * seconds).exp() };
        if slide.is_on_ground || slide.hit_ceiling || slide.is_waiting {
            walk.rise = 0.0;
        }
        Ok(WalkState { is_on_ground: slide.is_on_ground, ..walk })
    }
}

pub(super) fn is_water(world: &World, at: Point) -> Result<bool> {
    if !Region::ALL.contains(at.voxel()) {
        return Ok(false);
    }
    let material =
        world.snapshot().get(at.voxel())?.material().and_then(|id| world.palette().get(id));
    Ok(matches!(material.and_then(|it| it.hint()), Some(Hint::Water { .. })))
}

#[cfg(test)]
mod tests {
    use budwood::octree::{MaterialId, Shape};

    use super::*;

    /// That of a world which says nothing else.
    const METRE: f64 = 2.0;

    fn world(boxes: &[([i64; 3], [i64; 3], u8)]) -> World {
        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        for &(min, max, material) in [&[([-99, -20, -99], [99, 0, 99], 1)], boxes].concat().iter() {
            edit.fill(
                &Shape::cuboid(Region::new(min, max).unwrap()),
                MaterialId::from_u8(material),
            )
            .unwrap();
        }
        edit.finish().unwrap();
        world
    }

    fn walker(height: i64) -> Player {
        Player::new(
            &Camera::new([0, height, 0], DVec3::Z).unwrap(),
            Mode::Walk(WalkState::default()),
            METRE,
        )
    }

    /// The place of the feet after each frame.
    fn hold(
        player: &mut Player,
        world: &World,
        motion: [f64; 3],
        seconds: f64,
        rate: f64,
    ) -> Vec<DVec3> {
        let frame = |_| {
            player
                .advance(
                    world,
                    Controls { motion: motion.into(), ..Controls::default() },
                    1.0 / rate,
                )
                .unwrap();
            player.eye() - Point::default() - DVec3::Y * EYE_HEIGHT * world.voxels_per_metre()
        };
        (0..(seconds * rate) as usize).map(frame).collect()
    }

    #[test]
    fn a_walker_falls_or_rises_to_the_ground_and_then_keeps_quite_still() {
        for height in [40, -8] {
            let path = hold(&mut walker(height), &world(&[]), [0.0; 3], 3.0, 30.0);
            assert!(path[80].length() < 0.01 && path[80] == path[89], "{:?}", &path[80..]);
        }
    }

    #[test]
    fn a_jump_is_as_high_at_any_frame_rate_and_clears_two_voxels_but_not_three() {
        for rate in [15.0, 144.0] {
            let world = world(&[([-9, 0, 5], [9, 2, 99], 1), ([-9, 2, 20], [9, 5, 99], 1)]);
            let mut player = walker(4);
            hold(&mut player, &world, [0.0; 3], 1.0, rate);
            let top = hold(&mut player, &world, [0.0, 1.0, 0.0], 0.5, rate)
                .iter()
                .fold(0f64, |top, at| top.max(at.y));
            assert!((top / METRE - JUMPING_SPEED.powi(2) / (2.0 * GRAVITY)).abs() < 0.05, "{top}");
            hold(&mut player, &world, [0.0, 1.0, 1.0], 4.0, rate);
            let end = hold(&mut player, &world, [0.0; 3], 1.5, rate).pop().unwrap();
            assert!(
                end.abs_diff_eq(DVec3::new(0.0, 2.0, 20.0 - METRE * BODY.z / 2.0), 0.02),
                "{end}"
            );
        }
    }

    #[test]
    fn a_walker_is_as_tall_and_as_fast_in_metres_at_any_scale() {
        for metre in [1.0, 5.0] {
            let mut world = world(&[]);
            let mut edit = world.edit().unwrap();
            edit.set_voxels_per_metre(Some(metre)).unwrap();
            edit.finish().unwrap();
            let mut player = walker(70);
            assert!(player.land(&mut world).unwrap());
            assert!((player.eye() - Point::default()).abs_diff_eq(DVec3::Y * 1.65 * metre, 0.01));
            let end = hold(&mut player, &world, [0.0, 0.0, 1.0], 2.0, 30.0)[59];
            assert!(end.abs_diff_eq(DVec3::Z * 9.0 * metre, 0.02), "{end}");
        }
    }

    #[test]
    fn a_swimmer_sinks_slowly_and_can_come_up() {
        let world = world(&[([-99, 0, -99], [99, 30, 99], 9)]);
        let mut player = walker(20);
        let sunk = hold(&mut player, &world, [0.0; 3], 2.0, 30.0)[59].y;
        assert!((12.0..15.0).contains(&sunk), "{sunk}");
        assert!(
            hold(&mut player, &world, [0.0, 1.0, 0.0], 4.0, 30.0)[119].y + METRE * EYE_HEIGHT
                > 30.0
        );
    }

    #[test]
    fn an_orbit_keeps_its_centre_as_it_turns_and_zooms_even_far_out() {
        let center = Point::from([1 << 59, 5, -7]);
        let mut player = Player::new(
            &Camera::new(center + DVec3::X * 30.0, DVec3::Z).unwrap(),
            Mode::Fly,
            METRE,
        );
        player.orbit(center).unwrap();
        let controls = Controls { turn: DVec2::new(0.3, 0.1), wheel: 1.0, ..Controls::default() };
        (0..4).for_each(|_| player.advance(&World::new(), controls, 0.1).unwrap());
        assert!(
            (center - player.eye()).abs_diff_eq(player.forward() * 30.0 / 1.2f64.powi(4), 1e-9)
        );
        assert!((player.forward().y + 0.4f64.sin()).abs() < 1e-9);
    }
}
