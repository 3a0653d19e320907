//! An endless landscape, and a camera that flies over it.
//!
//! `cargo run --release --example minimal`

use bevy::prelude::*;
use budwood::world::{Generator, Terrain, World};
use budwood_bevy::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, BudwoodPlugin))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.75, 0.95)))
        .insert_resource(GlobalAmbientLight { brightness: 900.0, ..default() })
        .add_systems(Startup, setup)
        .add_systems(Update, fly)
        .run()
}

fn setup(mut commands: Commands) -> Result {
    let terrain = Terrain::new(7);
    let (eye, target) = terrain.spawn();
    let ahead = Vec3::from((target - eye).with_y(0.0).as_vec3().to_array());
    commands.spawn(VoxelWorld::new(World::generated(terrain)?).with_origin(eye.voxel()));
    let view = Transform::default().looking_to(ahead, Vec3::Y);
    commands.spawn((Camera3d::default(), view, VoxelFocus::default()));
    let sun = Transform::default().looking_to(Vec3::new(1.0, -2.0, 0.6), Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 4000.0, ..default() }, sun));
    Ok(())
}

fn fly(mut camera: Single<&mut Transform, With<Camera>>, time: Res<Time>) {
    let ahead = camera.forward();
    camera.translation += 20.0 * time.delta_secs() * ahead;
}
