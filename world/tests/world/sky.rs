//! Sky light, against a relaxation of a dense grid.

use budwood_octree::{Point, Region, Voxel};
use budwood_world::{Random, SkyLight, World};
use glam::I64Vec3;

use crate::{cube, fill, places};

/// Nothing outside the region may be opaque, and its outer cells must be under the open sky.
fn relaxed(world: &World, region: Region) -> Vec<u8> {
    let mut is_opaque = vec![false; region.volume() as usize];
    world.snapshot().reader().read_with(region, &mut is_opaque, Voxel::is_ground).unwrap();
    let strides = [region.size().y * region.size().z, region.size().z, 1].map(|it| it as usize);
    let cells: Vec<_> = places(region).collect();
    let mut levels = vec![0u8; cells.len()];
    for (index, at) in cells.iter().enumerate().rev() {
        let is_open_above = at.y + 1 == region.max().y || levels[index + strides[1]] == 15;
        levels[index] = if is_open_above && !is_opaque[index] { 15 } else { 0 };
    }
    for _ in 0..15 {
        for (index, at) in cells.iter().enumerate() {
            for axis in (0..3).filter(|&axis| at[axis] > region.min()[axis]) {
                for (to, from) in [(index, index - strides[axis]), (index - strides[axis], index)] {
                    if !is_opaque[to] {
                        levels[to] = levels[to].max(levels[from].saturating_sub(1));
                    }
                }
            }
        }
    }
    levels
}

#[test]
fn after_any_edit_or_undo_it_equals_a_fresh_relaxation() {
    let mut random = Random::new(1);
    let mut levels_seen = [0; 16];
    for origin in [I64Vec3::ZERO, I64Vec3::new(1 << 59, -1 << 59, 5)] {
        let around = |reach: i64| Region::new(origin - reach, origin + reach).unwrap();
        let mut world = World::new();
        let mut sky = SkyLight::new();
        fill(&mut world, around(20), 1);
        for _ in 0..24 {
            let [at, size] = [40, 30].map(|most| I64Vec3::ZERO.map(|_| random.below(most) as i64));
            let min = origin - 20 + at - size / 2;
            let part = Region::new(min, min + size + 1).unwrap().intersection(around(20)).unwrap();
            match [0, 0, 0, 1, 9, 10].get(random.below(7)) {
                Some(&material) => drop(fill(&mut world, part, material)),
                None => drop(world.undo().unwrap()),
            }
            sky.update(&world.snapshot(), world.palette()).unwrap();
            for (at, level) in places(around(22)).zip(relaxed(&world, around(22))) {
                assert_eq!(sky.get(at).unwrap(), level, "at {at}");
                levels_seen[usize::from(level)] += 1;
            }
        }
    }
    assert!(levels_seen.iter().all(|&count| count > 1000), "{levels_seen:?}");
}

#[test]
fn a_roof_shades_from_any_height_beside_a_pillar_as_tall() {
    let mut world = World::new();
    let mut sky = SkyLight::new();
    assert_eq!(sky.get([0; 3]).unwrap(), 0);
    let high = 1 << 50;
    fill(&mut world, Region::new([3, -high, 3], [4, high, 4]).unwrap(), 1);
    sky.update(&world.snapshot(), world.palette()).unwrap();
    assert_eq!([[2, 0, 3], [3, 0, 3]].map(|at| sky.get(at).unwrap()), [15, 0]);
    assert_eq!(sky.sample([3, 0, 3]).unwrap(), 1.0, "the pillar's cells do not count");

    let revision = sky.revision();
    sky.update(&world.snapshot(), world.palette()).unwrap();
    assert_eq!(sky.revision(), revision);
    fill(&mut world, Region::new([0, high, -99], [99, high + 1, 99]).unwrap(), 1);
    sky.update(&world.snapshot(), world.palette()).unwrap();
    assert_ne!(sky.revision(), revision);
    for x in -2..60 {
        assert_eq!(i64::from(sky.get([x, 0, -9]).unwrap()), (14 - x).clamp(0, 15));
    }
    let between = sky.sample(Point::new([5, 0, -9], [0.0, 0.5, 0.5])).unwrap();
    assert!((between - (9.5f32 / 15.0).powi(3)).abs() < 1e-6);
}

#[test]
fn it_reaches_the_ends_of_the_coordinates() {
    let mut world = World::new();
    let mut sky = SkyLight::new();
    let end = Region::ALL.max().x;
    fill(&mut world, cube(end - 4, end), 1);
    fill(&mut world, cube(-end + 1, -end + 4), 1);
    sky.update(&world.snapshot(), world.palette()).unwrap();
    let cells = [[end - 1, end - 5, end - 1], [-end + 1, -end, -end + 1], [i64::MAX; 3]];
    assert_eq!(cells.map(|at| sky.get(at).unwrap()), [11, 14, 0]);
}
