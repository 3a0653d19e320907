//! The frame loop: acquire, record, submit and present. Each frame is recorded while the last one
//! runs.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Canvas, surface::Surface, swapchain::Swapchain};
use crate::error::{Context, Result};

pub(crate) struct FrameLoop {
    /// The swapchain, with the size that it was asked for. Dropping it waits for the device.
    swapchain: Option<(Swapchain, UVec2)>,
    /// Two command buffers: the first is idle, and the second may be running.
    commands: [vk::CommandBuffer; 2],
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
    pub(crate) fn new<W>(window: Arc<W>, validate: bool) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let surface = Arc::new(Surface::new(window, validate)?);
        let device = surface.open_device()?;
        let canvas = Canvas::new(&device, &surface.instance.raw, surface.format(&device)?)?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(canvas.command_pool())
            .command_buffer_count(2);
        // SAFETY: the pool is alive, and frees the buffers.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }
            .context("allocate command buffers")?;
        commands.iter().try_for_each(|&buffer| device.set_name(buffer, "frame"))?;
        Ok(Self { swapchain: None, commands: [commands[0], commands[1]], canvas, surface })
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
                match self.surface.describe(self.canvas.device(), self.canvas.format(), size)? {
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
        let commands = self.commands[0];
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is idle. The reset is for one that a failed frame left recording.
        unsafe {
            device.reset_command_buffer(commands, Default::default()).context("reset commands")?;
            device.begin_command_buffer(commands, &once).context("begin commands")?;
        }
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
    /// Calls `overlay` inside the canvas's pass, once the last frame has run; then submits and shows
    /// this one. The commands so far must leave the image as a colour attachment.
    pub(crate) fn finish<T>(mut self, overlay: impl FnOnce() -> T) -> Result<T> {
        let canvas = &self.frame_loop.canvas;
        let commands = self.commands;
        let device = &canvas.device().raw;
        let image = &self.swapchain.0.images[self.number as usize];
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(canvas.render_pass())
            .framebuffer(image.framebuffer.raw)
            .render_area(self.extent.into());
        // SAFETY: this thread has the queue, and the framebuffer was made for the pass.
        unsafe {
            device.queue_wait_idle(canvas.queue()).context("finish a frame")?;
            device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
        }
        let result = overlay();
        let buffers = [commands];
        let signals = [image.drawn.raw];
        let submission =
            vk::SubmitInfo::default().command_buffers(&buffers).signal_semaphores(&signals);
        // SAFETY: the image is free, and nothing that the commands use goes before the next wait.
        unsafe {
            device.cmd_end_render_pass(commands);
            device.end_command_buffer(commands).context("end commands")?;
            device
                .queue_submit(canvas.queue(), &[submission], vk::Fence::null())
                .context("submit a frame")?;
        }
        self.frame_loop.commands.reverse();
        self.swapchain.0.present(self.number)?;
        self.frame_loop.swapchain = Some(self.swapchain);
        Ok(result)
    }
}
