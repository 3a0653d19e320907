//! The subcommands. Each file holds one's arguments, its help, and the few lines that it runs.

mod apply;
mod bench;
mod blockset;
mod check;
mod compact;
mod compare;
mod completions;
mod diff;
mod explore;
mod export;
mod generate;
mod get;
mod gpu_report;
mod history;
mod import;
mod info;
mod merge;
mod new;
mod place;
mod render;
mod scatter;
mod site;
pub(crate) mod welcome;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Explore(Box<explore::ExploreArgs>),
    New(new::NewArgs),
    Import(import::ImportArgs),
    Place(place::PlaceArgs),
    Scatter(scatter::ScatterArgs),
    Site(site::SiteArgs),
    Blockset(blockset::BlocksetArgs),
    Export(export::ExportArgs),
    Apply(apply::ApplyArgs),
    Get(get::GetArgs),
    Info(info::InfoArgs),
    Render(Box<render::RenderArgs>),
    Generate(generate::GenerateArgs),
    Undo(history::UndoArgs),
    Redo(history::RedoArgs),
    Log(history::LogArgs),
    Diff(diff::DiffArgs),
    Merge(merge::MergeArgs),
    Compare(compare::CompareArgs),
    Check(check::CheckArgs),
    Compact(compact::CompactArgs),
    Bench(bench::BenchArgs),
    GpuReport(gpu_report::GpuReportArgs),
    Completions(completions::CompletionsArgs),
}

impl Command {
    /// `program` describes all the arguments.
    pub(crate) fn run(self, program: fn() -> clap::Command) -> Result {
        match self {
            Self::Explore(command) => command.run(),
            Self::New(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Place(command) => command.run(),
            Self::Scatter(command) => command.run(),
            Self::Site(command) => command.run(),
            Self::Blockset(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Apply(command) => command.run(),
            Self::Get(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Undo(command) => command.run(),
            Self::Redo(command) => command.run(),
            Self::Log(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Merge(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Compact(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::GpuReport(command) => command.run(),
            Self::Completions(command) => command.run(program()),
        }
    }
}
