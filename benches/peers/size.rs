//! The rows on size: in memory, on disk, and the time to open what is on disk.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use budwood_benches::{Grid, heap, work};
use budwood_world::World;
use glam::I64Vec3;
use tempfile::TempDir;

use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};
use crate::workload::{Input, Workload};

const MEGABYTES: Unit = Unit::Cost("MB");

pub const MEMORY: Row =
    Row { unit: MEGABYTES, targets: [7.0; 2], ..Row::new("memory", dense_memory) };
pub const MEMORY_SPARSE: Row = Row {
    unit: MEGABYTES,
    targets: [14.0; 2],
    inputs: &[Input::Terrain, Input::Tenfold],
    ..Row::new("memory_sparse", sparse_memory)
};
pub const DISK: Row =
    Row { peer: "OpenVDB, zip", unit: MEGABYTES, targets: [2.5; 2], ..Row::new("disk", disk) };
pub const OPEN: Row = Row { targets: [100.0, 30.0], ..Row::new("open", open) };

fn dense_memory(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let points = work::uniform_reads(grid);
    memory(|| Tree::of(grid), &Vdb::of(grid), &points, [grid.sum(&points), grid.solid()])
}

fn sparse_memory(workload: &Workload) -> Result<Vec<Case>> {
    let points = work::sparse_writes(workload.scale());
    let materials = work::written_materials(points.len());
    let mut vdb = Vdb::new();
    vdb.set(&points, &materials);
    vdb.prune();
    let build = || {
        let mut tree = Tree::new();
        tree.set(&points, &materials)?;
        Ok(tree)
    };
    let written = HashMap::<_, _>::from_iter(points.iter().zip(&materials));
    let sum = points.iter().map(|at| u64::from(*written[at])).sum();
    memory(build, &vdb, &points, [sum, written.len() as u64])
}

/// Ours is all that the heap holds for the store and for a reader that has read `points`:
/// tables, caches and spare room. OpenVDB's is what it reports. Both must find that `sum` of materials
/// there, and have so many `solid` voxels.
fn memory(
    build: impl FnOnce() -> Result<Tree>,
    vdb: &Vdb,
    points: &[I64Vec3],
    [sum, solid]: [u64; 2],
) -> Result<Vec<Case>> {
    let ((tree, _reader), bytes) = heap::retained(|| {
        let tree = build()?;
        let mut reader = tree.snapshot().reader();
        check("Budwood", tree::sum(&mut reader, points)?, sum)?;
        Ok((tree, reader))
    })?;
    check("Budwood", tree.solid()?, solid)?;
    check("OpenVDB", vdb.sum(points), sum)?;
    check("OpenVDB", vdb.solid(), solid)?;
    Ok(Case::only([bytes, vdb.memory()].map(megabytes)))
}

fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}

/// A workload, saved by both contenders.
struct Files {
    ours: PathBuf,
    peer: PathBuf,
    _folder: TempDir,
}

impl Files {
    fn of(grid: &Grid) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [ours, peer] = ["grid.bud", "grid.vdb"].map(|name| folder.path().join(name));
        let mut world = tree::world_for(grid)?;
        let mut edit = world.edit()?;
        edit.write(tree::region_of(grid), grid.materials())?;
        edit.finish()?;
        world.save_as(&ours)?;
        Vdb::of(grid).save(&peer)?;
        Ok(Self { ours, peer, _folder: folder })
    }
}

fn disk(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let files = Files::of(grid)?;
    let saved = World::open_read_only(&files.ours)?.stored().census()?.voxels();
    check("Budwood", saved.try_into()?, grid.solid())?;
    check("OpenVDB", Vdb::open(&files.peer)?.solid(), grid.solid())?;
    Ok(Case::only([files.ours.metadata()?.len(), files.peer.metadata()?.len()].map(megabytes)))
}

/// From a file's name to one voxel of its surface, with the file in the page cache.
fn open(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let files = Files::of(grid)?;
    let at = I64Vec3::Y * grid.height(0, 0);
    let expected = grid.get(at).into();
    let ours = || {
        let (opened, seconds) = timed(|| -> Result<_> {
            let mut world = World::open_read_only(&files.ours)?;
            Ok((world.get(at)?, world))
        });
        check("Budwood", opened?.0.get().into(), expected).map(|()| seconds)
    };
    let peer = || {
        let (opened, seconds) = timed(|| Vdb::open(&files.peer).map(|vdb| (vdb.sum(&[at]), vdb)));
        check("OpenVDB", opened?.0, expected).map(|()| seconds)
    };
    Ok(Case::only(race(60, ours, peer)?.map(|seconds| seconds * 1e3)))
}
