//! A swapchain, with a framebuffer and a semaphore for each image.

use std::sync::Arc;

use ash::{khr, vk};

use super::{Canvas, surface::Surface};
use crate::device::{Device, owned::Owned};
use crate::error::{Context, Result};

pub(super) struct Swapchain {
    pub(super) images: Vec<SwapchainImage>,
    pub(super) extent: vk::Extent2D,
    /// Whether the window has asked for a new one.
    pub(super) is_stale: bool,
    raw: vk::SwapchainKHR,
    calls: khr::swapchain::Device,
    acquired: Owned<vk::Fence>,
    _surface: Arc<Surface>,
}

pub(super) struct SwapchainImage {
    pub(super) raw: vk::Image,
    pub(super) framebuffer: Owned<vk::Framebuffer>,
    /// Each image has its own, since only getting the image back shows that the wait on it is over.
    pub(super) drawn: Owned<vk::Semaphore>,
    _view: Owned<vk::ImageView>,
}

impl Swapchain {
    /// The surface must have no other, and `info` must be its description.
    pub(super) fn new(
        surface: &Arc<Surface>,
        canvas: &Canvas,
        info: &vk::SwapchainCreateInfoKHR<'_>,
    ) -> Result<Self> {
        let device = canvas.device();
        // SAFETY: the description is valid.
        let acquired = Owned::new(device, "image acquired", unsafe {
            device.raw.create_fence(&Default::default(), None)
        })?;
        let calls = khr::swapchain::Device::new(&surface.instance.raw, &device.raw);
        // SAFETY: the description keeps to the surface's limits.
        let raw = unsafe { calls.create_swapchain(info, None) }.context("create a swapchain")?;
        let extent = info.image_extent;
        let _surface = Arc::clone(surface);
        let mut swapchain =
            Self { images: Vec::new(), extent, is_stale: false, raw, calls, acquired, _surface };
        // SAFETY: the swapchain is alive.
        for image in unsafe { swapchain.calls.get_swapchain_images(raw) }
            .context("list the window's images")?
        {
            swapchain.images.push(SwapchainImage::new(canvas, image, extent)?);
        }
        Ok(swapchain)
    }

    /// Waits until an image is free, and gives its number; or gives `None` if there will be none soon.
    pub(super) fn acquire(&mut self) -> Result<Option<u32>> {
        // A hidden window may never get one.
        const TIMEOUT_NS: u64 = 100_000_000;
        let device = &self.acquired.device.raw;
        let fence = self.acquired.raw;
        // SAFETY: the fence is reset and idle, and no other image is held.
        let acquired = unsafe {
            self.calls.acquire_next_image(self.raw, TIMEOUT_NS, vk::Semaphore::null(), fence)
        };
        let (number, is_stale) = match acquired {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(None),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => (None, true),
            other => other
                .map(|(number, is_stale)| (Some(number), is_stale))
                .context("get an image of the window")?,
        };
        self.is_stale |= is_stale;
        if number.is_some() {
            // SAFETY: the fence was just handed to the swapchain, and is reset only once signalled.
            unsafe {
                device
                    .wait_for_fences(&[fence], true, u64::MAX)
                    .and_then(|()| device.reset_fences(&[fence]))
            }
            .context("wait for an image of the window")?;
        }
        Ok(number)
    }

    /// Shows an acquired image, once work that has been submitted signals that it is drawn.
    pub(super) fn present(&mut self, number: u32) -> Result<()> {
        let waits = [self.images[number as usize].drawn.raw];
        let swapchains = [self.raw];
        let numbers = [number];
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&numbers);
        // SAFETY: the queue can present here, and this thread has it.
        self.is_stale |= match unsafe { self.calls.queue_present(self.device().queue, &info) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => true,
            other => other.context("show an image")?,
        };
        Ok(())
    }

    fn device(&self) -> &Device {
        &self.acquired.device
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: after the wait nothing uses the images. It fails only on a lost device, where
        // nothing does either.
        unsafe {
            _ = self.device().raw.device_wait_idle();
            self.images.clear();
            self.calls.destroy_swapchain(self.raw, None);
        }
    }
}

impl SwapchainImage {
    fn new(canvas: &Canvas, raw: vk::Image, extent: vk::Extent2D) -> Result<Self> {
        let device = canvas.device();
        let name = "window";
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(canvas.format())
            .subresource_range(range);
        // SAFETY: the image has this format, and outlives the view.
        let view = Owned::new(device, name, unsafe { device.raw.create_image_view(&info, None) })?;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(canvas.render_pass())
            .attachments(std::slice::from_ref(&view.raw))
            .width(extent.width)
            .height(extent.height)
            .layers(1);
        // SAFETY: the view suits the pass, and outlives the framebuffer.
        let framebuffer =
            Owned::new(device, name, unsafe { device.raw.create_framebuffer(&info, None) })?;
        // SAFETY: the description is valid.
        let drawn = Owned::new(device, name, unsafe {
            device.raw.create_semaphore(&Default::default(), None)
        })?;
        Ok(Self { raw, framebuffer, drawn, _view: view })
    }
}
