//! Whether an edit costs what it changes: every command at two sizes, and one edit among a million items.

mod crowd;
mod data;
mod growth;

use anyhow::Result;
use budwood_benches::table;

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    table::run(&[
        ("data", data::many_values),
        ("simulation", data::simulation),
        ("growth", growth::every_op),
        ("merge", growth::merges),
        ("crowd", crowd::run),
    ])
}
