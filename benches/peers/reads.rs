//! The rows on reading: single voxels, and a box in bulk.

use anyhow::Result;
use budwood_benches::work;
use budwood_octree::Region;
use glam::I64Vec3;

use crate::Inputs;
use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};

const ROUNDS: u32 = 9;

pub const GET_UNIFORM: Row = Row {
    name: "get_uniform",
    peer: "OpenVDB",
    unit: Unit::Cost("ns/voxel"),
    target: 1.3,
    measure: |inputs| get(inputs, &work::uniform_reads()),
};
pub const GET_SURFACE: Row = Row {
    name: "get_surface",
    target: 2.0,
    measure: |inputs| get(inputs, &work::surface_reads()),
    ..GET_UNIFORM
};
pub const GET_FAR: Row =
    Row { name: "get_far", peer: "get_surface", target: 0.9, measure: get_far, ..GET_UNIFORM };
pub const SCAN: Row = Row { name: "scan", target: 2.0, measure: scan, ..GET_UNIFORM };

fn get(inputs: &Inputs, points: &[I64Vec3]) -> Result<Vec<Case>> {
    inputs.terrain_and_ore(|label, grid| {
        let (tree, vdb, expected) = (Tree::of(grid)?, Vdb::of(grid), grid.sum(points));
        let peer = || {
            let (sum, seconds) = timed(|| vdb.sum(points));
            check("OpenVDB", sum, expected).map(|()| seconds)
        };
        let seconds = race(ROUNDS, || time_gets(&tree, points, expected), peer)?;
        Ok(per_voxel(label, seconds, points.len()))
    })
}

/// The same reads in a world that also holds a voxel at each end of the range.
fn get_far(inputs: &Inputs) -> Result<Vec<Case>> {
    let points = work::surface_reads();
    inputs.terrain_and_ore(|label, grid| {
        let (near, mut far, expected) = (Tree::of(grid)?, Tree::of(grid)?, grid.sum(&points));
        far.set(&[Region::ALL.min(), Region::ALL.max() - 1], &[1, 1])?;
        let time = |tree| time_gets(tree, &points, expected);
        Ok(per_voxel(label, race(3 * ROUNDS, || time(&far), || time(&near))?, points.len()))
    })
}

/// The reader is new, as OpenVDB's accessor is, so filling its hash is part of the time.
fn time_gets(tree: &Tree, points: &[I64Vec3], expected: u64) -> Result<f64> {
    let (sum, seconds) = timed(|| tree::sum(&mut tree.snapshot().reader(), points));
    check("Budwood", sum?, expected).map(|()| seconds)
}

fn scan(inputs: &Inputs) -> Result<Vec<Case>> {
    let region = Region::new([work::SCAN.start; 3], [work::SCAN.end; 3])?;
    let voxels = region.volume() as usize;
    inputs.terrain_and_ore(|label, grid| {
        let (tree, vdb) = (Tree::of(grid)?, Vdb::of(grid));
        let expected = grid.sum_of_cube(work::SCAN);
        let time = |contender, read: &dyn Fn(&mut [u8]) -> Result<()>| {
            let mut materials = vec![u8::MAX; voxels];
            let (read, seconds) = timed(|| read(&mut materials));
            read?;
            check(contender, materials.into_iter().map(u64::from).sum(), expected).map(|()| seconds)
        };
        let ours =
            |out: &mut [u8]| Ok(tree.snapshot().reader().read_with(region, out, tree::material)?);
        let peer = |out: &mut [u8]| {
            vdb.read(region, out);
            Ok(())
        };
        let seconds = race(ROUNDS, || time("Budwood", &ours), || time("OpenVDB", &peer))?;
        Ok(per_voxel(label, seconds, voxels))
    })
}

fn per_voxel(label: &str, seconds: [f64; 2], voxels: usize) -> Case {
    let [ours, peer] = seconds.map(|seconds| seconds * 1e9 / voxels as f64);
    Case::new(label, ours, peer)
}
