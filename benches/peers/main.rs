//! Measures Budwood and its peers in one run, on one thread each, and prints the ratios.

mod blocks;
mod cameras;
mod chart;
mod cpu_rays;
mod embree;
mod gpu_rays;
mod meshing;
mod nanovdb;
mod openvdb;
mod reads;
mod report;
mod sampled;
mod size;
mod threads;
mod timing;
mod tree;
mod workload;
mod writes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::report::{Row, Table};
use crate::workload::Workload;

const ROWS: &[Row] = &[
    gpu_rays::ROW,
    gpu_rays::BOUNCE,
    cpu_rays::CAMERA,
    cpu_rays::BOUNCE,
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
    threads::ROW,
];

/// Measures Budwood against its peers.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Arguments {
    /// Also save the table as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also draw the ratios as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Also measure at ten times the size, which needs 16 GB of memory
    #[arg(long)]
    tenfold: bool,
    /// Also measure on a file that Budwood imports; may be repeated
    #[arg(long, value_name = "FILE")]
    input: Vec<PathBuf>,
    /// The rows to measure [default: all]
    #[arg(value_name = "ROW", value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    rows: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;

    let mut workloads = vec![Workload::terrain(), Workload::ore()];
    for path in &arguments.input {
        workloads.push(Workload::of_file(path)?);
    }
    workloads.extend(arguments.tenfold.then(Workload::tenfold));

    let is_wanted =
        |row: &&Row| arguments.rows.is_empty() || arguments.rows.contains(&row.name.into());
    let mut table = Table::new(ROWS.iter().filter(is_wanted));
    workloads.into_iter().try_for_each(|workload| table.measure(&workload))?;

    if let Some(path) = arguments.json {
        save(&path, serde_json::to_string_pretty(&table.to_json())? + "\n")?;
    }
    arguments.chart.map_or(Ok(()), |path| save(&path, chart::draw(&table)))
}

fn save(path: &Path, text: String) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
