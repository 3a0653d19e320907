//! The logical device and its memory. Every other object keeps it alive.

use std::{
    ffi::{CStr, CString},
    mem::ManuallyDrop,
    sync::Arc,
};

use ash::{ext, khr, vk};
use gpu_allocator::{
    AllocationSizes, AllocatorDebugSettings,
    vulkan::{Allocator, AllocatorCreateDesc},
};
use parking_lot::Mutex;

use super::{HostDevice, ValidationLog, adapter::Adapter, instance::Instance};
use crate::error::{Context, Error, Result};

/// Small, so that a small scene takes little. A larger buffer gets a block of its own.
const BLOCK_BYTES: u64 = 8 << 20;

pub(crate) struct Device {
    pub(super) raw: ash::Device,
    pub(super) adapter: Adapter,
    pub(super) queue: vk::Queue,
    pub(super) allocator: ManuallyDrop<Mutex<Allocator>>,
    debug_utils: Option<ext::debug_utils::Device>,
    log: ValidationLog,
    /// Absent if the device is a host's, and so not ours to destroy.
    instance: Option<Arc<Instance>>,
}

impl Device {
    /// Opens the best device that there is.
    pub(crate) fn new(validate: bool) -> Result<Arc<Self>> {
        let instance = Arc::new(Instance::new(validate, &[])?);
        let adapter = Adapter::choose(&instance, &|_, _, _| true)?;
        Self::open(instance, adapter, &[], vk::DeviceCreateInfo::default())
    }

    /// Opens one of the instance's devices, with `extensions` and the features that `info` has.
    pub(super) fn open(
        instance: Arc<Instance>,
        adapter: Adapter,
        extensions: &[&CStr],
        info: vk::DeviceCreateInfo<'_>,
    ) -> Result<Arc<Self>> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let subset = adapter.is_subset.then_some(khr::portability_subset::NAME);
        let extensions: Vec<_> =
            extensions.iter().copied().chain(subset).map(CStr::as_ptr).collect();
        let info = info.queue_create_infos(&queues).enabled_extension_names(&extensions);
        // SAFETY: the adapter is this instance's, and offers the queue family.
        let raw = unsafe { instance.raw.create_device(adapter.raw, &info, None) }
            .context("open the device")?;

