//! Budwood's renderer on a `wgpu` device.

#![expect(unsafe_code, reason = "`as_hal` hands out raw handles")]

use budwood::glam::Mat4;
use budwood::vk::ash::vk::{Format, Image, ImageLayout};
use budwood::vk::{HostDevice, Renderer, RendererOptions, Target};
use budwood::world::Scene;
use budwood::world::render::{Camera, Options};
use wgpu::hal::api::Vulkan;
use wgpu::{Device, Queue, Texture, TextureFormat, TextureUsages, TextureView};

use crate::Result;

const NOT_VULKAN: &str = "the ray caster needs wgpu's Vulkan backend";

/// Draws voxels into a colour and a depth texture.
pub(crate) struct Caster {
    // Fields are dropped in order. The renderer waits for its frames, and needs all the others until then.
    renderer: Renderer,
    target: Target,
    views: [TextureView; 2],
    queue: Queue,
    device: Device,
}

impl Caster {
    /// The usages that both textures need.
    pub(crate) const USAGES: TextureUsages =
        TextureUsages::COPY_DST.union(TextureUsages::RENDER_ATTACHMENT);

    /// The textures must be of this device, and no other thread may use the queue during any call here.
    pub(crate) fn new(
        device: &Device,
        queue: &Queue,
        color: &Texture,
        depth: &Texture,
        projection: Mat4,
    ) -> Result<Self> {
        let fits = |it: &Texture, format| {
            it.format() == format && it.usage().contains(Self::USAGES) && it.size() == color.size()
        };
        if !fits(color, TextureFormat::Rgba8Unorm) || !fits(depth, TextureFormat::Depth32Float) {
            return Err("the textures must be Rgba8Unorm and Depth32Float, of one size, with Caster::USAGES".into());
        }
        // SAFETY: the handles belong together, and this keeps them alive for as long as the renderer.
        let renderer = unsafe {
            let raw = device.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?;
            let instance = raw.shared_instance().raw_instance();
            let host = HostDevice::new(
                instance,
                raw.raw_physical_device(),
                raw.raw_device(),
                raw.queue_family_index(),
            );
            Renderer::with_device(
                &host.with_queue_index(raw.queue_index()),
                RendererOptions::default(),
            )?
        };
        // The renderer leaves both images in the layouts in which `wgpu` believes that a pass left them.
        let size = [color.width(), color.height()];
        let target = Target::new(
            image_of(color)?,
            Format::R8G8B8A8_UNORM,
            size,
            ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        )?
        .with_depth(
            image_of(depth)?,
            projection,
            ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        );
        let views = [color, depth].map(|texture| texture.create_view(&Default::default()));
        Ok(Self { renderer, target, views, queue: queue.clone(), device: device.clone() })
    }

    /// Submits a frame, and does not wait for it. A pass that is submitted next can load both textures.
    pub(crate) fn draw(&mut self, scene: &Scene, camera: &Camera, options: &Options) -> Result {
        self.claim_textures();
        // SAFETY: the target describes the textures, which the views keep alive.
        Ok(unsafe { self.renderer.submit(scene, camera, options, &self.target) }?)
    }

    /// The samples that each pixel has, while nothing moves.
    pub(crate) fn samples(&self) -> u32 {
        self.renderer.stats().samples
    }

    /// Submits an empty pass over both textures. `wgpu` sees nothing of the renderer's work: without
    /// this it would zero them at their first use, and later take them to be in other layouts.
    fn claim_textures(&self) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let [color, depth] = &self.views;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: color,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        self.queue.submit([encoder.finish()]);
    }
}

fn image_of(texture: &Texture) -> Result<Image> {
    // SAFETY: the image is only drawn into, and never destroyed.
    Ok(unsafe { texture.as_hal::<Vulkan>().ok_or(NOT_VULKAN)?.raw_handle() })
}
