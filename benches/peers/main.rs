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
mod oracle;
mod reads;
mod report;
mod rust_peers;
mod samples;
mod simplify;
mod size;
mod smooth_rays;
mod solids;
mod threads;
mod timing;
mod tree;
mod vdb_files;
mod voxelize;
mod workload;
mod writes;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use budwood_benches::stand_ins;
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::report::{Row, Table};
use crate::workload::Workload;

const ROWS: &[Row] = &[
    gpu_rays::ROW,
    gpu_rays::BOUNCE,
    cpu_rays::CAMERA,
    cpu_rays::BOUNCE,
    smooth_rays::ROW,
    size::MEMORY,
    size::MEMORY_SPARSE,
    size::DISK,
    size::OPEN,
    writes::BUILD,
    reads::GET_UNIFORM,
    reads::GET_SURFACE,
    reads::GET_NEIGHBOURS,
    writes::GET_AND_SET,
    reads::GET_FAR,
    reads::SCAN,
    writes::SET,
    writes::CARVE,
    voxelize::ROW,
    vdb_files::ROW,
    meshing::CONTOUR,
    meshing::REMESH,
    meshing::MESH_SAMPLES,
    simplify::ROW,
    blocks::BLOCK_MESH,
    threads::ROW,
];

/// The inputs in the folder that `BUDWOOD_SAMPLES` names.
const SAMPLES: [&str; 2] = ["vox/test-transform.vox", "heights/N44W072.hgt"];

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
    /// Measure only on the input of this name, such as `terrain` or `ore`; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Also measure at ten times the size, which needs 16 GB of memory. BUDWOOD_SAMPLES implies it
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

    let samples = Vec::from_iter(SAMPLES.into_iter().filter_map(stand_ins::sample));
    let mut workloads = vec![Workload::terrain(), Workload::ore()];
    for path in samples.iter().chain(&arguments.input) {
        workloads.push(Workload::of_file(path)?);
    }
    workloads.extend((arguments.tenfold || !samples.is_empty()).then(Workload::tenfold));
    workloads.retain(|it| arguments.only.is_empty() || arguments.only.contains(&it.name));
    print_versions();

    let is_wanted =
        |row: &&Row| arguments.rows.is_empty() || arguments.rows.contains(&row.name.into());
    let mut table = Table::new(ROWS.iter().filter(is_wanted));
    workloads.into_iter().try_for_each(|workload| table.measure(&workload))?;

    if let Some(path) = arguments.json {
        save(&path, serde_json::to_string_pretty(&table.to_json())? + "\n")?;
    }
    arguments.chart.map_or(Ok(()), |path| save(&path, chart::draw(&table)))
}

fn print_versions() {
    let [vdb, nano, embree] =
        [openvdb::vdb_version(), nanovdb::nanovdb_version(), embree::embree_version()]
            .map(|version| format!("{}.{}", version / 100, version % 100));
    println!("OpenVDB {vdb}, NanoVDB {nano}, Embree {embree}");
}

fn save(path: &Path, text: String) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
