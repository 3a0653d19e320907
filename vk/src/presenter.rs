//! Pictures in a window.

use std::{fmt, sync::Arc};

use ash::vk;
use budwood_world::{
    Scene,
    render::{Camera, Options},
};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::{
    Canvas, Renderer, RendererOptions, Result, Target, device::window::FrameLoop,
    passes::FrameRequest,
};

/// A [`Renderer`] that draws to a window, of any library that has `raw-window-handle` 0.6.
///
/// It follows the window's size, and replaces a swapchain that is out of date. After an error from
/// the device, drop it and make another.
pub struct Presenter {
    /// Dropped first, which waits for the device.
    frame_loop: FrameLoop,
    renderer: Renderer,
    ray_budget: Option<u32>,
}

impl Presenter {
    /// Opens the best device that can draw to `window`, which must have no other presenter.
    ///
    /// Fails with [`Error::NoDriver`](crate::Error::NoDriver) where there is none.
    pub fn new<W>(window: Arc<W>, options: RendererOptions) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let frame_loop = FrameLoop::new(window, &options)?;
        let renderer = Renderer::on(Arc::clone(frame_loop.canvas().device()), options)?;
        Ok(Self { frame_loop, renderer, ray_budget: None })
    }

    /// The renderer, for its name and statistics.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// What an overlay is drawn with.
    pub fn canvas(&self) -> &Canvas {
        self.frame_loop.canvas()
    }

    /// Limits the pixels that each frame traces, as [`Target::with_ray_budget`] does, or lifts the limit.
    pub fn set_ray_budget(&mut self, pixels: Option<u32>) {
        self.ray_budget = pixels;
    }

    /// Traces a picture of `options.size`, and shows it scaled to the window, which is `size` pixels
    /// large. Tells whether it could: a minimised window takes no picture.
    ///
    /// While nothing changes, each call adds a sample, up to `options.samples`.
    pub fn present(
        &mut self,
        size: impl Into<UVec2>,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<bool> {
        Ok(self.present_with(size, scene, camera, options, |_, _| ())?.is_some())
    }

    /// Like [`present`](Self::present), but has `overlay` record its own drawing over the picture, and
    /// gives what that returns. It gets the commands, inside the [canvas](Self::canvas)'s render pass,
    /// and the image's size.
    ///
    /// The last frame has run by then. What this one uses must be kept until the next overlay is
    /// called, or the presenter is dropped.
    pub fn present_with<T>(
        &mut self,
        size: impl Into<UVec2>,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
        overlay: impl FnOnce(vk::CommandBuffer, vk::Extent2D) -> T,
    ) -> Result<Option<T>> {
        let format = self.canvas().format();
        let Some(mut frame) = self.frame_loop.begin(size.into())? else { return Ok(None) };
        let commands = frame.commands;
        let extent = frame.extent;
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        let target = Target::new(frame.image, format, [extent.width, extent.height], layout)?;
        let target = self.ray_budget.into_iter().fold(target, Target::with_ray_budget);
        #[expect(unsafe_code, reason = "the frame vouches for its handles")]
        // SAFETY: the image is as described, and the next line submits the commands to the renderer's queue.
        unsafe { self.renderer.record(commands, scene, camera, options, &target) }?;
        frame.submit_picture()?;
        self.renderer.poll()?;
        frame.finish(|commands| overlay(commands, extent)).map(Some)
    }

    /// Takes up changes to the shaders' source, as [`Renderer::reload_shaders`] does.
    #[cfg(feature = "shaderc")]
    pub fn reload_shaders(&mut self) -> Result<bool> {
        self.renderer.reload_shaders()
    }

    /// The pixels that [`present`](Self::present) would show, as [`Renderer::draw_frame`] gives them.
    /// It waits for any kernel that is still being compiled.
    pub fn capture(
        &mut self,
        size: impl Into<UVec2>,
        scene: &Scene,
        camera: &Camera,
        options: &Options,
    ) -> Result<&[u8]> {
        self.renderer.begin().capture(FrameRequest { scene, camera, options }, size.into())
    }
}

impl fmt::Debug for Presenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Presenter").field("renderer", &self.renderer).finish_non_exhaustive()
    }
}
