//! Everything about a picture but its camera.

use glam::{DVec3, UVec2};

use super::camera::bearing;
use crate::error::{Error, Result};

/// How much detail is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lod {
    /// A node that is smaller than a pixel is drawn as its summary.
    #[default]
    Auto,
    /// Everything within the view distance is drawn voxel for voxel.
    Off,
}

/// What shows where a ray hits nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The sky.
    #[default]
    Sky,
    /// Nothing: alpha is 0.
    Transparent,
}

/// The size, detail and light of a picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Width and height in pixels, each from 1 to [`Options::MAX_SIDE`]: 1280 x 720 by default.
    pub size: UVec2,
    /// How much detail is drawn.
    pub lod: Lod,
    /// Nothing farther along its ray than this many voxels is drawn. There is no limit by default.
    pub view_distance: Option<f64>,
    /// The direction towards the sun.
    pub sun: DVec3,
    /// Each step of 1 doubles the light.
    pub exposure: f32,
    /// What shows where a ray hits nothing.
    pub background: Background,
    /// The distance at which the ground has faded into the sky: infinite, for no haze, by default.
    pub haze: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            lod: Lod::Auto,
            view_distance: None,
            sun: bearing(-20.0, 38.0),
            exposure: 0.0,
            background: Background::Sky,
            haze: f32::INFINITY,
        }
    }
}

impl Options {
    /// The most pixels that a picture has along either side.
    pub const MAX_SIDE: u32 = 16_384;

    /// Puts the sun `azimuth` degrees from +Z towards +X, and `elevation` degrees above the horizon.
    pub fn set_sun(&mut self, azimuth: f64, elevation: f64) {
        self.sun = bearing(azimuth, elevation);
    }

    /// How many times finer than its pixels [`Lod::Auto`] draws a world that has smooth ground.
    ///
    /// Triangles give way to cubes where a voxel is smaller than a pixel, to save fitting them. A
    /// small picture needs few, so it gets the detail of 1280 x 720 pixels, up to four times its own.
    pub fn smooth_fineness(&self) -> f64 {
        let pixels = |options: &Self| options.size.as_dvec2().element_product();
        (pixels(&Self::default()) / pixels(self)).sqrt().clamp(1.0, 4.0)
    }

    /// Checks that every setting makes sense. Renderers call this first.
    pub fn validate(&self) -> Result<()> {
        let Self { size, sun, exposure, haze, .. } = *self;
        let distance = self.view_distance.unwrap_or(f64::INFINITY);
        let problem = if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            format!(
                "the picture is {}x{}, but each side must be from 1 to {}",
                size.x,
                size.y,
                Self::MAX_SIDE
            )
        } else if distance.is_nan() || distance <= 0.0 {
            format!("the view distance is {distance}, but must be above 0")
        } else if sun.try_normalize().is_none() {
            format!("the sun's direction is {sun}, but must be finite and not zero")
        } else if !(-32.0..=32.0).contains(&exposure) {
            format!("the exposure is {exposure}, but must be from -32 to 32")
        } else if haze.is_nan() || haze <= 0.0 {
            format!("the haze's distance is {haze}, but must be above 0")
        } else {
            return Ok(());
        };
        Err(Error::InvalidView(problem))
    }
}
