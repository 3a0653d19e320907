//! An image that colours triangles.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use crate::image::Image;

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Default)]
pub(super) enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

pub(super) struct Texture {
    pub(super) image: Arc<Image>,
    /// The wrap modes along u and v.
    pub(super) wraps: [Wrap; 2],
}

impl Texture {
    pub(super) fn repeating(image: Arc<Image>) -> Self {
        Self { image, wraps: Default::default() }
    }

    /// The nearest pixel's red, green, blue and alpha, from 0 to 1. Blending pixels would invent colours where
    /// the texture is a palette.
    pub(super) fn sample(&self, uv: Vec2) -> Vec4 {
        let Image { width, height, .. } = *self.image;
        let column = self.wraps[0].pixel(uv.x, width);
        let row = self.wraps[1].pixel(uv.y, height);
        Vec4::from(self.image.pixel(row * width + column).map(f32::from))
            / f32::from(self.image.white())
    }
}

impl Wrap {
    fn pixel(self, coordinate: f32, pixels: usize) -> usize {
        let share = match self {
            // A face that ends on the far edge shows that edge, and not the near one again.
            _ if (0.0..=1.0).contains(&coordinate) => coordinate,
            Self::Repeat => coordinate.rem_euclid(1.0),
            Self::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Self::Clamp => coordinate,
        };
        ((share * pixels as f32) as usize).min(pixels - 1)
    }
}
