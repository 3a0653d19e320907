//! What can go wrong, and how systems hear of it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// Why something could not be done to a world.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The world refused an edit or a save, or its generator failed.
    #[error(transparent)]
    World(#[from] budwood::world::Error),
    /// A position or a ray makes no sense, or the world's file is damaged.
    #[error(transparent)]
    Octree(#[from] budwood::octree::Error),
    /// A mesh could not be made.
    #[error(transparent)]
    Mesh(#[from] budwood::mesh::Error),
    /// An asset is not what its extension says.
    #[error(transparent)]
    Format(#[from] budwood::formats::Error),
    /// An asset could not be read, or copied to a temporary file.
    #[error("cannot load the asset: {0}")]
    Io(#[from] std::io::Error),
    /// The entity that was named is no world.
    #[error("{0} has no VoxelWorld")]
    NoWorld(Entity),
    /// No world was named, and there is not just one.
    #[error("there are {0} voxel worlds, so name the one that is meant")]
    NotOneWorld(usize),
}

/// Tells of a failure in one of the plugin's own systems. It is logged too, and the app goes on.
#[derive(Debug, Message)]
#[non_exhaustive]
pub struct VoxelError {
    /// The world that it concerns, if that is known.
    pub world: Option<Entity>,
    /// What went wrong.
    pub error: Error,
}

/// Logs failures, and writes them as messages.
#[derive(SystemParam)]
pub(crate) struct Failures<'w>(MessageWriter<'w, VoxelError>);

impl Failures<'_> {
    /// Gives the value of a result, or reports its error.
    pub(crate) fn check<T>(
        &mut self,
        world: impl Into<Option<Entity>>,
        result: Result<T, impl Into<Error>>,
    ) -> Option<T> {
        let report = |error: Error| {
            error!("{error}");
            self.0.write(VoxelError { world: world.into(), error });
        };
        result.map_err(Into::into).map_err(report).ok()
    }
}
