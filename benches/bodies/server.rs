//! A server's memory over a long run, with players who travel far apart and ask about places
//! farther still.

use std::f64::consts::TAU;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use budwood_benches::table::{judge, note};
use budwood_generators::Terrain;
use budwood_octree::Point;
use budwood_world::{Focus, StreamOptions, Streamer, World};
use glam::{DVec3, I64Vec3};

const PLAYERS: u32 = 32;
const APART: i64 = 1 << 30;
const RADIUS: f64 = 96.0;
/// In voxels a tick: a sprint, at 20 ticks a second.
const SPEED: f64 = 1.0;
/// One player in turn has the ground looked up, this often.
const TICKS_A_READ: u32 = 2;
const DURATION: Duration = Duration::from_secs(120);

/// Ticks as fast as the ground can be generated.
pub fn run(_: &Path) -> Result<()> {
    let mut world = World::generated(Terrain::new(7))?;
    let mut options = StreamOptions::default();
    options.threads = crate::THREADS;
    options.horizon = 0.0;
    let mut streamer = Streamer::new(&world, options)?;
    let home = |number: u32| Point::from([i64::from(number) * APART, 40, 0]);
    let mut players: Vec<Point> = (0..PLAYERS).map(home).collect();

    let start = Instant::now();
    let mut focusing = Duration::ZERO;
    let mut resident = Vec::new();
    let mut tick = 0;
    while start.elapsed() < DURATION {
        for (number, player) in (0..).zip(&mut players) {
            let (sin, cos) = (TAU * f64::from(number) / f64::from(PLAYERS)).sin_cos();
            *player = *player + DVec3::new(cos, 0.0, sin) * SPEED;
        }
        let before = Instant::now();
        streamer.focus_all(players.iter().map(|&player| Focus::new(player, RADIUS)));
        focusing += before.elapsed();
        // No focus will ever come to this place, so only its age can free it.
        if tick % TICKS_A_READ == 0 {
            let player = players[(tick / TICKS_A_READ % PLAYERS) as usize];
            world.ground_at(player.voxel() + I64Vec3::Z * (APART + 64 * i64::from(tick)))?;
        }
        streamer.flush(&mut world)?;
        resident.push(resident_mebibytes()?);
        tick += 1;
    }
    ensure!(players.iter().all(|&it| streamer.ready_around(it, RADIUS)), "a player has no ground");

    // The first third fills the players' trails and the generator's caches. Memory rises and falls with
    // each collection, so the run is long enough for a third to hold several.
    let thirds: Vec<&[f64]> = resident.rchunks(resident.len().div_ceil(3)).collect();
    let [last, second, ..] = thirds[..] else { bail!("there were too few ticks") };
    let peak = |part: &[f64]| part.iter().copied().fold(0.0, f64::max);
    let mean = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
    note(format!("{PLAYERS} players: voxels that each has travelled"), f64::from(tick) * SPEED);
    note("chunks in the foci at the end", streamer.resident() as f64);
    note("ms to move the foci, a tick", 1e3 * focusing.as_secs_f64() / f64::from(tick));
    note("peak resident MiB", peak(&resident));
    judge("mean memory of the last third over that of the second", mean(last) / mean(second), 1.15);
    judge("peak memory of the last third over that of the second", peak(last) / peak(second), 1.15);
    Ok(())
}

fn resident_mebibytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find(|line| line.starts_with("VmRSS")).context("no such figure")?;
    Ok(line.split_whitespace().nth(1).context("no value")?.parse::<f64>()? / 1024.0)
}
