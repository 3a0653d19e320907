//! The world file at sizes that tests cannot afford: gigabytes of nodes, and a million edits.
//!
//! It needs 5 GB free in the temporary folder.

mod large;
mod long;

use std::fmt::Display;

use anyhow::Result;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("{:<58} {:>10}  target", "measure", "value");
    long::run(folder.path())?;
    large::run(folder.path())
}

/// Prints a figure that has no target.
fn note(measure: impl Display, value: f64) {
    println!("{:<58} {value:>10.3}", measure.to_string());
}

/// Prints a figure beside the most that it may be.
fn judge(measure: impl Display, value: f64, most: f64) {
    let verdict = if value <= most { "met" } else { "MISSED" };
    println!("{:<58} {value:>10.3}  at most {most}: {verdict}", measure.to_string());
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
