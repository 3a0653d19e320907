//! Background collections, among commits, spills and compactions.

use std::path::Path;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{WORLD, blank, edit, open, saved_tree, stage, voxels};
use crate::backend::TransactionExt;
use crate::conformance::SimulatedDisk;
use crate::file::Access;
use crate::store::limits::Limits;
use crate::{MaterialId, Region, Snapshot, Store, Voxel};

#[test]
fn every_snapshot_keeps_its_voxels_and_garbage_goes() {
    for seed in 0..6 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let volume = SimulatedDisk::default();
        let limits = Limits { collect_after: 3000, spill_after: 20_000, ..Limits::DEFAULT };
        let mut store = Store { limits, ..Store::new() };
        let mut saved = (store.empty(Voxel::AIR), blank());
        let mut unsaved = saved.clone();
        let mut background_collections = 0;
        store.save_on(Arc::new(volume.clone()), Path::new(WORLD)).unwrap();
        for _ in 0..150 {
            saved.0 = edit(&mut store, &saved.0, &mut saved.1, 2, random).unwrap();
            // It shares nodes with what is saved, as a world's generated layers do.
            let mut copy = store.edit(&saved.0).unwrap();
            copy.keep_in_memory();
            copy.remap(|voxel| if voxel.bits() % 2 == 1 { Voxel::AIR } else { voxel }).unwrap();
            let dense =
                saved.1.iter().map(|&voxel| if voxel.bits() % 2 == 1 { Voxel::AIR } else { voxel });
            assert!(voxels(&unsaved.0).unwrap() == unsaved.1);
            unsaved = (copy.finish().unwrap(), dense.collect());
            background_collections += usize::from(store.background_gc.is_some());

            stage(&mut store, &saved.0);
            match random.random_range(0..20) {
                0 => store.compact().unwrap(),
                1..4 => store.commit().unwrap(),
                4 => store.commit_in_background().unwrap(),
                _ => {}
            }
            assert!(voxels(&saved.0).unwrap() == saved.1);
        }
        assert!(
            background_collections > 3 && store.arena.node_bytes() < 60_000,
            "{}",
            store.arena.node_bytes()
        );
        store.commit().and_then(|()| store.check()).unwrap();
        let mut reopened = open(&volume, WORLD, Access::Read).unwrap();
        assert!(voxels(&saved_tree(&mut reopened).unwrap()).unwrap() == saved.1);
    }
}

/// Writes 200 chunks of sparse noise into an empty tree, which makes about 200 KB of nodes.
fn bulk_edit(store: &mut Store, random: &mut SmallRng) -> Snapshot {
    let empty = store.empty(Voxel::AIR);
    let region = Region::clamped([0; 3], [200 * 64, 4, 8]);
    let speck = |_| Voxel::ground(MaterialId::from_u8(random.random_ratio(1, 9).into()));
    let mut edit = store.edit(&empty).unwrap();
    edit.write(region, &Vec::from_iter((0..region.volume()).map(speck))).unwrap();
    edit.finish().unwrap()
}

#[test]
fn a_bulk_edit_puts_off_collection_but_not_for_ever_and_still_spills() {
    let random = &mut SmallRng::seed_from_u64(1);
    let limits = Limits { collect_after: 70_000, spill_after: 90_000, ..Limits::DEFAULT };
    let mut store = Store { limits, ..Store::new() };
    let epoch = store.epoch.clone();
    bulk_edit(&mut store, random);
    let bytes = store.arena.node_bytes();
    assert!(bytes > 2 * limits.collect_after && Arc::ptr_eq(&epoch, &store.epoch), "{bytes}");
    for _ in 0..8 {
        bulk_edit(&mut store, random);
        assert!(store.arena.node_bytes() < 3 * bytes);
    }

    let mut store = Store { limits, ..Store::new() };
    store.save_on(Arc::new(SimulatedDisk::default()), Path::new(WORLD)).unwrap();
    let _kept = bulk_edit(&mut store, random);
    assert!(store.arena.node_bytes() < bytes / 2, "{} of {bytes}", store.arena.node_bytes());
}

/// Sets each place in one transaction. Gives the result's digest, and the most writes that waited at once.
fn set_all(store: &mut Store, places: &[[i64; 3]]) -> (String, usize) {
    let empty = store.empty(Voxel::AIR);
    let mut most = 0;
    let mut edit = store.edit(&empty).unwrap();
    for &place in places {
        edit.set(place, Voxel::ground(MaterialId::from_u8(1))).unwrap();
        most = most.max(edit.waiting_writes());
    }
    (format!("{:?}", edit.finish().unwrap().digest().unwrap()), most)
}

#[test]
fn single_writes_wait_only_while_they_are_smaller_than_their_nodes() {
    let random = &mut SmallRng::seed_from_u64(1);
    let mut places = |count, sides: [i64; 3]| {
        Vec::from_iter((0..count).map(|_| sides.map(|side| random.random_range(0..side))))
    };
    let scattered = places(20_000, [2048, 8, 2048]);
    let crowded = places(20_000, [8; 3]);
    let limits = Limits { waiting_writes: 2000, ..Limits::DEFAULT };
    let limited = || Store { limits, ..Store::new() };

    let mut at_once = Store::new();
    let mut store = limited();
    let digest = set_all(&mut at_once, &scattered).0;
    assert_eq!(set_all(&mut store, &scattered).0, digest);
    let bytes = [&store, &at_once].map(|store| store.arena.node_bytes());
    assert!(bytes[0] < bytes[1] + bytes[1] / 20, "{bytes:?}");

    // One crowded chunk does not hide among many that are not.
    let most = set_all(&mut limited(), &[&scattered[..1500], &crowded].concat()).1;
    assert!(most <= 2 * limits.waiting_writes, "{most}");

    let mut store = limited();
    store.save_on(Arc::new(SimulatedDisk::default()), Path::new(WORLD)).unwrap();
    assert_eq!(set_all(&mut store, &scattered), (digest, limits.waiting_writes));
}

#[test]
fn no_collection_interrupts_an_edit_that_just_doubles_the_store() {
    let random = &mut SmallRng::seed_from_u64(2);
    let limits = Limits { collect_after: 70_000, ..Limits::DEFAULT };
    let mut store = Store { limits, ..Store::new() };
    let first = bulk_edit(&mut store, random);
    let epoch = store.epoch.clone();
    let bytes = store.arena.node_bytes();
    let mut edit = store.edit(&first).unwrap();
    for _ in 0..5000 {
        let place = [200 * 64, 64, 64].map(|side| random.random_range(0..side));
        edit.set(place, Voxel::ground(MaterialId::from_u8(2))).unwrap();
    }
    edit.finish().unwrap();
    assert!(Arc::ptr_eq(&epoch, &store.epoch));
    let growth = store.arena.node_bytes() as f64 / bytes as f64;
    assert!((2.0..2.3).contains(&growth), "{growth}");
}
