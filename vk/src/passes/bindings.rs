//! The buffer behind each binding, and its copy for the host where results come back.

use std::sync::Arc;

use budwood_shaders::{
    Binding,
    layout::{Counters, Probe, Radiance, Surface, TILE_KINDS},
};
use bytemuck::Pod;
use hashbrown::HashMap;

use crate::{
    device::{Buffer, BufferUsage, Device, Recorder},
    error::Result,
    tree::GpuTree,
};

/// Every binding but the tree: its name, its role, and the size of an element that kernels write.
const BUFFERS: [(Binding, &str, BufferUsage, usize); Binding::ALL.len() - 1] = [
    (Binding::Figures, "figures", BufferUsage::UploadedTexels, 0),
    (Binding::Blocks, "blocks", BufferUsage::UploadedTexels, 0),
    (Binding::Atlas, "atlas", BufferUsage::UploadedTexels, 0),
    (Binding::Glow, "block light", BufferUsage::UploadedTexels, 0),
    (Binding::Albedos, "albedos", BufferUsage::Upload, 0),
    (Binding::Windows, "windows", BufferUsage::Upload, 0),
    (Binding::View, "view", BufferUsage::Upload, 0),
    (Binding::Lighting, "lighting", BufferUsage::Upload, 0),
    (Binding::Materials, "materials", BufferUsage::Upload, 0),
    (Binding::Queries, "rays", BufferUsage::Upload, 0),
    (Binding::Inspection, "debug view", BufferUsage::Upload, 0),
    (Binding::Cubes, "root's cubes", BufferUsage::Upload, 0),
    (Binding::Frame, "frame's shape", BufferUsage::Upload, 0),
    (Binding::Counters, "counters", BufferUsage::Storage, size_of::<Counters>()),
    (Binding::Beams, "beams", BufferUsage::Storage, size_of::<f32>()),
    (Binding::Distances, "distances", BufferUsage::Storage, size_of::<f32>()),
    (Binding::Surfaces, "surfaces", BufferUsage::Storage, size_of::<Surface>()),
    (
        Binding::Tiles,
        "lists of tiles",
        BufferUsage::Indirect,
        size_of::<[u32; TILE_KINDS as usize]>(),
    ),
    (Binding::Radiances, "radiances", BufferUsage::Storage, size_of::<Radiance>()),
    (Binding::Probes, "probes", BufferUsage::Storage, size_of::<Probe>()),
    (Binding::Film, "film", BufferUsage::Storage, size_of::<[f32; 4]>()),
    (Binding::Depths, "depths", BufferUsage::Storage, size_of::<f32>()),
    (Binding::Colors, "colours", BufferUsage::Storage, size_of::<[u8; 4]>()),
    (Binding::FrameColors, "frame's colours", BufferUsage::Storage, size_of::<[u8; 4]>()),
    (Binding::FrameDepths, "frame's depths", BufferUsage::Storage, size_of::<f32>()),
];

pub(super) struct Bindings {
    slots: HashMap<Binding, BufferPair>,
    /// The most bytes that the device binds as one storage buffer.
    max_bytes: u64,
}

struct BufferPair {
    buffer: Buffer,
    download: Buffer,
    element_bytes: usize,
}

impl BufferPair {
    fn bytes_of(&self, count: usize) -> usize {
        count * self.element_bytes
    }
}

impl Bindings {
    pub(super) fn new(device: &Arc<Device>) -> Result<Self> {
        let slots = BUFFERS.into_iter().map(|(binding, name, kind, element_bytes)| {
            let buffer = Buffer::new(device, name, kind, 0)?;
            let download = Buffer::new(device, name, BufferUsage::Download, 0)?;
            Ok((binding, BufferPair { buffer, download, element_bytes }))
        });
        Ok(Self { slots: slots.collect::<Result<_>>()?, max_bytes: device.max_storage_bytes() })
    }

    pub(super) fn get<'a>(&'a self, binding: Binding, tree: &'a GpuTree) -> &'a Buffer {
        if binding == Binding::Tree { tree.buffer() } else { &self.slots[&binding].buffer }
    }

    pub(super) fn write<T: Pod>(&mut self, binding: Binding, values: &[T]) -> Result<()> {
        self.slot(binding).buffer.write(values)
    }

    /// Makes room for `count` elements that kernels write. The content is lost if that takes more.
    pub(super) fn reserve(&mut self, binding: Binding, count: usize) -> Result<()> {
        let slot = self.slot(binding);
        slot.buffer.reserve::<u8>(slot.bytes_of(count))
    }

    pub(super) fn reserve_film(&mut self, pixels: usize) -> Result<()> {
        let buffers = [Binding::Film, Binding::Depths, Binding::Colors];
        buffers.into_iter().try_for_each(|binding| self.reserve(binding, pixels))
    }

    /// The most elements that kernels can be given room for.
    pub(super) fn max_elements(&self, binding: Binding) -> u64 {
        self.max_bytes / self.slots[&binding].element_bytes as u64
    }

    pub(super) fn reserve_download(&mut self, binding: Binding, count: usize) -> Result<()> {
        let slot = self.slot(binding);
        slot.download.reserve::<u8>(slot.bytes_of(count))
    }

    /// Copies the first `count` elements of a buffer to where [`Self::read`] finds them.
    pub(super) fn download<'a>(
        &'a self,
        recorder: &mut Recorder<'a>,
        binding: Binding,
        count: usize,
    ) {
        let slot = &self.slots[&binding];
        recorder.copy(slot.buffer.at(0), slot.download.at(0), slot.bytes_of(count) as u64);
    }

    pub(super) fn read<T: Pod>(&self, binding: Binding, count: usize) -> &[T] {
        self.slots[&binding].download.read(count)
    }

    fn slot(&mut self, binding: Binding) -> &mut BufferPair {
        self.slots.get_mut(&binding).expect("only the tree has no slot")
    }
}
