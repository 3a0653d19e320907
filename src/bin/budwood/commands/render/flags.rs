//! The flags that choose a picture's camera, light and quality.

use std::path::PathBuf;

use budwood::glam::UVec2;
use budwood::octree::{Point, Region};
use budwood::world::MapFrame;
use budwood::world::render::{self, Options, Vantage, View};

use crate::failure::Result;
use crate::place::{BoxPlace, PlaceUnits, off_map};
use crate::values;

/// The samples of a still: enough for smooth edges, and through a lens for a smooth blur.
const USUAL_SAMPLES: u32 = 8;
const LENS_SAMPLES: u32 = 48;
/// With fewer samples than this, long paths would show as noise.
const SAMPLES_FOR_BOUNCES: u32 = 8;

const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];

#[derive(clap::Args)]
pub(super) struct CameraFlags {
    /// Where the camera is; decimals keep every digit
    #[arg(long, value_name = "X,Y,Z", requires = "target")]
    eye: Option<Point>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", requires = "eye")]
    target: Option<Point>,
    /// What --eye, --target, --clip and the positions of a flight measure
    #[arg(long, value_enum, default_value_t)]
    pub(super) units: PlaceUnits,
    /// Frame the content from here: degrees from +Z towards +X, and above the horizon
    #[arg(long, value_name = "YAW,PITCH", value_parser = values::direction)]
    #[arg(conflicts_with_all = ["eye", "target"])]
    orbit: Option<[f64; 2]>,
    /// Draw a flight: a frame for each line like {"eye": [0, 9, 40], "target": [0, 0, 0]}
    #[arg(long = "path", value_name = "FILE.jsonl", conflicts_with_all = ["eye", "target", "orbit", "depth"])]
    pub(super) flight: Option<PathBuf>,
    /// Draw this many frames that go once around the content
    #[arg(long, value_name = "FRAMES", conflicts_with_all = ["eye", "target", "flight", "depth"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub(super) turntable: Option<u32>,
    /// The vertical field of view [default: 30 for framed content, and otherwise 60]
    #[arg(long, value_name = "DEGREES", value_parser = values::between(0.0, 180.0))]
    #[arg(allow_negative_numbers = true)]
    fov: Option<f64>,
    /// Cast parallel rays, over what the field of view spans at the target
    #[arg(long)]
    ortho: bool,
    /// Blur all but one distance, by a lens this wide
    #[arg(long, value_name = "VOXELS", value_parser = values::between(0.0, f64::INFINITY))]
    #[arg(allow_negative_numbers = true, conflicts_with_all = ["ortho", "flight"])]
    pub(super) aperture: Option<f64>,
    /// The distance that is sharp [default: that of what is in the middle of the picture]
    #[arg(long, value_name = "VOXELS", value_parser = values::between(0.0, f64::INFINITY))]
    #[arg(allow_negative_numbers = true, requires = "aperture")]
    pub(super) focus: Option<f64>,
}

