//! The host's own drawing: one rasterised triangle, tested against a reversed depth image.

use std::io::Cursor;

use budwood::glam::Vec4;
use budwood::vk::ash::{util::read_spv, vk};

use crate::Result;
use crate::host::{Host, extent_of};

pub(crate) struct Triangle<'a> {
    host: &'a Host,
    views: [vk::ImageView; 2],
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl<'a> Triangle<'a> {
    pub(crate) fn new(host: &'a Host) -> Result<Self> {
        let device = &host.device;
        // SAFETY: every description is valid, and every handle is of the host's device.
        unsafe {
            let view = |image, format, aspect| {
                let whole = vk::ImageSubresourceRange::default()
                    .aspect_mask(aspect)
                    .level_count(1)
                    .layer_count(1);
                let info = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format)
                    .subresource_range(whole);
                device.create_image_view(&info, None)
            };
            let views = [
                view(host.color, host.format, vk::ImageAspectFlags::COLOR)?,
                view(host.depth, vk::Format::D32_SFLOAT, vk::ImageAspectFlags::DEPTH)?,
            ];
            let pass = create_pass(host)?;
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass)
                .attachments(&views)
                .width(host.size.x)
                .height(host.size.y)
                .layers(1);
            let framebuffer = device.create_framebuffer(&info, None)?;
            let corners = [vk::PushConstantRange::default()
                .stage_flags(vk::ShaderStageFlags::VERTEX)
                .size(size_of::<[Vec4; 3]>() as u32)];
            let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&corners);
            let layout = device.create_pipeline_layout(&info, None)?;
            let pipeline = create_pipeline(host, pass, layout)?;
            Ok(Self { host, views, pass, framebuffer, layout, pipeline })
        }
    }

    /// Draws over what the images hold, with corners in clip space.
    pub(crate) fn draw(&self, commands: vk::CommandBuffer, corners: [Vec4; 3]) {
        let floats = corners.into_iter().flat_map(|corner| corner.to_array());
        let bytes: Vec<u8> = floats.flat_map(f32::to_ne_bytes).collect();
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass)
            .framebuffer(self.framebuffer)
            .render_area(extent_of(self.host.size).into());
        let device = &self.host.device;
        // SAFETY: the commands are recording, and the images are in the layouts that the pass starts with.
        unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_push_constants(
                commands,
                self.layout,
                vk::ShaderStageFlags::VERTEX,
                0,
                &bytes,
            );
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_render_pass(commands);
        }
    }
}

impl Drop for Triangle<'_> {
    fn drop(&mut self) {
        let device = &self.host.device;
        // SAFETY: the device is idle or lost.
        unsafe {
            device.device_wait_idle().ok();
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_framebuffer(self.framebuffer, None);
            device.destroy_render_pass(self.pass, None);
            self.views.iter().for_each(|&view| device.destroy_image_view(view, None));
        }
    }
}

/// A pass that keeps what both images hold, and leaves the colours ready for copying.
fn create_pass(host: &Host) -> Result<vk::RenderPass> {
    use vk::ImageLayout as Layout;
    let color = vk::AttachmentReference { attachment: 0, layout: Layout::COLOR_ATTACHMENT_OPTIMAL };
    let depth =
        vk::AttachmentReference { attachment: 1, layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL };
    let kept = |format, before, after| {
        vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(before)
            .final_layout(after)
    };
    let attachments = [
        kept(host.format, color.layout, Layout::TRANSFER_SRC_OPTIMAL),
        kept(vk::Format::D32_SFLOAT, depth.layout, depth.layout),
    ];
    let colors = [color];
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&colors)
        .depth_stencil_attachment(&depth)];
    let before_copying = [vk::SubpassDependency::default()
        .dst_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT)
        .src_access_mask(vk::AccessFlags::COLOR_ATTACHMENT_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags::TRANSFER)
        .dst_access_mask(vk::AccessFlags::TRANSFER_READ)];
    let info = vk::RenderPassCreateInfo::default()
        .attachments(&attachments)
        .subpasses(&subpasses)
        .dependencies(&before_copying);
    // SAFETY: the description is valid.
    Ok(unsafe { host.device.create_render_pass(&info, None) }?)
}

fn create_pipeline(
    host: &Host,
    pass: vk::RenderPass,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let stage = |stage, spirv: &[u8]| -> Result<_> {
        let code = read_spv(&mut Cursor::new(spirv))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: the code is valid SPIR-V.
        let module = unsafe { host.device.create_shader_module(&info, None) }?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    };
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, include_bytes!("triangle.vert.spv"))?,
        stage(vk::ShaderStageFlags::FRAGMENT, include_bytes!("triangle.frag.spv"))?,
    ];
    let [width, height] = host.size.as_vec2().to_array();
    let viewports = [vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }];
    let scissors = [extent_of(host.size).into()];
    let opaque = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];

    let vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::GREATER);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: the description is valid, and a pipeline does not need its modules once it is made.
    unsafe {
        let made = host.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        stages.iter().for_each(|stage| host.device.destroy_shader_module(stage.module, None));
        Ok(made.map_err(|(_, code)| code)?[0])
    }
}
