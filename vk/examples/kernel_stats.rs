//! Lists the registers that each variant of each kernel takes on an AMD GPU, and fails if one takes too many.
//!
//! Run it by `scripts/kernel-stats [--json] [PATTERN]`, which chooses a driver that needs no GPU.

use std::{env, error::Error};

use budwood_vk::backend::{KernelStatistics, kernel_statistics};
use serde_json::json;

/// With more, an RDNA 2 GPU runs fewer than 8 waves on a SIMD, and cannot hide the loads of a traversal.
const MAX_VGPRS: u64 = 128;
/// The limit for 14 waves.
const MAX_VGPRS_AMONG_CUBES: u64 = 72;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, patterns): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it == "--json");
    let (device, kernels) = kernel_statistics(patterns.first().map_or("", String::as_str))?;
    let mut rows = Vec::new();
    let mut faults = Vec::new();
    for KernelStatistics { name, traces_only_cubes, figures } in kernels {
        let figure =
            |key: &str| figures.get(key).copied().ok_or(format!("{device} gives no {key}"));
        let vgprs = figure("VGPRs")?;
        let spilled = figure("Spilled VGPRs")?;
        let code = figure("Code size")?;
        let limit = if traces_only_cubes { MAX_VGPRS_AMONG_CUBES } else { MAX_VGPRS };
        if vgprs > limit || spilled > 0 {
            faults.push(format!("{name} takes {vgprs} VGPRs of {limit}, and spills {spilled}"));
        }
        if flags.is_empty() {
            println!("{vgprs:>4} VGPRs {spilled:>4} spilled {code:>7} bytes  {name}");
        }
        rows.push(
            json!({"name": name, "vgprs": vgprs, "spilled_vgprs": spilled, "code_bytes": code}),
        );
    }
    if !flags.is_empty() {
        println!("{}", serde_json::to_string_pretty(&rows)?);
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    match (rows.len(), faults.len()) {
        (0, _) => Err("no variant has that in its name".into()),
        (_, 0) => Ok(()),
        (_, count) => Err(format!("{count} variants are over their limits on {device}").into()),
    }
}
