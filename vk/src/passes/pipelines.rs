//! The variants of the kernels, compiled when they are first needed: at once, or on another thread.

use std::{
    collections::BTreeSet,
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use ash::vk;
use budwood_shaders::{
    Binding, Descriptor, Kernel, Module, Switch,
    layout::{Batch, MAX_WINDOWS, Window},
};
use glam::UVec2;
use hashbrown::HashMap;

use crate::{
    device::{Buffer, BufferUsage, Device, Pipeline, PipelineSource, Queue, Workgroups},
    error::Result,
};

/// A kernel, and the switches that are on in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variant {
    pub(crate) kernel: Kernel,
    switches: u32,
}

impl Variant {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self { kernel, switches: 0 }
    }

    /// Turns a switch on, if it is wanted and makes a difference to the kernel.
    pub(crate) fn with(self, switch: Switch, is_wanted: bool) -> Self {
        let is_on = is_wanted && self.kernel.switches().contains(&switch);
        Self { switches: self.switches | u32::from(is_on) << switch as u32, ..self }
    }

    pub(crate) fn is_on(self, switch: Switch) -> bool {
        self.switches >> switch as u32 & 1 == 1
    }

    /// Whether it may run beside another. The kinds of pixel are shaded apart, but share their counters.
    pub(super) fn is_independent_of(self, other: Self) -> bool {
        [self, other].iter().all(|it| it.kernel == Kernel::Shade) && !other.is_on(Switch::Count)
    }

    /// The committed SPIR-V that a device compiles it from.
    pub(crate) fn spirv(self, device: &Device) -> Vec<u32> {
        self.kernel.spirv(match module_for(device) {
            Module::Usual if !self.is_on(Switch::Figures) => Module::WithoutFigures,
            module => module,
        })
    }

    pub(crate) fn source(self, spirv: &[u32]) -> PipelineSource<'_> {
        let Self { kernel, switches } = self;
        PipelineSource { kernel, spirv, switches, flags: vk::PipelineCreateFlags::empty() }
    }
}

/// The module that has every switch, and suits a device.
pub(super) fn module_for(device: &Device) -> Module {
    if device.has_storage_arrays() { Module::StorageArrays } else { Module::Usual }
}

/// What takes the place of the committed SPIR-V.
#[derive(Clone, Default)]
struct SpirvOverrides(Arc<HashMap<Kernel, Vec<u32>>>);

impl SpirvOverrides {
    fn compile(&self, device: &Arc<Device>, variant: Variant) -> Result<Pipeline> {
        let spirv = self.0.get(&variant.kernel).cloned().unwrap_or_else(|| variant.spirv(device));
        Pipeline::new(device, variant.source(&spirv))
    }
}

type CompiledPipelines = Vec<(Variant, Pipeline)>;

#[derive(Default)]
pub(super) struct Pipelines {
    ready: HashMap<Variant, Pipeline>,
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
    pub(super) fn require(&mut self, device: &Arc<Device>, variant: Variant) -> Result<()> {
        if !self.ready.contains_key(&variant) {
            let pipeline = self.reloaded.compile(device, variant)?;
            warm_up(device, &pipeline)?;
            self.ready.insert(variant, pipeline);
        }
        Ok(())
    }

    /// Tells whether some variants are ready, and has another thread compile those that are not.
    pub(super) fn request(&mut self, device: &Arc<Device>, variants: Vec<Variant>) -> Result<bool> {
        if let Some(worker) = self.worker.take_if(|worker| worker.is_finished()) {
            for (variant, pipeline) in
                worker.join().unwrap_or_else(|it| panic::resume_unwind(it))?
            {
                warm_up(device, &pipeline)?;
                self.ready.entry(variant).or_insert(pipeline);
            }
        }
        let missing: BTreeSet<_> =
            variants.into_iter().filter(|it| !self.ready.contains_key(it)).collect();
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
    pub(super) fn get(&self, variant: Variant) -> &Pipeline {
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

/// Drivers for the CPU finish compiling at the first dispatch. An empty one keeps that out of frame times.
///
/// On a GPU there is no need, and it would wait for the frames in flight.
fn warm_up(device: &Arc<Device>, pipeline: &Pipeline) -> Result<()> {
    const MAX_UNIFORM_BYTES: u64 = size_of::<[Window; MAX_WINDOWS as usize]>() as u64;
    if !device.is_software() {
        return Ok(());
    }
    let buffer = |kind| Buffer::new(device, "warm-up", kind, MAX_UNIFORM_BYTES).map(Arc::new);
    let uniform = buffer(BufferUsage::Storage)?;
    let storage = buffer(BufferUsage::Storage)?;
    let array = buffer(BufferUsage::Array)?;
    let buffer_for = |binding: Binding| match binding.descriptor() {
        Descriptor::Uniform => &uniform,
        Descriptor::Storage => &storage,
        Descriptor::Array => &array,
    };
    Queue::new(device, 0)?.run(|recorder| {
        [&uniform, &storage, &array].into_iter().for_each(|buffer| recorder.fill(buffer, 0));
        recorder.barrier();
        recorder.dispatch(pipeline, buffer_for, Batch::default(), Workgroups::Direct(UVec2::ONE));
    })
}
