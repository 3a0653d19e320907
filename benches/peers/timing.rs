//! Timing two contenders fairly on a machine whose speed drifts.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};

/// Runs `work`, and returns its result with the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed().as_secs_f64())
}

/// Runs the contenders in turn, `rounds` times, and returns the least seconds that each reported.
///
/// Each times itself with [`timed`], so that it can set up and check its answer off the clock.
pub fn race(
    rounds: u32,
    mut ours: impl FnMut() -> Result<f64>,
    mut peer: impl FnMut() -> Result<f64>,
) -> Result<[f64; 2]> {
    race_all(rounds, [&mut ours, &mut peer])
}

/// The same for any number of contenders.
pub fn race_all<const N: usize>(
    rounds: u32,
    mut contenders: [&mut dyn FnMut() -> Result<f64>; N],
) -> Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (best, contender) in best.iter_mut().zip(&mut contenders) {
            *best = best.min(contender()?);
        }
    }
    Ok(best)
}

/// Fails unless a contender's answer is the right one.
pub fn check(contender: &str, answer: u64, expected: u64) -> Result<()> {
    ensure!(answer == expected, "{contender} gives the checksum {answer}, not {expected}");
    Ok(())
}
