//! Pieces that fall, break again and land.

use std::sync::{Arc, Mutex};

use budwood_generators::Smooth;
use budwood_mesh::rapier3d::prelude::{QueryFilter, Ray, Vector};
use budwood_mesh::{Debris, DebrisOptions, Velocity};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{Command, InstanceId, Origin, Support, World, count_pieces};
use glam::I64Vec3;

use crate::SITES;

fn cuboid(site: I64Vec3, min: [i64; 3], max: [i64; 3]) -> Shape {
    Shape::cuboid(Region::new(site + I64Vec3::from(min), site + I64Vec3::from(max)).unwrap())
}

fn fill(world: &mut World, shape: &Shape, material: u8) {
    let mut edit = world.edit().unwrap();
    edit.fill(shape, MaterialId::from_u8(material)).unwrap();
    edit.finish().unwrap();
}

/// A floor, and a beam of 24 x 2 x 4 on a post that is 20 high.
fn build_gallows(world: &mut World, site: I64Vec3) {
    fill(world, &cuboid(site, [-90, -9, -90], [90, 0, 90]), 1);
    fill(world, &cuboid(site, [0, 0, 0], [1, 20, 1]), 2);
    fill(world, &cuboid(site, [-12, 20, -2], [12, 22, 2]), 3);
}

/// Digs a shape, and lets the one piece that this frees fall.
fn cut(world: &mut World, debris: &mut Debris, shape: &Shape) -> InstanceId {
    let mut edit = world.edit().unwrap();
    edit.fill(shape, MaterialId::AIR).unwrap();
    let [piece] = edit.cut_loose(Support::default()).unwrap().try_into().unwrap();
    edit.finish().unwrap();
    debris.add(world, piece).unwrap()
}

fn run(world: &mut World, debris: &mut Debris, seconds: u32) {
    (0..60 * seconds).for_each(|_| _ = debris.step(world, 1.0 / 60.0).unwrap());
}

fn count(world: &World, material: u8) -> u128 {
    let census = world.stored().census().unwrap();
    census.materials().find(|it| it.0 == MaterialId::from_u8(material)).map_or(0, |it| it.1)
}

#[test]
fn beams_fall_flat_at_once_near_the_origin_and_far_from_it() {
    let mut world = World::new();
    let mut debris = Debris::new(DebrisOptions::default()).unwrap();
    for site in SITES {
        build_gallows(&mut world, site);
        cut(&mut world, &mut debris, &cuboid(site, [0, 0, 0], [1, 20, 1]));
    }
    assert_eq!((debris.len(), world.transients().count(), count(&world, 3)), (3, 3, 0));
    run(&mut world, &mut debris, 6);
    assert_eq!((debris.len(), world.transients().count()), (0, 0));

    let mut expected = World::new();
    for site in SITES {
        fill(&mut expected, &cuboid(site, [-90, -9, -90], [90, 0, 90]), 1);
        fill(&mut expected, &cuboid(site, [-12, 0, -2], [12, 2, 2]), 3);
    }
    assert_eq!(world.stored().digest().unwrap(), expected.stored().digest().unwrap());
}

