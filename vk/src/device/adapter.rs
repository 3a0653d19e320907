//! Chooses a physical device, and notes its limits.

use ash::{khr, vk};
use budwood_shaders::{Descriptor, Kernel};

use super::instance::{API_VERSION, Instance, is_offered};
use crate::error::{Error, Result};

/// Whether a device's queue family, given by its index and abilities, is wanted.
pub(super) type QueueFilter<'a> = &'a dyn Fn(vk::PhysicalDevice, u32, vk::QueueFlags) -> bool;

pub(super) struct Adapter {
    pub(super) raw: vk::PhysicalDevice,
    pub(super) name: String,
    pub(super) limits: vk::PhysicalDeviceLimits,
    /// The largest single allocation that can be hoped for: it leaves half the memory to others.
    pub(super) largest_allocation: u64,
    pub(super) queue_family: u32,
    /// The valid bits in a timestamp, or 0 if the queue has none.
    pub(super) timestamp_bits: u32,
    /// Whether it implements only the portability subset, which must then be enabled.
    pub(super) is_subset: bool,
    pub(super) kind: vk::PhysicalDeviceType,
}

impl Adapter {
    /// The first of the fastest kind of device that can run the kernels, on a queue family that
    /// `accepts`.
    pub(super) fn choose(instance: &Instance, accepts: QueueFilter) -> Result<Self> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }
            .map_err(|code| Error::NoDriver(format!("no driver found a device ({code:?})")))?;
        let mut refusals = Vec::new();
        let usable = devices.into_iter().filter_map(|raw| {
            Self::examine(&instance.raw, raw, accepts).map_err(|reason| refusals.push(reason)).ok()
        });
        usable.min_by_key(Self::rank).ok_or_else(|| match refusals.is_empty() {
            true => Error::NoDriver("no driver found a device".into()),
            false => Error::NoDriver(refusals.join("; ")),
        })
    }

    fn rank(&self) -> u8 {
        match self.kind {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            vk::PhysicalDeviceType::CPU => 3,
            _ => 2,
        }
    }

    /// Fails with the reason why the device will not do.
    pub(super) fn examine(
        instance: &ash::Instance,
        raw: vk::PhysicalDevice,
        accepts: QueueFilter,
    ) -> Result<Self, String> {
        // SAFETY: `raw` came from this instance.
        let (properties, memory, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw),
            )
        };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        if properties.api_version < API_VERSION {
            return Err(format!("{name} has only Vulkan 1.0, and 1.1 is needed"));
        }
        let most = properties.limits.max_per_stage_descriptor_storage_buffers;
        let needed = storage_buffers();
        if (most as usize) < needed {
            return Err(format!("{name} binds {most} storage buffers, and {needed} are needed"));
        }
        let (queue_family, family) = (0..)
            .zip(&families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .find(|(index, family)| accepts(raw, *index, family.queue_flags))
            .ok_or_else(|| format!("{name} has no suitable compute queue"))?;
        let extensions =
            extensions.map_err(|code| format!("{name} lists no extensions: {code:?}"))?;

        let mut maintenance = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut maintenance);
        // SAFETY: the instance and the device both have Vulkan 1.1.
        unsafe { instance.get_physical_device_properties2(raw, &mut chain) };
        let local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let heap = memory.memory_heaps_as_slice().iter().filter(local).map(|heap| heap.size).max();

        Ok(Self {
            raw,
            name: name.into_owned(),
            limits: properties.limits,
            largest_allocation: maintenance.max_memory_allocation_size.min(heap.unwrap_or(0) / 2),
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            is_subset: is_offered(&extensions, khr::portability_subset::NAME),
            kind: properties.device_type,
        })
    }
}

/// The most storage buffers that one kernel binds.
fn storage_buffers() -> usize {
    let count = |kernel: Kernel| {
        kernel.bindings().iter().filter(|b| b.descriptor() == Descriptor::Storage).count()
    };
    Kernel::ALL.into_iter().map(count).fold(0, usize::max)
}
