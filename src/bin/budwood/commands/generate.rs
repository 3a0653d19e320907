//! `budwood generate`.

use std::path::PathBuf;

use budwood::world::{Shard, World};

use crate::failure::{FileContext, Result};
use crate::terminal;
use crate::values::{self, BoxArg};

const EXAMPLES: &str = "\
Examples:
  budwood generate isle.bud --box -512,-128,-512,512,128,512
  budwood generate part3.bud --box -4096,-128,-4096,4096,128,4096 --shard 3/16";

/// Bake generated chunks into the file, under any edits
///
/// A generated world reads and renders without this. Chunks are 64 voxels wide.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct GenerateArgs {
    /// A world (.bud) that has a generator
    world: PathBuf,
    /// Bake the chunks that touch this box
    #[arg(long = "box", value_name = values::BOX, value_parser = values::bounds)]
    bounds: BoxArg,
    /// Bake only share I of N, from 0; `merge` joins the shares
    #[arg(long, value_name = "I/N", value_parser = values::shard, default_value = "0/1")]
    shard: Shard,
}

impl GenerateArgs {
    pub(crate) fn run(self) -> Result {
        let region = self.bounds.region()?;
        let mut world = World::open(&self.world).in_file(&self.world)?;
        if world.recipe().is_none() {
            log::warn!("{} has no generator, so there is nothing to bake", self.world.display());
        }
        terminal::while_busy("generating", || {
            world.bake(region, self.shard)?;
            world.close()
        })
        .in_file(&self.world)
    }
}
