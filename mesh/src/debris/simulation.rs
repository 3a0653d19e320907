//! [`Debris`]: which zone each piece is in, and when it lands.

use std::fmt;

use budwood_octree::{Point, Shape};
use budwood_world::{InstanceId, LayerId, Origin, Piece, World};
use glam::{DVec3, I64Vec3};
use rapier3d::prelude::PhysicsWorld;

use super::zone::{Falling, TIME_STEP, Velocity, Zone, velocity_of};
use crate::error::{Error, Result};

/// A new piece joins a zone whose origin is within this many voxels. It moves to another at twice
/// as far, where an `f32` still has steps of 1/1000 of a voxel.
const ZONE_RADIUS: u64 = 4096;
/// A longer call of `step` slows the pieces down, so that a slow frame does not cause a slower one.
const MAX_STEPS: f64 = 8.0;
/// A resting piece is lowered by up to this many voxels, since its collider is a little larger than it.
const RESTING_DROP: u32 = 4;
/// One that has to land while it still moves is lowered by up to this many.
const FORCED_DROP: u32 = 256;

/// How [`Debris`] works.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebrisOptions {
    /// In [the world's metres](World::voxels_per_metre) a second squared. The default is 9.81 down.
    pub gravity: DVec3,
    /// A piece that has not come to rest after this many seconds lands all the same. The default is 20.
    pub timeout: f64,
    /// The origin of the edits that land pieces. The default is [`Origin::Local`].
    pub origin: Origin,
    /// The layer that they write to, or the base if that is gone.
    pub layer: LayerId,
}

impl Default for DebrisOptions {
    fn default() -> Self {
        Self {
            gravity: DVec3::new(0.0, -9.81, 0.0),
            timeout: 20.0,
            origin: Origin::Local,
            layer: LayerId::BASE,
        }
    }
}

/// Lets the [`Piece`]s of one world fall as Rapier's rigid bodies, shows them as
/// [transient instances](World::put_transient), and [lands](budwood_world::Edit::land) each when it rests.
///
/// A piece is named by the id of its instance, which is what a pick gives. If that instance is
/// removed from the world, the piece is dropped. A falling piece is in no save, so [`Debris::settle`]
/// comes before saving, undoing, or dropping this.
///
/// ```
/// use budwood_mesh::{Debris, DebrisOptions};
/// use budwood_octree::{MaterialId, Region, Shape};
/// use budwood_world::{Support, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([-50, -9, -50], [50, 0, 50])?), MaterialId::new(1)?)?;
/// edit.fill(&Shape::cuboid(Region::new([0, 0, 0], [4, 12, 4])?), MaterialId::new(2)?)?;
/// edit.finish()?;
///
/// let mut debris = Debris::new(DebrisOptions::default())?;
/// let mut edit = world.edit()?;
/// edit.fill(&Shape::cuboid(Region::new([0, 0, 0], [4, 8, 4])?), MaterialId::AIR)?;
/// let pieces = edit.cut_loose(Support::default())?;
/// edit.finish()?;
/// for piece in pieces {
///     debris.add(&mut world, piece)?;
/// }
/// while !debris.is_empty() {
///     debris.step(&mut world, 1.0 / 60.0)?;
/// }
/// assert_eq!(world.get([1, 1, 1])?.get(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Debris {
    options: DebrisOptions,
    zones: Vec<Zone>,
    /// The seconds that have passed, and that make no whole step yet.
    lag: f64,
}

impl Debris {
    /// With no pieces. Fails if the gravity is not finite, or the timeout is not above zero.
    pub fn new(options: DebrisOptions) -> Result<Self> {
        require(options.gravity.is_finite(), "gravity", options.gravity.length(), "finite")?;
        require(options.timeout > 0.0, "timeout", options.timeout, "above zero")?;
        Ok(Self { options, zones: Vec::new(), lag: 0.0 })
    }

    /// Lets a piece fall from where it is, and gives the id of its instance.
    pub fn add(&mut self, world: &mut World, piece: Piece) -> Result<InstanceId> {
        let id = world.put_transient(piece.model().clone(), piece.transform(), piece.base())?;
        self.zone_for(world, piece.corner()).insert(id, piece);
        Ok(id)
    }

