//! The Vulkan ray caster, with the HUD painted over its picture.

use std::sync::Arc;

use budwood::glam::UVec2;
use budwood::vk::{self, Canvas, Presenter, RendererOptions, ash};
use budwood::world::render::Picture;
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{Options, RenderMode, Renderer, RendererError};
use winit::window::Window;

use super::error::ScreenError;
use crate::explorer::hud::Hud;
use crate::explorer::pacer::{FrameCost, FramePlan};

/// The fields are dropped in order: the presenter waits for the device, the painter then frees what
/// the last frame used, and the canvas keeps the device open until it has.
pub(in crate::explorer) struct GpuScreen {
    presenter: Presenter,
    painter: Renderer<DefaultAllocator>,
    canvas: Canvas,
    /// A new painter has none of an old HUD's textures, so each screen has its own.
    pub(super) hud: Hud,
}

impl GpuScreen {
    pub(super) fn new(window: &Arc<Window>, options: RendererOptions) -> vk::Result<Self> {
        let presenter = Presenter::new(Arc::clone(window), options)?;
        let canvas = presenter.canvas().clone();
        let srgb = [ash::vk::Format::B8G8R8A8_SRGB, ash::vk::Format::R8G8B8A8_SRGB];
        let options =
            Options { srgb_framebuffer: srgb.contains(&canvas.format()), ..Options::default() };
        let host = canvas.host();
        let mode = RenderMode::RenderPass(canvas.render_pass());
        let painter = Renderer::with_default_allocator(
            host.instance(),
            host.physical_device(),
            host.device().clone(),
            mode,
            options,
        );
        Ok(Self { presenter, painter: painter.map_err(hud_error)?, canvas, hud: Hud::new(window) })
    }

    pub(super) fn device_name(&self) -> &str {
        self.presenter.renderer().device_name()
    }

    #[cfg(feature = "shaderc")]
    pub(in crate::explorer) fn reload_shaders(&mut self) -> vk::Result<bool> {
        self.presenter.reload_shaders()
    }

    pub(super) fn show(
        &mut self,
        size: UVec2,
        plan: &FramePlan,
    ) -> Result<Option<FrameCost>, ScreenError> {
        let Self { presenter, painter, canvas, hud } = self;
        presenter.set_ray_budget(plan.ray_budget);
        let paint = |commands, extent| {
            let drawing = &mut hud.drawing;
            for (id, deltas) in drawing.textures.set.drain() {
                for delta in deltas {
                    painter.set_texture(canvas.queue(), canvas.command_pool(), id, &delta)?;
                }
            }
            // The font's is the only texture, and is replaced but never freed.
            drawing.textures.clear();
            painter.cmd_draw(commands, extent, drawing.pixels_per_point, &drawing.primitives)
        };
        let painted =
            presenter.present_with(size, &plan.scene, &plan.camera, &plan.options, paint)?;
        let vk::Stats { frame_ms, rays, samples, gpu_bytes, brightness, .. } =
            presenter.renderer().stats();
        let cost =
            FrameCost { trace_ms: frame_ms, rays, is_late: true, samples, gpu_bytes, brightness };
        Ok(painted.transpose().map_err(hud_error)?.map(|()| cost))
    }

    pub(super) fn capture(&mut self, plan: &FramePlan) -> Result<Picture, ScreenError> {
        let size = plan.options.size;
        let rgba = self.presenter.capture(size, &plan.scene, &plan.camera, &plan.options)?;
        Ok(Picture::new(size, rgba.to_vec(), vec![f32::INFINITY; rgba.len() / 4]))
    }
}

fn hud_error(error: RendererError) -> vk::Error {
    use ash::vk::Result as Code;
    match error {
        RendererError::Vulkan(Code::ERROR_DEVICE_LOST) => vk::Error::DeviceLost,
        RendererError::Vulkan(
            Code::ERROR_OUT_OF_DEVICE_MEMORY | Code::ERROR_OUT_OF_HOST_MEMORY,
        ) => vk::Error::OutOfMemory { need: "draw the HUD".into() },
        other => vk::Error::Driver { action: "draw the HUD", cause: other.to_string() },
    }
}
