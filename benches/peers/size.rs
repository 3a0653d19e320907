//! The rows on size: in memory, on disk, and the time to open what is on disk.

use std::path::PathBuf;

use anyhow::Result;
use budwood_benches::{Grid, heap, work};
use budwood_world::World;
use glam::I64Vec3;
use tempfile::TempDir;

use crate::Inputs;
use crate::openvdb::Vdb;
use crate::report::{Case, Row, Unit};
use crate::timing::{check, race, timed};
use crate::tree::{self, Tree};

const MEGABYTES: Unit = Unit::Cost("MB");

pub const MEMORY: Row = Row {
    name: "memory",
    peer: "OpenVDB",
    unit: MEGABYTES,
    target: 6.0,
    measure: |inputs| dense_memory("terrain", inputs.terrain()),
};
pub const MEMORY_ORE: Row =
    Row { name: "memory_ore", measure: |inputs| dense_memory("ore", inputs.ore()), ..MEMORY };
pub const MEMORY_SPARSE: Row =
    Row { name: "memory_sparse", target: 10.0, measure: sparse_memory, ..MEMORY };
pub const DISK: Row =
    Row { name: "disk", peer: "OpenVDB, zip", unit: MEGABYTES, target: 2.0, measure: disk };
pub const OPEN: Row =
    Row { name: "open", peer: "OpenVDB", unit: Unit::Cost("ms"), target: 100.0, measure: open };

fn dense_memory(label: &str, grid: &Grid) -> Result<Vec<Case>> {
    memory(label, || Tree::of(grid), &Vdb::of(grid), &work::uniform_reads())
}

fn sparse_memory(_: &Inputs) -> Result<Vec<Case>> {
    let points = work::sparse_writes();
    let materials = work::written_materials();
    let mut vdb = Vdb::new();
    vdb.set(&points, &materials);
    vdb.prune();
    let build = || {
        let mut tree = Tree::new();
        tree.set(&points, &materials)?;
        Ok(tree)
    };
    memory("sparse", build, &vdb, &points)
}

/// Ours is all that the heap holds for the store and for a reader that has read `points`:
/// tables, caches and spare room. OpenVDB's is what it reports.
fn memory(
    label: &str,
    build: impl FnOnce() -> Result<Tree>,
    vdb: &Vdb,
    points: &[I64Vec3],
) -> Result<Vec<Case>> {
    let ((tree, _reader), bytes) = heap::retained(|| {
        let tree = build()?;
        let mut reader = tree.snapshot().reader();
        check("Budwood", tree::sum(&mut reader, points)?, vdb.sum(points))?;
        Ok((tree, reader))
    })?;
    check("Budwood", tree.solid()?, vdb.solid())?;
    Ok(vec![Case::new(label, megabytes(bytes), megabytes(vdb.memory()))])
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
        let mut world = World::new();
        let mut edit = world.edit()?;
        edit.write(tree::grid_region(), grid.materials())?;
        edit.finish()?;
        world.save_as(&ours)?;
        Vdb::of(grid).save(&peer)?;
        Ok(Self { ours, peer, _folder: folder })
    }
}

fn disk(inputs: &Inputs) -> Result<Vec<Case>> {
    inputs.terrain_and_ore(|label, grid| {
        let files = Files::of(grid)?;
        let saved = World::open_read_only(&files.ours)?.stored().census()?.voxels();
        check("Budwood", saved.try_into()?, grid.solid())?;
        check("OpenVDB", Vdb::open(&files.peer)?.solid(), grid.solid())?;
        let (ours, peer) = (files.ours.metadata()?.len(), files.peer.metadata()?.len());
        Ok(Case::new(label, megabytes(ours), megabytes(peer)))
    })
}

/// From a file's name to one voxel of its surface, with the file in the page cache. The target
/// holds at any size, so the larger file is judged too.
fn open(inputs: &Inputs) -> Result<Vec<Case>> {
    let case = |label, grid: &Grid| {
        let files = Files::of(grid)?;
        let at = I64Vec3::new(0, budwood_benches::height(0, 0), 0);
        let expected = grid.get(at).into();
        let ours = || {
            let (opened, seconds) = timed(|| -> Result<_> {
                let mut world = World::open_read_only(&files.ours)?;
                Ok((world.get(at)?, world))
            });
            check("Budwood", opened?.0.get().into(), expected).map(|()| seconds)
        };
        let peer = || {
            let (opened, seconds) =
                timed(|| Vdb::open(&files.peer).map(|vdb| (vdb.sum(&[at]), vdb)));
            check("OpenVDB", opened?.0, expected).map(|()| seconds)
        };
        let [ours, peer] = race(20, ours, peer)?;
        Ok(Case::new(label, ours * 1e3, peer * 1e3))
    };
    [case("terrain", inputs.terrain()), case("ore", inputs.ore())].into_iter().collect()
}
