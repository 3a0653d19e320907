//! The blast tool: it digs a ball, and what that cuts loose falls.
//!
//! A blast and the landings that follow are one undo step, whose group stays open while anything
//! falls. Any other change, and a save, must therefore [settle](Blast::settle) the pieces first.

use budwood::glam::DVec3;
use budwood::mesh::{Debris, DebrisOptions, Velocity};
use budwood::octree::{Level, MaterialId, Point, Shape};
use budwood::world::{LayerId, Support, World};

use crate::failure::Result;

/// Enough for a bridge of the megastructure.
const MAX_VOXELS: u64 = 1 << 22;
/// The speed that a blast gives to the ends of a piece, in metres a second. Without it, a tree would
/// drop upright onto its stump and stay there.
const TOPPLING_SPEED: f64 = 2.0;

/// Where a blast goes off.
pub(super) struct Charge {
    pub(super) center: Point,
    pub(super) radius: f64,
    /// The way that the user looks, which is the way that things topple.
    pub(super) forward: DVec3,
    /// The layer that is dug, and that pieces land in.
    pub(super) layer: LayerId,
}

/// The pieces of the blast that is under way, if one is.
#[derive(Default)]
pub(super) struct Blast(Option<Debris>);

impl Blast {
    pub(super) fn is_falling(&self) -> bool {
        self.0.is_some()
    }

    /// While pieces still fall, another blast breaks those too, and is part of the same step.
    pub(super) fn fire(&mut self, world: &mut World, charge: &Charge) -> Result {
        let debris = match &mut self.0 {
            Some(debris) => debris,
            None => {
                let mut options = DebrisOptions::default();
                options.layer = charge.layer;
                let debris = self.0.insert(Debris::new(options)?);
                world.begin_group("blast");
                debris
            }
        };
        let result = explode(debris, world, charge);
        self.end_if_landed(world);
        result
    }

    pub(super) fn advance(&mut self, world: &mut World, seconds: f64) -> Result {
        let Some(debris) = &mut self.0 else { return Ok(()) };
        if let Err(error) = debris.step(world, seconds) {
            // It would fail again in every frame.
            self.settle(world)?;
            return Err(error.into());
        }
        self.end_if_landed(world);
        Ok(())
    }

    /// Lands all that still falls, and ends the step. What cannot land is lost, until the step is undone.
    pub(super) fn settle(&mut self, world: &mut World) -> Result {
        let Some(mut debris) = self.0.take() else { return Ok(()) };
        let result = debris.settle(world);
        for (id, _) in debris.pieces() {
            world.remove_transient(id);
        }
        world.end_group();
        Ok(result.map(drop)?)
    }

    fn end_if_landed(&mut self, world: &mut World) {
        if self.0.take_if(|debris| debris.is_empty()).is_some() {
            world.end_group();
        }
    }
}

fn explode(debris: &mut Debris, world: &mut World, charge: &Charge) -> Result {
    let ball = Shape::sphere(charge.center, charge.radius);
    let is_smooth = is_smooth_near(world, charge)?;
    let mut edit = world.edit()?;
    edit.select_layer(charge.layer)?;
    if is_smooth {
        edit.fill_smooth(&ball, MaterialId::AIR)?;
    } else {
        edit.fill(&ball, MaterialId::AIR)?;
    }
    let pieces = edit.cut_loose(Support::default().with_max_voxels(MAX_VOXELS))?;
    edit.finish()?;

    debris.dig(world, charge.center, charge.radius)?;
    let speed = TOPPLING_SPEED * world.voxels_per_metre();
    let axis = DVec3::Y.cross(charge.forward).try_normalize().unwrap_or(DVec3::X);
    for piece in pieces {
        let reach = piece.model().size().as_dvec3().length() / 2.0;
        let id = debris.add(world, piece)?;
        let spin = axis * (speed / reach).min(3.0);
        debris.set_velocity(id, Velocity::new(axis.cross(DVec3::Y) * speed / 2.0, spin))?;
    }
    Ok(())
}

