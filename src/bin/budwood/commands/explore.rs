//! `budwood explore`.

use std::path::PathBuf;
use std::time::Duration;

use budwood::formats::Format;
use budwood::glam::UVec2;
use budwood::octree::Point;
use budwood::world::World;
use budwood::world::render::Vantage;

use super::welcome;
use crate::backend::Backend;
use crate::explorer::{Display, SaveTarget, Session, SessionInputs, WindowSetup};
use crate::failure::{FileContext, Result};
use crate::generator::{GeneratorArg, GeneratorFlags};
use crate::source::ImportFlags;
use crate::{source, values};

const EXAMPLES: &str = "\
Examples:
  budwood explore
  budwood explore isle.bud --model tower.vox
  budwood explore castle.vox
  budwood explore --generator megastructure --seed 7";

/// Open a window on a world, to fly, walk, dig and build in
///
/// With no source it makes a new world, by default the terrain of seed 3. A world file is saved in
/// place, and anything else to a new file in the working folder. The window lists its keys.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExploreArgs {
    /// A world (.bud), or any file that `import` reads, to load in memory
    #[arg(value_name = "SOURCE", conflicts_with_all = ["generator", "seed", "sites"])]
    source: Option<PathBuf>,
    #[command(flatten)]
    generator: GeneratorFlags,
    /// Where the camera starts; decimals keep every digit
    #[arg(long, value_name = "X,Y,Z", requires = "target")]
    eye: Option<Point>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", requires = "eye")]
    target: Option<Point>,
    /// A file to stamp copies of; give it again for more
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,
    /// The window's width and height, in pixels
    #[arg(long, value_name = "WxH", value_parser = values::size, default_value = "1280x720")]
    size: UVec2,
    /// Draw nothing farther than this [default: the generator's; else 16384, or 4096 under six cores]
    #[arg(long, value_name = "VOXELS", value_parser = values::between(0.0, f64::INFINITY))]
    #[arg(allow_negative_numbers = true)]
    view_distance: Option<f64>,
    /// What draws it
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Show each frame as soon as it is drawn, and do not wait for the display
    #[arg(long)]
    no_vsync: bool,
    /// Fly by itself for this long, print the frame rate as JSON, and quit
    #[arg(long, value_name = "SECONDS", value_parser = values::between(0.0, 86_400.0))]
    #[arg(allow_negative_numbers = true)]
    benchmark: Option<f64>,
    #[command(flatten)]
    flags: ImportFlags,
}

impl ExploreArgs {
    pub(crate) fn run(self) -> Result {
        let (world, save_target) = self.open()?;
        let models = self.model.iter().map(|file| ImportFlags::default().model(file));
        let is_heightmap = self.source.as_ref().map(|file| source::is_heightmap(file, &world));
        let start = SessionInputs {
            is_heightmap: is_heightmap.transpose()?.unwrap_or(false),
            world,
            save_target,
            vantage: self
                .eye
                .zip(self.target)
                .map_or(Vantage::Default, |(eye, target)| Vantage::LookAt { eye, target }),
            view_distance: self.view_distance,
            models: models.collect::<Result<_>>()?,
        };
        let benchmark = self.benchmark.map(Duration::from_secs_f64);
        let setup = WindowSetup {
            size: self.size,
            backend: self.backend,
            has_vsync: !self.no_vsync,
            benchmark,
        };
        let session = Session::new(start, setup)?;
        Display::connect()?.explore(session, setup, self.source.as_deref())
    }

    fn open(&self) -> Result<(World, SaveTarget)> {
        let Some(file) = &self.source else {
            self.flags.check("a new world".as_ref())?;
            return Ok((
                self.generator.world(GeneratorArg::named("terrain"), welcome::SEED)?,
                SaveTarget::default(),
            ));
        };
        let world = self.flags.open(file)?;
        if Format::of(file).is_some() {
            return Ok((
                world,
                SaveTarget::NewFileNear(file.file_name().unwrap_or_default().into()),
            ));
        }
        Ok(match World::open(file).in_file(file) {
            Ok(world) => (world, SaveTarget::OwnFile),
            Err(failure) => {
                log::warn!("{failure}; it is open for reading, and a save makes a copy");
                (world, SaveTarget::NewFileNear(file.clone()))
            }
        })
    }
}
