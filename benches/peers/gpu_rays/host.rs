//! The least Vulkan that can time the peer's kernel.
//!
//! Everything lives until the process ends, so nothing is destroyed.

use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use ash::vk;
use glam::{UVec2, Vec3, Vec4};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};

const GROUP_SIDE: u32 = 8;
const GROUP_RAYS: usize = 64;
/// The grid as a storage buffer, the grid as texels, the depths, and a list of rays.
const BINDINGS: [vk::DescriptorType; 4] = [
    vk::DescriptorType::STORAGE_BUFFER,
    vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    vk::DescriptorType::STORAGE_BUFFER,
    vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
];

/// The eye, the direction ahead, and its change for a pixel to the right and a pixel down.
pub type Constants = [Vec4; 4];

/// A device with a grid on it.
pub struct Host {
    gpu: Gpu,
    size: UVec2,
    /// The rays in the list. With none, the depths are a picture's.
    rays: usize,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    depths: vk::Buffer,
    download: (vk::Buffer, Allocation),
}

impl Host {
    /// There may be as many `rays` as a picture of `size` has pixels.
    pub fn new(device_name: &str, grid: &[u8], size: UVec2, rays: &[[Vec3; 2]]) -> Result<Self> {
        let mut gpu = Gpu::open(device_name)?;
        let depth_bytes = size.element_product() as usize * size_of::<f32>();
        let on_device = gpu.upload(grid)?;
        // The last workgroup, and an empty list, are filled up with a ray that is not read back.
        let mut texels =
            Vec::from_iter(rays.as_flattened().iter().map(|it| it.extend(0.0).to_array()));
        texels.resize(2 * rays.len().max(1).next_multiple_of(GROUP_RAYS), [1e9; 4]);
        let list = gpu.upload(bytemuck::cast_slice(&texels))?;
        let (depths, _) = gpu.buffer(depth_bytes, MemoryLocation::GpuOnly)?;
        let download = gpu.buffer(depth_bytes, MemoryLocation::GpuToCpu)?;

        let stage = vk::ShaderStageFlags::COMPUTE;
        let bindings = [0, 1, 2, 3].map(|binding| vk::DescriptorSetLayoutBinding {
            binding,
            descriptor_type: BINDINGS[binding as usize],
            descriptor_count: 1,
            stage_flags: stage,
            ..Default::default()
        });
        let sizes = BINDINGS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        let constants = [vk::PushConstantRange {
            stage_flags: stage,
            offset: 0,
            size: size_of::<Constants>() as u32,
        }];
        let device = &gpu.device;
        // SAFETY: every description is valid, and refers to objects that are never destroyed.
        let (layout, set) = unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
            let set = device.allocate_descriptor_sets(&info)?[0];

            let info = vk::BufferViewCreateInfo::default()
                .buffer(on_device)
                .format(vk::Format::R32_UINT)
                .range(vk::WHOLE_SIZE);
            let view = [device.create_buffer_view(&info, None)?];
            let info = info.buffer(list).format(vk::Format::R32G32B32A32_SFLOAT);
            let list = [device.create_buffer_view(&info, None)?];
            let [grid, depths] = [on_device, depths].map(|buffer| {
                [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }]
            });
            let write = |binding: u32| {
                vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .descriptor_type(BINDINGS[binding as usize])
            };
            let writes = [
                write(0).buffer_info(&grid),
                write(1).texel_buffer_view(&view),
                write(2).buffer_info(&depths),
                write(3).texel_buffer_view(&list),
            ];
            device.update_descriptor_sets(&writes, &[]);
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            (device.create_pipeline_layout(&info, None)?, set)
        };
        Ok(Self { gpu, size, rays: rays.len(), layout, set, depths, download })
    }

    pub fn pipeline(&self, spirv: &[u32]) -> Result<vk::Pipeline> {
        let device = &self.gpu.device;
        // SAFETY: the code comes from the compiler, and has this layout.
        unsafe {
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
            let stage =
                vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage.module(module).name(c"main"));
            let made = device.create_compute_pipelines(
                vk::PipelineCache::null(),
                &[info.layout(self.layout)],
                None,
            );
            Ok(made.map_err(|(_, code)| code)?[0])
        }
    }

    /// The depths of a picture or of the list, and the seconds that the dispatch took by the device's clock.
    pub fn trace(&self, pipeline: vk::Pipeline, constants: Constants) -> Result<(&[f32], f64)> {
        let compute = vk::PipelineBindPoint::COMPUTE;
        let (count, groups) = match self.rays {
            0 => (self.size.element_product() as usize, self.size / GROUP_SIDE),
            rays => (rays, UVec2::new(rays.div_ceil(GROUP_RAYS) as u32, 1)),
        };
        let constants = constants.map(|vector| vector.to_array());
        // SAFETY: the pipeline has this layout, and there is a depth for each invocation.
        let seconds = self.gpu.run(|device, commands| unsafe {
            device.cmd_bind_pipeline(commands, compute, pipeline);
            device.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &[self.set], &[]);
            let bytes = bytemuck::bytes_of(&constants);
            device.cmd_push_constants(
                commands,
                self.layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                bytes,
            );
            device.cmd_dispatch(commands, groups.x, groups.y, 1);
        })?;
        let bytes = count * size_of::<f32>();
        self.gpu.copy(self.depths, self.download.0, bytes)?;
        let mapped = self.download.1.mapped_slice().context("unmapped memory")?;
        Ok((bytemuck::cast_slice(&mapped[..bytes]), seconds))
    }
}

