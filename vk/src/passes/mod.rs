//! The work that the device is given: pictures, frames, depths, and lists of rays.

mod accumulator;
mod band;
mod bindings;
mod blocks;
mod bloom;
mod cast;
mod features;
mod feedback;
mod frame;
mod frame_state;
mod history;
mod lamps;
mod lighting;
mod materials;
mod moving;
mod pipelines;
mod setup;
mod still;
mod uploads;
mod view;
mod wavefront;
mod work;

use std::{collections::VecDeque, sync::Arc};

use budwood_shaders::{
    Binding, Kernel,
    layout::{Batch, SOURCE_HISTORY},
};
use budwood_world::{
    Scene,
    render::{Camera, Options},
};

use self::{
    bindings::{ASKING_BYTES, Bindings, REPORT_BYTES},
    frame_state::FrameState,
    pipelines::Pipelines,
    uploads::Uploads,
    work::Submitted,
};
use crate::{
    RendererOptions, Stats,
    device::{Device, Queue, Recorder, Workgroups},
    error::Result,
    tree::GpuTree,
};

pub(crate) use self::{features::Features, pipelines::Variant, work::Work};

/// All of a renderer's state.
pub(crate) struct Passes {
    /// Dropped first, which waits for all that may be using the rest.
    queue: Queue,
    pub(crate) device: Arc<Device>,
    /// The statistics of the call that is under way, or of the last.
    pub(crate) stats: Stats,
    /// The device's part of those.
    pub(crate) work: Work,
    pub(crate) tree: GpuTree,
    options: RendererOptions,
    bindings: Bindings,
    pipelines: Pipelines,
    /// The features of the call that is under way.
    features: Features,
    uploads: Uploads,
    frames: FrameState,
    /// The submissions whose reports are yet to be read, oldest first.
    submitted: VecDeque<Submitted>,
    /// The work of the latest of a host's frames that has finished.
    finished: Work,
    /// The samples that the last of those will have, and the number that it was to have.
    lent_samples: [u32; 2],
    #[cfg(feature = "shaderc")]
    watcher: budwood_shaders::source::Watcher,
}

/// What a frame is to show.
#[derive(Clone, Copy)]
pub(crate) struct FrameRequest<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) camera: &'a Camera,
    pub(crate) options: &'a Options,
}

/// One run of a kernel.
#[derive(Clone, Copy)]
struct Dispatch {
    variant: Variant,
    batch: Batch,
    groups: Workgroups,
}

/// The objects on the device that dispatches use.
#[derive(Clone, Copy)]
struct Resources<'a> {
    bindings: &'a Bindings,
    tree: &'a GpuTree,
    pipelines: &'a Pipelines,
    /// Whether the history's colours have the frame's size, and so are written straight to it.
    is_unscaled: bool,
}

impl Passes {
    pub(crate) fn new(device: Arc<Device>, options: RendererOptions) -> Result<Self> {
        Ok(Self {
            queue: Queue::new(&device, REPORT_BYTES as u64)?,
            stats: Stats::default(),
            work: Work::default(),
            tree: GpuTree::new(&device, options.memory_budget)?,
            options,
            bindings: Bindings::new(&device)?,
            pipelines: Pipelines::default(),
            features: Features::default(),
            uploads: Uploads::default(),
            frames: FrameState::default(),
            submitted: VecDeque::new(),
            finished: Work::default(),
            lent_samples: [0; 2],
            #[cfg(feature = "shaderc")]
            watcher: Default::default(),
            device,
        })
    }

    /// Takes the kernels from the GLSL in a folder, and tells whether that has changed.
    #[cfg(feature = "shaderc")]
    pub(crate) fn reload_shaders(&mut self, folder: &std::path::Path) -> Result<bool> {
        let module = pipelines::module_for(&self.device);
        let Some(spirv) = self.watcher.poll(folder, module).map_err(crate::Error::Shaders)? else {
            return Ok(false);
        };
        self.queue.wait()?;
        self.pipelines = Pipelines::of(spirv);
        self.frames = FrameState::default();
        Ok(true)
    }

    /// Runs dispatches that trace `rays` rays, downloads so many elements of each of `results`, and
    /// tells whether any ray has made a request.
    fn run(
        &mut self,
        dispatches: &[Dispatch],
        rays: usize,
        results: &[(Binding, usize)],
    ) -> Result<bool> {
        self.compile(dispatches)?;
        for &(binding, count) in results {
            self.bindings.reserve_download(binding, count)?;
        }
        let Self { queue, bindings, tree, pipelines, frames, .. } = self;
        let resources = Resources { bindings, tree, pipelines, is_unscaled: frames.is_unscaled };
        queue.submit(|recorder| {
            resources.encode(recorder, dispatches);
            for &(binding, count) in results {
                bindings.download(recorder, binding, count);
            }
        })?;
        self.expect_report(rays, false);
        self.queue.wait()?;
        Ok(self.read_reports())
    }

    fn compile(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        dispatches.iter().try_for_each(|it| self.pipelines.require(&self.device, it.variant))
    }

    fn write<T: bytemuck::Pod>(&mut self, binding: Binding, values: &[T]) -> Result<()> {
        self.bindings.write(&mut self.queue.transfers, binding, values)
    }
}

impl Resources<'_> {
    /// Records dispatches, each as a timed part, and the report of their feedback.
    fn encode(self, recorder: &mut Recorder<'_>, dispatches: &[Dispatch]) {
        let feedback = self.bindings.get(Binding::Feedback);
        if dispatches.iter().any(|it| it.batch.is_retry == 1) {
            recorder.barrier();
            recorder.repeat(feedback, ASKING_BYTES);
            recorder.barrier();
        }
        recorder.fill_start(feedback, ASKING_BYTES.end, 0);
        recorder.barrier();
        recorder.start_timing();
        for (index, &Dispatch { variant, batch, groups }) in dispatches.iter().enumerate() {
            let kernel = variant.kernel;
            let is_of_history = kernel == Kernel::Antialias || batch.source == SOURCE_HISTORY;
            let buffer_for = |binding| match binding {
                Binding::Tree => self.tree.buffer(),
                Binding::Colors if is_of_history && self.is_unscaled => {
                    self.bindings.get(Binding::FrameColors)
                }
                _ => self.bindings.get(binding),
            };
            recorder.dispatch(self.pipelines.get(variant), buffer_for, batch, groups);
            let next = dispatches.get(index + 1);
            if !next.is_some_and(|next| variant.is_independent_of(next.variant)) {
                recorder.barrier();
                recorder.end_part(kernel.name(), next.is_none());
            }
        }
        recorder.report(feedback);
    }
}
