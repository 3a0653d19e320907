//! The `budwood` command: a thin layer over the library, with one file for each subcommand.

mod backend;
mod commands;
mod explorer;
mod failure;
mod flight;
mod generator;
mod gpu_report;
mod interrupt;
mod label;
mod place;
mod sites;
mod source;
mod terminal;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::failure::Result;

const EXAMPLES: &str = "\
Examples:
  budwood                                  Explore a generated landscape
  budwood render castle.vox -o castle.png  Draw a MagicaVoxel scene
  budwood render N44W072.hgt -o hills.png  Draw an elevation tile
  budwood export part.stl copy.glb --units source
  budwood new isle.bud --generator terrain --seed 7
  budwood import isle.bud castle.vox --at -40,30,0
  budwood info isle.bud

Exit status: 0 done, 1 failed, 2 wrong usage. A failed command changes no file.";

/// One unbounded voxel world, to edit, save and ray cast at any scale.
///
/// With no command, it opens a window on a generated landscape, or with no display draws that
/// to budwood.png.
#[derive(Parser)]
#[command(name = "budwood", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Work on this many threads; it changes no result [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn main() -> ExitCode {
    let arguments = parse(std::env::args_os().map(values::shield_negative_list).collect());
    terminal::start_logging();
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::report("error", &failure);
            failure.status.into()
        }
    }
}

fn parse(words: Vec<OsString>) -> Arguments {
    Arguments::try_parse_from(&words).unwrap_or_else(|error| {
        // The message quotes the arguments, so it is made again from escaped ones.
        let escaped = words.iter().map(|word| terminal::escape(&word.to_string_lossy()));
        Arguments::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}

fn run(arguments: Arguments) -> Result {
    interrupt::watch()?;
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    arguments.command.map_or_else(commands::welcome::run, |command| command.run(Arguments::command))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_in_its_help_and_they_parse() {
        let program = Arguments::command();
        for command in program.get_subcommands().chain([&program]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = Vec::from_iter(help.lines().filter(|it| it.starts_with("  budwood")));
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                // A comment or a redirection may follow.
                let line = example.trim().split("  ").next().unwrap().split(['<', '>']).next();
                let words = shlex::split(line.unwrap()).unwrap().into_iter().map(OsString::from);
                let parsed = Arguments::try_parse_from(words.map(values::shield_negative_list));
                assert_eq!(parsed.err().map(|it| it.to_string()), None, "{example}");
            }
        }
    }
}
