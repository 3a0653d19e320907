//! `budwood bench`.

use std::fs;

use budwood::bench::{Sample, Timing};
use budwood::vk::{Renderer, RendererOptions};
use budwood::world::World;
use budwood::world::render::{Lod, Options};
use serde::Serialize;

use crate::backend::Backend;
use crate::failure::{FileContext, Result};
use crate::source::SourceArgs;
use crate::terminal;
use crate::values::{self, BoxArg};

const EXAMPLES: &str = "\
Examples:
  budwood bench town.bud
  budwood bench statue.glb --resolution 1024 --threads 1 --json";

/// Time building, reads, edits, rays and meshing on your own data
///
/// The work is done on a copy of one box, and the best of several rounds is kept. Nodes are counted
/// over all that is stored.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct BenchArgs {
    #[command(flatten)]
    source: SourceArgs,
    /// The box to copy, of at most 2^28 voxels [default: what is stored, or 2^25 voxels of its surface]
    #[arg(long = "box", value_name = values::BOX, value_parser = values::bounds)]
    bounds: Option<BoxArg>,
    /// Whether to time rays on Vulkan too: if there is a driver, or else fail, or not at all
    #[arg(
        long,
        value_enum,
        default_value_t,
        hide_possible_values = true,
        value_name = "auto|vulkan|cpu"
    )]
    backend: Backend,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BenchReport {
    #[serde(rename = "box")]
    bounds: BoxArg,
    threads: usize,
    #[serde(serialize_with = "by_name")]
    timings: Vec<(&'static str, TimingReport)>,
    gpu: Option<GpuReport>,
    memory: MemoryReport,
    levels: Vec<LevelReport>,
}

#[derive(Serialize)]
struct TimingReport {
    count: u64,
    /// What was counted.
    unit: &'static str,
    seconds: f64,
    ns_each: f64,
}

#[derive(Serialize)]
struct GpuReport {
    device: String,
    steps_per_ray: f64,
    loads_per_ray: f64,
    bytes: u64,
}

#[derive(Serialize)]
struct MemoryReport {
    node_bytes: u64,
    file_bytes: u64,
    box_bytes: usize,
}

#[derive(Serialize)]
struct LevelReport {
    level: u8,
    distinct: u64,
    unshared: u128,
    bytes: u64,
}

impl BenchArgs {
    pub(crate) fn run(self) -> Result {
        let mut world = self.source.open()?;
        let report = terminal::while_busy("measuring", || self.measure(&mut world))?;
        if self.json {
            terminal::print_json(&report)
        } else {
            terminal::print_lines(report.lines())
        }
    }

    fn measure(&self, world: &mut World) -> Result<BenchReport> {
        let path = &self.source.path;
        let sample = match self.bounds {
            Some(bounds) => Sample::of(world, bounds.region()?),
            None => Sample::choose(world),
        };
        let sample = sample.in_file(path)?;
        let renderer = self.backend.choose(Renderer::new)?;
        let work = |(name, unit, Timing { count, seconds, .. })| {
            (name, TimingReport::new(count, unit, seconds))
        };
        let mut timings = Vec::from_iter(sample.measure().in_file(path)?.iter().map(work));
        let (rays, gpu) = renderer.map(|it| trace(it, &sample)).transpose()?.unzip();
        timings.extend(rays.map(|work| ("gpu_rays", work)));

        let census = world.stored().census().in_file(path)?;
        let levels = Vec::from_iter(census.levels().iter().map(|it| LevelReport {
            level: it.level.get(),
            distinct: it.distinct,
            unshared: it.unshared,
            bytes: it.bytes,
        }));
        let memory = MemoryReport {
            node_bytes: levels.iter().map(|it| it.bytes).sum(),
            file_bytes: fs::metadata(path).in_file(path)?.len(),
            box_bytes: sample.memory_bytes(),
        };
        let bounds = sample.region().into();
        let threads = rayon::current_num_threads();
        Ok(BenchReport { bounds, threads, timings, gpu, memory, levels })
    }
}

/// The sample's camera rays, by the device's own clock. Counting slows them, so it has its own renderer.
fn trace(mut renderer: Renderer, sample: &Sample) -> Result<(TimingReport, GpuReport)> {
    let scene = sample.scene();
    let camera = sample.camera();
    let mut options = Options::default();
    options.size = Sample::PICTURE;
    options.lod = Lod::Off;
    let mut seconds = f64::INFINITY;
    for _ in 0..3 {
        renderer.depths(&scene, &camera, &options)?;
        seconds = seconds.min(renderer.stats().frame_ms / 1e3);
    }
    renderer = Renderer::with_options(RendererOptions::default().with_count_work(true))?;
    renderer.depths(&scene, &camera, &options)?;
    let stats = renderer.stats();
    let [steps_per_ray, loads_per_ray] =
        [stats.steps, stats.loads].map(|it| it as f64 / stats.rays as f64);
    let device = renderer.device_name().to_owned();
    Ok((
        TimingReport::new(stats.rays, "ray", seconds),
        GpuReport { device, steps_per_ray, loads_per_ray, bytes: stats.gpu_bytes },
    ))
}

fn by_name<S: serde::Serializer>(
    timings: &[(&'static str, TimingReport)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(timings.iter().map(|(name, work)| (name, work)))
}

impl TimingReport {
    fn new(count: u64, unit: &'static str, seconds: f64) -> Self {
        Self { count, unit, seconds, ns_each: 1e9 * seconds / count.max(1) as f64 }
    }
}

impl BenchReport {
    fn lines(&self) -> Vec<String> {
        let fact = |name: &str, value: String| format!("{name:<16} {value}");
        let mut lines = vec![
            fact("box", self.bounds.to_string()),
            fact("threads", self.threads.to_string()),
            String::new(),
        ];
        for (name, TimingReport { count, unit, ns_each, .. }) in &self.timings {
            let (time, time_unit) =
                if *ns_each < 1e4 { (*ns_each, "ns") } else { (ns_each / 1e3, "µs") };
            lines.push(fact(name, format!("{time:>8.2} {time_unit} a {unit:<8} of {count}")));
        }
        lines.push(String::new());
        if let Some(GpuReport { device, steps_per_ray, loads_per_ray, bytes }) = &self.gpu {
            lines.push(fact("device", device.clone()));
            lines.push(fact(
                "a ray on it",
                format!("{steps_per_ray:.1} steps, {loads_per_ray:.1} loads"),
            ));
            lines.push(fact("the box on it", format!("{bytes} bytes")));
        }
        let MemoryReport { node_bytes, file_bytes, box_bytes } = self.memory;
        lines.push(fact("the box", format!("{box_bytes} bytes, with its table")));
        lines.push(fact("all nodes", format!("{node_bytes} bytes")));
        lines.push(fact("file", format!("{file_bytes} bytes")));
        if !self.levels.is_empty() {
            lines.push(String::new());
            lines.push(format!(
                "{:>5} {:>12} {:>12} {:>14}",
                "level", "bytes", "distinct", "unshared"
            ));
        }
        lines.extend(self.levels.iter().map(|LevelReport { level, distinct, unshared, bytes }| {
            format!("{level:>5} {bytes:>12} {distinct:>12} {:>14}", terminal::count(*unshared))
        }));
        lines
    }
}
