//! Fixed flights over the built-in worlds, timed by the device's own clock.

use std::time::{Duration, Instant};

use budwood::glam::{DVec3, UVec2};
use budwood::vk::{PassTime, Renderer};
use budwood::world::render::{Camera, Options, Quality, View};
use budwood::world::{self, Megastructure, Smooth, Terrain, World};
use serde::Serialize;

use crate::failure::Result;

/// The frames of a whole flight, and the voxels between them.
const FRAMES: u32 = 120;
const STRIDE: f64 = 0.5;
/// The first frames have no history, and are not counted.
const WARM_UP_FRAMES: u32 = 2;
/// Depths are traced this many times, and the fastest counts.
const DEPTH_ROUNDS: u32 = 3;

/// What is timed.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub(crate) size: UVec2,
    /// A flight is cut short after this long.
    pub(crate) flight_time: Duration,
}

/// A straight flight from a world's spawn point, with bounced light and the world's own horizon.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub(super) name: &'static str,
    world: fn() -> world::Result<World>,
}

pub(super) const FLIGHTS: [Flight; 3] = [
    Flight { name: "terrain", world: || World::generated(Terrain::new(3)) },
    Flight { name: "smooth", world: || World::generated(Smooth::new(3)) },
    Flight { name: "megastructure", world: || World::generated(Megastructure::new(7)) },
];

#[derive(Serialize)]
pub(super) struct FlightReport {
    pub(super) name: &'static str,
    view_distance: Option<f64>,
    /// The frames that were counted.
    frames: usize,
    /// Their median time.
    frame_ms: f64,
    worst_frame_ms: f64,
    /// For depths alone.
    camera_rays_per_second: f64,
    /// The rays of every kind in the frames, over all of their time.
    rays_per_second: f64,
    rays_per_pixel: f64,
    gpu_bytes: u64,
    detail_halvings: u8,
    /// The mean time of each in a frame.
    passes: Vec<PassReport>,
}

#[derive(Serialize)]
struct PassReport {
    name: &'static str,
    ms: f64,
}

impl Flight {
    pub(super) fn fly(
        self,
        renderer: &mut Renderer,
        trial: Trial,
        deadline: Instant,
    ) -> Result<FlightReport> {
        let mut world = (self.world)()?;
        let start = world.camera(&View::default(), trial.size)?;
        let mut options = Options::default();
        options.size = trial.size;
        options.quality = Quality::High;
        // The camera moves along its own axis, so the first view holds all the later ones.
        world.generate_view(&start, &mut options)?;
        let scene = world.scene();

        let mut times = Vec::new();
        let mut passes = Vec::new();
        let mut rays = 0;
        let mut end = deadline;
        for frame in 0..WARM_UP_FRAMES + FRAMES {
            let step: DVec3 = start.forward() * (STRIDE * f64::from(frame));
            let camera = Camera::new(start.eye() + step, start.forward())?;
            renderer.draw_frame(&scene, &camera, &options, trial.size)?;
            if frame < WARM_UP_FRAMES {
                end = deadline.min(Instant::now() + trial.flight_time);
                continue;
            }
            let stats = renderer.stats();
            times.push(stats.frame_ms);
            rays += stats.rays + stats.secondary_rays;
            add_passes(&mut passes, renderer.pass_times());
            if Instant::now() >= end {
                break;
            }
        }
        let stats = renderer.stats();
        let mut depths_ms = f64::INFINITY;
        for _ in 0..DEPTH_ROUNDS {
            renderer.depths(&scene, &start, &options)?;
            depths_ms = depths_ms.min(renderer.stats().frame_ms);
            if Instant::now() >= deadline {
                break;
            }
        }

        let pixels = f64::from(trial.size.element_product());
        let frames = times.len();
        times.sort_by(f64::total_cmp);
        passes.iter_mut().for_each(|pass| pass.ms /= frames as f64);
        Ok(FlightReport {
            name: self.name,
            view_distance: options.view_distance,
            frames,
            frame_ms: times[frames / 2],
            worst_frame_ms: times[frames - 1],
            camera_rays_per_second: 1e3 * pixels / depths_ms,
            rays_per_second: 1e3 * rays as f64 / times.iter().sum::<f64>(),
            rays_per_pixel: rays as f64 / (pixels * frames as f64),
            gpu_bytes: stats.gpu_bytes,
            detail_halvings: stats.detail_halvings,
            passes,
        })
    }
}

fn add_passes(sums: &mut Vec<PassReport>, times: &[PassTime]) {
    for &PassTime { name, ms, .. } in times {
        match sums.iter_mut().find(|sum| sum.name == name) {
            Some(sum) => sum.ms += ms,
            None => sums.push(PassReport { name, ms }),
        }
    }
}

impl FlightReport {
    pub(super) fn lines(&self) -> Vec<String> {
        let fact =
            |name: &str, value: f64, unit: &str| format!("  {name:<18} {value:>10.2} {unit}");
        let mut lines = vec![
            fact("camera rays", self.camera_rays_per_second / 1e6, "million a second"),
            fact("all rays", self.rays_per_second / 1e6, "million a second"),
            fact("rays a pixel", self.rays_per_pixel, "in a frame"),
            fact("tree", self.gpu_bytes as f64 / f64::from(1 << 20), "MiB"),
            fact("a frame", self.frame_ms, &format!("ms, the median of {}", self.frames)),
        ];
        lines.extend(
            self.passes.iter().map(|pass| fact(&format!("  {}", pass.name), pass.ms, "ms")),
        );
        lines
    }
}
