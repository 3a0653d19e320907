//! The points that worlds are streamed around.

use bevy::prelude::*;
use budwood::mesh::RingView;
use budwood::world::Focus;

use crate::voxel_world::VoxelWorld;

/// Has worlds generated and shown around its entity. Any number of cameras and players may carry one.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct VoxelFocus {
    /// How far full detail reaches, in voxels. Each coarser ring reaches twice as far as the last, so
    /// the triangles grow with the square of this.
    pub radius: f64,
    /// The one world that it is for. By default it is for all.
    pub world: Option<Entity>,
}

impl VoxelFocus {
    /// A focus for all worlds, with full detail out to `radius` voxels.
    pub fn new(radius: f64) -> Self {
        Self { radius, world: None }
    }
}

impl Default for VoxelFocus {
    fn default() -> Self {
        Self::new(RingView::RADIUS)
    }
}

/// Tells each world where it stands, and where the foci are in it.
///
/// Global transforms are a frame old here, and wrong after a shift, so they are worked out anew.
pub(crate) fn locate(
    mut worlds: Query<(Entity, &mut VoxelWorld)>,
    foci: Query<(Entity, &VoxelFocus)>,
    transforms: TransformHelper,
) {
    let global = |entity| transforms.compute_global_transform(entity).ok();
    let mut foci = Vec::from_iter(&foci);
    // A query's order changes with its entities' components.
    foci.sort_unstable_by_key(|(entity, _)| entity.index_u32());
    for (entity, mut world) in &mut worlds {
        let world = world.bypass_change_detection();
        world.frame.global = global(entity).unwrap_or_default().affine();
        let own = foci.iter().filter(|(_, focus)| focus.world.is_none_or(|it| it == entity));
        let located = own.filter_map(|&(entity, focus)| {
            let translation = global(entity)?.translation();
            translation.is_finite().then(|| Focus::new(world.to_point(translation), focus.radius))
        });
        let mut located: Vec<Focus> = located.collect();
        // The streamer must ignore the same small moves as the view, or it would bring new chunks.
        for (now, &held) in located.iter_mut().zip(&world.foci) {
            if now.radius == held.radius
                && (now.point - held.point).length() <= RingView::FOCUS_SLACK
            {
                *now = held;
            }
        }
        world.foci = located;
    }
}
