//! `budwood blockset`.

use std::path::PathBuf;

use budwood::formats::read_blockset;
use budwood::world::{Blockset as Set, World};

use crate::failure::{FileContext, Result};
use crate::terminal;

const EXAMPLES: &str = r#"Examples:
  budwood blockset town.bud castle.json
  budwood blockset town.bud
  echo '{"op": "set", "at": [0, 0, 0], "block": "basic:brick_stair", "turn": 1}' | budwood apply town.bud -"#;

/// Link blocks and their PNG tiles, and print their names
///
/// The world keeps the whole set, in place of any of its name.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct BlocksetArgs {
    /// The world (.bud)
    world: PathBuf,
    /// The blockset (.json) [default: the built-in set, `basic`]
    file: Option<PathBuf>,
}

impl BlocksetArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let set =
            self.file.as_ref().map(read_blockset).transpose()?.map_or_else(Set::basic, Into::into);
        let mut edit = world.edit()?;
        edit.set_label(format!("blockset {}", set.name()));
        edit.link_blockset(set.clone()).in_file(&self.world)?;
        edit.finish()?;
        world.close()?;
        terminal::print_lines(set.blocks().map(|(id, _)| format!("{}:{id}", set.name())))
    }
}
