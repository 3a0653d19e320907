//! What the render thread and the planner say to each other.

use std::sync::Arc;

use budwood_render::backend::{Lamps, are_clones};
use budwood_world::Scene;
use glam::I64Vec3;

use super::{
    block_light::Glow,
    entries::{ArrayChange, ArrayId},
    lod::RayBundle,
    window::WindowPlan,
};
use crate::error::Result;

/// How work that could wait is spread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pacing {
    /// All of it is done in this call.
    Immediate,
    /// More frames will follow, and none should take much longer than the others.
    Amortized,
    /// The same, and frames go on with the last plan while the next is made.
    Background,
}

pub(super) struct Job {
    pub(super) scene: Scene,
    pub(super) viewpoint: RayBundle,
    /// Only a job in the background may be interrupted.
    pub(super) pacing: Pacing,
    /// The voxels at which rays have hit deferred nodes.
    pub(super) requests: Vec<I64Vec3>,
    /// What the planner is to drop.
    pub(super) garbage: Box<dyn Send>,
}

pub(super) enum Message {
    Array(ArrayId, ArrayChange),
    /// The end of a job. One that was interrupted has no plan.
    Finished(Result<Option<Box<Plan>>>),
    /// The end of a job in the background that met an error.
    Failed,
}

/// All that the kernels need in order to trace a scene from a viewpoint. Its *anchor* is that eye's voxel.
pub(crate) struct Plan {
    pub(super) scene: Scene,
    pub(crate) viewpoint: RayBundle,
    pub(crate) windows: WindowPlan,
    /// The block light around the eye, unless all is dark or the rays need no light.
    pub(crate) glow: Option<Arc<Glow>>,
    /// The lamps around the eye, unless the rays need no light.
    pub(crate) lamps: Option<Arc<Lamps>>,
    /// The share of the sky's light that the air around the eye has.
    pub(crate) openness: f32,
    /// Whether it has all the detail that its viewpoint asks for.
    pub(super) is_settled: bool,
    /// Its entries. While this stays the same, equal windows show equal voxels.
    pub(crate) array: ArrayId,
    /// A copy without garbage, which further jobs will complete.
    pub(super) successor: Option<ArrayId>,
}

impl Plan {
    pub(crate) fn anchor(&self) -> I64Vec3 {
        self.viewpoint.eye.voxel()
    }

    pub(super) fn is_for(&self, scene: &Scene, viewpoint: &RayBundle) -> bool {
        self.viewpoint == *viewpoint
            && are_clones(&self.scene.voxels, &scene.voxels)
            && self.scene.palette.revision() == scene.palette.revision()
            && self.scene.figures.revision() == scene.figures.revision()
    }
}
