//! The images of a host that a frame goes to.

use ash::vk;
use budwood_world::render::Options;
use glam::{Mat4, UVec2};

use crate::error::{Error, Result};

/// Where [`Renderer::record`](crate::Renderer::record) or [`submit`](crate::Renderer::submit) puts a frame.
///
/// Its images need the usage `TRANSFER_DST` and one sample a pixel. Their first level and layer are
/// overwritten whole, so it does not matter what layout they are in before.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Target {
    pub(crate) color: HostImage,
    pub(crate) depth: Option<HostImage>,
    pub(crate) frame_format: FrameFormat,
    pub(crate) ray_budget: u32,
}

/// One of a host's images, and the layout to leave it in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HostImage {
    pub(crate) raw: vk::Image,
    pub(crate) aspect: vk::ImageAspectFlags,
    /// The layout to leave it in.
    pub(crate) layout: vk::ImageLayout,
}

/// All that the bytes of a frame depend on, beyond its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FrameFormat {
    pub(crate) size: UVec2,
    pub(crate) is_bgra: bool,
    /// The host's projection, or `None` if there is no depth image.
    pub(crate) projection: Option<Mat4>,
}

impl Target {
    /// The formats that a colour image may have. Each is given the bytes of sRGB.
    pub const FORMATS: &[vk::Format] = &[
        // A window takes the first that it has, and these two take sRGB bytes as they are.
        vk::Format::B8G8R8A8_UNORM,
        vk::Format::R8G8B8A8_UNORM,
        vk::Format::B8G8R8A8_SRGB,
        vk::Format::R8G8B8A8_SRGB,
    ];

    /// A colour image, which is left in `final_layout`.
    ///
    /// Fails unless the format is one of [`Self::FORMATS`], and each side is from 1 to
    /// [`Options::MAX_SIDE`].
    pub fn new(
        image: vk::Image,
        format: vk::Format,
        size: impl Into<UVec2>,
        final_layout: vk::ImageLayout,
    ) -> Result<Self> {
        if !Self::FORMATS.contains(&format) {
            let formats = Self::FORMATS;
            return Err(invalid(format!(
                "the target is {format:?}, but must be one of {formats:?}"
            )));
        }
        let is_bgra = matches!(format, vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB);
        Ok(Self {
            color: HostImage {
                raw: image,
                aspect: vk::ImageAspectFlags::COLOR,
                layout: final_layout,
            },
            depth: None,
            frame_format: FrameFormat { is_bgra, ..FrameFormat::rgba(size.into())? },
            ray_budget: u32::MAX,
        })
    }

    /// Adds a `D32_SFLOAT` image of the same size, which is left in `final_layout`. Writing it
    /// takes a queue that can draw.
    ///
    /// It gets the depths that the host's own geometry would have where the voxels are, under a
    /// `projection` from a view space that is in voxels and looks along -Z. That may be reversed,
    /// endless or orthographic. The sky lies on the far plane.
    pub fn with_depth(
        self,
        image: vk::Image,
        projection: Mat4,
        final_layout: vk::ImageLayout,
    ) -> Self {
        let depth =
            HostImage { raw: image, aspect: vk::ImageAspectFlags::DEPTH, layout: final_layout };
        Self {
            depth: Some(depth),
            frame_format: FrameFormat { projection: Some(projection), ..self.frame_format },
            ..self
        }
    }

    /// Has a frame trace only about so many pixels, in whole rows, so that a slow device can draw a
    /// fine picture and still answer. The next frame goes on where this one stops, and the other
    /// rows show what they did. If the last frame had another size or format, all are traced.
    pub fn with_ray_budget(self, pixels: u32) -> Self {
        Self { ray_budget: pixels, ..self }
    }
}

impl FrameFormat {
    pub(crate) fn rgba(size: UVec2) -> Result<Self> {
        if size.min_element() == 0 || size.max_element() > Options::MAX_SIDE {
            let UVec2 { x, y } = size;
            let most = Options::MAX_SIDE;
            return Err(invalid(format!(
                "the frame is {x}x{y}, but each side must be from 1 to {most}"
            )));
        }
        Ok(Self { size, is_bgra: false, projection: None })
    }
}

/// The error for a request that makes no sense.
pub(crate) fn invalid(problem: String) -> Error {
    budwood_world::Error::InvalidView(problem).into()
}
