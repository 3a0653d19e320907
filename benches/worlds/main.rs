//! Endless worlds on two cores: the first picture, a long flight, the streamer's steps, and a forest.
//!
//! Name `horizon`, `steps`, `flight` or `forest` to run only that.

mod forest;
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
        ("flight", streaming::flight),
    ])
}