#[test]
fn a_piece_is_stood_on_and_split_in_the_air_and_a_peer_gets_the_same_rubble() {
    let site = SITES[2];
    let mut world = World::new();
    let log = Arc::new(Mutex::new(Vec::<Command>::new()));
    let shared = log.clone();
    world.observe(move |command, _| shared.lock().unwrap().push(command.clone()));
    build_gallows(&mut world, site);
    let mut debris = Debris::new(DebrisOptions::default()).unwrap();
    let id = cut(&mut world, &mut debris, &cuboid(site, [0, 19, 0], [1, 20, 1]));
    debris.step(&mut world, 1.0 / 60.0).unwrap();

    let (origin, physics) = debris.physics_near(site).unwrap();
    let above = (site + I64Vec3::new(5, 30, 0) - origin).as_vec3().to_array();
    let ray = Ray::new(above.into(), -Vector::Y);
    let (collider, depth) = physics.cast_ray(&ray, 99.0, true, QueryFilter::default()).unwrap();
    assert_eq!((physics.colliders[collider].user_data, depth.round()), (id.0.into(), 8.0));
    assert!(debris.physics_near([0; 3]).is_none());

    debris.set_velocity(id, Velocity::new([3.0, 0.0, 1.0], [0.3, 1.0, 0.5])).unwrap();
    assert_eq!(debris.dig(&mut world, site + I64Vec3::new(4, 21, 0), 3.0).unwrap().len(), 2);
    assert!(debris.set_velocity(id, Velocity::default()).is_err());
    let falling: u64 = debris.pieces().map(|(_, piece)| piece.voxel_count()).sum();
    run(&mut world, &mut debris, 15);
    assert!(debris.is_empty());
    assert_eq!(count(&world, 3), falling.into());

    let mut peer = World::new();
    let mut edit = peer.edit_as(Origin::Remote).unwrap();
    log.lock().unwrap().iter().for_each(|command| edit.apply(command).unwrap());
    edit.finish().unwrap();
    assert_eq!(peer.stored().digest().unwrap(), world.stored().digest().unwrap());
}

#[test]
fn a_piece_falls_through_a_new_hole_and_on_through_zones_until_its_time_is_up() {
    let site = I64Vec3::ZERO;
    let mut world = World::new();
    build_gallows(&mut world, site);
    let mut options = DebrisOptions::default();
    options.timeout = 60.0;
    let mut debris = Debris::new(options).unwrap();
    cut(&mut world, &mut debris, &cuboid(site, [0, 0, 0], [1, 20, 1]));
    run(&mut world, &mut debris, 2);
    assert_eq!(debris.len(), 1);
    fill(&mut world, &cuboid(site, [-20, -9, -20], [20, 0, 20]), 0);
    run(&mut world, &mut debris, 59);
    assert_eq!((debris.len(), count(&world, 3)), (0, 192));
    assert!(world.stored().bounds().unwrap().unwrap().min().y < -10_000);
}

#[test]
fn settling_drops_a_piece_straight_down_and_bad_numbers_are_refused() {
    let site = I64Vec3::ZERO;
    let mut world = World::new();
    build_gallows(&mut world, site);
    let mut debris = Debris::new(DebrisOptions::default()).unwrap();
    let id = cut(&mut world, &mut debris, &cuboid(site, [0, 5, 0], [1, 20, 1]));
    assert!(debris.step(&mut world, f64::NAN).is_err());
    assert!(debris.dig(&mut world, site, -1.0).is_err());
    assert!(debris.set_velocity(id, Velocity::new([f64::NAN; 3], [0.0; 3])).is_err());
    assert_eq!(debris.settle(&mut world).unwrap(), 1);
    assert_eq!(world.get([-12, 5, -2]).unwrap().get(), 3);
    assert_eq!(count_pieces(&world.stored()).unwrap(), 1);
}

#[test]
fn a_piece_lands_on_smooth_ground_that_is_generated_as_it_falls() {
    let mut world = World::generated(Smooth::new(3)).unwrap();
    let mut copy = World::generated(Smooth::new(3)).unwrap();
    let height = (-300..600).rev().find(|&y| copy.get([0, y, 0]).unwrap() != MaterialId::AIR);
    let site = I64Vec3::Y * (height.unwrap() + 80);
    fill(&mut world, &cuboid(site, [-4, 0, -4], [4, 3, 4]), 3);
    let mut edit = world.edit().unwrap();
    let piece = edit.lift(site, 1000).unwrap().unwrap();
    edit.finish().unwrap();
    let mut debris = Debris::new(DebrisOptions::default()).unwrap();
    debris.add(&mut world, piece).unwrap();
    run(&mut world, &mut debris, 21);
    assert_eq!((debris.len(), count(&world, 3)), (0, 192));
    let top = world.stored().bounds().unwrap().unwrap().max().y;
    assert!((site.y - 140..site.y - 40).contains(&top), "{top} from {site}");
}
