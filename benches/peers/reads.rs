//! The rows on reading: single voxels, and a box in bulk.

use anyhow::Result;
use budwood_benches::{Grid, work};
use budwood_octree::Region;
use glam::I64Vec3;

use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};
use crate::workload::Workload;

const ROUNDS: u32 = 9;

const NANOSECONDS: Unit = Unit::Cost("ns/voxel");

pub const GET_UNIFORM: Row = Row {
    unit: NANOSECONDS,
    targets: [2.0, 1.5],
    ..Row::new("get_uniform", |it| get(&it.grid, &work::uniform_reads(&it.grid)))
};
pub const GET_SURFACE: Row = Row {
    unit: NANOSECONDS,
    targets: [2.5, 1.5],
    ..Row::new("get_surface", |it| get(&it.grid, &work::surface_reads(&it.grid)))
};
pub const GET_NEIGHBOURS: Row =
    Row { unit: NANOSECONDS, targets: [1.2, 1.0], ..Row::new("get_neighbours", get_neighbours) };
pub const GET_FAR: Row = Row {
    peer: "get_surface",
    unit: NANOSECONDS,
    targets: [0.9; 2],
    ..Row::new("get_far", get_far)
};
pub const SCAN: Row = Row { unit: NANOSECONDS, targets: [5.0, 3.0], ..Row::new("scan", scan) };

fn get(grid: &Grid, points: &[I64Vec3]) -> Result<Vec<Case>> {
    let tree = Tree::of(grid)?;
    let vdb = Vdb::of(grid);
    let expected = grid.sum(points);
    let peer = || {
        let (sum, seconds) = timed(|| vdb.sum(points));
        check("OpenVDB", sum, expected).map(|()| seconds)
    };
    let in_a_batch = || {
        let (voxels, seconds) = timed(|| tree.snapshot().reader().get_all(points));
        let sum = voxels?.into_iter().map(|voxel| u64::from(tree::material(voxel))).sum();
        check("Budwood", sum, expected).map(|()| seconds)
    };
    let mut cases =
        per_voxel(race(ROUNDS, || time_gets(&tree, points, expected), peer)?, points.len());
    let seconds = race(ROUNDS, in_a_batch, peer)?;
    cases.push(Case::new("batched", seconds.map(|it| it * 1e9 / points.len() as f64)).aside());
    Ok(cases)
}

/// The 26 voxels around each point near the surface, one by one.
fn get_neighbours(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let points = work::surface_reads(grid);
    let steps = work::neighbours();
    let around = |&at: &I64Vec3| steps.iter().map(move |&step| at + step);
    let expected = points.iter().flat_map(around).map(|at| u64::from(grid.get(at))).sum();
    let tree = Tree::of(grid)?;
    let vdb = Vdb::of(grid);
    let ours = || {
        let (sum, seconds) =
            timed(|| tree::sum_around(&mut tree.snapshot().reader(), &points, &steps));
        check("Budwood", sum?, expected).map(|()| seconds)
    };
    let peer = || {
        let (sum, seconds) = timed(|| vdb.sum_around(&points, &steps));
        check("OpenVDB", sum, expected).map(|()| seconds)
    };
    Ok(per_voxel(race(ROUNDS / 2, ours, peer)?, points.len() * steps.len()))
}

/// The same reads in a world that also holds a voxel at each end of the range.
fn get_far(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let points = work::surface_reads(grid);
    let near = Tree::of(grid)?;
    let mut far = Tree::of(grid)?;
    let expected = grid.sum(&points);
    far.set(&[Region::ALL.min(), Region::ALL.max() - 1], &[1, 1])?;
    let time = |tree| time_gets(tree, &points, expected);
    Ok(per_voxel(race(3 * ROUNDS, || time(&far), || time(&near))?, points.len()))
}

/// The reader is new, as OpenVDB's accessor is, so filling its hash is part of the time.
fn time_gets(tree: &Tree, points: &[I64Vec3], expected: u64) -> Result<f64> {
    let (sum, seconds) = timed(|| tree::sum(&mut tree.snapshot().reader(), points));
    check("Budwood", sum?, expected).map(|()| seconds)
}

fn scan(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let [min, max] = work::scan(grid, workload.scale());
    let region = Region::new(min, max)?;
    let expected = grid.sum_between(min, max);
    let tree = Tree::of(grid)?;
    let vdb = Vdb::of(grid);
    let voxels = region.volume() as usize;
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
    Ok(per_voxel(race(ROUNDS, || time("Budwood", &ours), || time("OpenVDB", &peer))?, voxels))
}

fn per_voxel(seconds: [f64; 2], voxels: usize) -> Vec<Case> {
    Case::only(seconds.map(|seconds| seconds * 1e9 / voxels as f64))
}