#[derive(clap::Args)]
pub(super) struct PictureFlags {
    /// Width and height, in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "1280x720")]
    size: UVec2,
    /// The level of detail
    #[arg(long, value_enum, default_value = "auto")]
    lod: LodArg,
    /// Draw nothing farther than this [default: no limit, or 16384 in a generated world]
    #[arg(long, value_name = "VOXELS", value_parser = values::between(0.0, f64::INFINITY))]
    #[arg(allow_negative_numbers = true)]
    view_distance: Option<f64>,
    /// Where the sun is: degrees from +Z towards +X, and above the horizon
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = values::direction)]
    sun: Option<[f64; 2]>,
    /// Put the sun where it is at this hour: it rises at 6 and sets at 18
    #[arg(long, value_name = "HOUR", value_parser = hour, conflicts_with = "sun")]
    hour: Option<f64>,
    /// Samples a pixel; more smooth edges, shadows and bounced light [default: 8; 48 with --aperture; 1 with --path or --debug]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MAX_SAMPLES)))]
    samples: Option<u32>,
    /// How far light is followed [default: high, or medium for a still of under 8 samples]
    #[arg(long, value_enum)]
    quality: Option<QualityArg>,
    /// Show the tree in place of light
    #[arg(long, value_enum, value_name = "VIEW")]
    debug: Option<DebugViewArg>,
    /// Each step of 1 doubles the light
    #[arg(long, value_name = "EV", value_parser = values::number)]
    #[arg(default_value_t = 0.0, allow_negative_numbers = true)]
    exposure: f64,
    /// What shows where a ray hits nothing
    #[arg(long, value_enum, default_value = "sky")]
    background: BackgroundArg,
    /// Draw only what is in this box, as a cutaway
    #[arg(long = "clip", value_name = values::BOX, value_parser = BoxPlace::of, conflicts_with = "flight")]
    pub(super) clip_box: Option<BoxPlace>,
    /// That box in voxels, once the world is open.
    #[arg(skip)]
    pub(super) clip: Option<Region>,
    /// Leave out the floor that framed content stands on
    #[arg(long)]
    no_floor: bool,
    /// Colour the ground by its height, and bring out its slopes [default: on for a heightmap]
    #[arg(long, value_name = "SWITCH", value_parser = values::choice(SWITCH))]
    pub(super) relief: Option<bool>,
    /// Whether clouds cast shadows [default: on in a generated world]
    #[arg(long, value_name = "SWITCH", value_parser = values::choice(SWITCH))]
    cloud_shadows: Option<bool>,
    /// How strongly bright lamps bloom; 0 for not at all
    #[arg(long, value_name = "STRENGTH", value_parser = values::number)]
    #[arg(default_value_t = 1.0, allow_negative_numbers = true)]
    bloom: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LodArg {
    /// Stop at nodes that are smaller than a pixel
    Auto,
    /// Draw all that is within the view distance voxel for voxel
    Off,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackgroundArg {
    Sky,
    Transparent,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum QualityArg {
    /// Few rays for ambient light, and no shadows in reflections
    Low,
    /// Up to four bounces
    Medium,
    /// Up to eight bounces, and rough metal blurs
    High,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DebugViewArg {
    /// The kind of each node
    Kind,
    /// The level of each node
    Level,
    /// The steps of each ray
    Steps,
    /// The nested cubes of the root
    Roots,
}

fn hour(text: &str) -> std::result::Result<f64, String> {
    let hour = values::number(text)?;
    (0.0..=24.0).contains(&hour).then_some(hour).ok_or_else(|| "it must be from 0 to 24".into())
}

impl CameraFlags {
    /// Turns the positions into the world's own, if they are on a map.
    pub(super) fn locate(&mut self, map: Option<&MapFrame>) {
        self.eye = self.eye.map(|eye| off_map(eye, map));
        self.target = self.target.map(|target| off_map(target, map));
    }

    /// The view of content that is framed.
    pub(super) fn portrait(&self) -> View {
        let mut view = self.view();
        view.fov_degrees = self.fov.unwrap_or(View::PORTRAIT_DEGREES);
        view
    }

    pub(super) fn view(&self) -> View {
        let mut view = View::default();
        view.vantage = match (self.eye.zip(self.target), self.orbit) {
            (Some((eye, target)), _) => Vantage::LookAt { eye, target },
            (None, Some([yaw, pitch])) => Vantage::Orbit { yaw, pitch },
            (None, None) => Vantage::Default,
        };
        view.fov_degrees = self.fov.unwrap_or(view.fov_degrees);
        view.orthographic = self.ortho;
        view
    }
}

impl PictureFlags {
    /// Finds the voxels of the box that is drawn.
    pub(super) fn locate(&mut self, map: Option<&MapFrame>) -> Result {
        self.clip = self.clip_box.as_ref().map(|clip| clip.region(map)).transpose()?;
        Ok(())
    }

    /// Whether framed content is to stand on a floor.
    pub(super) fn has_floor(&self) -> bool {
        !self.no_floor && self.debug.is_none() && matches!(self.background, BackgroundArg::Sky)
    }

    pub(super) fn places_sun(&self) -> bool {
        self.sun.is_some() || self.hour.is_some()
    }

    pub(super) fn options(&self, camera: &CameraFlags) -> Options {
        // The frames of a flight pool their samples.
        let is_flight = camera.flight.is_some();
        let usual = if camera.aperture.is_some() { LENS_SAMPLES } else { USUAL_SAMPLES };
        let mut options = Options::default();
        options.size = self.size;
        options.lod = match self.lod {
            LodArg::Auto => render::Lod::Auto,
            LodArg::Off => render::Lod::Off,
        };
        options.view_distance = self.view_distance;
        if let Some([azimuth, elevation]) = self.sun {
            options.set_sun(azimuth, elevation);
        }
        if let Some(hour) = self.hour {
            options.set_time_of_day(hour);
        }
        options.samples =
            self.samples.unwrap_or(if is_flight || self.debug.is_some() { 1 } else { usual });
        options.quality = match self.quality {
            Some(QualityArg::Low) => render::Quality::Low,
            Some(QualityArg::High) => render::Quality::High,
            None if is_flight || options.samples >= SAMPLES_FOR_BOUNCES => render::Quality::High,
            Some(QualityArg::Medium) | None => render::Quality::Medium,
        };
        options.debug = match self.debug {
            None => render::DebugView::Off,
            Some(DebugViewArg::Kind) => render::DebugView::Kind,
            Some(DebugViewArg::Level) => render::DebugView::Level,
            Some(DebugViewArg::Steps) => render::DebugView::Steps,
            Some(DebugViewArg::Roots) => render::DebugView::Roots,
        };
        options.cloud_shadows = self.cloud_shadows;
        options.bloom = self.bloom as f32;
        options.exposure = self.exposure as f32;
        options.background = match self.background {
            BackgroundArg::Sky => render::Background::Sky,
            BackgroundArg::Transparent => render::Background::Transparent,
        };
        options
    }
}
