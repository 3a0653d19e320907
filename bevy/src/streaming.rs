//! The systems by which chunks and instances come and go.

use std::time::Instant;

use bevy::prelude::*;

use crate::display::{Stage, VoxelChunk, VoxelInstance};
use crate::error::Failures;
use crate::schedule::VoxelBudget;
use crate::voxel_world::VoxelWorld;

type IsShown = Or<(With<VoxelChunk>, With<VoxelInstance>)>;

/// Despawns the chunks and instances of worlds that have been removed from their entities, or replaced.
pub(crate) fn clear_old_worlds(
    mut worlds: Query<(Entity, &mut VoxelWorld)>,
    mut removed: RemovedComponents<VoxelWorld>,
    children: Query<&Children>,
    shown: Query<(), IsShown>,
    mut commands: Commands,
) {
    let mut entities = Vec::from_iter(removed.read());
    for (entity, mut world) in &mut worlds {
        if !std::mem::replace(&mut world.bypass_change_detection().display.has_started, true) {
            entities.push(entity);
        }
    }
    for &child in children.iter_many(entities).flatten().filter(|&&it| shown.contains(it)) {
        commands.entity(child).try_despawn();
    }
}

/// Gives each world an even share of what is left of the budget, half to its streamer and half to its view.
pub(crate) fn stream(
    mut worlds: Query<(Entity, &mut VoxelWorld)>,
    budget: Res<VoxelBudget>,
    mut stage: Stage,
    mut failures: Failures,
) {
    let start = Instant::now();
    let count = worlds.iter().len() as u32;
    for (number, (entity, mut world)) in (0..).zip(&mut worlds) {
        let share = budget.0.saturating_sub(start.elapsed()) / (count - number);
        let begun = Instant::now();
        // Streaming is no change to the world, as systems that watch for one mean it.
        let world = world.bypass_change_detection();
        for error in world.stream(share / 2) {
            failures.check::<()>(entity, Err(error));
        }
        let left = || share.saturating_sub(begun.elapsed());
        let changes = failures.check(entity, world.tick_view(left())).unwrap_or_default();
        let frame = world.frame;
        world.display.apply(changes, entity, frame, &mut stage);
        world.display.spawn_instances(entity, frame, &mut stage, || left().is_zero());
    }
}
