//! The sun, the sky and the haze, all of them Bevy's own.

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster};
use bevy::mesh::VertexAttributeValues;
use bevy::prelude::*;

use crate::player::Player;

const HAZE: LinearRgba = LinearRgba::rgb(0.78, 1.0, 1.4);
const ZENITH: LinearRgba = LinearRgba::rgb(0.1, 0.3, 1.05);
/// Beyond the farthest ring, in voxels.
const DOME_RADIUS: f32 = 20_000.0;

#[derive(Component)]
struct Dome;

pub(crate) fn plugin(app: &mut App) {
    let color = Color::linear_rgb(0.72, 0.84, 1.0);
    app.insert_resource(GlobalAmbientLight { color, brightness: 1100.0, ..default() })
        .insert_resource(ClearColor(HAZE.into()))
        .add_systems(Startup, setup)
        .add_systems(Update, follow_player);
}

/// Haze that leaves little of the ground at the horizon.
pub(crate) fn fog() -> DistanceFog {
    DistanceFog {
        color: HAZE.into(),
        falloff: FogFalloff::ExponentialSquared { density: 1.0 / 5000.0 },
        ..default()
    }
}

fn setup(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let color = Color::linear_rgb(1.0, 0.92, 0.78);
    let sun =
        DirectionalLight { color, illuminance: 6000.0, shadow_maps_enabled: true, ..default() };
    let cascades = CascadeShadowConfigBuilder {
        first_cascade_far_bound: 50.0,
        maximum_distance: 2000.0,
        ..default()
    };
    let rays = Transform::default().looking_to(Vec3::new(0.7, -0.75, 0.45), Vec3::Y);
    commands.spawn((sun, cascades.build(), rays));

    let dome = Sphere::new(DOME_RADIUS).mesh().uv(24, 96);
    let normals = dome.attribute(Mesh::ATTRIBUTE_NORMAL).and_then(VertexAttributeValues::as_float3);
    let color_at =
        |&[_, up, _]: &[f32; 3]| ZENITH.mix(&HAZE, (-5.0 * up.max(0.0)).exp()).to_f32_array();
    let colors = Vec::from_iter(normals.unwrap_or_default().iter().map(color_at));
    let dome = dome.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    let paint = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    commands.spawn((
        Dome,
        Mesh3d(meshes.add(dome)),
        MeshMaterial3d(materials.add(paint)),
        NotShadowCaster,
    ));
}

fn follow_player(
    player: Single<&Transform, With<Player>>,
    mut dome: Single<&mut Transform, (With<Dome>, Without<Player>)>,
) {
    dome.translation = player.translation;
}
