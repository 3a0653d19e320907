use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::BeamResults;
use crate::ray::{AnyHit, march};
use crate::simd::tests::with_each_level;
use crate::{MaterialId, Point, Ray, Reader, Shape, Store, Voxel, conformance};

/// Balls of ground and of water around `center`, and specks between them.
fn balls(center: I64Vec3, random: &mut SmallRng) -> Reader {
    let mut store = Store::new();
    let empty = store.empty(Voxel::UNSET);
    let mut edit = store.edit(&empty).unwrap();
    for number in 0..2000 {
        let id = MaterialId::from_u8((number % 7) as u8);
        let place = Point::new(center, vector(random) * 90.0);
        let voxel = if number % 5 == 0 { Voxel::open(id) } else { Voxel::ground(id) };
        let radius = if number < 40 { random.random_range(2.0..20.0) } else { 0.7 };
        edit.fill(&Shape::sphere(place, radius), voxel).unwrap();
    }
    edit.finish().unwrap().reader()
}

fn vector(random: &mut SmallRng) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)))
}

/// Runs of 1 to 100 rays from one origin, in cones that are narrow or take in every direction.
fn fans(center: I64Vec3, random: &mut SmallRng) -> Vec<Ray> {
    let mut rays = Vec::new();
    for fan in 0..300 {
        let offset = vector(random) * [60.0, 200.0, 5000.0][fan % 3];
        let towards = (vector(random) * 60.0 - offset).normalize();
        let width = [0.003, 0.02, 0.2, 5.0][fan % 4];
        for _ in 0..random.random_range(1..=100) {
            rays.push(
                Ray::new(Point::new(center, offset), towards + vector(random) * width).unwrap(),
            );
        }
    }
    rays
}

fn assert_hits_are_the_marchs(reader: &Reader, rays: &[Ray]) {
    for (ray, hit) in rays.iter().zip(reader.cast_all(rays).unwrap()) {
        let expected = march(reader.tree(), ray, &mut |hit| AnyHit::Accept(*hit)).unwrap();
        assert_eq!((hit, reader.cast(ray).unwrap()), (expected, expected), "{ray:?}");
    }
}

#[test]
fn every_instruction_set_passes_the_conformance_suite() {
    with_each_level(|| {
        conformance::run(|snapshot, rays| snapshot.reader().cast_all(rays).unwrap())
    });
}

#[test]
fn beams_settle_nearly_every_ray_with_the_bits_of_the_march() {
    let mut random = SmallRng::seed_from_u64(1);
    let reader = balls(I64Vec3::ZERO, &mut random);
    let rays = fans(I64Vec3::ZERO, &mut random);
    with_each_level(|| {
        assert_hits_are_the_marchs(&reader, &rays);
        let mut hits = vec![None; rays.len()];
        let unresolved = BeamResults::of(reader.tree(), &rays, &mut hits).unresolved.len();
        assert!(unresolved < rays.len() / 20, "{unresolved} of {}", rays.len());
        assert!(hits.iter().flatten().count() > rays.len() / 5);
    });
}

#[test]
fn ranges_footprints_and_huge_roots_change_no_bit() {
    let mut random = SmallRng::seed_from_u64(2);
    // The second lies across the corner of eight of the largest nodes that a beam walks.
    for center in [I64Vec3::ZERO, super::frame::MAX_LEVEL.corner_of([1 << 40, -1 << 59, 1 << 21])] {
        let reader = balls(center, &mut random);
        let vary = |ray: Ray, random: &mut SmallRng| match random.random_range(0..5) {
            0 => ray.within(random.random_range(-10.0..300.0)),
            1 => ray.with_footprint(0.0, random.random_range(0.0..0.05)),
            2 => ray.with_footprint(random.random_range(0.0..9.0), -0.01).within(200.0),
            _ => ray,
        };
        let rays: Vec<_> =
            fans(center, &mut random).into_iter().map(|it| vary(it, &mut random)).collect();
        assert_hits_are_the_marchs(&reader, &rays);
    }
}

#[test]
fn rays_along_faces_and_through_edges_change_no_bit() {
    let mut random = SmallRng::seed_from_u64(3);
    let reader = balls(I64Vec3::ZERO, &mut random);
    let mut rays = Vec::new();
    for _ in 0..400 {
        let origin = Point::new([0; 3], (vector(&mut random) * 200.0).round() / 2.0);
        for number in 0..40 {
            let tilt = vector(&mut random) * [0.0, 1e-30, 1e-12, 1e-7][number % 4];
            rays.extend(Ray::new(origin, (vector(&mut random) * 2.0).round() + tilt));
        }
    }
    assert_hits_are_the_marchs(&reader, &rays);
}
