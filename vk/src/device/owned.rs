//! A handle that is named when made, and destroyed when dropped.

use std::sync::Arc;

use ash::{prelude::VkResult, vk};

use super::Device;
use crate::error::{Context, Result};

pub(super) trait Destroy: vk::Handle + Copy {
    /// What making one is called in an error.
    const CREATE: &'static str;

    /// # Safety
    ///
    /// The handle must be of this device, and neither in use nor used again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroy_with {
    ($($handle:ident: $method:ident, $noun:literal;)*) => {
        $(impl Destroy for vk::$handle {
            const CREATE: &'static str = concat!("create a ", $noun);

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's.
                unsafe { device.$method(self, None) }
            }
        })*
    };
}

destroy_with! {
    Buffer: destroy_buffer, "buffer";
    BufferView: destroy_buffer_view, "buffer view";
    CommandPool: destroy_command_pool, "command pool";
    DescriptorPool: destroy_descriptor_pool, "descriptor pool";
    DescriptorSetLayout: destroy_descriptor_set_layout, "descriptor set layout";
    Fence: destroy_fence, "fence";
    Framebuffer: destroy_framebuffer, "framebuffer";
    ImageView: destroy_image_view, "image view";
    Pipeline: destroy_pipeline, "pipeline";
    PipelineLayout: destroy_pipeline_layout, "pipeline layout";
    QueryPool: destroy_query_pool, "query pool";
    RenderPass: destroy_render_pass, "render pass";
    Semaphore: destroy_semaphore, "semaphore";
    ShaderModule: destroy_shader_module, "shader module";
}

pub(super) struct Owned<H: Destroy> {
    pub(super) raw: H,
    pub(super) device: Arc<Device>,
}

impl<H: Destroy> Owned<H> {
    /// Takes over what a `create_` call on `device` returned.
    pub(super) fn new(device: &Arc<Device>, name: &str, created: VkResult<H>) -> Result<Self> {
        let owned = Self { raw: created.context(H::CREATE)?, device: Arc::clone(device) };
        device.set_name(owned.raw, name)?;
        Ok(owned)
    }
}

impl<H: Destroy> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, and its holder has waited for all commands that use it.
        unsafe { self.raw.destroy(&self.device.raw) }
    }
}
