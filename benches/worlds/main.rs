//! Endless worlds on two cores: the first picture, long flights, the streamer's steps, a forest, and
//! the mask of sites.
//!
//! Name `horizon`, `steps`, `forest`, `mask`, `interior` or `flight` to run only that.

mod forest;
mod mask;
mod streaming;

use anyhow::Result;
use budwood_benches::table;

const THREADS: usize = 2;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(THREADS).build_global()?;
    table::run(&[
        ("horizon", streaming::horizon),
        ("steps", streaming::steps),
        ("forest", forest::run),
        ("mask", mask::run),
        ("interior", streaming::interior),
        ("flight", streaming::flight),
    ])
}
