//! Budwood beside `bevy_voxel_world`, in headless Bevy apps on the same terrain and range.
//!
//! `cargo run --release -p budwood-bevy-race [-- --rounds N | --horizon]`
//!
//! Each run is a process of its own, so that its memory is its own, and the runners take turns.

mod course;
mod horizon;
mod ours;
mod peer;

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::course::{Lap, run};

/// Each runner's argument, and its name in the table.
const RUNNERS: [(&str, &str); 3] = [
    ("budwood", "Budwood"),
    ("around", "bevy_voxel_world, all around"),
    ("in-view", "bevy_voxel_world, only in view"),
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let laps = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => return race(5),
        ["--rounds", rounds] => return race(rounds.parse()?),
        ["--horizon"] => return horizon::report(),
        ["--run", "budwood"] => run(ours::Ours::new()?)?,
        ["--run", "around"] => run(peer::Peer::new(false))?,
        ["--run", "in-view"] => run(peer::Peer::new(true))?,
        _ => bail!("usage: budwood-bevy-race [--rounds N | --horizon]"),
    };
    laps.iter().for_each(|lap| println!("{} {} {}", lap.seconds, lap.cpu_seconds, lap.mebibytes));
    Ok(())
}

/// Prints each runner's best figures.
fn race(rounds: u32) -> Result<()> {
    let mut best: [Vec<Lap>; RUNNERS.len()] = Default::default();
    for _ in 0..rounds {
        for ((runner, _), best) in RUNNERS.iter().zip(&mut best) {
            let laps = run_apart(runner)?;
            *best = laps.iter().enumerate().map(|(it, lap)| lap.best(best.get(it))).collect();
        }
    }
    println!("| Lap | Runner | Time, s | Ratio | CPU time, s | Ratio | Peak memory, MiB | Ratio |");
    println!("|---|---|---|---|---|---|---|---|");
    for (number, ours) in best[0].iter().enumerate() {
        for ((_, name), laps) in RUNNERS.iter().zip(&best) {
            let Lap { seconds, cpu_seconds, mebibytes } = laps[number];
            println!(
                "| {} | {name} | {seconds:.3} | {:.1} | {cpu_seconds:.3} | {:.1} | {mebibytes:.0} | {:.1} |",
                course::LAPS[number],
                seconds / ours.seconds,
                cpu_seconds / ours.cpu_seconds,
                mebibytes / ours.mebibytes,
            );
        }
    }
    Ok(())
}

fn run_apart(runner: &str) -> Result<Vec<Lap>> {
    let output = Command::new(std::env::current_exe()?).args(["--run", runner]).output()?;
    ensure!(
        output.status.success(),
        "{runner} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let lap = |line: &str| {
        let numbers: Vec<f64> = line.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [seconds, cpu_seconds, mebibytes] =
            numbers.try_into().ok().context("a lap has three numbers")?;
        Ok(Lap { seconds, cpu_seconds, mebibytes })
    };
    String::from_utf8(output.stdout)?.lines().map(lap).collect()
}