/// Whether the ground there has a smooth surface, so that the crater should have one.
fn is_smooth_near(world: &World, charge: &Charge) -> Result<bool> {
    let reader = world.snapshot().reader();
    Ok(reader.node_at(charge.center.voxel(), Level::CHUNK)?.summary()?.has_crossings())
}

#[cfg(test)]
mod tests {
    use budwood::glam::I64Vec3;
    use budwood::octree::{Region, Voxel};
    use budwood::world::{Megastructure, StreamOptions, Streamer};

    use super::*;

    /// A pole, 30 voxels high, on a floor.
    fn pole() -> World {
        let mut world = World::new();
        let mut edit = world.edit().unwrap();
        for (min, max, material) in [([-60, -9, -60], [60, 0, 60], 1), ([0; 3], [2, 30, 2], 2)] {
            let shape = Shape::cuboid(Region::new(min, max).unwrap());
            edit.fill(&shape, MaterialId::from_u8(material)).unwrap();
        }
        edit.finish().unwrap();
        world
    }

    #[test]
    fn a_pole_topples_away_and_one_undo_puts_it_back() {
        for frames in [10, 1500] {
            let mut world = pole();
            let before = world.stored().digest().unwrap();
            let center = [1, 4, 1].into();
            let charge = Charge { center, radius: 2.0, forward: DVec3::X, layer: LayerId::BASE };
            let mut blast = Blast::default();
            blast.fire(&mut world, &charge).unwrap();
            assert_eq!(world.transients().count(), 1);
            (0..frames).for_each(|_| blast.advance(&mut world, 1.0 / 60.0).unwrap());
            assert_eq!(blast.is_falling(), frames == 10);
            blast.settle(&mut world).unwrap();
            let top = world.stored().bounds().unwrap().unwrap().max().y;
            assert_eq!(top < 10, frames > 10, "{top}");

            assert_eq!(world.undo().unwrap().unwrap().label, "blast");
            assert_eq!((world.stored().digest().unwrap(), world.transients().count()), (before, 0));
        }
    }

    #[test]
    fn two_blasts_bring_down_a_bridge_which_leaves_no_trace_from_afar() {
        let mut world = World::generated(Megastructure::new(7)).unwrap();
        let middle = I64Vec3::new(-8256, -2660, 3904);
        let span =
            Region::new(middle - I64Vec3::new(120, 160, 64), middle + I64Vec3::new(120, 40, 64))
                .unwrap();
        let drawn_from_afar = |world: &mut World| {
            let mut options = StreamOptions::default();
            options.horizon = 1000.0;
            let mut streamer = Streamer::new(world, options).unwrap();
            streamer.focus(middle + 600 * I64Vec3::Z, 64.0, None);
            streamer.flush(world).unwrap();
            let reader = world.scene().voxels.reader();
            let mut cells = vec![false; span.volume() as usize];
            reader.read_with(span, &mut cells, Voxel::is_visible).unwrap();
            cells.iter().filter(|&&it| it).count()
        };
        assert!(drawn_from_afar(&mut world) > 100_000);

        let before = world.stored().digest().unwrap();
        let mut blast = Blast::default();
        for end in [-220, 220] {
            let center = (middle + end * I64Vec3::X).into();
            let charge = Charge { center, radius: 60.0, forward: DVec3::Z, layer: LayerId::BASE };
            blast.fire(&mut world, &charge).unwrap();
        }
        let pieces = blast.0.iter().flat_map(Debris::pieces);
        assert!(pieces.map(|(_, piece)| piece.voxel_count()).max() > Some(100_000));
        assert_eq!(drawn_from_afar(&mut world), 0);

        blast.settle(&mut world).unwrap();
        world.undo().unwrap();
        assert_eq!(world.stored().digest().unwrap(), before);
    }
}
