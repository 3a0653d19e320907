//! The work that the device is given: pictures, depths, and lists of rays.

mod bindings;
mod camera;
mod cast;
mod materials;
mod view;

use std::{sync::Arc, time::Duration};

use budwood_shaders::{
    Binding, Kernel, Switch,
    layout::{Batch, Counters, MAX_WINDOWS},
};
use glam::UVec2;
use hashbrown::HashMap;

use self::bindings::Bindings;
use crate::{
    RendererOptions, Stats,
    device::{Device, Pipeline, Queue},
    error::Result,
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
    /// Each is compiled when it is first needed.
    pipelines: HashMap<Variant, Pipeline>,
    has_one_window: bool,
    is_smooth: bool,
    has_figures: bool,
    palette: Option<materials::Uploaded>,
}

/// A kernel, specialised.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    kernel: Kernel,
    depth_only: bool,
    one_window: bool,
    smooth: bool,
    figures: bool,
    hints: bool,
}

/// A variant, and the workgroups that it takes to cover a batch.
type Dispatch = (Variant, UVec2);

impl Passes {
    pub(crate) fn new(device: Arc<Device>, options: RendererOptions) -> Result<Self> {
        Ok(Self {
            stats: Stats::default(),
            tree: Tree::new(&device, options.memory_budget)?,
            options,
            queue: Queue::new(&device)?,
            bindings: Bindings::new(&device)?,
            pipelines: HashMap::new(),
            has_one_window: true,
            is_smooth: false,
            has_figures: false,
            palette: None,
            device,
        })
    }

    /// Gives the device a plan's windows, and the entries that they need.
    fn upload(&mut self, plan: &Plan) -> Result<()> {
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
        let one_window = self.has_one_window && kernel.bindings().contains(&Binding::Windows);
        Variant {
            kernel,
            depth_only: false,
            one_window,
            smooth: self.is_smooth && kernel != Kernel::Beam,
            figures: self.has_figures && kernel != Kernel::Beam,
            hints: kernel == Kernel::Light && self.palette.is_some_and(|it| it.has_hints),
        }
    }

    /// Runs kernels in turn over a batch of `rays` rays, and downloads what they leave in `results`.
    fn run(
        &mut self,
        dispatches: &[Dispatch],
        batch: Batch,
        rays: usize,
        results: &[Binding],
    ) -> Result<()> {
        for &(variant, _) in dispatches {
            self.bindings.reserve_for(variant.kernel, variant.depth_only, rays)?;
            self.compile(variant)?;
        }
        let counters = self.options.count_work.then_some((Binding::Counters, 1));
        let downloads: Vec<_> =
            results.iter().map(|&binding| (binding, rays)).chain(counters).collect();
        for &(binding, count) in &downloads {
            self.bindings.reserve_download(binding, count)?;
        }

        let Self { queue, bindings, tree, pipelines, .. } = self;
        let buffer_for = |binding| bindings.get(binding, tree);
        let time = queue.run(|recorder| {
            recorder.zero(buffer_for(Binding::Counters));
            recorder.timed(|recorder| {
                for &(variant, groups) in dispatches {
                    recorder.dispatch(&pipelines[&variant], buffer_for, batch, groups);
                }
            });
            for &(binding, count) in &downloads {
                bindings.download(recorder, binding, count);
            }
        })?;
        self.count(time, rays);
        Ok(())
    }

    fn count(&mut self, time: Duration, rays: usize) {
        self.stats.frame_ms += time.as_secs_f64() * 1e3;
        self.stats.rays += rays as u64;
        if self.options.count_work {
            let counters: Counters = self.bindings.read(Binding::Counters, 1)[0];
            self.stats.steps += u64::from(counters.steps);
            self.stats.loads += u64::from(counters.loads);
        }
    }

    fn compile(&mut self, variant: Variant) -> Result<()> {
        if self.pipelines.contains_key(&variant) {
            return Ok(());
        }
        let pipeline = Pipeline::new(&self.device, variant.kernel, |switch| match switch {
            Switch::Count => self.options.count_work,
            Switch::DepthOnly => variant.depth_only,
            Switch::OneWindow => variant.one_window,
            Switch::Smooth => variant.smooth,
            Switch::Figures => variant.figures,
            Switch::Hints => variant.hints,
        })?;
        // Some drivers compile at the first dispatch. An empty one keeps that out of frame times.
        let Self { queue, bindings, tree, .. } = self;
        queue.run(|recorder| {
            recorder.dispatch(&pipeline, |b| bindings.get(b, tree), Batch::default(), UVec2::ONE);
        })?;
        self.pipelines.insert(variant, pipeline);
        Ok(())
    }
}
