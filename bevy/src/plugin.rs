//! The plugin.

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
use bevy::window::ExitSystems;

use crate::assets::{self, VoxelAsset, VoxelLoader};
use crate::edits::{self, EditVoxels};
use crate::error::VoxelError;
use crate::origin::{self, OriginShifted};
use crate::saves::{self, SaveWorld, WorldSaved};
use crate::schedule::{VoxelBudget, VoxelSystems};
use crate::{focus, streaming};

/// Streams, meshes, draws, edits and saves every [`VoxelWorld`](crate::VoxelWorld).
///
/// Add it after `DefaultPlugins`. An app that draws nothing needs only `MinimalPlugins` and `AssetPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct BudwoodPlugin;

impl Plugin for BudwoodPlugin {
    fn build(&self, app: &mut App) {
        use VoxelSystems::{Dress, Edit, Locate, Stream};
        if !app.world().contains_resource::<Assets<Mesh>>() {
            app.init_asset::<Mesh>();
        }
        let sets = (Edit, Locate, Stream, Dress).chain();
        app.init_resource::<VoxelBudget>()
            .init_asset::<VoxelAsset>()
            .register_asset_loader(VoxelLoader)
            .add_message::<EditVoxels>()
            .add_message::<OriginShifted>()
            .add_message::<SaveWorld>()
            .add_message::<VoxelError>()
            .add_message::<WorldSaved>()
            .configure_sets(
                PostUpdate,
                sets.before(TransformSystems::Propagate).before(AssetEventSystems),
            )
            .add_systems(
                PostUpdate,
                (
                    (assets::open_scenes, edits::apply_messages, saves::save).chain().in_set(Edit),
                    (focus::locate, origin::shift, origin::place).chain().in_set(Locate),
                    (streaming::clear_old_worlds, streaming::stream).chain().in_set(Stream),
                ),
            )
            .add_systems(Last, saves::save_on_exit.after(ExitSystems));
        #[cfg(feature = "avian")]
        crate::physics::add_to(app);
        #[cfg(feature = "render")]
        crate::render::add_to(app);
    }
}
