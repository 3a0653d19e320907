//! `budwood undo`, `redo` and `log`.

use std::path::{Path, PathBuf};

use budwood::world::{self, Step, World};
use serde::Serialize;

use crate::failure::{About, Result};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  budwood log town.bud
  budwood undo town.bud
  budwood redo town.bud";

/// Revert the latest step
///
/// With nothing to undo, it exits with 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Undo {
    /// The world (.bud)
    world: PathBuf,
}

/// Repeat the step that was last undone
///
/// With nothing to redo, it exits with 1. A new change drops the steps that were undone.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Redo {
    /// The world (.bud)
    world: PathBuf,
}

/// List the steps of the history, oldest first, with their revisions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Log {
    /// The world (.bud)
    world: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// The revision that the world is at.
    revision: u64,
    steps: Vec<StepReport>,
}

#[derive(Serialize)]
struct StepReport {
    revision: u64,
    label: String,
    undone: bool,
}

impl Undo {
    pub(crate) fn run(self) -> Result {
        travel(&self.world, World::undo, "there is nothing to undo")
    }
}

impl Redo {
    pub(crate) fn run(self) -> Result {
        travel(&self.world, World::redo, "there is nothing to redo")
    }
}

fn travel(path: &Path, go: fn(&mut World) -> world::Result<Option<Step>>, stuck: &str) -> Result {
    let mut world = World::open(path).about(path)?;
    let step = go(&mut world).about(path)?.ok_or(stuck).about(path)?;
    world.close()?;
    let verb = if step.is_undone { "undid" } else { "redid" };
    terminal::print_lines([format!("{verb} revision {}: {}", step.revision, step.label)])
}

impl Log {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open_read_only(&self.world).about(&self.world)?;
        let steps = world.history().about(&self.world)?.into_iter();
        if self.json {
            let report = |Step { revision, label, is_undone: undone, .. }| StepReport {
                revision,
                label,
                undone,
            };
            let steps = steps.map(report).collect();
            terminal::print_json(&Report { revision: world.revision()?, steps })
        } else {
            terminal::print_lines(steps.map(|step| {
                let note = if step.is_undone { " (undone)" } else { "" };
                format!("{:>6}  {}{note}", step.revision, step.label)
            }))
        }
    }
}
