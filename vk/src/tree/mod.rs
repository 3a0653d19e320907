//! The device's copy of the part of a scene that rays need, at the detail that they need: a sparse
//! voxel DAG with 64 children a node. Its format is in [`budwood_shaders::layout`].
//!
//! A [planner](planner) builds it on a thread of its own, and knows nothing of Vulkan. [`GpuTree`] is
//! the render thread's side: it passes on the new entries, and decides when a frame may use the last
//! plan and when it must wait for the next.

mod arrays;
mod block_light;
mod bounds;
mod brick;
mod builder;
mod built;
mod cache;
mod cells;
mod deferral;
mod entries;
mod fillings;
mod filter;
mod fitted;
mod grid;
mod instances;
mod interner;
mod lod;
mod message;
mod model;
mod planner;
mod sight;
mod tree_copy;
mod window;
mod worker;

use std::{mem, sync::Arc};

use budwood_render::backend::{are_clones, edited_voxels};
use budwood_world::Scene;
use glam::I64Vec3;

pub(crate) use block_light::Glow;
pub(crate) use brick::{pack_voxel, unpack_voxel};
pub(crate) use entries::ArrayId;
pub(crate) use lod::{PixelFootprint, RayBundle};
pub(crate) use message::{Pacing, Plan};
pub(crate) use sight::Sight;
pub(crate) use window::{WindowPlan, base_level_for};

use self::{
    arrays::DeviceArrays,
    entries::ArrayChange,
    message::{Job, Message},
    worker::Worker,
};
use crate::{
    device::{Buffer, Device, Queue},
    error::Result,
};

/// A frame that need not wait for the planner takes at most this many of its messages, each of up to 512 KiB.
const MESSAGES_A_FRAME: usize = 3;
/// While the eye moves slowly, a plan serves at least this many frames. Each walks all the nodes near the
/// eye again, which on a small machine takes a core from the frames.
const FRAMES_A_PLAN: u32 = 4;

pub(crate) struct GpuTree {
    worker: Worker,
    arrays: DeviceArrays,
    /// The latest plan, whose entries the device has.
    plan: Option<Arc<Plan>>,
    /// Earlier plans, which frames in flight may still hold.
    retired: Vec<Arc<Plan>>,
    /// The places that rays have asked for since the last job was posted.
    requests: Vec<I64Vec3>,
    /// The frames since then.
    frames_since_job: u32,
    /// The viewpoint of the last frame.
    last_viewpoint: Option<RayBundle>,
}

