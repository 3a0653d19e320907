//! Orientations, stamps, scatter and pools.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use budwood_generators::Terrain;
use budwood_octree::{Point, Region, Shape};
use budwood_world::{
    Error, Model, Orientation, Random, Role, Scatter, Stamp, Transform, VariantPool, World,
};
use glam::{DMat3, DVec3, I64Vec2, I64Vec3};
use rayon::prelude::*;

use crate::{change, cube, digest, fill, id, places, roles};

/// Noise of three roles and air, which fills its box to the corners.
pub(crate) fn speckled(size: [i64; 3]) -> Model {
    let mut random = Random::new(1);
    let last = I64Vec3::from(size) - 1;
    let role =
        |at| Role(if at == I64Vec3::ZERO || at == last { 1 } else { random.below(4) as u16 });
    let values: Vec<_> = places(Region::new([0; 3], size).unwrap()).map(role).collect();
    Model::from_dense(&roles(3), size, &values, [1, 0, 2]).unwrap()
}

/// A cell and its box's size after the mirror and each quarter turn, one by one.
fn stepwise(number: u8, mut cell: I64Vec3, mut size: I64Vec3) -> (I64Vec3, I64Vec3) {
    if number >= 4 {
        cell.x = size.x - 1 - cell.x;
    }
    for _ in 0..number % 4 {
        cell = I64Vec3::new(size.z - 1 - cell.z, cell.y, cell.x);
        size = I64Vec3::new(size.z, size.y, size.x);
    }
    (cell, size)
}

#[test]
fn each_orientation_turns_cells_models_stamps_and_instances_alike() {
    let at = I64Vec3::new(1 << 59, -2, 62);
    for size in [[5, 3, 7], [6, 2, 4], [9, 5, 4]] {
        let model = speckled(size);
        for turn in Orientation::ALL {
            let (anchor, turned_size) = stepwise(turn.get(), model.anchor(), model.size());
            let turned = model.turned(turn).unwrap();
            let transform = Transform::of_stamp(at, turn);
            assert_eq!(
                (turned.anchor(), turned.size(), turn.size(size)),
                (anchor, turned_size, turned_size)
            );
            assert_eq!(turn.swaps_x_and_z(), turned_size != model.size());
            let flip = DVec3::ONE.with_x(if turn.is_mirrored() { -1.0 } else { 1.0 });
            let by_yaw = DMat3::from_rotation_y(turn.yaw()) * DMat3::from_diagonal(flip);
            assert!(transform.matrix().abs_diff_eq(by_yaw, 1e-12));

            let mut world = World::new();
            let stamp = Stamp::new(&model, at).turned(turn).with_base(4);
            let area = Region::new(at - 12, at + 12).unwrap();
            let mut dense = vec![0; 24 * 24 * 24];
            let expected = Some(Region::new(at - anchor, at - anchor + turned_size).unwrap());
            assert_eq!(stamp.write_dense(area, &mut dense).unwrap(), expected);
            change(&mut world, |edit| {
                edit.stamp(&stamp).map(|touched| assert_eq!(touched, expected))
            });
            assert!(
                places(area)
                    .zip(dense)
                    .all(|(place, number)| world.get(place).unwrap().get() == number)
            );

            for cell in places(Region::new([0; 3], size).unwrap()) {
                let role = model.get(cell).unwrap();
                let moved = stepwise(turn.get(), cell, model.size()).0;
                assert_eq!((turn.cell(cell, size), turned.get(moved).unwrap()), (moved, role));
                let place = at + moved - anchor;
                assert_eq!(
                    world.get(place).unwrap().get(),
                    if role.0 == 0 { 0 } else { role.0 + 3 }
                );
                let from_foot = (cell - model.anchor()).as_dvec3() + 0.5 - Transform::FOOT;
                assert_eq!(
                    transform.position + transform.matrix() * from_foot,
                    Point::center_of(place)
                );
            }
        }
    }
    assert!(Orientation::new(8).is_err());
}

