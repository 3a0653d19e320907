//! Saving: on request and in the background, and for certain when a world goes.

use bevy::prelude::*;
use budwood::octree::{self, FileProblem};
use budwood::world;

use crate::edits::Voxels;
use crate::error::Failures;
use crate::voxel_world::VoxelWorld;

/// Asks for a world to be saved to its file, in the background. Edits can go on meanwhile.
///
/// It is answered by [`WorldSaved`], or by a [`VoxelError`](crate::VoxelError), as when the world has no
/// file yet. `World::open_or_create` and `World::save_as` give it one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Message)]
pub struct SaveWorld {
    /// The world, or `None` for the only one.
    pub world: Option<Entity>,
}

/// Tells that a save has reached the disk, and will survive a loss of power.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Message)]
#[non_exhaustive]
pub struct WorldSaved {
    /// The world.
    pub world: Entity,
}

/// Reports the saves that have ended, and starts those that are asked for. It never waits for the disk.
pub(crate) fn save(
    mut requests: MessageReader<SaveWorld>,
    mut access: ParamSet<(Voxels, Query<(Entity, &mut VoxelWorld)>)>,
    mut saved: MessageWriter<WorldSaved>,
    mut failures: Failures,
) {
    for request in requests.read() {
        if let Some(mut world) = failures.check(request.world, access.p0().world_mut(request.world))
        {
            world.bypass_change_detection().wants_save = true;
        }
    }
    for (entity, mut world) in &mut access.p1() {
        let world = world.bypass_change_detection();
        if world.is_saving() {
            continue;
        }
        if std::mem::take(&mut world.is_saving)
            && failures.check(entity, world.wait_for_save()).is_some()
        {
            saved.write(WorldSaved { world: entity });
        }
        if std::mem::take(&mut world.wants_save) {
            world.is_saving = failures.check(entity, world.save_in_background()).is_some();
        }
    }
}

/// Saves every world once the app is to exit. Not every platform goes on to drop the app.
pub(crate) fn save_on_exit(
    mut exits: MessageReader<AppExit>,
    mut worlds: Query<(Entity, &mut VoxelWorld)>,
    mut saved: MessageWriter<WorldSaved>,
    mut failures: Failures,
) {
    if exits.read().count() > 0 {
        for (entity, mut world) in &mut worlds {
            if failures.check(entity, save_at_last(&mut world)) == Some(true) {
                saved.write(WorldSaved { world: entity });
            }
        }
    }
}

impl Drop for VoxelWorld {
    fn drop(&mut self) {
        if let Err(error) = save_at_last(self) {
            error!("the world could not be saved: {error}");
        }
    }
}

/// Saves a world that should be and can be, and tells whether it was one.
fn save_at_last(world: &mut VoxelWorld) -> world::Result<bool> {
    let is_asked_for = std::mem::take(&mut world.wants_save);
    if !(world.options.saves_on_exit || is_asked_for) {
        return world.wait_for_save().map(|()| false);
    }
    match world.save() {
        Err(world::Error::Octree(error)) if !is_asked_for && has_no_file_to_write(&error) => {
            Ok(false)
        }
        result => result.map(|()| true),
    }
}

fn has_no_file_to_write(error: &octree::Error) -> bool {
    match error {
        octree::Error::File(error) => matches!(error.problem(), FileProblem::ReadOnly),
        error => matches!(error, octree::Error::NoFile),
    }
}