struct Gpu {
    device: ash::Device,
    allocator: ManuallyDrop<Allocator>,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    timestamps: vk::QueryPool,
    tick_seconds: f64,
}

impl Gpu {
    fn open(name: &str) -> Result<Self> {
        // SAFETY: every description is valid, and the library is never unloaded.
        unsafe {
            let entry = ManuallyDrop::new(ash::Entry::load()?);
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let instance = entry.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            )?;
            let devices = instance.enumerate_physical_devices()?.into_iter();
            let (physical_device, properties) = devices
                .map(|device| (device, instance.get_physical_device_properties(device)))
                .find(|(_, found)| {
                    found.device_name_as_c_str().is_ok_and(|found| found.to_string_lossy() == name)
                })
                .with_context(|| format!("no device is named {name}"))?;
            let families = instance.get_physical_device_queue_family_properties(physical_device);
            let family = families.iter().position(|f| {
                f.queue_flags.contains(vk::QueueFlags::COMPUTE) && f.timestamp_valid_bits > 0
            });
            let family = family.context("no compute queue has timestamps")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let device = instance.create_device(
                physical_device,
                &vk::DeviceCreateInfo::default().queue_create_infos(&queues),
                None,
            )?;

            let reset = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(reset),
                None,
            )?;
            let one =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let two = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(2);
            Ok(Self {
                allocator: ManuallyDrop::new(Allocator::new(&AllocatorCreateDesc {
                    instance,
                    device: device.clone(),
                    physical_device,
                    debug_settings: Default::default(),
                    buffer_device_address: false,
                    allocation_sizes: Default::default(),
                })?),
                queue: device.get_device_queue(family, 0),
                commands: device.allocate_command_buffers(&one)?[0],
                timestamps: device.create_query_pool(&two, None)?,
                tick_seconds: f64::from(properties.limits.timestamp_period) * 1e-9,
                device,
            })
        }
    }

    fn buffer(
        &mut self,
        bytes: usize,
        location: MemoryLocation,
    ) -> Result<(vk::Buffer, Allocation)> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        // SAFETY: the memory is made for the buffer's requirements, and is never freed.
        unsafe {
            let buffer = self.device.create_buffer(
                &vk::BufferCreateInfo::default().size(bytes as u64).usage(usage),
                None,
            )?;
            let allocation = self.allocator.allocate(&AllocationCreateDesc {
                name: "peer",
                requirements: self.device.get_buffer_memory_requirements(buffer),
                location,
                linear: true,
                allocation_scheme: AllocationScheme::DedicatedBuffer(buffer),
            })?;
            self.device.bind_buffer_memory(buffer, allocation.memory(), allocation.offset())?;
            Ok((buffer, allocation))
        }
    }

    /// A buffer in the device's own memory.
    fn upload(&mut self, bytes: &[u8]) -> Result<vk::Buffer> {
        let (staging, mut mapped) = self.buffer(bytes.len(), MemoryLocation::CpuToGpu)?;
        let (on_device, _) = self.buffer(bytes.len(), MemoryLocation::GpuOnly)?;
        mapped.mapped_slice_mut().context("unmapped memory")?[..bytes.len()].copy_from_slice(bytes);
        self.copy(staging, on_device, bytes.len()).map(|_| on_device)
    }

    fn copy(&self, from: vk::Buffer, to: vk::Buffer, bytes: usize) -> Result<f64> {
        let part = [vk::BufferCopy::default().size(bytes as u64)];
        // SAFETY: callers pass buffers of at least this size.
        self.run(|device, commands| unsafe { device.cmd_copy_buffer(commands, from, to, &part) })
    }

    /// Runs commands to their end, makes all that they wrote visible, and returns their seconds.
    fn run(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<f64> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let device = &self.device;
        let commands = self.commands;
        let timestamps = self.timestamps;
        let written = vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE);
        let written = [written.dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        let all = Stage::ALL_COMMANDS;
        let mut ticks = [0u64; 2];
        // SAFETY: the queue is idle between calls.
        unsafe {
            device.begin_command_buffer(commands, &Default::default())?;
            device.cmd_reset_query_pool(commands, timestamps, 0, 2);
            device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, timestamps, 0);
            record(device, commands);
            device.cmd_pipeline_barrier(
                commands,
                all,
                all | Stage::HOST,
                Default::default(),
                &written,
                &[],
                &[],
            );
            device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, timestamps, 1);
            device.end_command_buffer(commands)?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.get_query_pool_results(
                timestamps,
                0,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )?;
        }
        Ok((ticks[1] - ticks[0]) as f64 * self.tick_seconds)
    }
}
