//! Chooses a physical device, and notes its limits.

use ash::{khr, vk};
use budwood_shaders::{Descriptor, Kernel, layout::Entry};

use super::instance::{API_VERSION, Instance, is_offered};
use crate::error::{Error, Result};

/// The size that Vulkan allows any storage buffer. For a texel buffer it requires only 1 MiB.
const MIN_BUFFER_BYTES: u64 = 1 << 27;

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
    /// Whether arrays are storage buffers, because its texel buffers are far smaller than those.
    pub(super) has_storage_arrays: bool,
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

    /// The size of the largest array that can be bound.
    pub(super) fn max_array_bytes(&self) -> u64 {
        match self.has_storage_arrays {
            true => self.limits.max_storage_buffer_range.into(),
            false => texel_bytes(&self.limits),
        }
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
        let limits = properties.limits;
        let most = limits.max_per_stage_descriptor_storage_buffers as usize;
        let has_storage_arrays = texel_bytes(&limits) < MIN_BUFFER_BYTES;
        let needed = match has_storage_arrays {
            true => most_bindings(&[Descriptor::Storage, Descriptor::Array]),
            false => most_bindings(&[Descriptor::Storage]),
        };
        if most < needed {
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
            limits,
            largest_allocation: maintenance.max_memory_allocation_size.min(heap.unwrap_or(0) / 2),
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            is_subset: is_offered(&extensions, khr::portability_subset::NAME),
            has_storage_arrays,
            kind: properties.device_type,
        })
    }
}

fn texel_bytes(limits: &vk::PhysicalDeviceLimits) -> u64 {
    // Kernels index texels with a signed integer.
    u64::from(limits.max_texel_buffer_elements.min(i32::MAX as u32)) * size_of::<Entry>() as u64
}

/// The most buffers of some kinds that one kernel binds.
fn most_bindings(kinds: &[Descriptor]) -> usize {
    let count =
        |kernel: &Kernel| kernel.descriptors().filter(|(_, _, it)| kinds.contains(it)).count();
    Kernel::ALL.iter().map(count).fold(0, usize::max)
}