    /// Lets `seconds` pass, in steps of 1/60 and at most 8 of them. Then it lands, in one edit, the
    /// pieces that rest or have run out of time, and tells how many.
    ///
    /// It generates the chunks around the pieces. A piece that cannot land is an error, and stays.
    pub fn step(&mut self, world: &mut World, seconds: f64) -> Result<usize> {
        require(seconds >= 0.0, "time step", seconds, "zero or more")?;
        self.lag = (self.lag + seconds / TIME_STEP).min(MAX_STEPS);
        // Rounding must not make a caller who passes 1/60 skip a step now and then.
        let steps = (self.lag + 1e-6).floor();
        self.lag -= steps;
        if steps == 0.0 {
            return Ok(0);
        }
        for zone in &mut self.zones {
            (0..steps as u32).try_for_each(|_| zone.step(world))?;
            zone.show(world);
        }
        self.rezone(world);
        let timeout = self.options.timeout;
        self.land(world, |zone, falling| {
            let rests = zone.physics.bodies[falling.body].is_sleeping();
            rests.then_some(RESTING_DROP).or((falling.age >= timeout).then_some(FORCED_DROP))
        })
    }

    /// Lands every piece now, in one edit, and tells how many. Each goes straight down to what is
    /// under it, or stays where it is if that is more than 256 voxels away.
    pub fn settle(&mut self, world: &mut World) -> Result<usize> {
        self.zones.iter_mut().for_each(|zone| zone.show(world));
        self.land(world, |_, _| Some(FORCED_DROP))
    }

    /// Digs a ball out of every piece that it touches. The parts that are left move on as pieces of
    /// their own, and it gives their ids.
    pub fn dig(
        &mut self,
        world: &mut World,
        center: impl Into<Point>,
        radius: f64,
    ) -> Result<Vec<InstanceId>> {
        require(radius.is_finite() && radius >= 0.0, "radius", radius, "finite and not negative")?;
        let center = center.into();
        let mut carved = Vec::new();
        for (id, piece) in self.pieces() {
            let at = piece.to_model(center);
            if at.distance(at.clamp(DVec3::ZERO, piece.model().size().as_dvec3())) < radius {
                let parts = piece.carved(&Shape::sphere(Point::new([0; 3], at), radius))?;
                if parts.iter().map(Piece::voxel_count).sum::<u64>() < piece.voxel_count() {
                    carved.push((id, parts));
                }
            }
        }
        let mut ids = Vec::new();
        for (id, parts) in carved {
            let (zone, index) = self.find(id)?;
            let (_, body) = zone.remove(index);
            world.remove_transient(id);
            let whole = velocity_of(&body);
            let old_center = zone.center_of(&body);
            for piece in parts {
                let id =
                    world.put_transient(piece.model().clone(), piece.transform(), piece.base())?;
                let body = zone.insert(id, piece).body;
                let arm = zone.center_of(&zone.physics.bodies[body]) - old_center;
                let linear = whole.linear + whole.angular.cross(arm);
                zone.set_velocity(zone.pieces.len() - 1, Velocity { linear, ..whole });
                ids.push(id);
            }
        }
        Ok(ids)
    }

    /// Sets how a piece moves, as a blast or a kick would.
    pub fn set_velocity(&mut self, id: InstanceId, velocity: Velocity) -> Result<()> {
        for speed in [velocity.linear.length(), velocity.angular.length()] {
            require(speed <= 1e4, "speed", speed, "at most 10,000")?;
        }
        self.find(id).map(|(zone, index)| zone.set_velocity(index, velocity))
    }

    /// Takes a piece away without landing it, and gives it, if it is here.
    pub fn remove(&mut self, world: &mut World, id: InstanceId) -> Option<Piece> {
        let (zone, index) = self.find(id).ok()?;
        world.remove_transient(id);
        let (falling, _) = zone.remove(index);
        self.zones.retain(|zone| !zone.pieces.is_empty());
        Some(falling.piece)
    }

