//! Reads beside each other, and reads between writes, against a plain map.

use std::collections::HashMap;

use budwood_octree::{Field, Shape, Store, Voxel};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{LIMIT, ground, positions, region};

#[test]
fn a_random_walk_reads_its_own_writes_and_all_other_edits() {
    for (seed, site) in (0..).zip([I64Vec3::ZERO, I64Vec3::splat(LIMIT - 64)]) {
        let mut random = SmallRng::seed_from_u64(seed);
        let bounds = region(site - 12, site + 12);
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty).unwrap();
        // Bricks with crossings, and with from one to many materials, all have their own ways to be read.
        edit.fill_smooth(&Field::of(&Shape::sphere(site, 8.4)).unwrap(), ground(1)).unwrap();
        let start = edit.snapshot().unwrap();
        let mut model =
            HashMap::<_, _>::from_iter(positions(bounds).map(|at| (at, start.get(at).unwrap())));
        let mut at = site;
        for step in 0..60_000 {
            at[random.random_range(0..3)] += random.random_range(-1..=1);
            at = at.clamp(bounds.min(), bounds.max() - 1);
            assert_eq!(edit.get(at).unwrap(), model[&at], "step {step}");
            let voxel = [Voxel::AIR, ground(random.random_range(1..2 + step / 5000))]
                [random.random_range(0..2)];
            match random.random_range(0..4000) {
                0 => {
                    let part = region(at - 3, at + 3);
                    edit.fill(&Shape::cuboid(part), voxel).unwrap();
                    model.extend(positions(part).map(|at| (at, voxel)));
                }
                1 => {
                    let mut reader = edit.snapshot().unwrap().reader();
                    assert!(positions(bounds).all(|at| reader.get(at).unwrap() == model[&at]));
                }
                2 if step < 20_000 => {
                    edit.reset(&start).unwrap();
                    model.extend(positions(bounds).map(|at| (at, start.get(at).unwrap())));
                }
                3..1500 => {
                    edit.set(at, voxel).unwrap();
                    model.insert(at, voxel);
                }
                _ => {}
            }
        }
    }
}

#[test]
fn writes_that_wait_end_as_if_each_had_been_applied_at_once() {
    let bounds = region(I64Vec3::splat(-3), I64Vec3::splat(13));
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut edit = store.edit(&empty).unwrap();
    edit.fill_smooth(&Field::of(&Shape::sphere([5; 3], 6.3)).unwrap(), ground(1)).unwrap();
    let ball = edit.finish().unwrap();

    // Writes wait in a short log, in open bricks, or in a log that is long enough to be replayed.
    for (count, reads_every) in [(300, 1000), (300, 1), (300, 70), (30_000, 30_000), (30_000, 500)]
    {
        let mut random = SmallRng::seed_from_u64(count);
        // Each voxel is written again and again, and most crossings are spared.
        let places = Vec::from_iter(positions(bounds).filter(|_| random.random_ratio(1, 30)));
        let write = |_| {
            let voxel = [Voxel::AIR, ground(random.random_range(1..7))][random.random_range(0..2)];
            (places[random.random_range(0..places.len())], voxel)
        };
        let writes = Vec::from_iter((0..count).map(write));
        let mut edit = store.edit(&ball).unwrap();
        for (number, &(at, voxel)) in (1..).zip(&writes) {
            edit.set(at, voxel).unwrap();
            assert!(number % reads_every != 0 || edit.get(at).unwrap() == voxel);
        }
        let together = edit.finish().unwrap();

        // Ground that has come and gone has still buried the crossings beside it.
        let mut edit = store.edit(&ball).unwrap();
        let last = HashMap::<_, _>::from_iter(writes.iter().copied());
        let buried = HashMap::<_, _>::from_iter(writes.into_iter().filter(|it| it.1.is_ground()));
        for (at, voxel) in buried.into_iter().chain(last) {
            edit.fill(&Shape::cuboid(region(at, at + 1)), voxel).unwrap();
        }
        let one_by_one = edit.finish().unwrap();
        assert_eq!(
            together.digest().unwrap(),
            one_by_one.digest().unwrap(),
            "{count} {reads_every}"
        );
    }
}
