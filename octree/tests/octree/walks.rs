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
