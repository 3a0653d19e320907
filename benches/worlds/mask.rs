//! Asking what sites do to a cell.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use budwood_benches::table::{judge, note};
use budwood_octree::Region;
use budwood_world::{Cell, Random, Sites};
use glam::I64Vec3;

/// One site in each block of this many cells a side, the closest that the hash puts them.
const SPACING: i64 = 8;

pub fn run(_: &Path) -> Result<()> {
    let few = sites(4)?;
    judge("mask: ns a query anywhere among 64 sites", time(&few, &anywhere(4))?, 100.0);
    let many = sites(100)?;
    judge("mask: ns a query along a flight among a million", time(&many, &flight(100))?, 300.0);
    note("mask: ns a query anywhere among a million", time(&many, &anywhere(100))?);
    Ok(())
}

/// Those of a cube of `blocks` a side.
fn sites(blocks: i64) -> Result<Sites> {
    let corner = |cell: i64| Cell::from([cell; 3]).region().min();
    let sites = Sites::scattered(7, SPACING, Region::new(corner(0), corner(blocks * SPACING))?)?;
    ensure!(sites.len() as i64 == blocks.pow(3));
    Ok(sites)
}

fn anywhere(blocks: i64) -> Vec<I64Vec3> {
    let mut random = Random::new(1);
    let mut cell = || I64Vec3::ZERO.map(|_| random.below((blocks * SPACING) as usize) as i64);
    (0..1_000_000).map(|_| cell()).collect()
}

/// From corner to corner, the cells within the megastructure's horizon as each comes into it.
fn flight(blocks: i64) -> Vec<I64Vec3> {
    const SIGHT: i64 = 13;
    let ahead = |x: i64| {
        let steps = || -SIGHT..=SIGHT;
        let middle = I64Vec3::new(x, SIGHT + x / 3, SIGHT + x * 3 / 4);
        steps().flat_map(move |y| steps().map(move |z| middle + I64Vec3::new(0, y, z)))
    };
    (0..blocks * SPACING).flat_map(ahead).collect()
}

/// The mean of one pass, in nanoseconds.
fn time(sites: &Sites, cells: &[I64Vec3]) -> Result<f64> {
    let start = Instant::now();
    let masked = cells.iter().filter(|&&cell| black_box(sites.mask(cell)).is_some()).count();
    let seconds = start.elapsed().as_secs_f64();
    ensure!(masked > cells.len() / 8, "only {masked} cells are masked");
    Ok(seconds * 1e9 / cells.len() as f64)
}
