//! `budwood check`.

use std::path::PathBuf;

use budwood::world::World;

use crate::failure::{FileContext, Result};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood check town.bud";

/// Verify every checksum and invariant of what is live
///
/// It exits with 1 on any damage, and names the place.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CheckArgs {
    /// The world (.bud)
    world: PathBuf,
}

impl CheckArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open_read_only(&self.world).in_file(&self.world)?;
        terminal::while_busy("checking", || world.check()).in_file(&self.world)?;
        if world.fell_back() {
            return Err("one head slot is damaged, so the latest save may be lost")
                .in_file(&self.world);
        }
        terminal::print_lines([format!("{}: no damage", self.world.display())])
    }
}
