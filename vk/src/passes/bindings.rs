//! The buffer behind each binding, and its copy for the host where results come back.

use std::{ops::Range, sync::Arc};

use budwood_shaders::{
    Binding, Descriptor,
    layout::{
        ColorHistory, Counters, HIT_SLOTS, JOBS_A_PIXEL, LightHistory, MAX_REQUESTS, Motion,
        Passage, Probe, QUEUES, Queue, RAY_SLOTS, REQUEST_CLAIMS, RETRY_WORDS, Radiance, Request,
        SecondaryRay, Surface,
    },
};
use bytemuck::Pod;

use crate::{
    device::{Buffer, BufferUsage, Device, Recorder, Transfers},
    error::Result,
};

/// The part of the feedback that the host reads.
pub(super) const REPORT_BYTES: usize =
    size_of::<Counters>() + size_of::<[Request; MAX_REQUESTS as usize]>();
/// Where in the feedback the bitmap of the pixels that have asked is. That of the last try follows it.
pub(super) const ASKING_BYTES: Range<u64> = {
    let start = (REPORT_BYTES + size_of::<[u32; REQUEST_CLAIMS as usize]>()) as u64;
    start..start + size_of::<[u32; RETRY_WORDS as usize]>() as u64
};

/// A buffer's name in messages, and the bytes that kernels write to it for each pixel, ray or corner.
fn describe(binding: Binding) -> (&'static str, usize) {
    match binding {
        Binding::Tree => ("tree", 0),
        Binding::Figures => ("figures", 0),
        Binding::Blocks => ("blocks", 0),
        Binding::Atlas => ("atlas", 0),
        Binding::Glow => ("block light", 0),
        Binding::Lamps => ("lamps", 0),
        Binding::Windows => ("windows", 0),
        Binding::View => ("view", 0),
        Binding::Lighting => ("lighting", 0),
        Binding::Inspection => ("debug view", 0),
        Binding::Frame => ("frame's shape", 0),
        Binding::Past => ("last frame's view", 0),
        Binding::Materials => ("materials", 0),
        Binding::Queries => ("rays", 0),
        Binding::Cubes => ("root's cubes", 0),
        Binding::Changes => ("changed boxes", 0),
        Binding::Movers => ("moved figures", 0),
        Binding::Feedback => ("feedback", 0),
        Binding::Beams => ("beams", size_of::<f32>()),
        Binding::Distances => ("distances", size_of::<f32>()),
        Binding::Surfaces => ("surfaces", size_of::<Surface>()),
        Binding::Queues => ("queues", size_of::<[u32; JOBS_A_PIXEL as usize]>()),
        Binding::Rays => ("secondary rays", size_of::<[SecondaryRay; RAY_SLOTS as usize]>()),
        Binding::Hits => ("secondary hits", size_of::<[Surface; HIT_SLOTS as usize]>()),
        Binding::Radiances => ("radiances", size_of::<Radiance>()),
        Binding::Probes => ("probes", size_of::<Probe>()),
        Binding::Passages => ("passages", size_of::<[Passage; HIT_SLOTS as usize]>()),
        Binding::Pools => ("pools", size_of::<Probe>()),
        Binding::Glares | Binding::Streaks => ("bloom", size_of::<[u32; 4]>()),
        Binding::Motions => ("motions", size_of::<Motion>()),
        Binding::PastLights | Binding::NextLights => {
            ("history of light", size_of::<LightHistory>())
        }
        Binding::PastColors | Binding::NextColors => {
            ("history of colour", size_of::<ColorHistory>())
        }
        Binding::Film => ("film", size_of::<[f32; 4]>()),
        Binding::Depths => ("depths", size_of::<f32>()),
        Binding::Colors => ("colours", size_of::<[u8; 4]>()),
        Binding::FrameColors => ("frame's colours", size_of::<[u8; 4]>()),
        Binding::FrameDepths => ("frame's depths", size_of::<f32>()),
    }
}

pub(super) fn element_bytes(binding: Binding) -> u64 {
    describe(binding).1 as u64
}

