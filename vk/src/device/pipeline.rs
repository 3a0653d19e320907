//! A kernel, compiled for the device, with its one descriptor set.

use std::{slice, sync::Arc};

use ash::vk;
use budwood_shaders::{Binding, Descriptor, Kernel, Switch, layout::Batch};

use super::{Buffer, Device, owned::Owned};
use crate::error::{Context, Result};

pub(crate) struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) set: vk::DescriptorSet,
    kernel: Kernel,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Pipeline {
    /// Compiles the SPIR-V of `kernel` with those switches on that `is_on` picks.
    pub(crate) fn new(
        device: &Arc<Device>,
        kernel: Kernel,
        spirv: &[u32],
        is_on: impl Fn(Switch) -> bool,
    ) -> Result<Self> {
        let name = kernel.name();
        let raw = &device.raw;
        let describe = |&binding: &Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding as u32)
                .descriptor_type(descriptor_type(binding))
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = kernel.bindings().iter().map(describe).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the adapter was chosen for having this many bindings.
        let set_layout =
            Owned::new(device, name, unsafe { raw.create_descriptor_set_layout(&info, None) })?;
        let set_layouts = [set_layout.raw];

        let size = |binding: &vk::DescriptorSetLayoutBinding<'_>| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: 1,
        };
        let sizes: Vec<_> = bindings.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the description is valid.
        let pool = Owned::new(device, name, unsafe { raw.create_descriptor_pool(&info, None) })?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(&set_layouts);
        // SAFETY: the pool was sized for this set, and frees it.
        let set =
            unsafe { raw.allocate_descriptor_sets(&info) }.context("allocate descriptors")?[0];
        device.set_name(set, name)?;

        let constants = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(size_of::<Batch>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&constants);
        // SAFETY: the set's layout is alive, and every device has 128 bytes of push constants.
        let layout = Owned::new(device, name, unsafe { raw.create_pipeline_layout(&info, None) })?;

        let handle = compile(kernel, spirv, is_on, &layout)?;
        Ok(Self { handle, layout, set, kernel, _pool: pool, _set_layout: set_layout })
    }

    /// Points each of the kernel's bindings at the whole of a buffer.
    ///
    /// The buffers must live until the pipeline has run, and no recording may have used it yet.
    pub(super) fn bind<'a>(&self, buffer_for: impl Fn(Binding) -> &'a Buffer) {
        for &binding in self.kernel.bindings() {
            let buffer = buffer_for(binding);
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.handle.raw)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(self.set)
                .dst_binding(binding as u32)
                .descriptor_type(descriptor_type(binding));
            let write = match &buffer.view {
                Some(view) => write.texel_buffer_view(slice::from_ref(&view.raw)),
                None => write.buffer_info(&whole),
            };
            // SAFETY: nothing is pending between submissions, and the buffer is alive.
            unsafe { self.handle.device.raw.update_descriptor_sets(&[write], &[]) };
        }
    }
}

fn compile(
    kernel: Kernel,
    spirv: &[u32],
    is_on: impl Fn(Switch) -> bool,
    layout: &Owned<vk::PipelineLayout>,
) -> Result<Owned<vk::Pipeline>> {
    let device = &layout.device;
    let info = vk::ShaderModuleCreateInfo::default().code(spirv);
    // SAFETY: the code is valid SPIR-V for Vulkan 1.1, and needs no optional feature.
    let module =
        Owned::new(device, kernel.name(), unsafe { device.raw.create_shader_module(&info, None) })?;

    let values = Switch::ALL.map(|switch| vk::Bool32::from(is_on(switch)));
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
    let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.raw)];
    // SAFETY: the module and the layout are alive, and a test holds that they agree.
    let created =
        unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &info, None) };
    Owned::new(device, kernel.name(), created.map(|made| made[0]).map_err(|(_, code)| code))
}

fn descriptor_type(binding: Binding) -> vk::DescriptorType {
    match binding.descriptor() {
        Descriptor::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        Descriptor::Storage => vk::DescriptorType::STORAGE_BUFFER,
        Descriptor::Texels => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    }
}
