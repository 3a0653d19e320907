//! Collections that have a head start, among commits, spills and compactions.

use std::path::Path;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::simulated::Simulated;
use super::{WORLD, blank, edit, open, saved_tree, stage, voxels};
use crate::file::Access;
use crate::store::limits::Limits;
use crate::{MaterialId, Region, Snapshot, Store, Voxel};

#[test]
fn every_snapshot_keeps_its_voxels_and_garbage_goes() {
    for seed in 0..6 {
        let (random, volume) = (&mut SmallRng::seed_from_u64(seed), Simulated::default());
        let limits = Limits { collect_after: 3000, spill_after: 20_000 };
        let mut store = Store { limits, ..Store::new() };
        let mut saved = (store.empty(Voxel::AIR), blank());
        let (mut unsaved, mut head_starts) = (saved.clone(), 0);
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
            head_starts += usize::from(store.head_start.is_some());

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
            head_starts > 3 && store.arena.node_bytes() < 60_000,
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
    let (empty, region) = (store.empty(Voxel::AIR), Region::clamped([0; 3], [200 * 64, 4, 8]));
    let speck = |_| Voxel::ground(MaterialId::from_u8(random.random_ratio(1, 9).into()));
    let mut edit = store.edit(&empty).unwrap();
    edit.write(region, &Vec::from_iter((0..region.volume()).map(speck))).unwrap();
    edit.finish().unwrap()
}

#[test]
fn a_bulk_edit_puts_off_collection_but_not_for_ever_and_still_spills() {
    let random = &mut SmallRng::seed_from_u64(1);
    let limits = Limits { collect_after: 70_000, spill_after: 90_000 };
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
    store.save_on(Arc::new(Simulated::default()), Path::new(WORLD)).unwrap();
    let _kept = bulk_edit(&mut store, random);
    assert!(store.arena.node_bytes() < bytes / 2, "{} of {bytes}", store.arena.node_bytes());
}
