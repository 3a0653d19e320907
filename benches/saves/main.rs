//! The world file at sizes that tests cannot afford: gigabytes of nodes, and a million edits.
//!
//! Name `long` or `large` to run only that. The second needs 5 GB free in the temporary folder.

mod large;
mod long;

use std::fmt::Display;

use anyhow::Result;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("{:<58} {:>10}  target", "measure", "value");
    let names: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    for (name, run) in [("long", long::run as fn(&_) -> _), ("large", large::run)] {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            run(folder.path())?;
        }
    }
    Ok(())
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
