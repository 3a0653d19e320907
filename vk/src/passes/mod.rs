//! The work that the device is given: pictures, frames, depths, and lists of rays.

mod band;
mod bindings;
mod camera;
mod cast;
mod film;
mod frame;
mod materials;
mod pipelines;
mod view;

use std::{sync::Arc, time::Duration};

use budwood_shaders::{
    Binding, Kernel, Switch,
    layout::{Batch, Counters, MAX_WINDOWS},
};
use glam::UVec2;

use self::{
    bindings::Bindings,
    film::Film,
    pipelines::{Pipelines, Variant},
};
use crate::{
    RendererOptions, Stats,
    device::{Device, Groups, Queue, Recorder},
    error::Result,
    target::Shape,
    tree::{Plan, Tree},
};

pub(crate) struct Passes {
    pub(crate) device: Arc<Device>,
    /// Of the call that is under way, or the last.
    pub(crate) stats: Stats,
    pub(crate) tree: Tree,
    options: RendererOptions,
    queue: Queue,
    bindings: Bindings,
    pipelines: Pipelines,
    has_one_window: bool,
    is_smooth: bool,
    has_figures: bool,
    palette: Option<materials::Uploaded>,
    /// What the film's buffers hold, and what the frame's do.
    film: Option<Film>,
    shown: Option<Shape>,
    /// The rays of a frame that a host may still be running.
    in_flight: Option<usize>,
    /// The work of the last such frame that has finished.
    settled: Work,
    #[cfg(feature = "shaderc")]
    watcher: budwood_shaders::source::Watcher,
}

/// One run of a kernel.
#[derive(Clone, Copy)]
struct Dispatch {
    variant: Variant,
    batch: Batch,
    groups: Groups,
}

/// What the device spent on some dispatches.
#[derive(Clone, Copy, Default)]
struct Work {
    time: Duration,
    rays: usize,
    counters: Counters,
}

impl Passes {
    pub(crate) fn new(device: Arc<Device>, options: RendererOptions) -> Result<Self> {
        Ok(Self {
            stats: Stats::default(),
            tree: Tree::new(&device, options.memory_budget)?,
            options,
            queue: Queue::new(&device)?,
            bindings: Bindings::new(&device)?,
            pipelines: Pipelines::default(),
            has_one_window: true,
            is_smooth: false,
            has_figures: false,
            palette: None,
            film: None,
            shown: None,
            in_flight: None,
            settled: Work::default(),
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
        (self.pipelines, self.film) = (Pipelines::of(spirv), None);
        Ok(true)
    }

    /// Gives the device a plan's windows, and the entries that they need.
    fn upload(&mut self, plan: &Plan) -> Result<()> {
        self.settle()?;
        self.stats.uploaded_bytes += self.tree.finish_upload()?;
        self.stats.detail_halvings = plan.halvings;
        self.has_one_window = plan.windows.len() == 1;
        self.is_smooth = plan.is_smooth;
        self.has_figures = !plan.figures.texels.is_empty();
        self.stats.figure_bytes += size_of_val(plan.figures.texels.as_slice()) as u64;
        self.bindings.write(Binding::Figures, &plan.figures.texels)?;
        let mut windows = plan.windows.clone();
        windows.resize(MAX_WINDOWS as usize, Default::default());
        self.bindings.write(Binding::Windows, &windows)
    }

    /// The variant of a kernel for the windows that were last uploaded.
    fn variant(&self, kernel: Kernel) -> Variant {
        let binds = |binding| kernel.bindings().contains(&binding);
        let sees_surfaces = binds(Binding::Distances);
        Variant::new(kernel)
            .with(Switch::Count, self.options.count_work && binds(Binding::Counters))
            .with(Switch::OneWindow, self.has_one_window && binds(Binding::Windows))
            .with(Switch::Smooth, self.is_smooth && sees_surfaces)
            .with(Switch::Figures, self.has_figures && sees_surfaces)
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
            encode(recorder, (bindings, tree, pipelines), dispatches, options.count_work);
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
    fn work(&self, time: Duration, rays: usize) -> Work {
        let read = || self.bindings.read(Binding::Counters, 1)[0];
        Work { time, rays, counters: self.options.count_work.then(read).unwrap_or_default() }
    }

    fn count(&mut self, Work { time, rays, counters }: Work) {
        self.stats.frame_ms += time.as_secs_f64() * 1e3;
        self.stats.rays += rays as u64;
        self.stats.steps += u64::from(counters.steps);
        self.stats.loads += u64::from(counters.loads);
    }

    fn compile(&mut self, dispatches: &[Dispatch]) -> Result<()> {
        let Self { device, queue, bindings, tree, pipelines, .. } = self;
        for &Dispatch { variant, .. } in dispatches {
            // Some drivers compile at the first dispatch. An empty one keeps that out of frame times.
            if pipelines.require(device, variant)? {
                let (pipeline, buffer_for) = (pipelines.get(variant), |it| bindings.get(it, tree));
                let (nothing, one) = (Batch::default(), Groups::Known(UVec2::ONE));
                queue.run(|recorder| recorder.dispatch(pipeline, buffer_for, nothing, one))?;
            }
        }
        Ok(())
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
    (bindings, tree, pipelines): (&'a Bindings, &'a Tree, &'a Pipelines),
    dispatches: &[Dispatch],
    counts_work: bool,
) {
    let buffer_for = |binding| bindings.get(binding, tree);
    if counts_work {
        recorder.zero(buffer_for(Binding::Counters));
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
