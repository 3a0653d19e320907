//! What a program needs in order to draw over the picture.

use std::{fmt, sync::Arc};

use ash::vk;

use crate::device::{Device, HostDevice, owned::Owned};
use crate::error::Result;

/// The device and the render pass in which a [`Presenter`](crate::Presenter) lets a program draw its
/// own overlay. They stay valid for as long as any clone of this is kept.
#[derive(Clone)]
pub struct Canvas(Arc<CanvasInner>);

struct CanvasInner {
    pass: Owned<vk::RenderPass>,
    pool: Owned<vk::CommandPool>,
    format: vk::Format,
    host: HostDevice,
}

impl Canvas {
    pub(super) fn new(
        device: &Arc<Device>,
        instance: &ash::Instance,
        format: vk::Format,
    ) -> Result<Self> {
        let layout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
        let attachments = [vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::LOAD)
            .store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(layout)
            .final_layout(vk::ImageLayout::PRESENT_SRC_KHR)];
        let colors = [vk::AttachmentReference { attachment: 0, layout }];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
        let info =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: the description is valid.
        let pass =
            Owned::new(device, "overlay", unsafe { device.raw.create_render_pass(&info, None) })?;

        let family = device.adapter.queue_family;
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the description is valid.
        let pool =
            Owned::new(device, "frames", unsafe { device.raw.create_command_pool(&info, None) })?;
        let host = HostDevice::new(instance, device.adapter.raw, &device.raw, family);
        Ok(Self(Arc::new(CanvasInner { pass, pool, format, host })))
    }

    /// The instance and the device.
    pub fn host(&self) -> &HostDevice {
        &self.0.host
    }

    /// A pass of one subpass, whose one attachment holds the picture.
    pub fn render_pass(&self) -> vk::RenderPass {
        self.0.pass.raw
    }

    /// The format of that attachment.
    pub fn format(&self) -> vk::Format {
        self.0.format
    }

    /// The presenter's queue, for uploads on the thread that presents.
    pub fn queue(&self) -> vk::Queue {
        self.device().queue
    }

    /// A pool of that queue's family, for the same.
    pub fn command_pool(&self) -> vk::CommandPool {
        self.0.pool.raw
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        &self.0.pass.device
    }
}

impl fmt::Debug for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("format", &self.format()).finish_non_exhaustive()
    }
}
