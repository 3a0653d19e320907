//! `budwood export`.

use std::fs;
use std::path::PathBuf;

use budwood::formats;
use serde::Serialize;

use crate::failure::{About, Result};
use crate::source::Source;
use crate::terminal;
use crate::values::{self, Bounds};

const EXAMPLES: &str = "\
Examples:
  budwood export town.bud town.vox
  budwood export isle.bud beach.npy --box -64,-32,-64,64,32,64
  budwood export town.bud tunnel.budpack --since 12";

/// Write a box of voxels in another format
///
/// In a generated world it generates what the box needs, and saves none of that.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Export {
    #[command(flatten)]
    source: Source,
    /// The file to write, in the format of its extension (.vox, .npy, .budpack)
    file: PathBuf,
    /// The box, without its upper faces [default: the bounds of what is stored]
    #[arg(long = "box", value_name = values::BOX, value_parser = values::bounds)]
    bounds: Option<Bounds>,
    /// Pack only what has changed since this revision, which `log` shows
    #[arg(long, value_name = "REVISION", conflicts_with = "bounds")]
    since: Option<u64>,
    /// Print the box and the file's size, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    bounds: Option<Bounds>,
    file_bytes: u64,
}

impl Export {
    pub(crate) fn run(self) -> Result {
        let mut export = formats::Export::new(&self.file);
        if let Some(bounds) = self.bounds {
            export = export.region(bounds.region()?);
        }
        if let Some(revision) = self.since {
            export = export.since(revision);
        }
        let mut world = self.source.open()?;
        let region = export.on_progress(terminal::progress_bar("exporting")).write(&mut world)?;

        if self.json {
            let file_bytes = fs::metadata(&self.file).about(&self.file)?.len();
            terminal::print_json(&Report { bounds: region.map(Bounds::from), file_bytes })?;
        }
        Ok(())
    }
}
