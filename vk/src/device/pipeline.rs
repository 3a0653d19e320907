//! A kernel, compiled for the device, with a descriptor set for each submission in flight.

use std::{slice, sync::Arc};

use ash::vk;
use budwood_shaders::{Descriptor, Kernel, Switch, layout::Batch};
use parking_lot::Mutex;

use super::{Buffer, Device, owned::Owned};
use crate::error::{Context, Result};

/// The submissions that may be in flight at once. A pipeline has a descriptor set for each.
pub(super) const SLOTS: usize = 2;

pub(crate) struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) kernel: Kernel,
    /// Each with the ids of the buffers that it points at.
    sets: Vec<(vk::DescriptorSet, Mutex<Vec<u64>>)>,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

/// What a pipeline is compiled from.
#[derive(Clone, Copy)]
pub(crate) struct PipelineSource<'a> {
    pub(crate) kernel: Kernel,
    pub(crate) spirv: &'a [u32],
    /// A bit for each switch that is on.
    pub(crate) switches: u32,
    pub(crate) flags: vk::PipelineCreateFlags,
}

impl Pipeline {
    pub(crate) fn new(device: &Arc<Device>, source: PipelineSource<'_>) -> Result<Self> {
        let kernel = source.kernel;
        let name = kernel.name();
        let raw = &device.raw;
        let describe = |(number, _, descriptor)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(descriptor_type(device, descriptor))
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = kernel.descriptors().map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the adapter was chosen for having this many bindings.
        let set_layout =
            Owned::new(device, name, unsafe { raw.create_descriptor_set_layout(&info, None) })?;
        let set_layouts = [set_layout.raw];

        let size = |binding: &vk::DescriptorSetLayoutBinding<'_>| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: SLOTS as u32,
        };
        let sizes: Vec<_> = bindings.iter().map(size).collect();
        let info =
            vk::DescriptorPoolCreateInfo::default().max_sets(SLOTS as u32).pool_sizes(&sizes);
        // SAFETY: the description is valid.
        let pool = Owned::new(device, name, unsafe { raw.create_descriptor_pool(&info, None) })?;
        let each_layout = [set_layout.raw; SLOTS];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(&each_layout);
        // SAFETY: the pool was sized for these sets, and frees them.
        let sets =
            unsafe { raw.allocate_descriptor_sets(&info) }.context("allocate descriptors")?;
        sets.iter().try_for_each(|&set| device.set_name(set, name))?;
        let sets = sets.into_iter().map(|set| (set, Mutex::default())).collect();

        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(size_of::<Batch>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&constants);
        // SAFETY: the set's layout is alive, and every device has 128 bytes of push constants.
        let layout = Owned::new(device, name, unsafe { raw.create_pipeline_layout(&info, None) })?;

        let handle = compile(source, &layout)?;
        Ok(Self { handle, layout, kernel, sets, _pool: pool, _set_layout: set_layout })
    }

    /// A slot's set, in which each of the kernel's bindings points at the whole of a buffer.
    ///
    /// No submission may be using that set with other buffers.
    pub(super) fn bind(&self, slot: usize, buffers: &[Arc<Buffer>]) -> vk::DescriptorSet {
        let device = &self.handle.device;
        let (set, ids) = &self.sets[slot];
        let mut ids = ids.lock();
        ids.resize(buffers.len(), u64::MAX);
        for (((number, _, descriptor), buffer), id) in
            self.kernel.descriptors().zip(buffers).zip(&mut *ids)
        {
            if std::mem::replace(id, buffer.id) == buffer.id {
                continue;
            }
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle.raw)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(*set)
                .dst_binding(number)
                .descriptor_type(descriptor_type(device, descriptor));
            let write = match buffer.view.as_ref().filter(|_| descriptor == Descriptor::Array) {
                Some(view) => write.texel_buffer_view(slice::from_ref(&view.raw)),
                None => write.buffer_info(&whole),
            };
            // SAFETY: the set is idle, and the buffer is alive.
            unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
        }
        *set
    }
}

fn compile(
    PipelineSource { kernel, spirv, switches, flags }: PipelineSource<'_>,
    layout: &Owned<vk::PipelineLayout>,
) -> Result<Owned<vk::Pipeline>> {
    let device = &layout.device;
    let info = vk::ShaderModuleCreateInfo::default().code(spirv);
    // SAFETY: the code is valid SPIR-V for Vulkan 1.1, and needs no optional feature.
    let module =
        Owned::new(device, kernel.name(), unsafe { device.raw.create_shader_module(&info, None) })?;

    let values = Switch::ALL.map(|switch| switches >> switch as u32 & 1);
    let size = size_of::<vk::Bool32>();
    let places = Switch::ALL.map(|switch| vk::SpecializationMapEntry {
        constant_id: switch as u32,
        offset: switch as u32 * size as u32,
        size,
    });
    let switches =
        vk::SpecializationInfo::default().map_entries(&places).data(bytemuck::bytes_of(&values));
    let stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .module(module.raw)
        .name(c"main")
        .specialization_info(&switches);
    let info =
        [vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(layout.raw)];
    // SAFETY: the module and the layout are alive, and a test holds that they agree.
    let created =
        unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &info, None) };
    Owned::new(device, kernel.name(), created.map(|made| made[0]).map_err(|(_, code)| code))
}

fn descriptor_type(device: &Device, descriptor: Descriptor) -> vk::DescriptorType {
    match descriptor {
        Descriptor::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::Storage => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::Array if device.has_storage_arrays() => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::Array => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    }
}
