//! The statistics panel: where the player is, and what the frames cost.

use std::time::{Duration, Instant};

use budwood::glam::UVec2;
use budwood::world::render::Quality;
use budwood::world::{Cell, Megastructure};
use egui::{RichText, Ui};

use super::style::{AMBER, row, table};
use crate::explorer::pacer::{FrameCost, FramePlan};
use crate::explorer::player::Mode;
use crate::explorer::session::Session;
use crate::terminal;

/// The statistics change this often, so that they can be read.
const PERIOD: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(in crate::explorer) struct StatsPanel {
    pub(in crate::explorer) has_picture: bool,
    device: String,
    frame_ms: f64,
    /// The size of the picture that was traced, in pixels.
    traced: UVec2,
    quality: Quality,
    cost: FrameCost,
    /// The process's resident memory, in bytes.
    memory: u64,
    /// The time of the frames that followed straight on others, since the panel last changed.
    busy_time: Duration,
    /// The number of those frames.
    busy_frames: u32,
    changed: Option<Instant>,
}

impl StatsPanel {
    /// Notes a frame, with the time since the last one if it followed straight on that.
    pub(in crate::explorer) fn record(
        &mut self,
        period: Option<Duration>,
        plan: &FramePlan,
        cost: FrameCost,
        device: &str,
    ) {
        self.traced = plan.options.size;
        self.quality = plan.options.quality;
        self.cost = cost;
        self.busy_time += period.unwrap_or_default();
        self.busy_frames += u32::from(period.is_some());
        if self.changed.is_none_or(|last| last.elapsed() >= PERIOD) {
            let time = std::mem::take(&mut self.busy_time);
            let frames = std::mem::take(&mut self.busy_frames);
            self.frame_ms =
                time.checked_div(frames).map_or(self.frame_ms, |mean| mean.as_secs_f64() * 1e3);
            self.memory =
                memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem as u64);
            // What drivers put in brackets is about themselves.
            device.split(" (").next().unwrap_or(device).clone_into(&mut self.device);
            self.changed = Some(Instant::now());
        }
    }

    pub(super) fn show(&self, ui: &mut Ui, session: &Session) {
        table(ui, "figures", |ui| {
            row(ui, mode(session), position(session));
            row(ui, "Frame", format!("{} on {}", self.frame(), self.device));
            let UVec2 { x, y } = self.traced;
            let quality = self.quality;
            let samples = if self.cost.samples > 1 {
                format!(", {} samples", self.cost.samples)
            } else {
                String::new()
            };
            row(
                ui,
                "Traced",
                format!("{x} × {y}, {}{samples}", format!("{quality:?}").to_lowercase()),
            );
            let streamer = &session.streamer;
            row(
                ui,
                "Chunks",
                format!("{} pending, {} in", streamer.pending(), streamer.resident()),
            );
            row(
                ui,
                "Memory",
                format!(
                    "{} MiB, tree on GPU {:.1} MiB",
                    self.memory >> 20,
                    self.cost.gpu_bytes as f64 / f64::from(1 << 20)
                ),
            );
            if let Some((biome, is_masked)) = biome(session) {
                row(ui, "Sites", sites(session));
                row(
                    ui,
                    "Biome",
                    if is_masked { RichText::new(biome).color(AMBER) } else { biome.into() },
                );
            }
        });
    }

    /// The statistics in one line, after whatever is more urgent.
    pub(in crate::explorer) fn line(&self, session: &Session) -> String {
        let urgent = session.prompt.as_ref().map(|prompt| prompt.line());
        let loading = session.loading().map(|share| format!("Loading {:.0}%", 100.0 * share));
        let tools = &session.tools;
        let stats = [
            format!("{} {}", mode(session), position(session)),
            self.frame(),
            format!("{} pending", session.streamer.pending()),
            format!("{} MiB", self.memory >> 20),
            format!("{:?} {}, material {}", tools.tool, tools.size(), tools.material),
        ];
        let place = biome(session).map(|(biome, _)| format!("{biome}; sites: {}", sites(session)));
        let urgent = urgent.or(loading).or(session.notice().map(String::from));
        urgent.into_iter().chain(stats).chain(place).collect::<Vec<_>>().join(" | ")
    }

    fn frame(&self) -> String {
        format!("{:.1} ms", self.frame_ms)
    }
}

fn mode(session: &Session) -> &'static str {
    match session.player.mode {
        Mode::Fly => "Flying",
        Mode::Walk(_) => "Walking",
        Mode::Orbit(_) => "Orbiting",
    }
}

fn position(session: &Session) -> String {
    let eye = session.player.eye();
    let voxel = eye.voxel();
    let on_map = session.world.map_frame().map(|map| {
        // A tenth of a voxel shows, whether that is in metres or in degrees.
        let decimals = (1.0 - map.steps().x_axis.length().log10()).ceil().clamp(0.0, 12.0) as usize;
        let [east, north, height] = map.position_of(eye).to_array();
        format!(" (E {east:.decimals$}, N {north:.decimals$}, height {height:.1})")
    });
    format!("{}, {}, {}{}", voxel.x, voxel.y, voxel.z, on_map.unwrap_or_default())
}

/// How many sites there are, and the label of the nearest.
fn sites(session: &Session) -> String {
    let sites = session.world.sites();
    let nearest = sites.nearest(session.player.eye()).map(|site| terminal::escape(&site.name()));
    nearest.map_or("none".into(), |label| format!("{}, nearest {label}", sites.len()))
}

/// In a megastructure, the biome here; and inside a mask, with that site's label and `true`.
fn biome(session: &Session) -> Option<(String, bool)> {
    let cell = Cell::of(session.player.eye().voxel());
    let biome = Megastructure::from_recipe(&session.world.recipe()?)?.biome(cell);
    Some(match session.world.sites().mask(cell) {
        Some(mask) => (format!("{biome}, in {}", terminal::escape(&mask.site.name())), true),
        None => (biome.to_string(), false),
    })
}
