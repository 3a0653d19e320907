//! `budwood new`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::generator::{GeneratorArg, GeneratorFlags};
use crate::source::check_world_name;

const EXAMPLES: &str = "\
Examples:
  budwood new blank.bud
  budwood new isle.bud --generator terrain --seed 7
  budwood new city.bud --generator megastructure --sites sites.json";

/// Create a world
///
/// It never overwrites a file. By default the world is empty, and the seed is 0. Materials 1 to 15 are
/// predefined, and 1 to 8 are opaque ground.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct NewArgs {
    /// The file to create (.bud)
    world: PathBuf,
    #[command(flatten)]
    flags: GeneratorFlags,
}

impl NewArgs {
    pub(crate) fn run(self) -> Result {
        check_world_name(&self.world)?;
        Ok(self.flags.world(GeneratorArg::EMPTY, 0)?.save_as(&self.world)?)
    }
}
