//! The work that the device is given: pictures, frames, depths, and lists of rays.

mod accumulator;
mod band;
mod bindings;
mod block_light;
mod blocks;
mod camera;
mod cast;
mod features;
mod frame;
mod materials;
mod pipelines;
mod view;

use std::{sync::Arc, time::Duration};

use budwood_render::backend::PaletteExt;
use budwood_shaders::{
    Binding,
    layout::{Batch, Counters, MAX_WINDOWS},
};
use budwood_world::Palette;

use self::{
    accumulator::Accumulator,
    bindings::Bindings,
    features::Features,
    pipelines::{PipelineKey, Pipelines},
};
use crate::{
    RendererOptions, Stats,
    device::{Device, Queue, Recorder, Workgroups},
    error::Result,
    target::FrameFormat,
    tree::{GpuTree, WindowPlan},
};

pub(crate) use frame::FrameRequest;

/// All of a renderer's state.
pub(crate) struct Passes {
    pub(crate) device: Arc<Device>,
    /// The statistics of the call that is under way, or of the last.
    pub(crate) stats: Stats,
    pub(crate) tree: GpuTree,
    options: RendererOptions,
    queue: Queue,
    bindings: Bindings,
    pipelines: Pipelines,
    /// The features of the call that is under way.
    features: Features,
    /// The features of the last frame whose kernels were ready.
    last_ready: Option<Features>,
    materials: materials::MaterialBuffers,
    block_light: block_light::BlockLightBuffer,
    /// What the film's buffers hold.
    accumulator: Option<Accumulator>,
    /// The format of what the frame's buffers hold.
    shown: Option<FrameFormat>,
    /// The rays of a frame that a host may still be running.
    in_flight: Option<usize>,
    /// The work of the last such frame that has finished.
    settled: GpuWork,
    #[cfg(feature = "shaderc")]
    watcher: budwood_shaders::source::Watcher,
}

/// The objects on the device that dispatches use.
struct Resources<'a> {
    bindings: &'a Bindings,
    tree: &'a GpuTree,
    pipelines: &'a Pipelines,
}

/// One run of a kernel.
#[derive(Clone, Copy)]
struct Dispatch {
    variant: PipelineKey,
    batch: Batch,
    groups: Workgroups,
}

/// What the device spent on some dispatches.
#[derive(Clone, Copy, Default)]
struct GpuWork {
    time: Duration,
    rays: usize,
    counters: Counters,
}

impl Passes {
    pub(crate) fn new(device: Arc<Device>, options: RendererOptions) -> Result<Self> {
        Ok(Self {
            stats: Stats::default(),
            tree: GpuTree::new(&device, options.memory_budget)?,
            options,
            queue: Queue::new(&device)?,
            bindings: Bindings::new(&device)?,
            pipelines: Pipelines::default(),
            features: Features::default(),
            last_ready: None,
            materials: Default::default(),
            block_light: Default::default(),
            accumulator: None,
            shown: None,
            in_flight: None,
            settled: GpuWork::default(),
            #[cfg(feature = "shaderc")]
            watcher: Default::default(),
            device,
        })
    }

    /// Waits for the frame that a host was given, if there is one. Until then no buffer that it
    /// reads may be written or dropped.
    pub(crate) fn settle(&mut self) -> Result<()> {
        if let Some(rays) = self.in_flight {
            self.queue.drain()?;
            self.in_flight = None;
            self.settled = self.work(self.queue.timed_part()?.unwrap_or_default(), rays);
        }
        Ok(())
    }

    /// Has the statistics give the work of the last frame that has settled.
    pub(crate) fn report_settled(&mut self) {
        self.stats = Stats { frame_ms: 0.0, rays: 0, steps: 0, loads: 0, ..self.stats };
        self.count(self.settled);
    }

