//! The file against failing hardware. These tests also run with a content hash of only eight bits,
//! so each of them shows that collisions change no content.

#[cfg(target_os = "linux")]
mod attributes;
mod crashes;
mod damage;
mod gc;

use std::path::Path;
use std::sync::Arc;

use rand::Rng;
use rand::rngs::SmallRng;

use crate::conformance::SimulatedDisk;
use crate::file::Access;
use crate::{Contents, MaterialId, Record, Region, Result, Snapshot, Store, Voxel};

const WORLD: &str = "world.bud";

/// All edits fall in this box, across several chunks.
fn area() -> Region {
    Region::clamped([-12; 3], [12; 3])
}

/// Sets `count` random voxels, in a snapshot and in a dense array of the area.
fn edit(
    store: &mut Store,
    base: &Snapshot,
    dense: &mut [Voxel],
    count: usize,
    random: &mut SmallRng,
) -> Result<Snapshot> {
    let mut edit = store.edit(base)?;
    let mut changed = dense.to_vec();
    for _ in 0..count {
        let at = [(); 3].map(|()| random.random_range(-12..12)).into();
        let voxel = Voxel::ground(MaterialId::from_u8(random.random_range(0..7)));
        edit.set(at, voxel)?;
        changed[area().array_index(at)] = voxel;
    }
    let edited = edit.finish()?;
    dense.copy_from_slice(&changed);
    Ok(edited)
}

fn blank() -> Vec<Voxel> {
    vec![Voxel::AIR; area().volume() as usize]
}

/// Puts the tree behind a link, and after bytes that spill over into another block.
fn stage(store: &mut Store, snapshot: &Snapshot) {
    let inner = Record::new(Contents { trees: vec![snapshot.clone()], ..Contents::default() });
    store.set_section(
        7,
        Some(Record::new(Contents {
            bytes: vec![0xAB; 4201],
            links: vec![inner],
            ..Contents::default()
        })),
    );
}

fn open(volume: &SimulatedDisk, path: &str, access: Access) -> Result<Store> {
    Store::open_on(Arc::new(volume.clone()), Path::new(path), access)
}

fn saved_tree(store: &mut Store) -> Result<Snapshot> {
    let outer = store.section(7).expect("every commit has the section").clone();
    let outer = store.read(&outer)?;
    assert!(outer.bytes == [0xAB; 4201]);
    Ok(store.read(&outer.links[0])?.trees.remove(0))
}

fn voxels(snapshot: &Snapshot) -> Result<Vec<Voxel>> {
    let mut voxels = blank();
    snapshot.reader().read(area(), &mut voxels)?;
    Ok(voxels)
}
