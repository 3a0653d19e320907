//! One Rapier world, around an origin of its own, and the pieces that fall in it.

use budwood_octree::{Point, Region};
use budwood_world::{InstanceId, Piece, World};
use glam::{DQuat, DVec3, I64Vec3, Mat3, Quat, Vec3};
use rapier3d::prelude::{
    ColliderBuilder, PhysicsWorld, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle, Rotation,
    SharedShape, Vector,
};

use super::boxes::{CellBox, covering_boxes};
use super::ground::{Ground, chunks_in};
use crate::error::Result;

/// The seconds of one of Rapier's steps.
pub(super) const TIME_STEP: f64 = 1.0 / 60.0;
/// The ground is meshed this many voxels beyond where a piece can get in a step.
const MARGIN: f32 = 2.0;
/// Every so many steps, the colliders that no piece is near are dropped.
const SWEEP_PERIOD: u32 = 120;
/// Rough, so that rubble stays on a hillside.
const FRICTION: f32 = 0.9;
/// Per second. It lets a round piece stop rolling.
const ANGULAR_DAMPING: f32 = 0.3;

/// How a piece moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Velocity {
    /// That of its centre of mass, in voxels a second.
    pub linear: DVec3,
    /// Its spin about that, as an axis whose length is in radians a second.
    pub angular: DVec3,
}

impl Velocity {
    /// A velocity, with a spin about the centre of mass.
    pub fn new(linear: impl Into<DVec3>, angular: impl Into<DVec3>) -> Self {
        Self { linear: linear.into(), angular: angular.into() }
    }
}

/// A piece, with its rigid body and its transient instance.
pub(super) struct Falling {
    pub(super) id: InstanceId,
    pub(super) piece: Piece,
    pub(super) body: RigidBodyHandle,
    /// The seconds for which it has been simulated.
    pub(super) age: f64,
    /// The chunks that are known to have their colliders.
    covered: Option<Region>,
}

pub(super) struct Zone {
    pub(super) origin: I64Vec3,
    pub(super) physics: PhysicsWorld,
    pub(super) pieces: Vec<Falling>,
    ground: Ground,
    steps: u32,
}

impl Zone {
    /// `gravity` is in metres a second squared.
    pub(super) fn new(world: &World, origin: I64Vec3, gravity: DVec3) -> Self {
        let metre = world.voxels_per_metre();
        let mut physics = PhysicsWorld::new();
        physics.gravity = to_rapier(gravity * metre);
        physics.integration_parameters.dt = TIME_STEP as f32;
        physics.integration_parameters.length_unit = metre as f32;
        Self { origin, physics, pieces: Vec::new(), ground: Ground::new(world, origin), steps: 0 }
    }

    /// How far a point is from the origin along any axis, in voxels.
    pub(super) fn distance_to(&self, point: Point) -> u64 {
        point.voxel().chebyshev_distance(self.origin)
    }

    pub(super) fn insert(&mut self, id: InstanceId, piece: Piece) -> &mut Falling {
        let rotation = Rotation::from_array(piece.rotation().as_quat().to_array());
        let pose = Pose::from_parts(to_rapier(piece.corner() - self.origin.into()), rotation);
        let body = RigidBodyBuilder::dynamic()
            .pose(pose)
            .angular_damping(ANGULAR_DAMPING)
            .user_data(id.0.into());
        let (body, _) = self.physics.insert(body, collider_of(&piece).user_data(id.0.into()));
        self.pieces.push(Falling { id, piece, body, age: 0.0, covered: None });
        self.pieces.last_mut().expect("one was just pushed")
    }

    /// Takes out a piece, and gives its body with it.
    pub(super) fn remove(&mut self, index: usize) -> (Falling, RigidBody) {
        let falling = self.pieces.remove(index);
        let body = self.physics.remove_body(falling.body).expect("each piece has a body");
        (falling, body)
    }

    pub(super) fn set_velocity(&mut self, index: usize, velocity: Velocity) {
        let body = &mut self.physics.bodies[self.pieces[index].body];
        body.set_linvel(to_rapier(velocity.linear), true);
        body.set_angvel(to_rapier(velocity.angular), true);
    }

