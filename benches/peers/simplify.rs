//! The row on simplifying a smooth heightmap.

use anyhow::{Context, Result, ensure};
use budwood_benches::Grid;
use budwood_mesh::{Mesh, Options, compare, extract};
use budwood_octree::{Region, Snapshot};
use glam::I64Vec3;

use crate::report::{Case, Row};
use crate::rust_peers::meshopt;
use crate::timing::{race, timed};
use crate::tree::Tree;
use crate::workload::{Input, Workload};

const ROUNDS: u32 = 3;
/// The bound on the error, in voxels.
const ERROR: f64 = 0.25;
/// The columns along each side that are meshed. Measuring errors is what keeps them few.
const WIDTH: f64 = 320.0;
/// Budwood may have this many times the peer's triangles.
const MORE_TRIANGLES: f64 = 1.1;
/// The steps of the search for the peer's setting.
const HALVINGS: u32 = 4;

pub const ROW: Row = Row {
    peer: "meshoptimizer",
    inputs: &[Input::Terrain, Input::Tenfold, Input::File],
    ..Row::new("simplify", measure)
};

/// Budwood's time includes contouring. The peer is given the full mesh, and the setting at which its result
/// lies as far from that as Budwood's does.
fn measure(workload: &Workload) -> Result<Vec<Case>> {
    let width = (WIDTH * f64::from(workload.scale()).sqrt()) as i64;
    let voxels = match workload.smooth_heights()? {
        Some(voxels) => voxels,
        None if workload.input == Input::File => return Ok(Vec::new()),
        None => smoothed(&workload.grid, width + 4)?,
    };
    // The top alone: walls and a floor would simplify to nothing, and flatter both.
    let bounds = voxels.bounds()?.context("the heightmap is empty")?;
    let corner = (bounds.min() + (bounds.size() - width) / 2).with_y(bounds.min().y + 1);
    let region = Region::new(corner, (corner + width).with_y(bounds.max().y + 1))?;
    let mut options = Options::default();
    options.open = true;
    let full = extract(&voxels, region, &options)?;
    options.error = Some(ERROR);

    let simple = extract(&voxels, region, &options)?;
    let [error, mean] = errors(&simple, &full)?;
    ensure!(error <= 1.01 * ERROR, "Budwood's error is {error}, over its bound of {ERROR}");
    let setting = setting_for(&full, error)?;
    let count = simple.triangles.len();
    let ours = || {
        let (mesh, seconds) = timed(|| extract(&voxels, region, &options));
        ensure!(mesh? == simple, "Budwood's result differs from round to round");
        Ok(seconds)
    };
    let seconds = race(ROUNDS, ours, || Ok(meshopt(&full, 0, setting)?.1))?;
    let peer_count = meshopt(&full, 0, setting)?.0.triangles.len();
    let [_, peer_mean] = errors(&meshopt(&full, count, f64::MAX)?.0, &full)?;
    Ok(vec![
        Case::new("time", seconds.map(|seconds| seconds * 1e3)),
        Case::new(
            "triangles, the peer's by 1.1",
            [count as f64, MORE_TRIANGLES * peer_count as f64],
        ),
        Case::new("mean error at equal triangles", [mean, peer_mean]).aside(),
    ])
}

/// The loosest setting of the peer's own measure at which its true error is at most `error`.
fn setting_for(full: &Mesh, error: f64) -> Result<f64> {
    let mut good = error / 16.0;
    let mut bad = error;
    for _ in 0..HALVINGS {
        let setting = (good * bad).sqrt();
        let [found, _] = errors(&meshopt(full, 0, setting)?.0, full)?;
        *(if found <= error { &mut good } else { &mut bad }) = setting;
    }
    Ok(good)
}

/// The Hausdorff distance, and the mean distance from the full mesh.
fn errors(simple: &Mesh, full: &Mesh) -> Result<[f64; 2]> {
    let comparison = compare(simple, full)?;
    Ok([comparison.forward.max.max(comparison.backward.max), comparison.backward.mean])
}

/// The middle of a grid's surface, blurred over 5 x 5 columns.
fn smoothed(grid: &Grid, width: i64) -> Result<Snapshot> {
    let half = I64Vec3::new(width / 2, grid.size().y / 2, width / 2);
    let mut distances = Vec::new();
    for x in -half.x..half.x {
        let height = |z: i64| (0..25).map(|it| grid.height(x + it / 5 - 2, z + it % 5 - 2)).sum();
        let heights = Vec::<i64>::from_iter((-half.z..half.z).map(height));
        for y in -half.y..half.y {
            distances.extend(heights.iter().map(|&sum| y as f32 - 0.5 - sum as f32 / 25.0));
        }
    }
    Ok(Tree::of_distances(Region::new(-half, half)?, &distances)?.snapshot().clone())
}
