//! `budwood check`.

use std::path::PathBuf;

use budwood::world::World;

use crate::failure::{About, Result};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood check town.bud";

/// Verify every checksum and invariant of what is live
///
/// It exits with 1 on any damage, and names the place.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Check {
    /// The world (.bud)
    world: PathBuf,
}

impl Check {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open_read_only(&self.world).about(&self.world)?;
        terminal::while_busy("checking", || world.check()).about(&self.world)?;
        if world.fell_back() {
            return Err("one head slot is damaged, so the latest save may be lost")
                .about(&self.world);
        }
        terminal::print_lines([format!("{}: no damage", self.world.display())])
    }
}