    /// Where a body's centre of mass is in the world.
    pub(super) fn center_of(&self, body: &RigidBody) -> Point {
        Point::new(self.origin, from_rapier(body.center_of_mass()))
    }

    /// Runs one of Rapier's steps, with a collider for each chunk that a piece may meet in it.
    pub(super) fn step(&mut self, world: &mut World) -> Result<()> {
        if self.ground.follow(world, &mut self.physics)? {
            self.pieces.iter_mut().for_each(|falling| falling.covered = None);
        }
        for falling in &mut self.pieces {
            let reach = reach_of(&self.physics, falling, self.origin);
            if falling.covered != Some(reach) {
                self.ground.cover(world, reach, &mut self.physics)?;
            }
            falling.covered = Some(reach);
            falling.age += TIME_STEP;
        }
        self.steps = (self.steps + 1) % SWEEP_PERIOD;
        if self.steps == 0 {
            let wanted = self.pieces.iter().filter_map(|it| it.covered).flat_map(chunks_in);
            self.ground.keep_only(&wanted.collect(), &mut self.physics);
        }
        self.physics.step();
        Ok(())
    }

    /// Moves the pieces and their instances to where their bodies are. One whose instance is gone is dropped.
    pub(super) fn show(&mut self, world: &mut World) {
        let mut gone = Vec::new();
        for (index, falling) in self.pieces.iter_mut().enumerate() {
            let pose = self.physics.bodies[falling.body].position();
            let corner = Point::new(self.origin, from_rapier(pose.translation));
            let rotation = DQuat::from_array(pose.rotation.to_array().map(f64::from));
            // One that leaves the range of coordinates stays at its edge, and lands there in time.
            if falling.piece.set_pose(corner, rotation).is_ok()
                && let Err(budwood_world::Error::UnknownInstance(_)) =
                    world.move_instance(falling.id, falling.piece.transform())
            {
                gone.push(index);
            }
        }
        gone.into_iter().rev().for_each(|index| drop(self.remove(index)));
    }
}

pub(super) fn velocity_of(body: &RigidBody) -> Velocity {
    Velocity::new(from_rapier(body.linvel()), from_rapier(body.angvel()))
}

/// The chunks that a piece may touch in the next step.
fn reach_of(physics: &PhysicsWorld, falling: &Falling, origin: I64Vec3) -> Region {
    let body = &physics.bodies[falling.body];
    let half = falling.piece.model().size().as_vec3() / 2.0;
    let turn = Mat3::from_quat(Quat::from_array(body.rotation().to_array()));
    let middle = Vec3::from(body.translation().to_array()) + turn * half;
    let speed = body.linvel().length() + body.angvel().length() * half.length();
    let reach = turn.abs() * half + MARGIN + speed * TIME_STEP as f32;
    let [min, max] = [middle - reach, middle + reach].map(|it| origin + it.as_i64vec3());
    Region::clamped(min - 1, max + 1).rounded_to_chunks()
}

/// A voxel weighs one unit, however much empty space the boxes take in.
fn collider_of(piece: &Piece) -> ColliderBuilder {
    let part = |CellBox { min, max }: CellBox| {
        let half = (max - min).as_vec3() / 2.0;
        let middle = Vector::from((min.as_vec3() + half).to_array());
        (Pose::from_translation(middle), SharedShape::cuboid(half.x, half.y, half.z))
    };
    let boxes = covering_boxes(piece.cells().map(|cell| cell.as_ivec3()).collect());
    let parts = Vec::from_iter(boxes.into_iter().map(part));
    let builder = match &parts[..] {
        [(pose, shape)] => ColliderBuilder::new(shape.clone()).position(*pose),
        _ => ColliderBuilder::compound(parts),
    };
    builder.mass(piece.voxel_count() as f32).friction(FRICTION)
}

fn to_rapier(vector: DVec3) -> Vector {
    vector.as_vec3().to_array().into()
}

fn from_rapier(vector: Vector) -> DVec3 {
    Vec3::from(vector.to_array()).as_dvec3()
}
