//! `.bud` and `.vox` files as assets.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy::tasks::futures_lite::io::{self, AssertAsync};
use budwood::formats::Import;
use budwood::world::{Model, World};
use tempfile::TempDir;

use crate::error::{Error, Failures};
use crate::voxel_world::{VoxelOptions, VoxelWorld};

/// A `.bud` or `.vox` file, from which any number of worlds and models can be made.
///
/// A world maps its file, and an asset may come from anywhere. So it is kept as a temporary `.bud` file,
/// which all its worlds share, and which goes with the last of them.
#[derive(Clone, Debug, Asset, TypePath)]
pub struct VoxelAsset {
    folder: Arc<TempDir>,
}

/// Gives its entity a [`VoxelWorld`] once an asset has loaded, and a new one whenever that changes.
#[derive(Clone, Debug, Component)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct VoxelScene {
    /// The asset.
    pub asset: Handle<VoxelAsset>,
    /// The options of the world.
    pub options: VoxelOptions,
}

#[derive(TypePath)]
pub(crate) struct VoxelLoader;

impl VoxelAsset {
    /// A world of its own with the asset's content. It can be edited, but has no file to be saved to
    /// until `save_as` gives it one.
    pub fn open(&self) -> Result<VoxelWorld, Error> {
        let mut world = VoxelWorld::new(World::open_read_only(self.path())?);
        world.backing = Some(self.folder.clone());
        Ok(world)
    }

    /// Its stored voxels as a model, to be stamped into a world or shown there as instances.
    pub fn model(&self) -> Result<Model, Error> {
        let world = World::open_read_only(self.path())?;
        Ok(Model::from_snapshot(&world.stored(), world.palette())?)
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("asset.bud")
    }
}

impl VoxelScene {
    /// A scene with the default options, but that it keeps its origin and so can be moved like any entity.
    pub fn new(asset: Handle<VoxelAsset>) -> Self {
        Self { asset, options: VoxelOptions { floats: false, ..default() } }
    }
}

impl AssetLoader for VoxelLoader {
    type Asset = VoxelAsset;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<VoxelAsset, Error> {
        let asset =
            VoxelAsset { folder: Arc::new(tempfile::Builder::new().prefix("budwood-").tempdir()?) };
        let is_vox = has_extension(context.path().path(), "vox");
        let copy = if is_vox { asset.path().with_extension("vox") } else { asset.path() };
        io::copy(reader, AssertAsync::new(File::create(&copy)?)).await?;
        if is_vox {
            Import::new(&copy).into_file(asset.path())?;
            std::fs::remove_file(&copy)?;
        }
        // A file that is no world must fail here, where the asset server reports it.
        World::open_read_only(asset.path())?;
        Ok(asset)
    }

    fn extensions(&self) -> &[&str] {
        &["bud", "vox"]
    }
}

/// Opens the scenes that are new, or whose assets are.
pub(crate) fn open_scenes(
    scenes: Query<(Entity, Ref<VoxelScene>)>,
    assets: Res<Assets<VoxelAsset>>,
    mut events: MessageReader<AssetEvent<VoxelAsset>>,
    mut waiting: Local<HashSet<Entity>>,
    mut commands: Commands,
    mut failures: Failures,
) {
    let modified = events.read().filter_map(|event| match event {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    let modified: Vec<_> = modified.collect();
    let is_stale =
        |scene: &Ref<VoxelScene>| scene.is_changed() || modified.contains(&scene.asset.id());
    waiting.extend(scenes.iter().filter(|(_, scene)| is_stale(scene)).map(|(entity, _)| entity));
    waiting.retain(|&entity| {
        let Ok((_, scene)) = scenes.get(entity) else { return false };
        let Some(asset) = assets.get(&scene.asset) else { return true };
        if let Some(world) = failures.check(entity, asset.open()) {
            commands.entity(entity).insert(world.with_options(scene.options));
        }
        false
    });
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
