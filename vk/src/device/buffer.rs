//! Buffers and their memory.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::{
    MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
};

use super::{Device, owned::Owned};
use crate::error::{Context, Error, Result};

/// Buffers are whole multiples of this many bytes, as texels and uniform blocks are. Vulkan has no
/// empty ones.
const ALIGNMENT: u64 = 16;

/// What a buffer is for. Only those that the host touches need memory that it can map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferUsage {
    /// Read by kernels as an array of texels.
    Array,
    /// Read and written by kernels in any way.
    Storage,
    /// Written by the host, and copied from.
    Staging,
    /// Copied into, for the host to read.
    Download,
}

pub(crate) struct Buffer {
    /// No other buffer ever has it, as one may the handle.
    pub(super) id: u64,
    pub(super) view: Option<Owned<vk::BufferView>>,
    pub(super) handle: Owned<vk::Buffer>,
    allocation: Allocation,
    name: &'static str,
    kind: BufferUsage,
    bytes: u64,
}

impl Buffer {
    pub(crate) fn new(
        device: &Arc<Device>,
        name: &'static str,
        kind: BufferUsage,
        bytes: u64,
    ) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let copies = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let storage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::INDIRECT_BUFFER;
        let array = if device.has_storage_arrays() {
            Usage::STORAGE_BUFFER
        } else {
            Usage::UNIFORM_TEXEL_BUFFER
        };
        let (usage, location, limit) = match kind {
            BufferUsage::Array => {
                (array | copies, MemoryLocation::GpuOnly, device.adapter.max_array_bytes())
            }
            BufferUsage::Storage => {
                (storage | array | copies, MemoryLocation::GpuOnly, device.max_storage_bytes())
            }
            BufferUsage::Staging => (Usage::TRANSFER_SRC, MemoryLocation::CpuToGpu, u64::MAX),
            BufferUsage::Download => (Usage::TRANSFER_DST, MemoryLocation::GpuToCpu, u64::MAX),
        };
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        if bytes > limit {
            return Err(Error::TooLarge { name, bytes, limit });
        }
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: the description is valid.
        let handle = Owned::new(device, name, unsafe { device.raw.create_buffer(&info, None) })?;
        // SAFETY: the buffer is of this device.
        let mut requirements = unsafe { device.raw.get_buffer_memory_requirements(handle.raw) };
        // The host views mapped memory as values, whose alignment the device need not share.
        requirements.alignment = requirements.alignment.max(ALIGNMENT);
        let allocation = device.allocator.lock().allocate(&AllocationCreateDesc {
            name,
            requirements,
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        });
        let allocation = allocation.map_err(|cause| Error::OutOfMemory {
            need: format!("hold the {name}, of {bytes} bytes ({cause})"),
        })?;

        static IDS: AtomicU64 = AtomicU64::new(0);
        let id = IDS.fetch_add(1, Ordering::Relaxed);
        let mut buffer = Self { id, view: None, handle, allocation, name, kind, bytes };
        let raw = buffer.handle.raw;
        let allocation = &buffer.allocation;
        // SAFETY: the allocation meets the buffer's requirements, and lives as long as it does.
        unsafe { device.raw.bind_buffer_memory(raw, allocation.memory(), allocation.offset()) }
            .context("bind a buffer's memory")?;
        if usage.contains(Usage::UNIFORM_TEXEL_BUFFER) {
            let info = vk::BufferViewCreateInfo::default()
                .buffer(raw)
                .format(vk::Format::R32G32B32A32_UINT)
                .range(vk::WHOLE_SIZE);
            // SAFETY: the memory is bound, and every device has texel buffers of this format.
            let view = unsafe { device.raw.create_buffer_view(&info, None) };
            buffer.view = Some(Owned::new(device, name, view)?);
        }
        Ok(buffer)
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// A new buffer like this one, of another size.
    pub(crate) fn resized(&self, bytes: u64) -> Result<Self> {
        Self::new(&self.handle.device, self.name, self.kind, bytes)
    }

    /// Puts bytes in a [`BufferUsage::Staging`] buffer.
    pub(super) fn write(&mut self, offset: u64, bytes: &[u8]) {
        let mapped = self.allocation.mapped_slice_mut().expect("staging buffers are mapped");
        mapped[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The first `count` values of a [`BufferUsage::Download`] buffer.
    pub(crate) fn read<T: Pod>(&self, count: usize) -> &[T] {
        let mapped = self.allocation.mapped_slice().expect("download buffers are mapped");
        bytemuck::cast_slice(&mapped[..count * size_of::<T>()])
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let device = &self.handle.device;
        if let Err(cause) = device.allocator.lock().free(mem::take(&mut self.allocation)) {
            device.log().report(format!("cannot free the {}: {cause}", self.name));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_that_the_device_cannot_bind_is_refused() {
        let mut device = Device::new(true).unwrap();
        let adapter = &mut Arc::get_mut(&mut device).unwrap().adapter;
        adapter.has_storage_arrays = false;
        adapter.limits.max_texel_buffer_elements = 1 << 24;
        adapter.limits.max_storage_buffer_range = 1 << 27;
        for (kind, most) in [(BufferUsage::Array, 1 << 28), (BufferUsage::Storage, 1 << 27)] {
            assert!(Buffer::new(&device, "atlas", kind, most).is_ok());
            let refused = Buffer::new(&device, "atlas", kind, most + 1);
            assert!(matches!(refused, Err(Error::TooLarge { limit, .. }) if limit == most));
        }
    }
}
