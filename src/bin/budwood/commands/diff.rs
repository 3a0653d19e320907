//! `budwood diff`.

use std::path::PathBuf;

use budwood::octree::Region;
use serde::Serialize;

use crate::failure::Result;
use crate::source::SourceArgs;
use crate::terminal;
use crate::values::BoxArg;

const EXAMPLES: &str = "\
Examples:
  budwood diff town.bud backup.bud
  budwood diff old.npy new.npy --json";

/// Count the stored voxels that differ between two worlds
///
/// It compares material ids and crossings, generates nothing, and exits with 0 either way.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DiffArgs {
    /// A world (.bud), or a file to import in memory
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct DiffReport {
    changed_voxels: u128,
    bounds: Option<BoxArg>,
}

impl DiffArgs {
    pub(crate) fn run(self) -> Result {
        let a = SourceArgs::from(self.a).open()?;
        let b = SourceArgs::from(self.b).open()?;
        let diff = a.stored().diff(&b.stored(), Region::ALL);
        let totals = terminal::while_busy("comparing", || diff.totals())?;
        let bounds = totals.bounds.map(BoxArg::from);
        if self.json {
            return terminal::print_json(&DiffReport { changed_voxels: totals.voxels, bounds });
        }
        let place = bounds.map(|bounds| format!(", in the box {bounds}")).unwrap_or_default();
        terminal::print_lines([format!(
            "changed voxels: {}{place}",
            terminal::count(totals.voxels)
        )])
    }
}
