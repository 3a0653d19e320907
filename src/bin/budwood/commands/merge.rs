//! `budwood merge`.

use std::path::PathBuf;

use budwood::formats::{Format, Import, read_pack};
use budwood::world::World;

use crate::failure::{FileContext, Result};
use crate::label::label;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood merge isle.bud part0.bud part1.bud part2.bud
  budwood merge copy.bud tunnel.budpack";

/// Lay worlds or packs over a world, in order, as one step
///
/// All that they save comes along: layers, materials, blocks, instances, objects, templates, sites and
/// units. Their air erases only generated ground, except that a difference pack erases too. Another
/// generator or seed is refused.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct MergeArgs {
    /// The world to change (.bud)
    world: PathBuf,
    /// Worlds (.bud or .json) or packs (.budpack)
    #[arg(value_name = "OTHER", required = true)]
    others: Vec<PathBuf>,
}

impl MergeArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let mut edit = world.edit()?;
        edit.set_label(label("merge", self.others.iter().map(PathBuf::as_path)));
        let mut progress = terminal::progress_bar("merging");
        for (done, other) in (1..).zip(&self.others) {
            let merged = match Format::of(other) {
                Some(Format::Pack) => edit.merge_pack(&read_pack(other)?),
                Some(Format::Json) => edit.merge(&Import::new(other).into_world()?),
                _ => edit.merge(&World::open_read_only(other).in_file(other)?),
            };
            merged.in_file(other)?;
            progress(f64::from(done) / self.others.len() as f64);
        }
        edit.finish()?;
        Ok(world.close()?)
    }
}
