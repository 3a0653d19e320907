//! `budwood undo`, `redo` and `log`.

use std::path::{Path, PathBuf};

use budwood::world::{self, Step, World};
use serde::Serialize;

use crate::failure::{FileContext, Result};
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
pub(crate) struct UndoArgs {
    /// The world (.bud)
    world: PathBuf,
}

/// Repeat the step that was last undone
///
/// With nothing to redo, it exits with 1. A new change drops the steps that were undone.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RedoArgs {
    /// The world (.bud)
    world: PathBuf,
}

/// List the steps of the history, oldest first, with their revisions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct LogArgs {
    /// The world (.bud)
    world: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct LogReport {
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

impl UndoArgs {
    pub(crate) fn run(self) -> Result {
        step_history(&self.world, World::undo, "there is nothing to undo")
    }
}

impl RedoArgs {
    pub(crate) fn run(self) -> Result {
        step_history(&self.world, World::redo, "there is nothing to redo")
    }
}

fn step_history(
    path: &Path,
    go: fn(&mut World) -> world::Result<Option<Step>>,
    if_none: &str,
) -> Result {
    let mut world = World::open(path).in_file(path)?;
    let step = go(&mut world).in_file(path)?.ok_or(if_none).in_file(path)?;
    world.close()?;
    let verb = if step.is_undone { "undid" } else { "redid" };
    terminal::print_lines([format!("{verb} revision {}: {}", step.revision, step.label)])
}

impl LogArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = World::open_read_only(&self.world).in_file(&self.world)?;
        let steps = world.history().in_file(&self.world)?.into_iter();
        if self.json {
            let report = |Step { revision, label, is_undone: undone, .. }| StepReport {
                revision,
                label,
                undone,
            };
            let steps = steps.map(report).collect();
            terminal::print_json(&LogReport { revision: world.revision()?, steps })
        } else {
            terminal::print_lines(steps.map(|step| {
                let note = if step.is_undone { " (undone)" } else { "" };
                format!("{:>6}  {}{note}", step.revision, step.label)
            }))
        }
    }
}
