//! Colours, and the sRGB curve.

use std::fmt;

use glam::Vec3;

/// A colour in linear RGB, each channel from 0 to 1. It displays in sRGB, as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(Vec3);

impl Color {
    /// From linear channels, which are clamped.
    pub fn from_linear(rgb: impl Into<Vec3>) -> Self {
        Self(rgb.into().map(|channel| clamp(channel, 0.0, 1.0)))
    }

    /// From the bytes that images and colour pickers use. [`Color::to_srgb`] gives them back.
    pub fn from_srgb(rgb: [u8; 3]) -> Self {
        // `libm` gives the same bits everywhere, so that equal definitions stay equal.
        let decode = |value: f32| {
            if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
        };
        Self::from_linear(rgb.map(|byte| decode(f32::from(byte) / 255.0)))
    }

    /// The linear channels.
    pub fn linear(self) -> Vec3 {
        self.0
    }

    /// The nearest sRGB bytes.
    pub fn to_srgb(self) -> [u8; 3] {
        let encode = |value: f32| {
            if value <= 0.003_130_8 {
                value * 12.92
            } else {
                1.055 * libm::powf(value, 1.0 / 2.4) - 0.055
            }
        };
        self.0.to_array().map(|channel| (encode(channel) * 255.0).round() as u8)
    }
}

/// Like [`f32::clamp`], but gives `min` for NaN and never gives -0, so that equal means equal bits.
pub(super) fn clamp(value: f32, min: f32, max: f32) -> f32 {
    if value > min { value.min(max) } else { min }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.to_srgb();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