#[test]
fn a_smooth_model_is_stamped_with_its_crossings_turned() {
    let block = |turn: Orientation| {
        let mut world = World::new();
        let matrix = Transform::of_stamp([0; 3], turn).matrix();
        let end = |x, y, z| Point::center_of([0; 3]) + matrix * DVec3::new(x, y, z);
        change(&mut world, |edit| {
            edit.fill_smooth(&Shape::sphere(end(3.25, 1.0, -1.5), 5.3), id(1))
        });
        world
    };
    let upright = block(Orientation::default());
    let model = Model::from_snapshot(&upright.stored(), upright.palette()).unwrap();
    let model = model.with_anchor(-upright.stored().bounds().unwrap().unwrap().min()).unwrap();
    for turn in Orientation::ALL {
        let mut world = World::new();
        change(&mut world, |edit| edit.stamp(&Stamp::new(&model, [0; 3]).turned(turn)).map(drop));
        assert_eq!(digest(&world), digest(&block(turn)), "{turn:?}");
    }
}

#[test]
fn a_stamp_erases_nothing_keeps_to_its_clip_and_checks_before_it_writes() {
    let model = speckled([9, 9, 9]);
    let mut world = World::new();
    fill(&mut world, cube(-20, 20), 8);
    let mut edit = world.edit().unwrap();
    let stamp = Stamp::new(&model, [0; 3]);
    assert!(matches!(edit.stamp(&stamp.with_base(32_765)), Err(Error::InvalidBase { .. })));
    assert!(matches!(
        edit.stamp_all(&[stamp, stamp.with_base(14)]),
        Err(Error::UnknownMaterial(_))
    ));
    assert!(edit.stamp(&Stamp::new(&model, [(1 << 60) - 2; 3])).is_err());
    assert_eq!(
        (stamp.clipped(cube(40, 50)).bounds(), edit.stamp(&stamp.clipped(cube(40, 50))).unwrap()),
        (None, None)
    );
    assert!(!edit.finish().unwrap());

    let before = world.snapshot();
    change(&mut world, |edit| edit.stamp(&stamp.clipped(cube(2, 6))).map(drop));
    assert_eq!(
        before.diff(&world.snapshot(), Region::ALL).totals().unwrap().bounds,
        Some(cube(2, 6))
    );
    assert_eq!(world.snapshot().census().unwrap().voxels(), 64_000);
}

#[test]
fn many_stamps_at_once_are_the_same_as_one_by_one() {
    let model = speckled([9, 14, 11]);
    let mut random = Random::new(3);
    let mut stamp = |_| {
        let at = [(); 3].map(|()| random.below(30) as i64 - 15);
        Stamp::new(&model, at)
            .turned(Orientation::ALL[random.below(8)])
            .with_base(1 + random.below(5) as u16)
    };
    let stamps: Vec<_> = (0..30).map(&mut stamp).collect();
    let mut together = World::new();
    let mut apart = World::new();
    change(&mut together, |edit| edit.stamp_all(&stamps).map(drop));
    change(&mut apart, |edit| stamps.iter().try_for_each(|stamp| edit.stamp(stamp).map(drop)));
    assert_eq!(digest(&together), digest(&apart));
}

