//! The rows on writing: a dense array, single voxels, and balls.
//!
//! Every round starts from a new store: one that had seen the edit would find its nodes interned.

use std::hint::black_box;

use anyhow::Result;
use budwood_benches::{checksum, work};
use budwood_octree::{Point, Shape, Voxel};

use crate::Inputs;
use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};

const ROUNDS: u32 = 5;

pub const BUILD: Row = Row {
    name: "build",
    peer: "OpenVDB",
    unit: Unit::Rate("Mvoxels/s"),
    target: 5.0,
    measure: build,
};
pub const SET: Row =
    Row { name: "set", peer: "OpenVDB", unit: Unit::Cost("ns/voxel"), target: 1.2, measure: set };
pub const CARVE: Row = Row {
    name: "carve",
    peer: "OpenVDB",
    unit: Unit::Cost("us/ball"),
    target: 1.2,
    measure: carve,
};

fn build(inputs: &Inputs) -> Result<Vec<Case>> {
    inputs.terrain_and_ore(|label, grid| {
        let ours = || {
            let (tree, seconds) = timed(|| Tree::of(grid));
            check("Budwood", tree?.solid()?, checksum::SOLID).map(|()| seconds)
        };
        let peer = || {
            let (vdb, seconds) = timed(|| Vdb::of(grid));
            check("OpenVDB", vdb.solid(), checksum::SOLID).map(|()| seconds)
        };
        let millions = grid.materials().len() as f64 / 1e6;
        let [ours, peer] = race(ROUNDS, ours, peer)?;
        Ok(Case::new(label, millions / ours, millions / peer))
    })
}

/// Budwood's time includes the end of its transaction. OpenVDB's includes no pruning.
fn set(inputs: &Inputs) -> Result<Vec<Case>> {
    let (points, materials) = (work::surface_writes(), work::written_materials());
    let mut oracle = inputs.terrain().clone();
    for (&at, &material) in points.iter().zip(&materials) {
        oracle.set(at, material);
    }
    let expected = oracle.sum(&points);

    let ours = || {
        let mut tree = Tree::of(inputs.terrain())?;
        let (written, seconds) = timed(|| tree.set(&points, &materials));
        written?;
        let sum = tree::sum(&mut tree.snapshot().reader(), &points)?;
        check("Budwood", sum, expected).map(|()| seconds)
    };
    let peer = || {
        let mut vdb = Vdb::of(inputs.terrain());
        let ((), seconds) = timed(|| vdb.set(&points, &materials));
        check("OpenVDB", vdb.sum(&points), expected).map(|()| seconds)
    };
    let [ours, peer] = race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e9 / points.len() as f64);
    Ok(vec![Case::new("terrain", ours, peer)])
}

/// Each ball is a transaction of its own, and is read before the next.
fn carve(inputs: &Inputs) -> Result<Vec<Case>> {
    let centres = work::carves();
    let ours = || {
        let mut tree = Tree::of(inputs.terrain())?;
        let (carved, seconds) = timed(|| -> Result<()> {
            for &centre in &centres {
                let ball = Shape::sphere(Point::center_of(centre), work::CARVE_RADIUS as f64);
                tree.edit(|edit| Ok(edit.fill(&ball, Voxel::AIR)?))?;
                black_box(tree.snapshot().get(centre)?);
            }
            Ok(())
        });
        carved?;
        check("Budwood", tree.solid()?, checksum::SOLID_AFTER_CARVES).map(|()| seconds)
    };
    let peer = || {
        let mut vdb = Vdb::of(inputs.terrain());
        let ((), seconds) = timed(|| {
            for &centre in &centres {
                vdb.carve(centre, work::CARVE_RADIUS as i32);
                black_box(vdb.sum(&[centre]));
            }
        });
        check("OpenVDB", vdb.solid(), checksum::SOLID_AFTER_CARVES).map(|()| seconds)
    };
    let [ours, peer] =
        race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e6 / centres.len() as f64);
    Ok(vec![Case::new("terrain", ours, peer)])
}