impl GpuTree {
    pub(crate) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        let budget = budget.min(device.max_tree_bytes());
        Ok(Self {
            worker: Worker::spawn(budget)?,
            arrays: DeviceArrays::new(device, budget)?,
            plan: None,
            retired: Vec::new(),
            requests: Vec::new(),
            frames_since_job: 0,
            last_viewpoint: None,
        })
    }

    /// The entries of the latest plan.
    pub(crate) fn buffer(&self) -> &Arc<Buffer> {
        self.arrays.buffer(self.plan.as_ref().map(|plan| plan.array))
    }

    /// The size of the copy, with its garbage and its successor.
    pub(crate) fn bytes(&self) -> u64 {
        self.arrays.bytes()
    }

    /// The most that [`Self::bytes`] may be.
    pub(crate) fn budget(&self) -> u64 {
        self.arrays.budget()
    }

    /// The bytes that were sent since the last call.
    pub(crate) fn take_uploaded_bytes(&mut self) -> u64 {
        self.arrays.take_uploaded_bytes()
    }

    /// Has the next plan hold what is deferred at these voxels.
    pub(crate) fn request(&mut self, places: impl Iterator<Item = I64Vec3>) {
        self.requests.extend(places);
    }

    /// Whether a plan is the last that a scene will get from a viewpoint, unless rays ask for more.
    pub(crate) fn is_final(&self, plan: &Plan, scene: &Scene, viewpoint: &RayBundle) -> bool {
        plan.is_settled
            && plan.is_for(scene, viewpoint)
            && self.requests.is_empty()
            && !self.worker.is_serving_requests()
    }

    /// A plan for drawing `scene` from `viewpoint`, whose entries are in the queue's transfers.
    pub(crate) fn plan(
        &mut self,
        queue: &mut Queue,
        scene: &Scene,
        viewpoint: &RayBundle,
        pacing: Pacing,
    ) -> Result<Arc<Plan>> {
        for _ in 0..MESSAGES_A_FRAME {
            let Some(message) = self.worker.try_receive() else { break };
            self.take(queue, message)?;
        }
        let plan = match pacing {
            Pacing::Immediate => self.wait_for(queue, scene.clone(), *viewpoint, pacing)?,
            Pacing::Amortized => match self.plan.clone().filter(|_| self.is_done(scene, viewpoint))
            {
                Some(plan) => plan,
                None => self.wait_for(queue, scene.clone(), *viewpoint, pacing)?,
            },
            Pacing::Background => self.stand_in(queue, scene, viewpoint)?,
        };
        if pacing == Pacing::Background
            && self.is_job_due(&plan, viewpoint)
            && !self.is_done(scene, viewpoint)
        {
            let requests = mem::take(&mut self.requests);
            self.post(scene.clone(), *viewpoint, pacing, requests);
        }
        // With no job to take them along, they must not keep old snapshots alive.
        if !self.worker.is_busy() {
            self.retired.clear();
            drop(self.arrays.take_unused());
        }
        Ok(plan)
    }

    /// Counts a frame that is drawn with `plan`, and tells whether the planner should start on the next.
    fn is_job_due(&mut self, plan: &Plan, viewpoint: &RayBundle) -> bool {
        self.frames_since_job = self.frames_since_job.saturating_add(1);
        let is_moving = self.last_viewpoint.replace(*viewpoint) != Some(*viewpoint);
        let can_wait = is_moving
            && self.frames_since_job < FRAMES_A_PLAN
            && plan.viewpoint.is_close_to(viewpoint);
        !self.worker.is_busy() && !can_wait
    }

    /// Whether the planner has nothing left to do for a view.
    fn is_done(&self, scene: &Scene, viewpoint: &RayBundle) -> bool {
        let is_done =
            |plan: &Plan| plan.successor.is_none() && self.is_final(plan, scene, viewpoint);
        self.plan.as_deref().is_some_and(is_done)
    }

    /// The latest plan, unless it would hide an edit, a moved figure or a jump.
    fn stand_in(
        &mut self,
        queue: &mut Queue,
        scene: &Scene,
        viewpoint: &RayBundle,
    ) -> Result<Arc<Plan>> {
        let has_ground = |plan: &Arc<Plan>| {
            are_clones(edited_voxels(&plan.scene), edited_voxels(scene))
                && plan.scene.palette.revision() == scene.palette.revision()
                && plan.viewpoint.may_stand_in_for(viewpoint)
        };
        let has_figures =
            |plan: &Arc<Plan>| plan.scene.figures.revision() == scene.figures.revision();
        if !self.plan.iter().any(|plan| has_ground(plan) && has_figures(plan)) {
            self.finish_job(queue)?;
        }
        match self.plan.clone().filter(has_ground) {
            Some(plan) if has_figures(&plan) => Ok(plan),
            // The planner has that ground ready, so the frame waits only for the figures.
            Some(plan) => {
                let mut scene_then = plan.scene.clone();
                scene_then.figures = scene.figures.clone();
                self.post(scene_then, plan.viewpoint, Pacing::Amortized, Vec::new());
                self.wait_for_plan(queue)
            }
            None => self.wait_for(queue, scene.clone(), *viewpoint, Pacing::Amortized),
        }
    }

    fn wait_for(
        &mut self,
        queue: &mut Queue,
        scene: Scene,
        viewpoint: RayBundle,
        pacing: Pacing,
    ) -> Result<Arc<Plan>> {
        self.finish_job(queue)?;
        let requests = mem::take(&mut self.requests);
        self.post(scene, viewpoint, pacing, requests);
        self.wait_for_plan(queue)
    }

    /// Waits for a job that cannot be interrupted.
    fn wait_for_plan(&mut self, queue: &mut Queue) -> Result<Arc<Plan>> {
        self.finish_job(queue)?;
        Ok(self.plan.clone().expect("a job that runs to its end gives a plan or an error"))
    }

    /// Cuts a job in the background short, and waits until the planner is idle.
    fn finish_job(&mut self, queue: &mut Queue) -> Result<()> {
        self.worker.interrupt();
        while let Some(message) = self.worker.receive() {
            self.take(queue, message)?;
        }
        Ok(())
    }

    fn take(&mut self, queue: &mut Queue, message: Message) -> Result<()> {
        match message {
            Message::Array(array, ArrayChange::Append(entries)) => {
                // The planner would go on from entries that the device never got.
                self.arrays.append(queue, array, &entries).or_else(|error| {
                    self.restart()?;
                    Err(error)
                })?;
            }
            Message::Array(array, ArrayChange::Drop) => {
                self.plan.take_if(|plan| plan.array == array);
                self.arrays.remove(array);
            }
            // The call that meets this may be for another scene. If not, it meets the error itself.
            Message::Failed => self.retire_plan(),
            Message::Finished(result) => {
                if let Some(plan) = result? {
                    self.arrays
                        .retain(|array| plan.array == array || plan.successor == Some(array));
                    self.retire_plan();
                    self.plan = Some(plan.into());
                }
            }
        }
        Ok(())
    }

    fn retire_plan(&mut self) {
        self.retired.extend(self.plan.take());
    }

    /// Has the idle planner start on a job. Freeing an old snapshot or buffer can take milliseconds, so
    /// that is left to it too.
    fn post(&mut self, scene: Scene, viewpoint: RayBundle, pacing: Pacing, requests: Vec<I64Vec3>) {
        let plans = self.retired.extract_if(.., |plan| Arc::strong_count(plan) == 1);
        let garbage = Box::new((Vec::from_iter(plans), self.arrays.take_unused()));
        self.frames_since_job = 0;
        self.worker.post(Job { scene, viewpoint, pacing, requests, garbage });
    }

    fn restart(&mut self) -> Result<()> {
        self.plan = None;
        self.arrays.retain(|_| false);
        self.worker = Worker::spawn(self.arrays.budget())?;
        Ok(())
    }
}