    /// Takes the kernels from the GLSL in a folder, and tells whether that has changed.
    #[cfg(feature = "shaderc")]
    pub(crate) fn reload_shaders(&mut self, folder: &std::path::Path) -> Result<bool> {
        let Some(spirv) = self.watcher.poll(folder).map_err(crate::Error::Shaders)? else {
            return Ok(false);
        };
        self.settle()?;
        self.pipelines = Pipelines::of(spirv);
        self.accumulator = None;
        self.last_ready = None;
        Ok(true)
    }

    /// Gives the device a plan's windows, the entries that they need, and the shapes of any blocks.
    fn upload(&mut self, plan: &WindowPlan, palette: &Palette) -> Result<()> {
        self.settle()?;
        self.stats.uploaded_bytes += self.tree.finish_upload()?;
        self.stats.detail_halvings = plan.halvings;
        self.features = Features {
            counts_work: self.options.count_work,
            has_one_window: plan.windows.len() == 1,
            is_smooth: plan.is_smooth,
            has_figures: !plan.figures.texels.is_empty(),
            has_blocks: palette.looks().next().is_some(),
            ..Features::default()
        };
        if self.features.has_blocks {
            self.materials.upload(&mut self.bindings, &mut self.stats, palette)?;
        }
        self.stats.figure_bytes += size_of_val(plan.figures.texels.as_slice()) as u64;
        self.bindings.write(Binding::Figures, &plan.figures.texels)?;
        let mut windows = plan.windows.clone();
        windows.resize(MAX_WINDOWS as usize, Default::default());
        self.bindings.write(Binding::Windows, &windows)
    }

    /// Runs dispatches that trace `rays` rays, and downloads so many elements of each of `results`.
    fn run(
        &mut self,
        dispatches: &[Dispatch],
        rays: usize,
        results: &[(Binding, usize)],
    ) -> Result<()> {
        self.compile(dispatches)?;
        self.reserve_downloads(results)?;
        let Self { queue, bindings, tree, pipelines, options, .. } = self;
        let time = queue.run(|recorder| {
            encode(
                recorder,
                Resources { bindings, tree, pipelines },
                dispatches,
                options.count_work,
            );
            for &(binding, count) in results {
                bindings.download(recorder, binding, count);
            }
        })?;
        self.count(self.work(time, rays));
        Ok(())
    }

    fn reserve_downloads(&mut self, results: &[(Binding, usize)]) -> Result<()> {
        let mut all = results.iter().chain(&[(Binding::Counters, 1)]);
        all.try_for_each(|&(binding, count)| self.bindings.reserve_download(binding, count))
    }

    /// The work of dispatches that have just finished.
    fn work(&self, time: Duration, rays: usize) -> GpuWork {
        let read = || self.bindings.read(Binding::Counters, 1)[0];
        GpuWork { time, rays, counters: self.options.count_work.then(read).unwrap_or_default() }
    }

    fn count(&mut self, GpuWork { time, rays, counters }: GpuWork) {
        self.stats.frame_ms += time.as_secs_f64() * 1e3;
        self.stats.rays += rays as u64;
        self.stats.steps += u64::from(counters.steps);
        self.stats.loads += u64::from(counters.loads);
    }

    fn compile(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        dispatches.iter().try_for_each(|it| self.pipelines.require(&self.device, it.variant))
    }
}

impl Drop for Passes {
    fn drop(&mut self) {
        // If waiting fails the device is lost, and runs nothing more.
        if let Err(error) = self.settle() {
            log::debug!("{error}");
        }
    }
}

/// Records dispatches as the timed part of some commands, and the download of their counters.
fn encode<'a>(
    recorder: &mut Recorder<'a>,
    Resources { bindings, tree, pipelines }: Resources<'a>,
    dispatches: &[Dispatch],
    counts_work: bool,
) {
    let buffer_for = |binding| bindings.get(binding, tree);
    if counts_work {
        recorder.fill(buffer_for(Binding::Counters), 0);
    }
    recorder.timed(|recorder| {
        for &Dispatch { variant, batch, groups } in dispatches {
            recorder.dispatch(pipelines.get(variant), buffer_for, batch, groups);
        }
    });
    if counts_work {
        bindings.download(recorder, Binding::Counters, 1);
    }
}
