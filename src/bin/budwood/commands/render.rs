//! `budwood render`.

use std::path::{Path, PathBuf};

use budwood::formats::{Sources, save_picture, save_picture_and_depth};
use budwood::glam::UVec2;
use budwood::octree::Point;
use budwood::world::World;
use budwood::world::render::{self, Options, Vantage, View};

use crate::backend::{Backend, Painter};
use crate::failure::Result;
use crate::flight::{self, FrameNames};
use crate::source::SourceArgs;
use crate::{terminal, values};

const EXAMPLES: &str = "\
Examples:
  budwood render castle.vox -o castle.png
  budwood render castle.vox -o icon.png --size 256x256 --orbit 45,30 --ortho --background transparent
  budwood render isle.bud -o dusk.png --eye -40.5,90,12 --target 300,20,200 --hour 17.5 --samples 32
  budwood render isle.bud --path flight.jsonl -o frame%04d.png";

/// With fewer samples than this, true bounces would show as noise.
const SAMPLES_FOR_BOUNCES: u32 = 8;

/// Draw one picture, or the frames of a flight, with no display needed
///
/// By default it frames the content, or stands at a generated world's spawn point. Up is +Y.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RenderArgs {
    /// The picture to write; with --path, a name with %04d for the frame's number, from 0
    #[arg(short, long, value_name = "FILE.png", value_parser = values::file_ending("png"))]
    output: PathBuf,
    /// Also write each pixel's distance to the first surface, as f32[height][width]
    #[arg(long, value_name = "FILE.npy", value_parser = values::file_ending("npy"))]
    depth: Option<PathBuf>,
    /// What draws it
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Print the backend, device, frame time and GPU memory, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten, next_help_heading = "Camera")]
    camera: CameraFlags,
    #[command(flatten, next_help_heading = "Picture")]
    picture: PictureFlags,
}

#[derive(clap::Args)]
struct CameraFlags {
    /// Where the camera is; decimals keep every digit
    #[arg(long, value_name = "X,Y,Z", requires = "target")]
    eye: Option<Point>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", requires = "eye")]
    target: Option<Point>,
    /// Frame the content from here: degrees from +Z towards +X, and above the horizon
    #[arg(long, value_name = "YAW,PITCH", value_parser = values::direction)]
    #[arg(conflicts_with_all = ["eye", "target"])]
    orbit: Option<[f64; 2]>,
    /// Draw a flight: a frame for each line like {"eye": [0, 9, 40], "target": [0, 0, 0]}
    #[arg(long = "path", value_name = "FILE.jsonl", conflicts_with_all = ["eye", "target", "orbit", "depth"])]
    flight: Option<PathBuf>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = values::between(0.0, 180.0))]
    #[arg(default_value_t = View::default().fov_degrees, allow_negative_numbers = true)]
    fov: f64,
    /// Cast parallel rays, over what the field of view spans at the target
    #[arg(long)]
    ortho: bool,
}

#[derive(clap::Args)]
struct PictureFlags {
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
    /// Samples a pixel; more add antialiasing, soft shadows and bounced light
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Options::MAX_SAMPLES)))]
    samples: u32,
    /// How far light is followed [default: medium, or high from 8 samples or with --path]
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
    /// No rays for ambient light, and no shadows in reflections
    Low,
    /// Ambient occlusion and an estimate of bounced light, with no noise
    Medium,
    /// Two true bounces, which need many samples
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

impl RenderArgs {
    pub(crate) fn run(self) -> Result {
        let painter = match &self.camera.flight {
            Some(path) => self.draw_flight(path)?,
            None => self.draw_picture()?,
        };
        if self.json { terminal::print_json(&painter.report()) } else { Ok(()) }
    }

    fn open(&self) -> Result<(World, Sources)> {
        let (world, mut sources) = Sources::read_by(|| self.source.open());
        sources.add(&self.source.path);
        Ok((world?, sources))
    }

    fn draw_picture(&self) -> Result<Painter> {
        let (mut world, sources) = self.open()?;
        self.depth.iter().chain([&self.output]).try_for_each(|output| sources.check(output))?;
        let mut painter = Painter::new(self.backend)?;
        let picture = painter.draw(&mut world, &self.camera.view(), self.picture.options(false))?;
        match &self.depth {
            Some(depth) => save_picture_and_depth(&picture, &self.output, depth)?,
            None => save_picture(&picture, &self.output)?,
        }
        Ok(painter)
    }

    fn draw_flight(&self, path: &Path) -> Result<Painter> {
        let names = FrameNames::new(&self.output)?;
        let poses = flight::read(path)?;
        let (mut world, mut sources) = self.open()?;
        sources.add(path);
        (0..poses.len()).try_for_each(|frame| sources.check(names.of(frame)))?;

        let mut painter = Painter::new(self.backend)?;
        let mut view = self.camera.view();
        let mut options = self.picture.options(true);
        let mut progress = terminal::progress_bar("drawing");
        for (frame, pose) in poses.iter().enumerate() {
            view.vantage = pose.vantage;
            options.time = pose.time.unwrap_or(options.time);
            save_picture(&painter.draw_next(&mut world, &view, options.clone())?, names.of(frame))?;
            progress((frame + 1) as f64 / poses.len() as f64);
        }
        Ok(painter)
    }
}

impl CameraFlags {
    fn view(&self) -> View {
        let mut view = View::default();
        view.vantage = match (self.eye.zip(self.target), self.orbit) {
            (Some((eye, target)), _) => Vantage::LookAt { eye, target },
            (None, Some([yaw, pitch])) => Vantage::Orbit { yaw, pitch },
            (None, None) => Vantage::Default,
        };
        view.fov_degrees = self.fov;
        view.orthographic = self.ortho;
        view
    }
}

impl PictureFlags {
    /// The frames of a flight pool their samples.
    fn options(&self, is_flight: bool) -> Options {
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
        options.samples = self.samples;
        options.quality = match self.quality {
            Some(QualityArg::Low) => render::Quality::Low,
            Some(QualityArg::High) => render::Quality::High,
            None if is_flight || self.samples >= SAMPLES_FOR_BOUNCES => render::Quality::High,
            Some(QualityArg::Medium) | None => render::Quality::Medium,
        };
        options.debug = match self.debug {
            None => render::DebugView::Off,
            Some(DebugViewArg::Kind) => render::DebugView::Kind,
            Some(DebugViewArg::Level) => render::DebugView::Level,
            Some(DebugViewArg::Steps) => render::DebugView::Steps,
            Some(DebugViewArg::Roots) => render::DebugView::Roots,
        };
        options.exposure = self.exposure as f32;
        options.background = match self.background {
            BackgroundArg::Sky => render::Background::Sky,
            BackgroundArg::Transparent => render::Background::Transparent,
        };
        options
    }
}
