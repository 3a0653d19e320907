//! What a renderer makes.

use std::fmt;

use glam::UVec2;

/// Colour and depth, row by row from the top.
#[derive(Clone, PartialEq)]
pub struct Picture {
    size: UVec2,
    rgba: Vec<u8>,
    depth: Vec<f32>,
}

impl Picture {
    /// A picture with these pixels.
    ///
    /// # Panics
    ///
    /// Unless there are four bytes and one depth for each pixel.
    pub fn new(size: impl Into<UVec2>, rgba: Vec<u8>, depth: Vec<f32>) -> Self {
        let size = size.into();
        let pixels = size.x as usize * size.y as usize;
        assert_eq!(
            (rgba.len(), depth.len()),
            (4 * pixels, pixels),
            "the pixels do not fit the size"
        );
        Self { size, rgba, depth }
    }

    /// Width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Four bytes a pixel: sRGB, then alpha, not premultiplied.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// For each pixel, the distance along the ray through its centre to the first surface:
    /// infinite for none, and 0 inside ground.
    pub fn depth(&self) -> &[f32] {
        &self.depth
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}
