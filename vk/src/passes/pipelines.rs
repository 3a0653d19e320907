//! The variants of the kernels, compiled when they are first needed: at once, or on another thread.

use std::{
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use budwood_shaders::{
    Binding, Descriptor, Kernel, Switch,
    layout::{Batch, MAX_WINDOWS, Window},
};
use glam::UVec2;
use hashbrown::HashMap;

use crate::{
    device::{Buffer, BufferUsage, Device, Pipeline, Queue, Workgroups},
    error::Result,
};

/// A kernel, and the switches that are on in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    kernel: Kernel,
    switches: u32,
}

impl PipelineKey {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self { kernel, switches: 0 }
    }

    /// Turns a switch on, if it is wanted.
    pub(super) fn with(self, switch: Switch, is_wanted: bool) -> Self {
        Self { switches: self.switches | u32::from(is_wanted) << switch as u32, ..self }
    }
}

/// What takes the place of the committed SPIR-V.
#[derive(Clone, Default)]
struct SpirvOverrides(Arc<HashMap<Kernel, Vec<u32>>>);

impl SpirvOverrides {
    fn compile(
        &self,
        device: &Arc<Device>,
        PipelineKey { kernel, switches }: PipelineKey,
    ) -> Result<Pipeline> {
        let is_on = |switch| switches >> switch as u32 & 1 == 1;
        let committed = || kernel.spirv(is_on(Switch::Figures));
        Pipeline::new(
            device,
            kernel,
            &self.0.get(&kernel).cloned().unwrap_or_else(committed),
            is_on,
        )
    }
}

type CompiledPipelines = Vec<(PipelineKey, Pipeline)>;

#[derive(Default)]
pub(super) struct Pipelines {
    ready: HashMap<PipelineKey, Pipeline>,
    reloaded: SpirvOverrides,
    worker: Option<JoinHandle<Result<CompiledPipelines>>>,
    is_dropped: Arc<AtomicBool>,
}

impl Pipelines {
    /// Pipelines that will be made of other SPIR-V.
    #[cfg(feature = "shaderc")]
    pub(super) fn of(spirv: impl IntoIterator<Item = (Kernel, Vec<u32>)>) -> Self {
        let mut pipelines = Self::default();
        pipelines.reloaded = SpirvOverrides(Arc::new(spirv.into_iter().collect()));
        pipelines
    }

    /// Compiles a variant, unless it is ready.
    pub(super) fn require(&mut self, device: &Arc<Device>, variant: PipelineKey) -> Result<()> {
        if !self.ready.contains_key(&variant) {
            let pipeline = self.reloaded.compile(device, variant)?;
            warm_up(device, &pipeline)?;
            self.ready.insert(variant, pipeline);
        }
        Ok(())
    }

    /// Tells whether some variants are ready, and has another thread compile those that are not.
    pub(super) fn request(
        &mut self,
        device: &Arc<Device>,
        variants: impl Iterator<Item = PipelineKey>,
    ) -> Result<bool> {
        if let Some(worker) = self.worker.take_if(|worker| worker.is_finished()) {
            for (variant, pipeline) in
                worker.join().unwrap_or_else(|it| panic::resume_unwind(it))?
            {
                warm_up(device, &pipeline)?;
                self.ready.entry(variant).or_insert(pipeline);
            }
        }
        let missing: Vec<_> = variants.filter(|it| !self.ready.contains_key(it)).collect();
        if missing.is_empty() || self.worker.is_some() {
            return Ok(missing.is_empty());
        }
        let device = Arc::clone(device);
        let reloaded = self.reloaded.clone();
        let is_dropped = Arc::clone(&self.is_dropped);
        self.worker = Some(thread::spawn(move || {
            // Lavapipe makes its machine code on the queue, where frames would wait for it. So that
            // is done on a second device, and reaches the first through Mesa's shader cache.
            let warm_up_device = device.is_software().then(|| Device::new(false).ok()).flatten();
            let compile = |variant| {
                if let Some(warm_up_device) = &warm_up_device {
                    warm_up(warm_up_device, &reloaded.compile(warm_up_device, variant)?)?;
                }
                Ok((variant, reloaded.compile(&device, variant)?))
            };
            missing
                .into_iter()
                .take_while(|_| !is_dropped.load(Ordering::Relaxed))
                .map(compile)
                .collect()
        }));
        Ok(false)
    }

    /// A variant that is ready.
    pub(super) fn get(&self, variant: PipelineKey) -> &Pipeline {
        &self.ready[&variant]
    }
}

impl Drop for Pipelines {
    /// A host may destroy its device as soon as the renderer is gone.
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
        drop(self.worker.take().map(JoinHandle::join));
    }
}

/// Some drivers finish compiling at the first dispatch. An empty one keeps that out of frame times.
fn warm_up(device: &Arc<Device>, pipeline: &Pipeline) -> Result<()> {
    const MAX_UNIFORM_BYTES: usize = size_of::<[Window; MAX_WINDOWS as usize]>();
    let zeros = |kind| {
        let mut buffer = Buffer::new(device, "rehearsal", kind, 0)?;
        buffer.write(&[0u8; MAX_UNIFORM_BYTES]).map(|()| buffer)
    };
    let plain = zeros(BufferUsage::Upload)?;
    let texels = zeros(BufferUsage::UploadedTexels)?;
    let buffer_for = |binding: Binding| {
        if binding.descriptor() == Descriptor::Texels { &texels } else { &plain }
    };
    let nothing = Batch::default();
    let one = Workgroups::Direct(UVec2::ONE);
    Queue::new(device)?
        .run(|recorder| recorder.dispatch(pipeline, buffer_for, nothing, one))
        .map(drop)
}
