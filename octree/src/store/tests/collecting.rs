//! Collections that have a head start, among commits, spills and compactions.

use std::path::Path;
use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::simulated::Simulated;
use super::{WORLD, blank, edit, open, saved_tree, stage, voxels};
use crate::file::Access;
use crate::store::collect::Limits;
use crate::{Store, Voxel};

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
