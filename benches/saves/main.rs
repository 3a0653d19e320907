//! The world file at sizes that tests cannot afford: gigabytes of nodes, and a million edits.
//!
//! Name `long` or `large` to run only that. The second needs 5 GB free in the temporary folder.

mod large;
mod long;

use anyhow::Result;
use budwood_benches::table::{self, judge, note};

fn main() -> Result<()> {
    table::run(&[("long", long::run), ("large", large::run)])
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
