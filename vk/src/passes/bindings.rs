//! The buffer behind each binding, and its copy for the host where results come back.

use std::sync::Arc;

use budwood_shaders::{
    Binding, Kernel,
    layout::{Counters, Probe, Radiance, Surface},
};
use bytemuck::Pod;
use hashbrown::HashMap;

use crate::{
    device::{Buffer, Device, Recorder, Role},
    error::Result,
    tree::Tree,
};

/// Every binding but the tree: its name, its role, and its bytes for each ray if it is so sized.
const BUFFERS: [(Binding, &str, Role, Option<usize>); 14] = [
    (Binding::Figures, "figures", Role::UploadedTexels, None),
    (Binding::Albedos, "albedos", Role::Upload, None),
    (Binding::Windows, "windows", Role::Upload, None),
    (Binding::View, "view", Role::Upload, None),
    (Binding::Lighting, "lighting", Role::Upload, None),
    (Binding::Materials, "materials", Role::Upload, None),
    (Binding::Queries, "rays", Role::Upload, None),
    (Binding::Counters, "counters", Role::Storage, None),
    (Binding::Beams, "beams", Role::Storage, None),
    (Binding::Distances, "distances", Role::Storage, Some(size_of::<f32>())),
    (Binding::Surfaces, "surfaces", Role::Storage, Some(size_of::<Surface>())),
    (Binding::Radiances, "radiances", Role::Storage, Some(size_of::<Radiance>())),
    (Binding::Probes, "probes", Role::Storage, Some(size_of::<Probe>())),
    (Binding::Colors, "colours", Role::Storage, Some(size_of::<[u8; 4]>())),
];

pub(super) struct Bindings(HashMap<Binding, Slot>);

struct Slot {
    buffer: Buffer,
    download: Buffer,
    bytes_a_ray: Option<usize>,
}

impl Slot {
    fn bytes_of(&self, count: usize) -> usize {
        count * self.bytes_a_ray.unwrap_or(size_of::<Counters>())
    }
}

impl Bindings {
    pub(super) fn new(device: &Arc<Device>) -> Result<Self> {
        let slots = BUFFERS.into_iter().map(|(binding, name, role, bytes_a_ray)| {
            let buffer = Buffer::new(device, name, role, 0)?;
            let download = Buffer::new(device, name, Role::Download, 0)?;
            Ok((binding, Slot { buffer, download, bytes_a_ray }))
        });
        slots.collect::<Result<_>>().map(Self)
    }

    pub(super) fn get<'a>(&'a self, binding: Binding, tree: &'a Tree) -> &'a Buffer {
        if binding == Binding::Tree { tree.buffer() } else { &self.0[&binding].buffer }
    }

    pub(super) fn write<T: Pod>(&mut self, binding: Binding, values: &[T]) -> Result<()> {
        self.slot(binding).buffer.write(values)
    }

    pub(super) fn reserve<T>(&mut self, binding: Binding, count: usize) -> Result<()> {
        self.slot(binding).buffer.reserve::<T>(count)
    }

    /// Makes room in the buffers that a kernel has an element of for each ray.
    pub(super) fn reserve_for(
        &mut self,
        kernel: Kernel,
        depth_only: bool,
        rays: usize,
    ) -> Result<()> {
        let is_used = |binding: &Binding| {
            kernel.bindings().contains(binding) && !(depth_only && *binding == Binding::Surfaces)
        };
        for (_, slot) in self.0.iter_mut().filter(|(binding, _)| is_used(binding)) {
            slot.buffer.reserve::<u8>(rays * slot.bytes_a_ray.unwrap_or(0))?;
        }
        Ok(())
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
        let slot = &self.0[&binding];
        recorder.copy((&slot.buffer, 0), (&slot.download, 0), slot.bytes_of(count) as u64);
    }

    pub(super) fn read<T: Pod>(&self, binding: Binding, count: usize) -> &[T] {
        self.0[&binding].download.read(count)
    }

    fn slot(&mut self, binding: Binding) -> &mut Slot {
        self.0.get_mut(&binding).expect("only the tree has no slot")
    }
}