#[test]
fn scatter_is_a_pure_jittered_grid_in_the_order_of_z_then_x() {
    for corner in [I64Vec2::splat(-45), I64Vec2::splat((1 << 59) + 7)] {
        let scatter = Scatter::new(20, 9).unwrap();
        let all: Vec<_> = scatter.candidates(corner, corner + 200).collect();
        assert!(all.len() == 121 && all.is_sorted_by_key(|it| (it.cell.y, it.cell.x)));
        let part: Vec<_> = scatter.candidates(corner + 50, corner + 90).collect();
        assert!(part.len() == 9 && part.iter().all(|candidate| all.contains(candidate)));
        assert_eq!(
            all.iter().map(|it| it.random.clone().bits()).collect::<HashSet<_>>().len(),
            121
        );
        assert_ne!(scatter.with_salt(1).candidate(all[0].cell), all[0]);

        let offsets = |scatter: Scatter| {
            let offsets =
                scatter.candidates(corner, corner + 2000).map(|it| it.position - it.cell * 20);
            offsets.fold((99, -1), |(low, high), at| {
                (at.min_element().min(low), at.max_element().max(high))
            })
        };
        let jittered = |jitter| offsets(scatter.with_jitter(jitter).unwrap());
        assert_eq!([jittered(0.0), offsets(scatter), jittered(0.5)], [(10, 10), (2, 17), (0, 19)]);
        let aligned = scatter.with_alignment(4).unwrap();
        assert!(all.iter().all(|it| aligned.candidate(it.cell).position == it.position & -4i64));
        assert!([0, -4, 5, 8].iter().all(|&step| scatter.with_alignment(step).is_err()));
        assert_eq!(scatter.with_jitter(0.0).unwrap().candidate(all[0].cell).random, all[0].random);
    }
    assert!(Scatter::new(0, 0).is_err() && Scatter::new(1, 0).unwrap().with_jitter(0.6).is_err());
    // SplitMix64's published first output for the seed 1234567.
    assert_eq!(Random::new(1_234_567).bits(), 6_457_827_717_110_365_317);
}

#[test]
fn a_pool_makes_each_slot_once_and_only_when_it_is_used() {
    let made = Arc::new(AtomicUsize::new(0));
    let counter = made.clone();
    let pool =
        VariantPool::new(12, move |index| (counter.fetch_add(1, Ordering::Relaxed), index).1);
    assert_eq!((*pool.at(17, &mut Random::new(0)).value, pool.generated()), (5, 1));
    let picks = |seed| {
        let mut random = Random::new(seed);
        (0..2000)
            .map(|_| pool.pick(&mut random))
            .map(|it| (*it.value, it.orientation))
            .collect::<HashSet<_>>()
    };
    std::thread::scope(|scope| {
        (0..4).for_each(|seed| drop(scope.spawn(move || assert_eq!(picks(seed).len(), 96))))
    });
    assert_eq!((made.load(Ordering::Relaxed), pool.generated()), (12, 12));
}

#[test]
fn a_pool_that_makes_its_models_in_parallel_can_be_used_from_parallel_work() {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for _ in 0..20 {
        let pool = VariantPool::new(2, |_| {
            (0..64).into_par_iter().inspect(|_| std::thread::yield_now()).count()
        });
        let pick = |index| *pool.at(index, &mut Random::new(0)).value;
        assert_eq!(workers.install(|| (0..200).into_par_iter().map(pick).sum::<usize>()), 12_800);
    }
}

#[test]
fn things_stand_on_the_nearest_ground_and_are_scattered_on_what_is_dry() {
    let mut world = World::new();
    let slab = |low, high, width| Region::new([0, low, 0], [width, high, 40]).unwrap();
    for (region, material) in
        [(slab(0, 10, 40), 1), (slab(1 << 40, (1 << 40) + 2, 10), 1), (slab(10, 13, 20), 9)]
    {
        fill(&mut world, region, material);
    }
    let mut height = |x, y| world.ground_at([x, y, 5]).unwrap().map(|at| at.y);
    assert_eq!([height(5, 500), height(5, 3), height(5, -70)], [Some(10); 3]);
    assert_eq!([height(5, 1 << 50), height(50, 0)], [Some((1 << 40) + 2), None]);
    let sites = world.scatter(&Scatter::new(10, 1).unwrap(), cube(-100, 100)).unwrap();
    assert!(sites.len() == 8 && sites.iter().all(|(at, _)| at.x >= 20 && at.y == 10));

    let mut world = World::generated(Terrain::new(3)).unwrap();
    let at = world.ground_at([1 << 59, 3000, 9]).unwrap().unwrap();
    assert!(world.snapshot().get(at - I64Vec3::Y).unwrap().is_ground() && at.y.abs() < 2000);
}