        let host = HostDevice::new(&instance.raw, adapter.raw, &raw, adapter.queue_family);
        // SAFETY: the device was just made with that queue, and is destroyed only with the result.
        let mut device = unsafe { Self::wrap(&host, adapter) }
            // SAFETY: nothing has been made on the device.
            .inspect_err(|_| unsafe { raw.destroy_device(None) })?;
        device.debug_utils =
            instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        device.log = instance.log.clone();
        device.instance = Some(instance);
        Ok(Arc::new(device))
    }

    /// Works on a host's device.
    ///
    /// # Safety
    ///
    /// That of [`Renderer::with_device`](crate::Renderer::with_device).
    pub(crate) unsafe fn borrow(host: &HostDevice) -> Result<Arc<Self>> {
        let named = |_, family, _| family == host.queue_family;
        let adapter = Adapter::examine(&host.instance, host.physical_device, &named)
            .map_err(Error::NoDriver)?;
        // SAFETY: the caller's.
        unsafe { Self::wrap(host, adapter) }.map(Arc::new)
    }

    /// # Safety
    ///
    /// The device must have the queue, and outlive the result.
    unsafe fn wrap(host: &HostDevice, adapter: Adapter) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: host.instance.clone(),
            device: host.device.clone(),
            physical_device: adapter.raw,
            debug_settings: AllocatorDebugSettings::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(BLOCK_BYTES, BLOCK_BYTES),
        })
        .map_err(|cause| Error::Driver {
            action: "set up its allocator",
            cause: cause.to_string(),
        })?;
        Ok(Self {
            raw: host.device.clone(),
            adapter,
            // SAFETY: the caller's.
            queue: unsafe { host.device.get_device_queue(host.queue_family, host.queue_index) },
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            debug_utils: None,
            log: ValidationLog::default(),
            instance: None,
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether it is the CPU, as lavapipe's is.
    pub(crate) fn is_software(&self) -> bool {
        self.adapter.kind == vk::PhysicalDeviceType::CPU
    }

    pub(crate) fn log(&self) -> &ValidationLog {
        &self.log
    }

    /// The size of the largest tree that can be allocated and bound.
    pub(crate) fn max_tree_bytes(&self) -> u64 {
        self.adapter.largest_allocation.min(self.adapter.max_array_bytes())
    }

    /// The most memory that one purpose should take: half of the device's.
    pub(crate) fn max_allocation_bytes(&self) -> u64 {
        self.adapter.largest_allocation
    }

    /// Whether kernels must read their arrays as storage buffers.
    pub(crate) fn has_storage_arrays(&self) -> bool {
        self.adapter.has_storage_arrays
    }

    /// Whether it runs on Metal, as MoltenVK does. No other kind has only the portability subset.
    pub(crate) fn is_on_metal(&self) -> bool {
        self.adapter.is_subset
    }

    /// The size of the largest storage buffer that can be bound, and read as an array.
    pub(crate) fn max_storage_bytes(&self) -> u64 {
        self.adapter.max_array_bytes().min(self.adapter.limits.max_storage_buffer_range.into())
    }

    /// The memory that all live buffers take.
    pub(crate) fn allocated_bytes(&self) -> u64 {
        self.allocator.lock().generate_report().total_allocated_bytes
    }

    /// The memory that the live buffers of one name take.
    #[cfg(test)]
    pub(crate) fn bytes_named(&self, name: &str) -> u64 {
        let all = self.allocator.lock().generate_report().allocations;
        all.iter().filter(|it| it.name == name).map(|it| it.size).sum()
    }

    /// Names an object of this device for validation messages and debuggers.
    pub(super) fn set_name(&self, object: impl vk::Handle, name: &str) -> Result<()> {
        let (Some(utils), Ok(name)) = (&self.debug_utils, CString::new(name)) else {
            return Ok(());
        };
        let info =
            vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the object was just made on this device, so no other thread has it.
        unsafe { utils.set_debug_utils_object_name(&info) }.context("name an object")
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        for leak in self.allocator.get_mut().generate_report().allocations {
            self.log.report(format!("leaked {} bytes of the {}", leak.size, leak.name));
        }
        // SAFETY: every object holds the device, so all are gone, and with them the queue, which
        // leaves no work pending. The allocator frees its blocks, and is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            if self.instance.is_some() {
                self.raw.destroy_device(None);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use budwood_octree::{Ray, Snapshot, conformance};
    use budwood_world::{Palette, Scene};
    use gpu_allocator::{
        MemoryLocation,
        vulkan::{AllocationCreateDesc, AllocationScheme},
    };

    use super::*;
    use crate::{Renderer, RendererOptions};

    #[test]
    fn the_kernels_for_metal_pass_the_conformance_suites() {
        let mut device = Device::new(true).unwrap();
        Arc::get_mut(&mut device).unwrap().adapter.is_subset = true;
        let mut renderer = Renderer::on(device, RendererOptions::default()).unwrap();
        let mut cast = |voxels: &Snapshot, rays: &[Ray]| {
            let picks =
                renderer.cast(&Scene::new(voxels.clone(), Palette::default()), rays).unwrap();
            Vec::from_iter(picks.into_iter().map(|pick| Some(pick?.hit)))
        };
        conformance::run(&mut cast);
        conformance::run_smooth(&mut cast);
    }

    #[test]
    fn leaked_objects_and_memory_reach_the_log() {
        let device = Device::new(true).unwrap();
        let log = device.log().clone();
        // SAFETY: the description is valid. The fence is never used.
        let fence = unsafe { device.raw.create_fence(&Default::default(), None) }.unwrap();
        device.set_name(fence, "forgotten fence").unwrap();
        let description = AllocationCreateDesc {
            name: "forgotten memory",
            requirements: vk::MemoryRequirements { size: 64, alignment: 16, memory_type_bits: !0 },
            location: MemoryLocation::GpuOnly,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        drop(device.allocator.lock().allocate(&description).unwrap());
        assert_eq!(log.count(), 0);

        drop(device);
        let messages = log.messages().concat();
        assert!(messages.contains("leaked 64 bytes of the forgotten memory"), "{messages}");
        assert!(messages.contains("forgotten fence"), "{messages}");
    }
}