/// The bytes that a buffer needs for `count` elements, with any head.
fn bytes_for(binding: Binding, count: usize) -> u64 {
    let head = match binding {
        Binding::Feedback => {
            REPORT_BYTES + size_of::<[u32; (REQUEST_CLAIMS + 2 * RETRY_WORDS) as usize]>()
        }
        Binding::Queues => size_of::<[Queue; QUEUES as usize]>(),
        _ => 0,
    };
    head as u64 + count as u64 * element_bytes(binding)
}

/// A buffer that is replaced lives on until the submissions that use it have run.
pub(super) struct Bindings {
    device: Arc<Device>,
    /// By a binding's number.
    buffers: Vec<Arc<Buffer>>,
    downloads: Vec<Option<Arc<Buffer>>>,
}

impl Bindings {
    pub(super) fn new(device: &Arc<Device>) -> Result<Self> {
        let buffer = |&binding: &Binding| {
            let is_array = binding.descriptor() == Descriptor::Array;
            let usage = if is_array { BufferUsage::Array } else { BufferUsage::Storage };
            Buffer::new(device, describe(binding).0, usage, bytes_for(binding, 0)).map(Arc::new)
        };
        Ok(Self {
            device: Arc::clone(device),
            buffers: Binding::ALL.iter().map(buffer).collect::<Result<_>>()?,
            downloads: vec![None; Binding::ALL.len()],
        })
    }

    pub(super) fn get(&self, binding: Binding) -> &Arc<Buffer> {
        &self.buffers[binding as usize]
    }

    /// Has the next submission put `values` at the start of a buffer, which grows to hold them.
    pub(super) fn write<T: Pod>(
        &mut self,
        transfers: &mut Transfers,
        binding: Binding,
        values: &[T],
    ) -> Result<()> {
        self.grow(binding, size_of_val(values) as u64)?;
        transfers.write(self.get(binding), 0, bytemuck::cast_slice(values))
    }

    /// Makes a buffer hold at least `bytes`, and tells whether it has kept its content.
    pub(super) fn keep_or_grow(&mut self, binding: Binding, bytes: u64) -> Result<bool> {
        let is_kept = bytes <= self.get(binding).bytes();
        if !is_kept {
            self.grow(binding, bytes.next_power_of_two())?;
        }
        Ok(is_kept)
    }

    /// Makes room for `count` elements that kernels write. The content is lost if that takes more.
    pub(super) fn reserve(&mut self, bindings: &[Binding], count: usize) -> Result<()> {
        bindings.iter().try_for_each(|&binding| self.grow(binding, bytes_for(binding, count)))
    }

    /// Exchanges the buffers of two bindings.
    pub(super) fn swap(&mut self, first: Binding, second: Binding) {
        self.buffers.swap(first as usize, second as usize);
    }

    /// The most elements that kernels can be given room for.
    pub(super) fn max_elements(&self, binding: Binding) -> u64 {
        (self.device.max_storage_bytes() - bytes_for(binding, 0)) / element_bytes(binding)
    }

    pub(super) fn reserve_download(&mut self, binding: Binding, count: usize) -> Result<()> {
        let bytes = bytes_for(binding, count);
        let download = &mut self.downloads[binding as usize];
        if download.as_ref().is_none_or(|it| it.bytes() < bytes) {
            let buffer =
                Buffer::new(&self.device, describe(binding).0, BufferUsage::Download, bytes)?;
            *download = Some(buffer.into());
        }
        Ok(())
    }

    /// Copies the first `count` elements of a buffer to where [`Self::read`] finds them.
    pub(super) fn download(&self, recorder: &mut Recorder<'_>, binding: Binding, count: usize) {
        recorder.copy(self.get(binding), self.download_of(binding), bytes_for(binding, count));
    }

    pub(super) fn read<T: Pod>(&self, binding: Binding, count: usize) -> &[T] {
        self.download_of(binding).read(count)
    }

    fn download_of(&self, binding: Binding) -> &Arc<Buffer> {
        self.downloads[binding as usize].as_ref().expect("a download is reserved before it is made")
    }

    fn grow(&mut self, binding: Binding, bytes: u64) -> Result<()> {
        let buffer = &mut self.buffers[binding as usize];
        if bytes > buffer.bytes() {
            *buffer = buffer.resized(bytes)?.into();
        }
        Ok(())
    }
}
