//! What any `wgpu` program has: a device, textures to draw into, and a pipeline of its own.

use bevy::tasks::block_on;
use budwood::glam::{Mat4, UVec2};
use wgpu::{BufferUsages, LoadOp, Operations, StoreOp, TextureFormat, TextureUsages};

use crate::Result;
use crate::caster::Caster;

/// Two for each of the steps in `ring.wgsl`, and two more to close the strip.
const RING_VERTICES: u32 = 2 * 256 + 2;

pub(crate) struct Host {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) color: wgpu::Texture,
    pub(crate) depth: wgpu::Texture,
    pipeline: wgpu::RenderPipeline,
    transform: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Host {
    pub(crate) fn new(size: UVec2, flags: wgpu::InstanceFlags) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
        });
        let adapter = block_on(instance.request_adapter(&Default::default()))?;
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
        let texture = |format, usage| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            })
        };
        let color = texture(TextureFormat::Rgba8Unorm, Caster::USAGES | TextureUsages::COPY_SRC);
        let depth = texture(TextureFormat::Depth32Float, Caster::USAGES);

        let pipeline = ring_pipeline(&device);
        let transform = buffer(&device, size_of::<Mat4>() as u32, BufferUsages::UNIFORM);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: transform.as_entire_binding(),
            }],
        });
        Ok(Self { device, queue, color, depth, pipeline, transform, bindings })
    }

    /// Draws a flat ring of radius 1 over what the textures hold.
    pub(crate) fn draw_ring(&self, clip_from_ring: Mat4) {
        self.queue.write_buffer(
            &self.transform,
            0,
            bytemuck::bytes_of(&clip_from_ring.to_cols_array()),
        );
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Operations { load: LoadOp::Load, store: StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.create_view(&Default::default()),
                depth_ops: Some(Operations { load: LoadOp::Load, store: StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..RING_VERTICES, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for the last frame, and gives its bytes. The width must be a multiple of 64.
    pub(crate) fn read_back(&self) -> Result<Vec<u8>> {
        let row = 4 * self.color.width();
        let pixels = buffer(&self.device, row * self.color.height(), BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
        encoder.copy_texture_to_buffer(self.color.as_image_copy(), to, self.color.size());
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        pixels.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        Ok(pixels.get_mapped_range(..).to_vec())
    }
}

fn buffer(device: &wgpu::Device, bytes: u32, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes.into(),
        usage,
        mapped_at_creation: false,
    })
}

fn ring_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("ring.wgsl"));
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::Rgba8Unorm.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
