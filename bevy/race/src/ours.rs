//! Budwood on the course, with full detail out to the range and no rings beyond.

use anyhow::Result;
use bevy::prelude::*;
use budwood_bevy::budwood::octree::Region;
use budwood_bevy::budwood::world::{self, Chunk, Generator, Recipe, Role, RoleDef, World};
use budwood_bevy::prelude::*;

use crate::course::{CEILING, EYE, FLOOR, RANGE, Runner, Stuff, headless, height, stuff};

/// The app.
pub struct Ours {
    app: App,
    world: Entity,
    /// The material of each kind of stuff.
    materials: [(Stuff, MaterialId); 4],
}

struct Hills;

impl Ours {
    /// An app that has run no frame.
    pub fn new() -> Result<Self> {
        let world = World::generated(Hills)?;
        let slot = |role| world.palette().slot_of("generator", role);
        let materials = [
            (Stuff::Air, MaterialId::AIR),
            (Stuff::Grass, slot("grass")?),
            (Stuff::Soil, slot("soil")?),
            (Stuff::Rock, slot("rock")?),
        ];
        let mut options = VoxelOptions::default();
        options.horizon = 0.0;
        let mut app = headless();
        app.add_plugins(BudwoodPlugin).finish();
        let world = app.world_mut().spawn(VoxelWorld::new(world).with_options(options)).id();
        app.world_mut().spawn((Transform::from_translation(EYE), VoxelFocus::new(RANGE.into())));
        Ok(Self { app, world, materials })
    }
}

impl Runner for Ours {
    fn frame(&mut self) -> bool {
        self.app.update();
        self.app.world().get(self.world).is_some_and(VoxelWorld::is_settled)
    }

    fn edit(&mut self, edits: &[(IVec3, Stuff)]) {
        let message = |&(voxel, stuff): &(IVec3, Stuff)| {
            EditVoxels::from(VoxelEdit::Set(
                voxel.as_i64vec3().into(),
                self.materials[stuff as usize].1,
            ))
        };
        self.app.world_mut().write_message_batch(edits.iter().map(message));
    }

    fn get(&mut self, voxel: IVec3) -> Option<Stuff> {
        let world = self.app.world().get::<VoxelWorld>(self.world)?;
        let material = world.snapshot().get(voxel.as_i64vec3().to_array()).ok()?.material()?;
        self.materials.iter().find(|it| it.1 == material).map(|it| it.0)
    }
}

impl Generator for Hills {
    fn recipe(&self) -> Recipe {
        Recipe::new("race", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let roles = [("grass", [90, 140, 60]), ("soil", [110, 80, 50]), ("rock", [120; 3])];
        roles.map(|(id, srgb)| RoleDef::plain(id, srgb)).into()
    }

    /// It asks for each voxel in turn, as the peer does.
    fn fill(&self, chunk: &mut Chunk) -> world::Result<()> {
        let min = chunk.region().min().as_ivec3();
        let heights: [i32; 64 * 64] =
            std::array::from_fn(|it| height(min.x + it as i32 / 64, min.z + it as i32 % 64));
        chunk
            .fill_with(|at| Role(stuff(min.y + at.y, heights[(64 * at.x + at.z) as usize]) as u16));
        Ok(())
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        let rock = (region.max().y <= FLOOR.into()).then_some(Role(Stuff::Rock as u16));
        rock.or((region.min().y >= CEILING.into()).then_some(Role::AIR))
    }
}
