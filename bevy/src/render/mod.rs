//! Drawing voxel meshes with Bevy's own lights, shadows and fog.

mod material;
mod textures;

use std::sync::Arc;

use bevy::asset::embedded_asset;
use bevy::light::NotShadowCaster;
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::shader::load_shader_library;
use budwood::backend::{PaletteExt, generated_details};
use budwood::octree::MaterialId;
use budwood::world::{Detail, Palette};

pub use self::material::VoxelMaterial;
use crate::display::VoxelSurface;
use crate::schedule::VoxelSystems;
use crate::voxel_world::VoxelWorld;

/// The materials of a world's surfaces, which the plugin adds to the world's entity and keeps up.
#[derive(Clone, Debug, Component)]
pub struct VoxelMaterials {
    /// That of all but water and glass.
    pub opaque: Handle<VoxelMaterial>,
    /// That of water and glass. It has the same textures.
    pub transparent: Handle<VoxelMaterial>,
    /// What the textures were made from.
    palette: Palette,
    details: Arc<[(MaterialId, Detail)]>,
}

/// Does nothing in an app that draws nothing.
pub(crate) fn add_to(app: &mut App) {
    if app.is_plugin_added::<PbrPlugin>() {
        load_shader_library!(app, "vertex.wgsl");
        embedded_asset!(app, "prepass.wgsl");
        embedded_asset!(app, "surface.wgsl");
        app.add_plugins(MaterialPlugin::<VoxelMaterial>::default())
            .add_systems(PostUpdate, (follow_palettes, dress).chain().in_set(VoxelSystems::Dress));
    }
}

/// Makes the textures again when a palette has changed. No mesh has to be.
fn follow_palettes(
    worlds: Query<(Entity, &VoxelWorld, Option<&VoxelMaterials>)>,
    mut materials: ResMut<Assets<VoxelMaterial>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    for (entity, world, old) in worlds.iter().filter(|(_, world, _)| world.options.has_meshes) {
        let palette = world.palette();
        let details = generated_details(&world.scene()).clone();
        if old
            .is_some_and(|it| it.palette.revision() == palette.revision() && it.details == details)
        {
            continue;
        }
        let kept = old.filter(|it| it.palette.has_same_atlases(palette));
        let kept = kept.and_then(|it| materials.get(&it.opaque)).map(|it| it.atlases.clone());
        let atlases = kept.unwrap_or_else(|| images.add(textures::atlases(palette)));
        let table = images.add(textures::table(palette, &details));
        let [opaque, transparent] = [false, true].map(|is_transparent| {
            let handle = old.map(|it| if is_transparent { &it.transparent } else { &it.opaque });
            let handle = handle.cloned().unwrap_or_else(|| materials.reserve_handle());
            let material =
                VoxelMaterial { table: table.clone(), atlases: atlases.clone(), is_transparent };
            materials
                .insert(&handle, material)
                .expect("the handle is strong, so its slot is alive");
            handle
        });
        let palette = palette.clone();
        commands.entity(entity).insert(VoxelMaterials { opaque, transparent, palette, details });
    }
}

fn dress(
    surfaces: Query<(Entity, &VoxelSurface), Added<VoxelSurface>>,
    worlds: Query<&VoxelMaterials>,
    mut commands: Commands,
) {
    for (entity, surface) in &surfaces {
        let Ok(VoxelMaterials { opaque, transparent, .. }) = worlds.get(surface.world) else {
            continue;
        };
        let mut entity = commands.entity(entity);
        match surface.is_transparent {
            true => entity.try_insert((MeshMaterial3d(transparent.clone()), NotShadowCaster)),
            false => entity.try_insert(MeshMaterial3d(opaque.clone())),
        };
    }
}
