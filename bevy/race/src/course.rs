//! What every runner has to do, and how that is measured.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bevy::app::{TaskPoolOptions, TaskPoolPlugin};
use bevy::prelude::*;
use cpu_time::ProcessTime;

/// The radius of the view, in voxels: `bevy_voxel_world`'s default of ten chunks.
pub const RANGE: i32 = 320;
/// Where the camera is. It looks along -z.
pub const EYE: Vec3 = Vec3::new(16.0, 48.0, 16.0);
/// All the ground lies from here up to [`CEILING`]. Both runners use that to skip whole chunks.
pub const FLOOR: i32 = -48;
/// See [`FLOOR`].
pub const CEILING: i32 = 48;
/// The laps, in order.
pub const LAPS: [&str; 3] =
    ["Fill the view", "100,000 edits in a cube", "100,000 edits, scattered"];
/// The time of a frame.
pub const FRAME: Duration = Duration::from_micros(16_667);

const EDITS: i32 = 100_000;
/// A runner has finished once it has been idle for this many frames, which are not counted.
const IDLE_FRAMES: u32 = 20;

/// What a voxel is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuff {
    Air,
    Grass,
    Soil,
    Rock,
}

/// A voxel plugin in an app.
pub trait Runner {
    /// How many frames after showing all it tells of that. They are not counted.
    const LATE_FRAMES: u32 = 0;

    /// Runs a frame, and tells whether all that has been asked for is shown.
    fn frame(&mut self) -> bool;
    /// Asks for edits, as a system would.
    fn edit(&mut self, edits: &[(IVec3, Stuff)]);
    /// Reads a voxel.
    fn get(&mut self, voxel: IVec3) -> Option<Stuff>;
}

/// What one lap cost.
#[derive(Clone, Copy)]
pub struct Lap {
    /// From its start to the end of the frame that showed the last of it.
    pub seconds: f64,
    /// Of all threads, in that time.
    pub cpu_seconds: f64,
    /// The most that the process has held so far, beyond what it did before the first frame.
    pub mebibytes: f64,
}

impl Lap {
    /// The lower of each figure.
    pub fn best(self, other: Option<&Self>) -> Self {
        let other = other.unwrap_or(&self);
        Self {
            seconds: self.seconds.min(other.seconds),
            cpu_seconds: self.cpu_seconds.min(other.cpu_seconds),
            mebibytes: self.mebibytes.min(other.mebibytes),
        }
    }
}

/// Runs all the laps, and checks a sample of the voxels after each.
pub fn run<R: Runner>(mut runner: R) -> Result<Vec<Lap>> {
    let courses = [Vec::new(), cube(), scattered()];
    let baseline = status_mebibytes("VmRSS")?;
    let mut laps = Vec::new();
    for edits in &courses {
        let start = Instant::now();
        let cpu = ProcessTime::now();
        runner.edit(edits);
        let mut times = [0.0; 2];
        let mut idle = 0;
        while idle < IDLE_FRAMES {
            let begun = Instant::now();
            idle = if runner.frame() { idle + 1 } else { 0 };
            if idle == 1 {
                let shown = start.elapsed().saturating_sub(R::LATE_FRAMES * FRAME);
                times = [shown, cpu.elapsed()].map(|it| it.as_secs_f64());
            }
            std::thread::sleep(FRAME.saturating_sub(begun.elapsed()));
        }
        let mebibytes = status_mebibytes("VmHWM")? - baseline;
        laps.push(Lap { seconds: times[0], cpu_seconds: times[1], mebibytes });

        let ahead = (3..9).map(|it| IVec3::new(16, height(16, -30 * it) - 1, -30 * it));
        let ground = ahead.map(|voxel| (voxel, Stuff::Grass)).filter(|_| edits.is_empty());
        for (voxel, stuff) in edits.iter().copied().step_by(997).chain(ground) {
            ensure!(runner.get(voxel) == Some(stuff), "the voxel at {voxel} is not {stuff:?}");
        }
    }
    Ok(laps)
}

/// An app with no window, in which tasks have a thread for each core, as Budwood's workers do.
pub fn headless() -> App {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut task_pool_options = TaskPoolOptions::default();
    task_pool_options.async_compute.min_threads = cores;
    task_pool_options.async_compute.max_threads = cores;
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(TaskPoolPlugin { task_pool_options }),
        TransformPlugin,
        AssetPlugin::default(),
    ));
    app
}

/// The lowest voxel of air in a column: hills of four octaves of value noise.
pub fn height(x: i32, z: i32) -> i32 {
    let octave = |(level, amplitude): (i32, f32)| {
        let cell = IVec2::new(x, z) >> level;
        let share = (IVec2::new(x, z) - (cell << level)).as_vec2() / (1 << level) as f32;
        let share = share * share * (3.0 - 2.0 * share);
        let at =
            |dx, dz| hash(cell.x + dx, cell.y + dz, level) as f32 / u32::MAX as f32 * 2.0 - 1.0;
        amplitude * at(0, 0).lerp(at(1, 0), share.x).lerp(at(0, 1).lerp(at(1, 1), share.x), share.y)
    };
    [(7, 26.0), (6, 10.0), (5, 5.0), (3, 1.5)].into_iter().map(octave).sum::<f32>().floor() as i32
}

/// The voxel at height `y` in a column of this height.
#[inline]
pub fn stuff(y: i32, height: i32) -> Stuff {
    match height - y {
        ..=0 => Stuff::Air,
        1 => Stuff::Grass,
        2..=4 => Stuff::Soil,
        _ => Stuff::Rock,
    }
}

/// A pit that is dug voxel by voxel, in front of the camera.
fn cube() -> Vec<(IVec3, Stuff)> {
    let corner = IVec3::new(-10, height(15, -95) - 30, -120);
    (0..EDITS)
        .map(|it| (corner + IVec3::new(it % 50, it / 2500, it / 50 % 50), Stuff::Air))
        .collect()
}

/// A block on each of many columns, all over the ground in range, in no order.
fn scattered() -> Vec<(IVec3, Stuff)> {
    let columns = (-280..280).flat_map(|x| (-280..280).map(move |z| IVec2::new(x, z)));
    let mut columns = Vec::from_iter(columns.filter(|it| it.length_squared() < 280 * 280));
    columns.sort_by_key(|it| hash(it.x, it.y, 0));
    let on_top = |it: IVec2| (IVec3::new(it.x, height(it.x, it.y), it.y), Stuff::Rock);
    columns.into_iter().take(EDITS as usize).map(on_top).collect()
}

fn hash(x: i32, z: i32, salt: i32) -> u32 {
    let mixed = [x, z, salt].iter().fold(0u32, |hash, &it| {
        let hash = (hash ^ it as u32).wrapping_mul(0x9E37_79B1);
        hash ^ hash >> 15
    });
    mixed.wrapping_mul(0x85EB_CA77)
}

/// A figure of the process's memory, as Linux has it.
pub fn status_mebibytes(name: &str) -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status").context("the race needs Linux")?;
    let line = status.lines().find(|line| line.starts_with(name));
    let kibibytes =
        line.and_then(|line| line.split_whitespace().nth(1)).context("no such figure")?;
    Ok(kibibytes.parse::<f64>()? / 1024.0)
}
