//! Streaming, with the radius and the horizon that each generator prefers.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use budwood_benches::table::{judge, note};
use budwood_generators::{Megastructure, Smooth, Terrain};
use budwood_octree::Point;
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::Camera;
use budwood_world::{Generator, StreamOptions, Streamer, World};
use glam::DVec3;

const FRAME: Duration = Duration::from_micros(16_667);
const HEADING: DVec3 = DVec3::new(0.8, 0.0, 0.6);
const MEBIBYTE: f64 = (1 << 20) as f64;

/// A world, its streamer, and an eye that starts at its spawn point.
struct Explorer {
    world: World,
    streamer: Streamer,
    eye: Point,
    direction: DVec3,
    radius: f64,
    horizon: f64,
}

impl Explorer {
    fn new(generator: impl Generator + 'static) -> Result<Self> {
        let (eye, target) = generator.spawn();
        let mut options = StreamOptions::default();
        let world = World::generated(generator)?;
        let horizon = world.render_options(eye).view_distance.unwrap_or(options.horizon);
        options.threads = crate::THREADS;
        options.horizon = horizon;
        let streamer = Streamer::new(&world, options)?;
        let radius = world.stream_radius();
        Ok(Self { world, streamer, eye, direction: target - eye, radius, horizon })
    }

    fn stream_until(&mut self, is_done: impl Fn(&Streamer) -> bool) -> Result<()> {
        self.streamer.focus(self.eye, self.radius, None);
        while !is_done(&self.streamer) {
            self.streamer.wait(FRAME);
            self.streamer.step(&mut self.world, Streamer::BUDGET)?;
        }
        Ok(())
    }

    /// Draws a picture, and gives the distance of the farthest ground in it.
    fn draw(&self, renderer: &mut Renderer, size: [u32; 2]) -> Result<f32> {
        let camera = Camera::new(self.eye, self.direction)?;
        let mut options = self.world.render_options(self.eye);
        options.size = size.into();
        options.view_distance = Some(self.horizon);
        options.haze = self.horizon as f32;
        let picture = renderer.draw(&self.world.scene(), &camera, &options)?;
        Ok(picture.depth().iter().copied().filter(|depth| depth.is_finite()).fold(0.0, f32::max))
    }
}

/// From nothing to a picture of 1280 x 720, the renderer's start included; and then to the full radius.
pub fn horizon(_: &Path) -> Result<()> {
    let measure = |name: &str, start: Instant, mut explorer: Explorer| -> Result<()> {
        explorer.stream_until(Streamer::has_horizon)?;
        note(format!("{name}: seconds until the horizon is in"), start.elapsed().as_secs_f64());
        let farthest = explorer.draw(&mut Renderer::new()?, [1280, 720])?;
        judge(
            format!("{name}: seconds until the first picture"),
            start.elapsed().as_secs_f64(),
            5.0,
        );
        note(format!("{name}: farthest ground in it, voxels"), farthest.into());
        explorer.stream_until(|streamer| streamer.pending() == 0)?;
        note(
            format!("{name}: seconds until the radius is {}", explorer.radius),
            start.elapsed().as_secs_f64(),
        );
        Ok(())
    };
    measure("terrain", Instant::now(), Explorer::new(Terrain::new(7))?)?;
    measure("smooth", Instant::now(), Explorer::new(Smooth::new(3))?)?;
    measure("megastructure", Instant::now(), Explorer::new(Megastructure::new(7))?)
}

/// Half a minute at 60 frames a second, from a cold start, flying at 240 voxels a second.
pub fn steps(_: &Path) -> Result<()> {
    let Explorer { mut world, mut streamer, mut eye, radius, .. } = Explorer::new(Terrain::new(7))?;
    let mut overruns = Vec::new();
    let mut focusing = Vec::new();
    for _ in 0..1800 {
        let frame = Instant::now();
        eye = eye + HEADING * 4.0;
        streamer.focus(eye, radius, None);
        let start = Instant::now();
        streamer.step(&mut world, Streamer::BUDGET)?;
        overruns.push(start.elapsed().saturating_sub(Streamer::BUDGET));
        focusing.push(start - frame);
        std::thread::sleep(FRAME.saturating_sub(frame.elapsed()));
    }
    let percentile = |times: &mut [Duration], share: usize| {
        times.sort_unstable();
        times[(times.len() - 1) * share / 100].as_secs_f64() * 1e3
    };
    judge("steps: ms over a budget of 8, 99th percentile", percentile(&mut overruns, 99), 1.0);
    note("steps: ms over it, at worst", percentile(&mut overruns, 100));
    note("steps: ms to focus, median", percentile(&mut focusing, 50));
    note("steps: chunks pending at the end", streamer.pending() as f64);
    Ok(())
}

/// A million voxels over `terrain`, 60 above the ground.
pub fn flight(_: &Path) -> Result<()> {
    fly("flight", Explorer::new(Terrain::new(7))?, 1_000_000, |world, eye| {
        let ground = world.ground_at(eye.voxel())?.context("there is no ground")?;
        Ok(Point::from(ground.with_y(ground.y.max(0) + 60)))
    })
}

/// A quarter of that through the megastructure, along a gap between its cells.
pub fn interior(_: &Path) -> Result<()> {
    let explorer = Explorer::new(Megastructure::new(7))?;
    fly("interior", explorer, 250_000, |_, eye| Ok(eye.voxel().with_y(-48).into()))
}

/// Strides of 2,048, after each of which `place` may move the eye. Each waits for all within 128 and the
/// whole horizon, and every 32nd waits for all, and is drawn.
fn fly(
    name: &str,
    mut explorer: Explorer,
    voxels: usize,
    place: impl Fn(&mut World, Point) -> Result<Point>,
) -> Result<()> {
    const BUDGET: u64 = 48 << 20;
    let start = Instant::now();
    let strides = voxels.div_ceil(2048);
    // Forgets the peak of whatever ran before.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let mut renderer =
        Renderer::with_options(RendererOptions::default().with_memory_budget(BUDGET))?;
    let mut resident = Vec::new();
    let mut on_device = 0;
    for stride in 0..strides {
        explorer.eye = place(&mut explorer.world, explorer.eye + HEADING * 2048.0)?;
        explorer.direction = HEADING;
        let eye = explorer.eye;
        let is_drawn = stride % 32 == 0;
        explorer.stream_until(|it| {
            it.has_horizon() && it.ready_around(eye, 128.0) && !(is_drawn && it.pending() > 0)
        })?;
        if is_drawn {
            ensure!(explorer.draw(&mut renderer, [640, 360])? > 0.0, "there is nothing to see");
            on_device = on_device.max(renderer.stats().gpu_bytes);
        }
        resident.push(memory("VmRSS")?);
    }
    let mean = |half: &[f64]| half.iter().sum::<f64>() / half.len() as f64;
    let (first, second) = resident.split_at(strides / 2);
    note(format!("{name}: seconds for {voxels} voxels"), start.elapsed().as_secs_f64());
    judge(format!("{name}: peak resident MiB, the device's included"), memory("VmHWM")?, 1024.0);
    judge(
        format!("{name}: mean of the second half over that of the first"),
        mean(second) / mean(first),
        1.15,
    );
    judge(
        format!("{name}: peak MiB of the tree on the device"),
        on_device as f64 / MEBIBYTE,
        BUDGET as f64 / MEBIBYTE,
    );
    Ok(())
}

/// One of Linux's figures for this process, in MiB.
fn memory(field: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find(|line| line.starts_with(field)).context("no such figure")?;
    Ok(line.split_whitespace().nth(1).context("no value")?.parse::<f64>()? / 1024.0)
}
