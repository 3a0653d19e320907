//! A window as Vulkan sees it, and the device that can draw to it.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::device::{Device, adapter::Adapter, instance::Instance};
use crate::error::{Context, Error, Result};
use crate::target::Target;

/// The picture is copied in, and an overlay drawn on it.
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_DST.as_raw() | vk::ImageUsageFlags::COLOR_ATTACHMENT.as_raw(),
);

pub(super) struct Surface {
    raw: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    pub(super) instance: Arc<Instance>,
    /// Keeps the window open for as long as Vulkan knows of it.
    _window: Arc<dyn Send + Sync>,
}

impl Surface {
    pub(super) fn new<W>(window: Arc<W>, validate: bool) -> Result<Self>
    where
        W: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static,
    {
        let gone = |cause: HandleError| Error::Driver {
            action: "reach the window",
            cause: cause.to_string(),
        };
        let display = window.display_handle().map_err(gone)?.as_raw();
        let handle = window.window_handle().map_err(gone)?.as_raw();
        let extensions = ash_window::enumerate_required_extensions(display)
            .map_err(|_| Error::NoDriver("Vulkan does not know this kind of window".into()))?;
        let instance = Arc::new(Instance::new(validate, extensions)?);
        // SAFETY: the instance has the extensions, and the surface keeps it and the window alive.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }
        .context("create a surface")?;
        let calls = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, calls, instance, _window: window })
    }

    /// Opens the best device that can compute, draw and present here, all on one queue.
    pub(super) fn open_device(&self) -> Result<Arc<Device>> {
        let adapter = Adapter::choose(&self.instance, &|device, family, abilities| {
            // SAFETY: the device and the surface are of one instance, and the device has the family.
            let presents =
                unsafe { self.calls.get_physical_device_surface_support(device, family, self.raw) };
            abilities.contains(vk::QueueFlags::GRAPHICS) && presents == Ok(true)
        })?;
        Device::open(
            Arc::clone(&self.instance),
            adapter,
            &[khr::swapchain::NAME],
            Default::default(),
        )
    }

    pub(super) fn format(&self, device: &Device) -> Result<vk::Format> {
        // SAFETY: the device can present here.
        let offered =
            unsafe { self.calls.get_physical_device_surface_formats(device.adapter.raw, self.raw) }
                .context("list the window's formats")?;
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let is_offered =
            |&format: &vk::Format| offered.contains(&vk::SurfaceFormatKHR { format, color_space });
        let missing = || Error::NoDriver("the window offers no format of 8-bit sRGB".into());
        Target::FORMATS.iter().copied().find(is_offered).ok_or_else(missing)
    }

    /// Describes a swapchain for the window as it is now, or gives `None` if that has no area.
    /// `size` counts only where the swapchain sets the window's size, as on Wayland.
    pub(super) fn describe(
        &self,
        device: &Device,
        format: vk::Format,
        size: UVec2,
        has_vsync: bool,
    ) -> Result<Option<vk::SwapchainCreateInfoKHR<'static>>> {
        // SAFETY: the device can present here.
        let limits = unsafe {
            self.calls.get_physical_device_surface_capabilities(device.adapter.raw, self.raw)
        }
        .context("ask about the window")?;
        if !limits.supported_usage_flags.contains(USAGE) {
            return Err(Error::NoDriver("the window's images cannot be copied to".into()));
        }
        let [current, least, most] =
            [limits.current_extent, limits.min_image_extent, limits.max_image_extent]
                .map(|extent| UVec2::new(extent.width, extent.height));
        let size = if current == UVec2::MAX { size.max(least).min(most) } else { current };
        let max_images =
            if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // The lowest bit is that of an opaque window, and the picture is opaque under any other.
        let alphas = limits.supported_composite_alpha.as_raw();
        // Any other says that the picture has been turned to suit a turned screen, and it has not.
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform = if limits.supported_transforms.contains(upright) {
            upright
        } else {
            limits.current_transform
        };
        let mode = self.present_mode(device, has_vsync)?;
        Ok((size.min_element() > 0).then(|| {
            vk::SwapchainCreateInfoKHR::default()
                .surface(self.raw)
                .min_image_count(limits.min_image_count.max(3).min(max_images))
                .image_format(format)
                .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
                .image_extent(vk::Extent2D { width: size.x, height: size.y })
                .image_array_layers(1)
                .image_usage(USAGE)
                .pre_transform(transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(
                    alphas & alphas.wrapping_neg(),
                ))
                .present_mode(mode)
                .clipped(true)
        }))
    }

    /// Every window has the mode that waits for the display. Of those that do not, one tears and one does not.
    fn present_mode(&self, device: &Device, has_vsync: bool) -> Result<vk::PresentModeKHR> {
        use vk::PresentModeKHR as Mode;
        // SAFETY: the device can present here.
        let offered = unsafe {
            self.calls.get_physical_device_surface_present_modes(device.adapter.raw, self.raw)
        }
        .context("list the window's modes")?;
        let mut free = [Mode::IMMEDIATE, Mode::MAILBOX].into_iter().filter(|_| !has_vsync);
        Ok(free.find(|mode| offered.contains(mode)).unwrap_or(Mode::FIFO))
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain keeps its surface alive, so there is none.
        unsafe { self.calls.destroy_surface(self.raw, None) }
    }
}
