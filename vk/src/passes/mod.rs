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
    /// The revision of the palette that the materials were made from, and the last one's index.
    palette: Option<(u64, u32)>,
}

/// A kernel, and whether it is to find depths only.
type Variant = (Kernel, bool);

/// A variant, and the workgroups that it takes to cover a batch.
type Dispatch = (Variant, UVec2);

impl Passes {
    pub(crate) fn new(options: RendererOptions) -> Result<Self> {
        let device = Device::new(options.validation)?;
        Ok(Self {
            stats: Stats::default(),
            tree: Tree::new(&device, options.memory_budget)?,
            options,
            queue: Queue::new(&device)?,
            bindings: Bindings::new(&device)?,
            pipelines: HashMap::new(),
            palette: None,
            device,
        })
    }

    /// Gives the device a plan's windows, and the entries that they need.
    fn upload(&mut self, plan: &Plan) -> Result<()> {
        self.stats.uploaded_bytes += self.tree.upload(&mut self.queue)?;
        self.stats.detail_halvings = plan.halvings;
        let mut windows = plan.windows.clone();
        windows.resize(MAX_WINDOWS as usize, Default::default());
        self.bindings.write(Binding::Windows, &windows)
    }

    /// Runs kernels in turn over a batch of `rays` rays, and downloads what they leave in `results`.
    fn run(
        &mut self,
        dispatches: &[Dispatch],
        batch: Batch,
        rays: usize,
        results: &[Binding],
    ) -> Result<()> {
        for &((kernel, depth_only), _) in dispatches {
            self.bindings.reserve_for(kernel, depth_only, rays)?;
        }
        for &(variant, _) in dispatches {
            self.compile(variant)?;
        }
        let counters = self.options.count_work.then_some((Binding::Counters, 1));
        let downloads: Vec<_> =
            results.iter().map(|&binding| (binding, rays)).chain(counters).collect();
        for &(binding, count) in &downloads {
            self.bindings.reserve_download(binding, count)?;
        }

        let Self { queue, bindings, tree, pipelines, .. } = self;
        let time = queue.run(|recorder| {
            recorder.zero(bindings.get(Binding::Counters, tree));
            recorder.timed(|recorder| {
                for (variant, groups) in dispatches {
                    recorder.dispatch(
                        &pipelines[variant],
                        |b| bindings.get(b, tree),
                        batch,
                        *groups,
                    );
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
        let switches = [(Switch::Count, self.options.count_work), (Switch::DepthOnly, variant.1)];
        let on: Vec<_> =
            switches.into_iter().filter_map(|(switch, on)| on.then_some(switch)).collect();
        let pipeline = Pipeline::new(&self.device, variant.0, &on)?;
        // Some drivers compile at the first dispatch. An empty one keeps that out of frame times.
        let Self { queue, bindings, tree, .. } = self;
        queue.run(|recorder| {
            recorder.dispatch(&pipeline, |b| bindings.get(b, tree), Batch::default(), UVec2::ONE);
        })?;
        self.pipelines.insert(variant, pipeline);
        Ok(())
    }
}
