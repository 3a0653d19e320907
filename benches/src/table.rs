//! A table of figures and their targets, for the benchmarks that have no peer.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;

/// Some rows of a table, given a temporary folder to work in.
pub type Part = fn(&Path) -> Result<()>;

/// Prints the heading, and runs the parts that the arguments name, or else all.
pub fn run(parts: &[(&str, Part)]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("{:<58} {:>10}  target", "measure", "value");
    let names: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    for (name, run) in parts {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            run(folder.path())?;
        }
    }
    Ok(())
}

/// Prints a figure that has no target.
pub fn note(measure: impl Display, value: f64) {
    println!("{:<58} {value:>10.3}", measure.to_string());
}

/// Prints a figure beside the most that it may be.
pub fn judge(measure: impl Display, value: f64, most: f64) {
    let verdict = if value <= most { "met" } else { "MISSED" };
    println!("{:<58} {value:>10.3}  at most {most}: {verdict}", measure.to_string());
}
