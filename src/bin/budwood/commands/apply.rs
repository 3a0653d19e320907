//! `budwood apply`.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use budwood::world::{self, Command, World};

use crate::failure::{FileContext, Result};
use crate::label::label;
use crate::terminal;

const EXAMPLES: &str = r#"Lines:
  {"op": "set", "at": [1, -2, 3], "material": 4}
  {"op": "fill", "shape": {"box": {"min": [-8, 0, -8], "max": [8, 4, 8]}}, "material": 1}
  {"op": "fill", "at": [5, 4, 5], "shape": {"sphere": {"radius": 6.5}}, "material": 0}
  {"op": "fill", "shape": {"sphere": {"radius": 20}}, "material": 1, "smooth": true}
  {"op": "paint", "at": [0, 20, 0], "shape": {"sphere": {"radius": 8}}, "material": 3}

Examples:
  budwood apply town.bud edits.jsonl
  budwood apply town.bud - --commit-every 1000 < edits.jsonl"#;

/// Run edits from a file of JSON Lines, all or nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ApplyArgs {
    /// The world (.bud)
    world: PathBuf,
    /// One command to a line, or - for standard input
    file: PathBuf,
    /// Save each N commands as a step, and print `committed TOTAL` once they are on disk
    #[arg(long, value_name = "N")]
    commit_every: Option<NonZeroUsize>,
    /// The largest surface that a round or rotated shape may have [default: 2^28, or 2^24 if smooth]
    #[arg(long, value_name = "VOXELS")]
    budget: Option<u64>,
}

impl ApplyArgs {
    pub(crate) fn run(self) -> Result {
        if self.file == Path::new("-") {
            self.apply_all(io::stdin().lock(), Path::new("standard input"))
        } else {
            let input = BufReader::new(File::open(&self.file).in_file(&self.file)?);
            terminal::while_busy("applying", || self.apply_all(input, &self.file))
        }
    }

    fn apply_all(&self, input: impl BufRead, name: &Path) -> Result {
        let mut world = World::open(&self.world).in_file(&self.world)?;
        let mut commands = world::commands(input).fuse();
        let step_size = self.commit_every.map_or(usize::MAX, NonZeroUsize::get);
        let mut total = 0;
        // A step never looks at the line after it, which a program may hold back until it is told.
        while let applied @ 1.. =
            self.apply_step(&mut world, commands.by_ref().take(step_size), name)?
        {
            total += applied;
            if self.commit_every.is_some() {
                world.save()?;
                terminal::print_lines([format!("committed {total}")])?;
            }
        }
        Ok(world.close()?)
    }

    /// Applies `commands` as one edit, and returns how many there were.
    fn apply_step(
        &self,
        world: &mut World,
        commands: impl Iterator<Item = world::Result<(u64, Command)>>,
        name: &Path,
    ) -> Result<u64> {
        let mut edit = world.edit()?;
        edit.set_label(label("apply", [name]));
        if let Some(budget) = self.budget {
            edit.set_budget(budget);
        }
        let mut applied = 0;
        for command in commands {
            let (line, command) = command.in_file(name)?;
            let at_line = |cause| world::Error::AtLine { line, cause: Box::new(cause) };
            edit.apply(&command).map_err(at_line).in_file(name)?;
            applied += 1;
        }
        edit.finish()?;
        Ok(applied)
    }
}
