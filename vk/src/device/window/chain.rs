//! One frame after another: each is recorded while the last one runs.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Canvas, surface::Surface, swapchain::Swapchain};
use crate::error::{Attempt, Result};

pub(crate) struct Chain {
    /// With the size that it was asked for. Dropping it waits for the device.
    swapchain: Option<(Swapchain, UVec2)>,
    /// The first is idle. The second may be running.
    commands: [vk::CommandBuffer; 2],
    canvas: Canvas,
    surface: Arc<Surface>,
}

/// An image of the window, and commands that are being recorded for it.
pub(crate) struct Frame<'a> {
    pub(crate) commands: vk::CommandBuffer,
    pub(crate) image: vk::Image,
    pub(crate) extent: vk::Extent2D,
    number: u32,
    chain: &'a mut Chain,
    /// Goes back to the chain only once the image is shown. Dropping it is the one other way to
    /// give an image back.
    swapchain: (Swapchain, UVec2),
}

impl Chain {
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
            .attempt("allocate command buffers")?;
        commands.iter().try_for_each(|&buffer| device.set_name(buffer, "frame"))?;
        Ok(Self { swapchain: None, commands: [commands[0], commands[1]], canvas, surface })
    }

    pub(crate) fn canvas(&self) -> &Canvas {
        &self.canvas
    }

    /// Starts a frame for a window of `size`, or gives `None` if the window can show none now.
    pub(crate) fn begin(&mut self, size: UVec2) -> Result<Option<Frame<'_>>> {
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
        let (device, commands) = (&self.canvas.device().raw, self.commands[0]);
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is idle. The reset is for one that a failed frame left recording.
        unsafe {
            device.reset_command_buffer(commands, Default::default()).attempt("reset commands")?;
            device.begin_command_buffer(commands, &once).attempt("begin commands")?;
        }
        let (image, extent) = (swapchain.images[number as usize].raw, swapchain.extent);
        Ok(Some(Frame {
            commands,
            image,
            extent,
            number,
            chain: self,
            swapchain: (swapchain, size),
        }))
    }
}

impl Frame<'_> {
    /// Calls `overlay` inside the canvas's pass, once the last frame has run; then submits and shows
    /// this one. The commands so far must leave the image as a colour attachment.
    pub(crate) fn finish<T>(mut self, overlay: impl FnOnce() -> T) -> Result<T> {
        let (canvas, commands) = (&self.chain.canvas, self.commands);
        let (device, image) =
            (&canvas.device().raw, &self.swapchain.0.images[self.number as usize]);
        let pass = vk::RenderPassBeginInfo::default()
            .render_pass(canvas.render_pass())
            .framebuffer(image.framebuffer.raw)
            .render_area(self.extent.into());
        // SAFETY: this thread has the queue, and the framebuffer was made for the pass.
        unsafe {
            device.queue_wait_idle(canvas.queue()).attempt("finish a frame")?;
            device.cmd_begin_render_pass(commands, &pass, vk::SubpassContents::INLINE);
        }
        let result = overlay();
        let (buffers, signals) = ([commands], [image.drawn.raw]);
        let submission =
            vk::SubmitInfo::default().command_buffers(&buffers).signal_semaphores(&signals);
        // SAFETY: the image is free, and nothing that the commands use goes before the next wait.
        unsafe {
            device.cmd_end_render_pass(commands);
            device.end_command_buffer(commands).attempt("end commands")?;
            device
                .queue_submit(canvas.queue(), &[submission], vk::Fence::null())
                .attempt("submit a frame")?;
        }
        self.chain.commands.reverse();
        self.swapchain.0.present(self.number)?;
        self.chain.swapchain = Some(self.swapchain);
        Ok(result)
    }
}
