//! The rows on writing: a dense array, single voxels, and balls.
//!
//! Every round starts from a new store: one that had seen the edit would find its nodes interned.

use std::hint::black_box;

use anyhow::Result;
use budwood_benches::{Grid, work};
use budwood_octree::{Point, Shape, Voxel};

use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};
use crate::workload::Workload;

const ROUNDS: u32 = 5;

pub const BUILD: Row =
    Row { unit: Unit::Rate("Mvoxels/s"), targets: [12.0, 4.0], ..Row::new("build", build) };
pub const SET: Row =
    Row { unit: Unit::Cost("ns/voxel"), targets: [2.0, 1.2], ..Row::new("set", set) };
pub const GET_AND_SET: Row =
    Row { unit: Unit::Cost("ns/step"), ..Row::new("get_and_set", get_and_set) };
pub const CARVE: Row =
    Row { unit: Unit::Cost("µs/ball"), targets: [2.0, 1.2], ..Row::new("carve", carve) };

fn build(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let solid = grid.solid();
    let ours = || {
        let (tree, seconds) = timed(|| Tree::of(grid));
        check("Budwood", tree?.solid()?, solid).map(|()| seconds)
    };
    let peer = || {
        let (vdb, seconds) = timed(|| Vdb::of(grid));
        check("OpenVDB", vdb.solid(), solid).map(|()| seconds)
    };
    let millions = grid.materials().len() as f64 / 1e6;
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| millions / seconds)))
}

/// Budwood's time includes the end of its transaction. OpenVDB's includes no pruning.
fn set(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let points = work::surface_writes(grid, workload.scale());
    let materials = work::written_materials(points.len());
    let mut oracle = Grid::clone(grid);
    for (&at, &material) in points.iter().zip(&materials) {
        oracle.set(at, material);
    }
    let expected = oracle.sum(&points);
    drop(oracle);

    let ours = || {
        let mut tree = Tree::of(grid)?;
        let (written, seconds) = timed(|| tree.set(&points, &materials));
        written?;
        let sum = tree::sum(&mut tree.snapshot().reader(), &points)?;
        check("Budwood", sum, expected).map(|()| seconds)
    };
    let peer = || {
        let mut vdb = Vdb::of(grid);
        let ((), seconds) = timed(|| vdb.set(&points, &materials));
        check("OpenVDB", vdb.sum(&points), expected).map(|()| seconds)
    };
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e9 / points.len() as f64)))
}

/// A random walk that reads each voxel and writes it, in one transaction, whose end is on the clock.
fn get_and_set(workload @ Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let points = work::walk(grid, workload.scale());
    let mut oracle = Grid::clone(grid);
    let mut read = 0;
    for &at in &points {
        read += u64::from(oracle.get(at));
        oracle.set(at, work::next_material(oracle.get(at)));
    }
    let left = oracle.sum(&points);
    drop(oracle);

    let ours = || {
        let mut tree = Tree::of(grid)?;
        let mut sum = 0;
        let (walked, seconds) = timed(|| {
            tree.edit(|edit| {
                for &at in &points {
                    let material = tree::material(edit.get(at)?);
                    edit.set(at, tree::voxel(work::next_material(material)))?;
                    sum += u64::from(material);
                }
                Ok(())
            })
        });
        walked?;
        check("Budwood", sum, read)?;
        check("Budwood", tree::sum(&mut tree.snapshot().reader(), &points)?, left).map(|()| seconds)
    };
    let peer = || {
        let mut vdb = Vdb::of(grid);
        let (sum, seconds) = timed(|| vdb.walk(&points));
        check("OpenVDB", sum, read)?;
        check("OpenVDB", vdb.sum(&points), left).map(|()| seconds)
    };
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e9 / points.len() as f64)))
}

/// Each ball is a transaction of its own, and is read before the next.
fn carve(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let centres = work::carves(grid);
    let mut oracle = Grid::clone(grid);
    centres.iter().for_each(|&centre| oracle.carve(centre, work::CARVE_RADIUS));
    let left = oracle.solid();
    drop(oracle);

    let ours = || {
        let mut tree = Tree::of(grid)?;
        let (carved, seconds) = timed(|| -> Result<()> {
            for &centre in &centres {
                let ball = Shape::sphere(Point::center_of(centre), work::CARVE_RADIUS as f64);
                tree.edit(|edit| Ok(edit.fill(&ball, Voxel::AIR)?))?;
                black_box(tree.snapshot().get(centre)?);
            }
            Ok(())
        });
        carved?;
        check("Budwood", tree.solid()?, left).map(|()| seconds)
    };
    let peer = || {
        let mut vdb = Vdb::of(grid);
        let ((), seconds) = timed(|| {
            for &centre in &centres {
                vdb.carve(centre, work::CARVE_RADIUS as i32);
                black_box(vdb.sum(&[centre]));
            }
        });
        check("OpenVDB", vdb.solid(), left).map(|()| seconds)
    };
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e6 / centres.len() as f64)))
}
