//! The floating origin. Bevy's translations have 24 bits, so the world slides under them as the focus goes.

use bevy::prelude::*;

use crate::focus::VoxelFocus;
use crate::frame::{Frame, VoxelPosition, to_budwood};
use crate::voxel_world::VoxelWorld;

/// The origin shifts once the focus is this many voxels from it. Translations there are exact to 1/4096.
const MAX_DISTANCE: f32 = 2048.0;

type Roots<'w, 's> = Query<'w, 's, (Entity, &'static mut Transform), Without<ChildOf>>;

/// Tells that the origin has moved to the focus, and that `offset` was added to the translation of
/// every entity with no parent. Add it to any translation that is kept elsewhere.
///
/// The origin follows the first camera that has a focus, or else the first focus. Worlds that
/// [float](crate::VoxelOptions::floats) stay where they are, and get another [origin](VoxelWorld::origin).
#[derive(Clone, Copy, Debug, PartialEq, Message)]
#[non_exhaustive]
pub struct OriginShifted {
    /// What was added, in Bevy's units.
    pub offset: Vec3,
}

/// Brings the leading focus back to the origin, by a whole number of voxels.
pub(crate) fn shift(
    mut worlds: Query<(Entity, &mut VoxelWorld, Has<ChildOf>)>,
    foci: Query<(Entity, Has<Camera>), With<VoxelFocus>>,
    mut transforms: ParamSet<(TransformHelper, Roots)>,
    mut shifts: MessageWriter<OriginShifted>,
) {
    let floats = |world: &VoxelWorld, has_parent: bool| world.options.floats && !has_parent;
    let leader = foci.iter().min_by_key(|&(entity, is_camera)| (!is_camera, entity.index_u32()));
    let leader =
        leader.and_then(|(entity, _)| transforms.p0().compute_global_transform(entity).ok());
    let first = worlds.iter().filter(|it| floats(it.1, it.2)).min_by_key(|it| it.0.index_u32());
    let (Some(leader), Some((_, first, _))) = (leader, first) else { return };
    let in_voxels = |frame: Frame, way: Vec3| frame.global.inverse().transform_vector3(way).round();
    let way = in_voxels(first.frame, leader.translation());
    if !way.is_finite() || way.length() <= MAX_DISTANCE {
        return;
    }

    let offset = -first.frame.global.transform_vector3(way);
    for (entity, mut transform) in &mut transforms.p1() {
        let mut own_offset = offset;
        if let Ok((_, mut world, _)) = worlds.get_mut(entity)
            && floats(&world, false)
        {
            // A world of another scale moves by the part of a voxel that is left over.
            let frame = &mut world.bypass_change_detection().frame;
            let way = in_voxels(*frame, -offset);
            frame.origin = frame.origin.saturating_add(to_budwood(way).as_i64vec3());
            own_offset += frame.global.transform_vector3(way);
        }
        transform.translation += own_offset;
    }
    for (entity, mut world, _) in &mut worlds {
        let global = transforms.p0().compute_global_transform(entity).unwrap_or_default();
        world.bypass_change_detection().frame.global = global.affine();
    }
    shifts.write(OriginShifted { offset });
}

/// Sets the translation of each entity whose position, or whose world's origin, has changed.
pub(crate) fn place(
    mut worlds: Query<&mut VoxelWorld>,
    mut placed: Query<(Ref<VoxelPosition>, &ChildOf, &mut Transform)>,
) {
    let has_moved = worlds.iter().any(|world| world.frame.origin != world.frame.placed_from);
    for (position, child_of, mut transform) in &mut placed {
        if (has_moved || position.is_changed())
            && let Ok(world) = worlds.get(child_of.parent())
        {
            transform.translation = world.frame.to_local(position.0);
        }
    }
    for mut world in &mut worlds {
        let frame = &mut world.bypass_change_detection().frame;
        frame.placed_from = frame.origin;
    }
}
