//! Everything about a picture but its camera.

use glam::{DVec3, UVec2};

use super::camera::bearing;
use super::interior::Interior;
use super::relief::Relief;
use crate::error::{Error, Result};

/// How far north of the equator the sun's path is seen from, in degrees.
const LATITUDE: f64 = 35.0;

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

/// How far the Vulkan renderer follows light. At every level, light gets only where it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// For devices with no GPU: sixteen pixels share a path of three bounces, and reflections have no shadows.
    Low,
    /// Each pixel has a path of up to four bounces.
    #[default]
    Medium,
    /// Each has a path of up to eight, and rough metal blurs. It needs 8 samples or more.
    High,
}

impl Quality {
    /// Every level, from the cheapest.
    pub const ALL: &[Self] = &[Self::Low, Self::Medium, Self::High];
}

/// What the Vulkan renderer shows of the tree in place of light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugView {
    /// Nothing: the picture is lit.
    #[default]
    Off,
    /// The kind of node that each ray ends in: a bud is green, or blue if it is open, a branch's
    /// summary is violet, and a feature or a leaf is orange.
    Kind,
    /// The level of that node, as a hue that turns from red through yellow, once in eight levels.
    Level,
    /// The steps that each ray takes, from dark blue for none through red to white for 128.
    Steps,
    /// The nested cubes that the root has grown through, in the hues of their levels.
    Roots,
}

impl DebugView {
    /// Every view, starting with none.
    pub const ALL: &[Self] = &[Self::Off, Self::Kind, Self::Level, Self::Steps, Self::Roots];
}

/// A thin lens, which blurs all but one distance. It needs 32 samples or more.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "DepthOfField")]
pub struct Lens {
    /// The width of its opening, in voxels.
    pub aperture: f64,
    /// How far ahead of the eye things are sharp, in voxels.
    pub focus: f64,
}

impl Lens {
    /// A lens with an opening of `aperture` voxels, which is sharp at `focus` voxels ahead.
    pub fn new(aperture: f64, focus: f64) -> Self {
        Self { aperture, focus }
    }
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
    /// The direction towards the sun. Below the horizon it is night, and the moon stands opposite.
    pub sun: DVec3,
    /// The exposure in stops: each step of 1 doubles the light.
    pub exposure: f32,
    /// What shows where a ray hits nothing.
    pub background: Background,
    /// The distance at which the ground has faded into the sky: infinite, for no haze, by default.
    pub haze: f32,
    /// The light of an interior, in place of the sky. There is none by default.
    pub interior: Option<Interior>,
    /// The samples of a pixel, from 1 to [`Options::MAX_SAMPLES`]. More than the default, 1, smooth
    /// edges and soften shadows.
    pub samples: u32,
    /// How far light is followed.
    pub quality: Quality,
    /// What is shown in place of light.
    pub debug: DebugView,
    /// The seconds that move ripples, clouds and [pulsing](crate::Hint::Pulsing) materials.
    pub time: f32,
    /// Whether clouds cast shadows. By default they do in a generated world, and in no other.
    pub cloud_shadows: Option<bool>,
    /// How strongly bright lamps bloom, from 0 to 16: 1 by default.
    pub bloom: f32,
    /// The lens of a perspective camera. By default there is none, and all is sharp.
    pub lens: Option<Lens>,
    /// Colours the ground by its height, as on a map. By default it has the colours of its materials.
    pub relief: Option<Relief>,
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
            interior: None,
            samples: 1,
            quality: Quality::Medium,
            debug: DebugView::Off,
            time: 0.0,
            cloud_shadows: None,
            bloom: 1.0,
            lens: None,
            relief: None,
        }
    }
}

impl Options {
    /// The most pixels that a picture has along either side.
    pub const MAX_SIDE: u32 = 16_384;
    /// The most samples that a pixel has.
    pub const MAX_SAMPLES: u32 = 65_536;

    /// Puts the sun `azimuth` degrees from +Z towards +X, and `elevation` degrees above the horizon.
    pub fn set_sun(&mut self, azimuth: f64, elevation: f64) {
        self.sun = bearing(azimuth, elevation);
    }

    /// Puts the sun where it is at an hour: it rises towards +X at 6, and sets towards -X at 18.
    pub fn set_time_of_day(&mut self, hours: f64) {
        self.sun = sun_at(hours);
    }

    /// Checks that every setting makes sense. Renderers call this first.
    pub fn validate(&self) -> Result<()> {
        let Self { size, sun, exposure, haze, samples, time, bloom, .. } = *self;
        let Lens { aperture, focus } = self.lens.unwrap_or(Lens::new(0.0, 1.0));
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
        } else if !(1..=Self::MAX_SAMPLES).contains(&samples) {
            format!("there are {samples} samples, but must be from 1 to {}", Self::MAX_SAMPLES)
        } else if !(0.0..=1e8).contains(&time) {
            format!("the time is {time} seconds, but must be from 0 to 1e8")
        } else if !(0.0..=16.0).contains(&bloom) {
            format!("the bloom is {bloom}, but must be from 0 to 16")
        } else if !(focus > 0.0 && focus.is_finite()) {
            format!("the lens's focus is {focus}, but must be finite and above 0")
        } else if !(0.0..=(focus / 2.0).min(1e6)).contains(&aperture) {
            format!(
                "the aperture is {aperture}, but must be from 0 to half the focus, {focus}, and at most 1e6"
            )
        } else {
            return self.relief.map_or(Ok(()), Relief::validate);
        };
        Err(Error::InvalidView(problem))
    }
}

/// The direction of the sun at an equinox. It rises towards +X, and at noon leans towards +Z.
fn sun_at(hours: f64) -> DVec3 {
    let (sine, cosine) = ((hours - 6.0) * 15.0).to_radians().sin_cos();
    let (lean, height) = LATITUDE.to_radians().sin_cos();
    DVec3::new(cosine, sine * height, sine * lean)
}
