//! `budwood merge`.

use std::path::PathBuf;

use budwood::formats::{Format, read_pack};
use budwood::world::World;

use crate::failure::{About, Result};
use crate::label::label;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood merge isle.bud part0.bud part1.bud part2.bud
  budwood merge copy.bud tunnel.budpack";

/// Lay worlds or packs over a world, in order, as one step
///
/// Their air replaces only what was never written, except that a difference pack erases too.
/// Palettes that differ are remapped. Another generator or seed is refused.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Merge {
    /// The world to change (.bud)
    world: PathBuf,
    /// Worlds (.bud) or packs (.budpack)
    #[arg(value_name = "OTHER", required = true)]
    others: Vec<PathBuf>,
}

impl Merge {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open(&self.world).about(&self.world)?;
        let mut edit = world.edit()?;
        edit.set_label(label("merge", self.others.iter().map(PathBuf::as_path)));
        let mut progress = terminal::progress_bar("merging");
        for (done, other) in (1..).zip(&self.others) {
            if Format::of(other) == Some(Format::Pack) {
                edit.merge_pack(&read_pack(other)?).about(other)?;
            } else {
                edit.merge(&World::open_read_only(other).about(other)?).about(other)?;
            }
            progress(f64::from(done) / self.others.len() as f64);
        }
        edit.finish()?;
        Ok(world.close()?)
    }
}
