//! The frame loop: acquire, record, submit and present. A frame's picture is submitted while the last
//! frame runs, and its overlay once that has finished.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Canvas, surface::Surface, swapchain::Swapchain};
use crate::RendererOptions;
use crate::device::owned::Owned;
use crate::error::{Context, Result};

pub(crate) struct FrameLoop {
    /// The swapchain, with the size that it was asked for. Dropping it waits for the device.
    swapchain: Option<(Swapchain, UVec2)>,
    /// For two frames, of which the first is idle: the commands of the picture and of the overlay.
    commands: [[vk::CommandBuffer; 2]; 2],
    /// Signalled when the last overlay has run, if `is_running`.
    done: Owned<vk::Fence>,
    is_running: bool,
    has_vsync: bool,
    canvas: Canvas,
    surface: Arc<Surface>,
}

/// An image of the window, and commands that are being recorded for it.
pub(crate) struct AcquiredFrame<'a> {
    pub(crate) commands: vk::CommandBuffer,
    pub(crate) image: vk::Image,
    pub(crate) extent: vk::Extent2D,
    number: u32,
    frame_loop: &'a mut FrameLoop,
    /// Goes back to the loop only once the image is shown. Dropping it is the one other way to
    /// give an image back.
    swapchain: (Swapchain, UVec2),
}

impl FrameLoop {
    pub(crate) fn new<W>(window: Arc<W>, options: &RendererOptions) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let surface = Arc::new(Surface::new(window, options.validation)?);
        let device = surface.open_device()?;
        let canvas = Canvas::new(&device, &surface.instance.raw, surface.format(&device)?)?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(canvas.command_pool())
            .command_buffer_count(4);
        // SAFETY: the pool is alive, and frees the buffers.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }
            .context("allocate command buffers")?;
        commands.iter().try_for_each(|&buffer| device.set_name(buffer, "frame"))?;
        let commands = [[commands[0], commands[1]], [commands[2], commands[3]]];
        // SAFETY: the description is valid.
        let done = unsafe { device.raw.create_fence(&Default::default(), None) };
        let done = Owned::new(&device, "frame done", done)?;
        Ok(Self {
            swapchain: None,
            commands,
            done,
            is_running: false,
            has_vsync: options.vsync,
            canvas,
            surface,
        })
    }

    pub(crate) fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Starts a frame for a window of `size`, or gives `None` if the window can show none now.
    pub(crate) fn begin(&mut self, size: UVec2) -> Result<Option<AcquiredFrame<'_>>> {
        if size.min_element() == 0 {
            return Ok(None);
        }
        let kept = self.swapchain.take().filter(|(it, asked)| !it.is_stale && *asked == size);
        let mut swapchain = match kept {
            Some((swapchain, _)) => swapchain,
            None => {
                match self.surface.describe(
                    self.canvas.device(),
                    self.canvas.format(),
                    size,
                    self.has_vsync,
                )? {
                    Some(info) => Swapchain::new(&self.surface, &self.canvas, &info)?,
                    None => return Ok(None),
                }
            }
        };
        let Some(number) = swapchain.acquire()? else {
            self.swapchain = Some((swapchain, size));
            return Ok(None);
        };
        let device = &self.canvas.device().raw;

        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        for commands in self.commands[0] {
            // SAFETY: the buffer is idle. The reset is for one that a failed frame left recording.
            unsafe {
                device
                    .reset_command_buffer(commands, Default::default())
                    .context("reset commands")?;
                device.begin_command_buffer(commands, &once).context("begin commands")?;
            }
        }
        let [commands, _] = self.commands[0];
        let image = swapchain.images[number as usize].raw;
        let extent = swapchain.extent;
        Ok(Some(AcquiredFrame {
            commands,
            image,
            extent,
            number,
            frame_loop: self,
            swapchain: (swapchain, size),
        }))
    }
}

impl AcquiredFrame<'_> {
    /// Submits the commands so far, which must leave the image as a colour attachment. Then waits for
    /// the last frame, so the device has work while the host records the overlay.
    pub(crate) fn submit_picture(&mut self) -> Result<()> {
        let canvas = &self.frame_loop.canvas;
        let device = &canvas.device().raw;
        let buffers = [self.commands];
        let submission = vk::SubmitInfo::default().command_buffers(&buffers);
        // SAFETY: the image is free, and the renderer keeps all else that the commands use.
        unsafe {
            device.end_command_buffer(self.commands).context("end commands")?;
            device
                .queue_submit(canvas.queue(), &[submission], vk::Fence::null())
                .context("submit a frame")?;
        }
        if std::mem::take(&mut self.frame_loop.is_running) {
            let done = [self.frame_loop.done.raw];
            // SAFETY: the fence has been submitted, and is reset only once it is signalled.
            unsafe {
                device.wait_for_fences(&done, true, u64::MAX).context("finish a frame")?;
                device.reset_fences(&done).context("reset a fence")?;
            }
        }
        Ok(())
    }

    /// Calls `overlay` inside the canvas's pass, and shows the image. The picture must have been submitted.
    pub(crate) fn finish<T>(mut self, overlay: impl FnOnce(vk::CommandBuffer) -> T) -> Result<T> {
        let canvas = &self.frame_loop.canvas;
        let [_, commands] = self.frame_loop.commands[0];
        let device = &canvas.device().raw;
        let image = &self.swapchain.0.images[self.number as usize];
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(canvas.render_pass())
            .framebuffer(image.framebuffer.raw)
            .render_area(self.extent.into());
        // SAFETY: the framebuffer was made for the pass.
        unsafe { device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE) };
        let result = overlay(commands);
        let buffers = [commands];
        let signals = [image.drawn.raw];
        let submission =
            vk::SubmitInfo::default().command_buffers(&buffers).signal_semaphores(&signals);
        // SAFETY: the image is free, and nothing that the commands use goes before the next wait.
        unsafe {
            device.cmd_end_render_pass(commands);
            device.end_command_buffer(commands).context("end commands")?;
            device
                .queue_submit(canvas.queue(), &[submission], self.frame_loop.done.raw)
                .context("submit a frame")?;
        }
        self.frame_loop.is_running = true;
        self.frame_loop.commands.reverse();
        self.swapchain.0.present(self.number)?;
        self.frame_loop.swapchain = Some(self.swapchain);
        Ok(result)
    }
}
