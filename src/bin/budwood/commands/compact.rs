//! `budwood compact`.

use std::path::PathBuf;

use budwood::world::World;

use crate::failure::{FileContext, Result};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood compact town.bud
  budwood compact town.bud --drop-history";

/// Rewrite a world's file with only what is live, fully shared
///
/// It needs room for the new file beside the old. Readers are not disturbed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CompactArgs {
    /// The world (.bud)
    world: PathBuf,
    /// Also forget every step, so that none can be undone or redone
    #[arg(long)]
    drop_history: bool,
}

impl CompactArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let before = world.file_bytes()?.unwrap_or_default();
        if self.drop_history {
            world.clear_history();
        }
        terminal::while_busy("compacting", || world.compact()).in_file(&self.world)?;
        let after = world.file_bytes()?.unwrap_or_default();
        terminal::print_lines([format!("compacted from {before} to {after} bytes")])
    }
}