    /// Each piece as it now lies, with the id of its instance.
    pub fn pieces(&self) -> impl Iterator<Item = (InstanceId, &Piece)> {
        self.zones.iter().flat_map(|zone| &zone.pieces).map(|it| (it.id, &it.piece))
    }

    /// How many pieces have yet to land.
    pub fn len(&self) -> usize {
        self.zones.iter().map(|zone| zone.pieces.len()).sum()
    }

    /// Whether all have landed.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The Rapier world of the pieces near a point, if there are any, and the voxel at its origin. It
    /// is for Rapier's queries and its character controller. One unit is a voxel, and the `user_data` of
    /// a piece's body and collider is its id.
    pub fn physics_near(&self, point: impl Into<Point>) -> Option<(I64Vec3, &PhysicsWorld)> {
        let point = point.into();
        let nearest = self.zones.iter().min_by_key(|zone| zone.distance_to(point))?;
        let is_near = nearest.distance_to(point) <= 2 * ZONE_RADIUS;
        is_near.then_some((nearest.origin, &nearest.physics))
    }

    fn find(&mut self, id: InstanceId) -> Result<(&mut Zone, usize)> {
        let found = self.zones.iter_mut().find_map(|zone| {
            zone.pieces.iter().position(|falling| falling.id == id).map(|index| (zone, index))
        });
        found.ok_or_else(|| budwood_world::Error::UnknownInstance(id).into())
    }

    fn zone_for(&mut self, world: &World, point: Point) -> &mut Zone {
        let near = self.zones.iter().position(|zone| zone.distance_to(point) <= ZONE_RADIUS);
        let index = near.unwrap_or_else(|| {
            self.zones.push(Zone::new(world, point.voxel(), self.options.gravity));
            self.zones.len() - 1
        });
        &mut self.zones[index]
    }

    /// Moves each piece that has strayed from its zone's origin to a zone that is nearer.
    fn rezone(&mut self, world: &World) {
        let mut strays = Vec::new();
        for zone in &mut self.zones {
            for index in (0..zone.pieces.len()).rev() {
                if zone.distance_to(zone.pieces[index].piece.corner()) > 2 * ZONE_RADIUS {
                    strays.push(zone.remove(index));
                }
            }
        }
        for (Falling { id, piece, age, .. }, body) in strays {
            let zone = self.zone_for(world, piece.corner());
            zone.insert(id, piece).age = age;
            zone.set_velocity(zone.pieces.len() - 1, velocity_of(&body));
        }
    }

    /// Lands each piece for which `max_drop` says how far it may be lowered.
    fn land(
        &mut self,
        world: &mut World,
        max_drop: impl Fn(&Zone, &Falling) -> Option<u32>,
    ) -> Result<usize> {
        self.zones.retain(|zone| !zone.pieces.is_empty());
        let mut due = Vec::new();
        for zone in &self.zones {
            due.extend(zone.pieces.iter().filter_map(|it| Some((it, max_drop(zone, it)?))));
        }
        if due.is_empty() {
            return Ok(0);
        }
        // From the bottom of a heap up, or the upper pieces would drop into the places of the lower.
        due.sort_by_key(|(Falling { piece, .. }, _)| {
            piece.to_world(piece.model().size().as_dvec3() / 2.0).voxel().y
        });
        let layer = world.layer(self.options.layer).map_or(LayerId::BASE, |_| self.options.layer);
        let mut edit = world.edit_as(self.options.origin)?;
        edit.set_label("land");
        edit.select_layer(layer)?;
        let mut landed = Vec::new();
        let mut failure = None;
        for (falling, max_drop) in due {
            match edit.land(&falling.piece, max_drop) {
                Ok(_) => landed.push(falling.id),
                Err(error) => failure = Some(error),
            }
        }
        edit.finish()?;
        landed.iter().for_each(|&id| drop(self.remove(world, id)));
        failure.map_or(Ok(landed.len()), |error| Err(error.into()))
    }
}

fn require(holds: bool, what: &'static str, value: f64, expected: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::InvalidPhysics { what, value, expected }) }
}

impl fmt::Debug for Debris {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Debris")
            .field("options", &self.options)
            .field("pieces", &self.len())
            .finish_non_exhaustive()
    }
}
