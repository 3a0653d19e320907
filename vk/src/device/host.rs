//! A device that belongs to somebody else.

use std::fmt;

use ash::vk;

/// The Vulkan device of a program that [embeds](crate::Renderer::with_device) a renderer.
///
/// The instance and the device need Vulkan 1.1, and no extension or optional feature.
#[derive(Clone)]
pub struct HostDevice {
    pub(super) instance: ash::Instance,
    pub(super) physical_device: vk::PhysicalDevice,
    pub(super) device: ash::Device,
    pub(super) queue_family: u32,
    pub(super) queue_index: u32,
}

impl HostDevice {
    /// Names a device, and the first queue of a family that can compute.
    pub fn new(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        queue_family: u32,
    ) -> Self {
        let instance = instance.clone();
        let device = device.clone();
        Self { instance, physical_device, device, queue_family, queue_index: 0 }
    }

    /// Has the renderer use another of the family's queues than the first.
    #[must_use]
    pub fn with_queue_index(self, queue_index: u32) -> Self {
        Self { queue_index, ..self }
    }

    /// The instance.
    pub fn instance(&self) -> &ash::Instance {
        &self.instance
    }

    /// The physical device.
    pub fn physical_device(&self) -> vk::PhysicalDevice {
        self.physical_device
    }

    /// The logical device.
    pub fn device(&self) -> &ash::Device {
        &self.device
    }
}

impl fmt::Debug for HostDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HostDevice")
            .field("device", &self.device.handle())
            .field("queue_family", &self.queue_family)
            .field("queue_index", &self.queue_index)
            .finish_non_exhaustive()
    }
}
