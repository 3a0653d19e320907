//! Measures Budwood and its peers in one run, on one thread each, and prints the ratios.

mod blocks;
mod gpu_rays;
mod meshing;
mod openvdb;
mod reads;
mod report;
mod size;
mod timing;
mod tree;
mod writes;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use budwood_benches::Grid;
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::report::{Case, Row};

const ROWS: &[Row] = &[
    gpu_rays::ROW,
    size::MEMORY,
    size::MEMORY_ORE,
    size::MEMORY_SPARSE,
    size::DISK,
    size::OPEN,
    writes::BUILD,
    reads::GET_UNIFORM,
    reads::GET_SURFACE,
    reads::GET_FAR,
    reads::SCAN,
    writes::SET,
    writes::CARVE,
    meshing::CONTOUR,
    meshing::REMESH,
    blocks::BLOCK_MESH,
];

/// Measures Budwood against its peers.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Arguments {
    /// Also save the table as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// The rows to measure [default: all]
    #[arg(value_name = "ROW", value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    rows: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The dense workloads, each made when a row first needs it.
#[derive(Default)]
struct Inputs {
    terrain: OnceLock<Grid>,
    ore: OnceLock<Grid>,
}

impl Inputs {
    fn terrain(&self) -> &Grid {
        self.terrain.get_or_init(Grid::terrain)
    }

    fn ore(&self) -> &Grid {
        self.ore.get_or_init(|| self.terrain().with_ore())
    }

    /// A case on the terrain, and beside it one on the ore, which shares badly.
    fn terrain_and_ore(&self, case: impl Fn(&str, &Grid) -> Result<Case>) -> Result<Vec<Case>> {
        Ok(vec![case("terrain", self.terrain())?, case("ore", self.ore())?.aside()])
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;

    let wanted =
        |row: &&Row| arguments.rows.is_empty() || arguments.rows.contains(&row.name.into());
    let inputs = Inputs::default();
    let mut table = serde_json::Map::new();
    report::print_heading();
    for row in ROWS.iter().filter(wanted) {
        let cases = (row.measure)(&inputs).with_context(|| format!("row {}", row.name))?;
        row.print(&cases);
        table.insert(row.name.into(), row.to_json(&cases));
    }

    if let Some(path) = arguments.json {
        let text = serde_json::to_string_pretty(&table)? + "\n";
        std::fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
