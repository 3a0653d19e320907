//! Picks with a filter, against plain picks in a world that lacks what the filter refuses.

use budwood_octree::{Field, Point, Ray, Region, Shape};
use budwood_world::render::Pick;
use budwood_world::{InstanceId, LayerId, Model, Random, Role, Stance, Stroke, Transform, World};
use glam::{DVec3, I64Vec3, IVec3};

use crate::{change, cube, fill, id, places, roles};

const LEAVES: u16 = 7;
const WATER: u16 = 9;

fn between(random: &mut Random, low: f64, high: f64) -> DVec3 {
    DVec3::from_array([0; 3].map(|_| low + (high - low) * random.unit()))
}

fn is_firm(pick: &Pick) -> bool {
    ![LEAVES, WATER].contains(&pick.hit.voxel.material().unwrap().get())
}

#[test]
fn a_filtered_pick_is_the_pick_in_a_world_without_what_is_refused() {
    let mut random = Random::new(1);
    for origin in [I64Vec3::ZERO, I64Vec3::splat(1 << 59)] {
        let kinds: Vec<_> = places(cube(0, 16)).map(|at| (origin + at, random.below(40))).collect();
        let [full, bare] = [true, false].map(|has_all| {
            let mut world = World::new();
            change(&mut world, |edit| {
                for &(at, kind) in &kinds {
                    match kind {
                        0 => edit.set(at, id(1))?,
                        1 => edit.set(at, id(10))?,
                        2 => edit.build("basic:brick_ramp", Stance::UPRIGHT, Stroke::Set(at))?,
                        3..20 if has_all => edit.set(at, id(LEAVES))?,
                        20..28 if has_all => edit.set(at, id(WATER))?,
                        _ => {}
                    }
                }
                Ok(())
            });
            let bud = Region::new(origin, origin + 8).unwrap();
            fill(&mut world, bud, if has_all { LEAVES } else { 0 });
            world
        });
        let mut hits = 0;
        for number in 0..600 {
            let from = between(&mut random, -4.0, 20.0);
            let aim = between(&mut random, 0.0, 16.0) - from;
            let direction = if number % 5 == 0 { aim * DVec3::AXES[number % 3] } else { aim };
            let ray = Ray::new(Point::new(origin, from), direction).unwrap().within(18.0);
            match (full.pick_with(&ray, is_firm).unwrap(), bare.pick(&ray).unwrap()) {
                (None, None) => {}
                (Some(found), Some(mut expected)) => {
                    assert!((found.hit.distance - expected.hit.distance).abs() < 1e-9);
                    expected.hit.distance = found.hit.distance;
                    assert_eq!(found, expected);
                    hits += 1;
                }
                other => panic!("{other:?} for {ray:?}"),
            }
            let plain = full.pick(&ray).unwrap();
            assert_eq!(full.pick_with(&ray, |_| true).unwrap(), plain);
        }
        assert!(hits > 150, "{hits}");
    }
}

#[test]
fn a_huge_refused_box_is_crossed_in_few_steps() {
    let mut world = World::new();
    fill(&mut world, cube(-1 << 40, 1 << 40), LEAVES);
    change(&mut world, |edit| edit.set([3, -1 << 39, 3], id(1)));
    let ray = Ray::new(Point::center_of([3, 1 << 41, 3]), [0.0, -1.0, 0.0]).unwrap();
    let mut asked = 0;
    let count = |pick: &Pick| {
        asked += 1;
        is_firm(pick)
    };
    let hit = world.pick_with(&ray, count).unwrap().unwrap().hit;
    assert_eq!((hit.position.y, hit.face), (-1 << 39, IVec3::Y));
    assert!(asked < 300 && hit.distance == 5.0 * (1i64 << 39) as f64 - 0.5, "{asked}");
}

#[test]
fn a_ray_goes_through_plants_and_a_smooth_bush_to_smooth_ground() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.fill_field(&Field::new([0; 3], cube(-20, 20), |p| p.y - 0.2), id(1))?;
        edit.fill_smooth(&Shape::sphere([0, 9, 0], 4.5), id(LEAVES))?;
        edit.fill(&Shape::cuboid(Region::new([0, 0, -9], [9, 2, 9])?), id(LEAVES))
    });
    let mut random = Random::new(2);
    for _ in 0..200 {
        let aim = between(&mut random, -0.4, 0.4).with_y(-1.0);
        let ray = Ray::new(Point::new([0, 18, 0], between(&mut random, -1.0, 1.0)), aim).unwrap();
        let hit = world.pick_with(&ray, is_firm).unwrap().unwrap().hit;
        let height = (ray.at(hit.distance) - Point::default()).y;
        assert!((-0.01..0.3).contains(&height) && hit.position.y == -1, "{hit:?} at {height}");
    }
}

#[test]
fn a_filter_can_refuse_a_layer_an_instance_or_part_of_one() {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.set([0, -5, 0], id(1))?;
        let upper = edit.add_layer("upper")?;
        edit.select_layer(upper)?;
        edit.set([0, -4, 0], id(2))
    });
    let ray = Ray::new(Point::center_of([0, 20, 0]), [0.0, -1.0, 0.0]).unwrap();
    let base = world.pick_with(&ray, |pick| pick.layer == Some(LayerId::BASE)).unwrap().unwrap();
    assert_eq!((base.hit.distance, base.layer), (24.5, Some(LayerId::BASE)));

    let post =
        Model::from_dense(&roles(2), [1, 3, 1], &[Role(1), Role(2), Role(2)], [0; 3]).unwrap();
    let mut scene = world.scene();
    let first = scene.palette.allocate("post", post.roles()).unwrap();
    let mut transform = Transform::at(Point::new([0; 3], Transform::FOOT));
    transform.scale = 2.0;
    scene.figures.insert(InstanceId(7), post, transform, first).unwrap();
    let distance = |filter: &dyn Fn(&Pick) -> bool| {
        scene.pick_with(&ray, filter).unwrap().map(|pick| pick.hit.distance)
    };
    assert_eq!(distance(&|_| true), Some(14.5));
    assert_eq!(distance(&|pick| pick.hit.voxel.material() == Some(first)), Some(18.5));
    assert_eq!(distance(&|pick| pick.instance.is_none()), Some(23.5));
    assert_eq!(distance(&|_| false), None);
}
