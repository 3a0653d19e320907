//! The plugin in an app with no window and no GPU.
#![allow(clippy::unwrap_used)]

mod assets;
#[cfg(feature = "render")]
mod drawing;
mod editing;
mod origin;
#[cfg(feature = "avian")]
mod physics;
mod saving;
mod streaming;

use std::time::{Duration, Instant};

use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;
use budwood::mesh::PackedVertex;
use budwood::octree::Region;
use budwood::world::{self, Chunk, Generator, Recipe, Role, RoleDef, World};
use budwood_bevy::prelude::*;
use budwood_bevy::{ATTRIBUTE_PACKED, VoxelSurface};

const STONE: MaterialId = MaterialId::from_u8(1);

/// Level ground below y = 0. It may refuse, or panic at, the chunks of full detail that hold some voxels.
#[derive(Default)]
struct Plain {
    fails_at: Option<[i64; 3]>,
    panics_at: Option<[i64; 3]>,
}

impl Generator for Plain {
    fn recipe(&self) -> Recipe {
        Recipe::new("plain", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        vec![RoleDef::plain("grass", [90, 140, 60])]
    }

    fn fill(&self, chunk: &mut Chunk) -> world::Result<()> {
        let holds = |voxel: [i64; 3]| chunk.lod() == 0 && chunk.region().contains(voxel);
        assert!(!self.panics_at.is_some_and(holds), "the generator has a bug");
        if self.fails_at.is_some_and(holds) {
            return Err(world::Error::Generator("the survey is missing".into()));
        }
        chunk.fill(Region::clamped([i64::MIN; 3], [i64::MAX, 0, i64::MAX]), Role(1));
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        7
    }
}

/// An app with one world and one focus.
struct Game {
    app: App,
    world: Entity,
    focus: Entity,
}

/// The messages of one kind that have ever been written.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

impl Game {
    fn new(world: VoxelWorld) -> Self {
        Self::in_app(headless(AssetPlugin::default()), world)
    }

    fn in_app(mut app: App, world: VoxelWorld) -> Self {
        app.finish();
        app.cleanup();
        let world = app.world_mut().spawn(world).id();
        let focus = app
            .world_mut()
            .spawn((Transform::from_xyz(5.0, 9.0, 5.0), VoxelFocus::new(100.0)))
            .id();
        Self { app, world, focus }
    }

    fn voxels(&self) -> &VoxelWorld {
        self.app.world().get(self.world).unwrap()
    }

    fn voxels_mut(&mut self) -> Mut<'_, VoxelWorld> {
        self.app.world_mut().get_mut(self.world).unwrap()
    }

    fn transform(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    fn send(&mut self, edit: VoxelEdit) {
        self.app.world_mut().write_message(EditVoxels::from(edit));
    }

    /// Runs frames until something holds. The limit only turns a hang into a failure.
    fn run_until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        self.app.update();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "it never came to hold");
            std::thread::sleep(Duration::from_millis(1));
            self.app.update();
        }
    }

    fn settle(&mut self) {
        self.run_until(|game| game.voxels().is_settled());
    }

    fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.app.world_mut().resource_mut::<Heard<M>>().0)
    }

    /// The heights of the triangles that face up over a place, as Bevy would draw them, highest first.
    fn floors(&mut self, x: f32, z: f32) -> Vec<f32> {
        let mut surfaces = self
            .app
            .world_mut()
            .query_filtered::<(&Mesh3d, &GlobalTransform), With<VoxelSurface>>();
        let meshes = self.app.world().resource::<Assets<Mesh>>();
        let mut heights = Vec::new();
        for (mesh, transform) in surfaces.iter(self.app.world()) {
            let mesh = meshes.get(mesh).unwrap();
            let Some(VertexAttributeValues::Uint32x4(words)) = mesh.attribute(ATTRIBUTE_PACKED)
            else {
                panic!()
            };
            let corner = |index: usize| PackedVertex(words[index]).position().to_array();
            let corners = mesh
                .indices()
                .unwrap()
                .iter()
                .map(|it| transform.transform_point(corner(it).into()));
            for &[a, b, c] in Vec::from_iter(corners).as_chunks().0 {
                let is_left = |from: Vec3, to: Vec3| {
                    (to - from).xz().perp_dot(Vec2::new(x, z) - from.xz()) < 0.0
                };
                heights.extend((is_left(a, b) && is_left(b, c) && is_left(c, a)).then_some(a.y));
            }
        }
        heights.sort_by(|a, b| b.total_cmp(a));
        heights
    }

    fn count<C: Component>(&mut self) -> usize {
        self.app.world_mut().query::<&C>().iter(self.app.world()).count()
    }
}

fn headless(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, assets, BudwoodPlugin));
    listen::<VoxelError>(&mut app);
    listen::<WorldSaved>(&mut app);
    listen::<budwood_bevy::OriginShifted>(&mut app);
    app
}

fn listen<M: Message>(app: &mut App) {
    let keep = |mut messages: ResMut<Messages<M>>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.drain())
    };
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
}

/// A world that is shown out to 1,000 voxels.
fn shown(world: World) -> VoxelWorld {
    let mut options = VoxelOptions::default();
    options.horizon = 1000.0;
    VoxelWorld::new(world).with_options(options)
}

fn plain() -> VoxelWorld {
    shown(World::generated(Plain::default()).unwrap())
}
