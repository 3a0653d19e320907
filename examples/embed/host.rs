//! What any Vulkan program has: a device, a queue, and images to draw into.

use std::ffi::c_void;
use std::sync::Mutex;

use budwood::glam::UVec2;
use budwood::vk::ash::{self, ext, vk};

use crate::Result;

/// What validation has found, on any host.
pub(crate) static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(crate) struct Host {
    pub(crate) instance: ash::Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) device: ash::Device,
    pub(crate) family: u32,
    pub(crate) size: UVec2,
    pub(crate) format: vk::Format,
    pub(crate) color: vk::Image,
    pub(crate) depth: vk::Image,
    pool: vk::CommandPool,
    /// Where the colours are copied for reading.
    pixels: vk::Buffer,
    /// Of the two images and the buffer.
    memories: [vk::DeviceMemory; 3],
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Host {
    pub(crate) fn new(size: UVec2, format: vk::Format, validates: bool) -> Result<Self> {
        // SAFETY: every description is valid, and every handle is of this instance or device.
        unsafe {
            let entry = ash::Entry::load()?;
            let (instance, messenger) = create_instance(&entry, validates)?;
            let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
            let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|it| it.queue_flags.contains(needed));
            let family = family.ok_or("no queue can both draw and compute")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let device = instance.create_device(physical, &info, None)?;
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = device.create_command_pool(&info, None)?;

            let kinds = instance.get_physical_device_memory_properties(physical);
            let allocate = |needs: vk::MemoryRequirements, flags| -> Result<_> {
                let mut kinds = (0..).zip(kinds.memory_types_as_slice());
                let kind = kinds.find(|(index, kind)| {
                    needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
                });
                let info = vk::MemoryAllocateInfo::default()
                    .allocation_size(needs.size)
                    .memory_type_index(kind.ok_or("no such memory")?.0);
                Ok(device.allocate_memory(&info, None)?)
            };
            let image = |format, usage| -> Result<_> {
                let info = vk::ImageCreateInfo::default()
                    .image_type(vk::ImageType::TYPE_2D)
                    .format(format)
                    .extent(extent_of(size).into())
                    .mip_levels(1)
                    .array_layers(1)
                    .samples(vk::SampleCountFlags::TYPE_1)
                    .usage(usage | vk::ImageUsageFlags::TRANSFER_DST);
                let image = device.create_image(&info, None)?;
                let memory = allocate(
                    device.get_image_memory_requirements(image),
                    vk::MemoryPropertyFlags::DEVICE_LOCAL,
                )?;
                device.bind_image_memory(image, memory, 0)?;
                Ok((image, memory))
            };
            use vk::ImageUsageFlags as Usage;
            let (color, color_memory) =
                image(format, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
            let (depth, depth_memory) =
                image(vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT)?;

            let info = vk::BufferCreateInfo::default()
                .size(4 * u64::from(size.element_product()))
                .usage(vk::BufferUsageFlags::TRANSFER_DST);
            let pixels = device.create_buffer(&info, None)?;
            let mappable =
                vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = allocate(device.get_buffer_memory_requirements(pixels), mappable)?;
            device.bind_buffer_memory(pixels, memory, 0)?;

            let memories = [color_memory, depth_memory, memory];
            Ok(Self {
                instance,
                physical,
                device,
                family,
                size,
                format,
                color,
                depth,
                pool,
                pixels,
                memories,
                messenger,
                entry,
            })
        }
    }

    /// Submits what `record` records, unless it fails.
    pub(crate) fn submit(&self, record: impl FnOnce(vk::CommandBuffer) -> Result) -> Result {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        // SAFETY: the command buffer is new, and lives as long as its pool.
        unsafe {
            let commands = self.device.allocate_command_buffers(&info)?;
            self.device.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0])?;
            self.device.end_command_buffer(commands[0])?;
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            let queue = self.device.get_device_queue(self.family, 0);
            Ok(self.device.queue_submit(queue, &[submission], vk::Fence::null())?)
        }
    }

    /// Waits for the last frame, and gives its bytes.
    pub(crate) fn read_back(&self) -> Result<Vec<u8>> {
        let layer = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let whole = vk::BufferImageCopy::default()
            .image_subresource(layer)
            .image_extent(extent_of(self.size).into());
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let device = &self.device;
        let memory = self.memories[2];
        // SAFETY: a frame has left the image ready for copying, and the buffer is as large.
        unsafe {
            self.submit(|commands| {
                use vk::PipelineStageFlags as Stage;
                device.cmd_copy_image_to_buffer(
                    commands,
                    self.color,
                    vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                    self.pixels,
                    &[whole],
                );
                device.cmd_pipeline_barrier(
                    commands,
                    Stage::TRANSFER,
                    Stage::HOST,
                    Default::default(),
                    &[to_host],
                    &[],
                    &[],
                );
                Ok(())
            })?;
            device.device_wait_idle()?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes =
                std::slice::from_raw_parts(start.cast(), 4 * self.size.element_product() as usize)
                    .to_vec();
            device.unmap_memory(memory);
            Ok(bytes)
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let device = &self.device;
        // SAFETY: all that borrows the host is gone, and the device is idle or lost.
        unsafe {
            device.device_wait_idle().ok();
            device.destroy_command_pool(self.pool, None);
            device.destroy_buffer(self.pixels, None);
            device.destroy_image(self.color, None);
            device.destroy_image(self.depth, None);
            self.memories.iter().for_each(|&memory| device.free_memory(memory, None));
            device.destroy_device(None);
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

pub(crate) fn extent_of(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

fn create_instance(
    entry: &ash::Entry,
    validates: bool,
) -> Result<(ash::Instance, Option<vk::DebugUtilsMessengerEXT>)> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    if !validates {
        // SAFETY: the description is valid.
        return Ok((unsafe { entry.create_instance(&info, None) }?, None));
    }
    let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
    let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
    let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
    let info = info
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions)
        .push_next(&mut features);
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    let reports = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(complain));
    // SAFETY: the descriptions are valid.
    unsafe {
        let instance = entry.create_instance(&info, None)?;
        let messenger = ext::debug_utils::Instance::new(entry, &instance)
            .create_debug_utils_messenger(&reports, None)?;
        Ok((instance, Some(messenger)))
    }
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer's data is valid during the call.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    if let Ok(mut complaints) = COMPLAINTS.lock() {
        complaints.push(message.to_string_lossy().into_owned());
    }
    vk::FALSE
}
