//! `budwood new`.

use std::path::PathBuf;

use budwood::world::{Smooth, Terrain, World};

use crate::failure::Result;
use crate::source::check_world_name;

const EXAMPLES: &str = "\
Examples:
  budwood new blank.bud
  budwood new isle.bud --generator terrain --seed 7";

/// Create a world
///
/// It never overwrites a file. Materials 1 to 15 are predefined, and 1 to 8 are opaque ground.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct New {
    /// The file to create (.bud)
    world: PathBuf,
    /// What the world holds wherever nothing was written
    #[arg(long, value_enum, default_value_t)]
    generator: Generator,
    /// Which of the generator's worlds this is
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Generator {
    /// Air
    #[default]
    Empty,
    /// An endless landscape of blocks, made as it is needed
    Terrain,
    /// An endless smooth landscape, with cliffs, overhangs and caves
    Smooth,
}

impl New {
    pub(crate) fn run(self) -> Result {
        check_world_name(&self.world)?;
        let mut world = match self.generator {
            Generator::Empty => World::new(),
            Generator::Terrain => World::generated(Terrain::new(self.seed))?,
            Generator::Smooth => World::generated(Smooth::new(self.seed))?,
        };
        Ok(world.save_as(&self.world)?)
    }
}
