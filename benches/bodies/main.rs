//! What a game's simulation costs: moving bodies, and a server whose players are far apart.
//!
//! Name `walking` or `server` to run only that.

mod server;
mod walking;

use anyhow::Result;
use budwood_benches::table;

const THREADS: usize = 2;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(THREADS).build_global()?;
    table::run(&[("walking", walking::run), ("server", server::run)])
}
