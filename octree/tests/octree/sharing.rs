//! Sharing, garbage, and what views may rely on while the store moves on.

use std::sync::atomic::{AtomicBool, Ordering};

use budwood_octree::{Level, Shape, Snapshot, Store, Voxel};
use glam::I64Vec3;
use parking_lot::Mutex;

use crate::{built, edited, ground, region, stage};

fn ball(at: i64) -> Shape {
    Shape::sphere([at + 32, 32, 32], 20.0)
}

#[test]
fn equal_subtrees_are_stored_once() {
    let one = built(|edit| edit.fill(&ball(0), ground(1)).unwrap());
    let many =
        built(|edit| (0..16).for_each(|copy| edit.fill(&ball(64 * copy), ground(1)).unwrap()));
    assert!(many.census().unwrap().distinct_nodes() < one.census().unwrap().distinct_nodes() + 16);
}

#[test]
fn distant_grass_stays_green() {
    let meadow = built(|edit| {
        edit.fill(&Shape::cuboid(region([0; 3], [64, 40, 64])), ground(1)).unwrap();
        edit.fill(&Shape::cuboid(region([0, 40, 0], [64, 41, 64])), ground(2)).unwrap();
    });
    let summary = meadow.reader().root().summary().unwrap();
    assert_eq!(
        (summary.voxel(), summary.coverage()),
        (ground(2), (255 * 41u32).div_ceil(64) as u8)
    );
}

#[test]
fn garbage_is_collected_without_being_asked() {
    let mut store = Store::new();
    let mut world = store.empty(Voxel::AIR);
    let mut most = 0;
    // Each edit leaves a path of 61 nodes behind: 130 MB in all.
    for step in 0..60_000 {
        world = edited(&mut store, &world, |edit| {
            edit.set([1 << 59, 0, step % 4], ground(1 + (step % 30_011) as u16)).unwrap()
        });
        most = most.max(store.memory_bytes());
    }
    assert!(most < 40 << 20, "{most}");
    assert_eq!(world.get([1 << 59, 0, 3]).unwrap(), ground(1 + 59_999 - 30_011));
}

#[test]
fn keys_survive_a_commit_and_can_be_followed_through_a_collection() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new();
    store.save_as(folder.path().join("world.bud")).unwrap();
    let empty = store.empty(Voxel::AIR);
    let world = edited(&mut store, &empty, |edit| edit.fill(&ball(0), ground(1)).unwrap());
    let key = |reader: &budwood_octree::Reader| {
        reader.node_at([0; 3], Level::CHUNK).unwrap().key().unwrap()
    };
    let mut earlier = world.reader();

    stage(&mut store, &world);
    store.commit().unwrap();
    let later = edited(&mut store, &world, |edit| edit.set([500; 3], ground(2)).unwrap());
    assert!(earlier.same_keys(&later.reader()) && key(&earlier) == key(&later.reader()));

    for renaming in [Store::collect, Store::compact] {
        renaming(&mut store).unwrap();
        assert!(!earlier.same_keys(&later.reader()));
        assert_eq!(earlier.follow(key(&earlier), &later.reader()), Some(key(&later.reader())));
        assert_eq!(earlier.get([32; 3]).unwrap(), ground(1));
        earlier = later.reader();
    }
    assert!(store.memory_bytes() < 2048, "what is saved leaves the heap");
}

#[test]
fn readers_see_unchanging_snapshots_while_the_writer_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new();
    store.save_as(folder.path().join("world.bud")).unwrap();
    let mut world = store.empty(Voxel::AIR);
    // State `n` has a ball of material `n`, and a row of `n` voxels.
    let states = Mutex::new(Vec::<Snapshot>::new());
    let done = AtomicBool::new(false);
    let verify = || {
        let states = states.lock().clone();
        for (number, state) in (1..).zip(states) {
            let mut reader = state.reader();
            assert_eq!(state.get([32; 3]).unwrap(), ground(number));
            let row =
                (0..200).filter(|&x| reader.get(I64Vec3::new(x, -9, 0)).unwrap().is_visible());
            assert_eq!(row.count(), usize::from(number));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    verify();
                }
            });
        }
        let writer = scope.spawn(|| {
            for number in 1..=90 {
                world = edited(&mut store, &world, |edit| {
                    edit.fill(&ball(0), ground(number)).unwrap();
                    edit.set([i64::from(number), -9, 0], ground(1)).unwrap();
                });
                states.lock().push(world.clone());
                stage(&mut store, &world);
                [
                    Store::commit,
                    Store::collect,
                    Store::commit_in_background,
                    Store::collect,
                    Store::compact,
                ][usize::from(number % 5)](&mut store)
                .unwrap();
            }
        });
        let written = writer.join();
        done.store(true, Ordering::Relaxed);
        written.unwrap();
    });
    verify();
}
