//! The octree through its public interface, against plain maps and closed formulas.
#![allow(clippy::unwrap_used)]

mod distances;
mod edits;
mod features;
mod growth;
mod hermite;
mod huge;
mod model;
mod rays;
mod shapes;
mod sharing;
mod walks;

use std::path::Path;

use budwood_octree::{Contents, MaterialId, Record, Region, Snapshot, Store, Transaction, Voxel};
use glam::I64Vec3;

const LIMIT: i64 = 1 << 60;

/// A snapshot, and the plain model that it must agree with.
#[derive(Clone)]
struct Modelled<M> {
    snapshot: Snapshot,
    model: M,
}

fn ground(id: u16) -> Voxel {
    Voxel::ground(MaterialId::new(id).unwrap())
}

fn region(min: impl Into<I64Vec3>, max: impl Into<I64Vec3>) -> Region {
    Region::new(min, max).unwrap()
}

/// In the order of dense arrays.
fn positions(region: Region) -> impl Iterator<Item = I64Vec3> {
    let min = region.min();
    let max = region.max();
    (min.x..max.x).flat_map(move |x| {
        (min.y..max.y).flat_map(move |y| (min.z..max.z).map(move |z| I64Vec3::new(x, y, z)))
    })
}

fn edited(store: &mut Store, base: &Snapshot, edit: impl FnOnce(&mut Transaction<'_>)) -> Snapshot {
    let mut transaction = store.edit(base).unwrap();
    edit(&mut transaction);
    transaction.finish().unwrap()
}

/// Edits empty air in a store of its own.
fn built(edit: impl FnOnce(&mut Transaction<'_>)) -> Snapshot {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    edited(&mut store, &empty, edit)
}

fn stage(store: &mut Store, snapshot: &Snapshot) {
    store.set_section(
        1,
        Some(Record::new(Contents { trees: vec![snapshot.clone()], ..Contents::default() })),
    );
}

fn saved_tree(store: &mut Store) -> Snapshot {
    let record = store.section(1).unwrap().clone();
    store.read(&record).unwrap().trees.remove(0)
}

fn reopened(path: &Path) -> Snapshot {
    saved_tree(&mut Store::open_read_only(path).unwrap())
}
