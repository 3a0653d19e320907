//! Buffers and their memory.

use std::{mem, sync::Arc};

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
    /// Read by kernels as texels.
    Texels,
    /// Read and written by kernels.
    Storage,
    /// Read and written by kernels, and read as the sizes of indirect dispatches.
    Indirect,
    /// Written by the host, for kernels to read or for copying.
    Upload,
    /// Written by the host, for kernels to read as texels.
    UploadedTexels,
    /// Copied into, for the host to read.
    Download,
}

impl BufferUsage {
    /// The size of the largest such buffer that can be bound whole.
    fn max_bytes(self, limits: &vk::PhysicalDeviceLimits) -> u64 {
        match self {
            Self::Texels | Self::UploadedTexels => {
                u64::from(limits.max_texel_buffer_elements) * ALIGNMENT
            }
            Self::Storage | Self::Indirect | Self::Upload => limits.max_storage_buffer_range.into(),
            Self::Download => u64::MAX,
        }
    }
}

pub(crate) struct Buffer {
    pub(super) view: Option<Owned<vk::BufferView>>,
    pub(super) handle: Owned<vk::Buffer>,
    allocation: Allocation,
    name: &'static str,
    kind: BufferUsage,
    bytes: u64,
}

/// A place in a buffer.
pub(crate) struct BufferOffset<'a> {
    pub(super) buffer: &'a Buffer,
    /// The offset from the buffer's start, in bytes.
    pub(super) offset: u64,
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
        let (usage, location) = match kind {
            BufferUsage::Texels => (Usage::UNIFORM_TEXEL_BUFFER | copies, MemoryLocation::GpuOnly),
            BufferUsage::Storage => (Usage::STORAGE_BUFFER | copies, MemoryLocation::GpuOnly),
            BufferUsage::Indirect => {
                (Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER, MemoryLocation::GpuOnly)
            }
            BufferUsage::Upload => (
                Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC,
                MemoryLocation::CpuToGpu,
            ),
            BufferUsage::UploadedTexels => (Usage::UNIFORM_TEXEL_BUFFER, MemoryLocation::CpuToGpu),
            BufferUsage::Download => (Usage::TRANSFER_DST, MemoryLocation::GpuToCpu),
        };
        let bytes = bytes.max(1).next_multiple_of(ALIGNMENT);
        let limit = kind.max_bytes(&device.adapter.limits);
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

        let mut buffer = Self { view: None, handle, allocation, name, kind, bytes };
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

    /// The place `offset` bytes from the start.
    pub(crate) fn at(&self, offset: u64) -> BufferOffset<'_> {
        BufferOffset { buffer: self, offset }
    }

    /// A new buffer like this one, of another size.
    pub(crate) fn resized(&self, bytes: u64) -> Result<Self> {
        Self::new(&self.handle.device, self.name, self.kind, bytes)
    }

    /// Makes room for `count` values. The content is lost if the buffer has to grow.
    pub(crate) fn reserve<T>(&mut self, count: usize) -> Result<()> {
        let bytes = (count * size_of::<T>()) as u64;
        if bytes > self.bytes {
            *self = self.resized(bytes)?;
        }
        Ok(())
    }

    /// Puts `values` at the start of a buffer that the host writes, which grows to hold them.
    pub(crate) fn write<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        self.reserve::<T>(values.len())?;
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let mapped = self.allocation.mapped_slice_mut().expect("upload buffers are mapped");
        mapped[..bytes.len()].copy_from_slice(bytes);
        Ok(())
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
        // The least that Vulkan requires.
        let limits = &mut Arc::get_mut(&mut device).unwrap().adapter.limits;
        limits.max_texel_buffer_elements = 1 << 16;
        limits.max_storage_buffer_range = 1 << 27;
        for (kind, most) in
            [(BufferUsage::UploadedTexels, 1 << 20), (BufferUsage::Storage, 1 << 27)]
        {
            assert!(Buffer::new(&device, "atlas", kind, most).is_ok());
            let refused = Buffer::new(&device, "atlas", kind, most + 1);
            assert!(matches!(refused, Err(Error::TooLarge { limit, .. }) if limit == most));
        }
    }
}
