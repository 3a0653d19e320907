use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{BeamResult, BeamResults};
use crate::ray::{AnyHit, march, smooth};
use crate::simd::tests::with_each_level;
use crate::{
    Field, Hit, MaterialId, PixelHit, Point, Ray, RayGrid, Reader, Region, Shape, Store, Voxel,
    conformance,
};

/// Balls of ground and of water around `center`, and specks between them.
fn balls(center: I64Vec3, random: &mut SmallRng) -> Reader {
    balls_with_smooth(center, 0, random)
}

/// The same, of which the first few are smooth.
fn balls_with_smooth(center: I64Vec3, smooth: u32, random: &mut SmallRng) -> Reader {
    let mut store = Store::new();
    let empty = store.empty(Voxel::UNSET);
    let mut edit = store.edit(&empty).unwrap();
    for number in 0..2000 {
        let id = MaterialId::from_u8((number % 7) as u8);
        let place = Point::new(center, vector(random) * 90.0);
        let voxel = if number % 5 == 0 { Voxel::open(id) } else { Voxel::ground(id) };
        let radius = if number < 40 { random.random_range(2.0..20.0) } else { 0.7 };
        let ball = Shape::sphere(place, radius);
        match number < smooth {
            true => edit.fill_smooth(&Field::of(&ball).unwrap(), voxel).unwrap(),
            false => edit.fill(&ball, voxel).unwrap(),
        }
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

#[test]
fn on_smooth_ground_beams_settle_most_rays_with_the_bits_of_the_march() {
    let mut random = SmallRng::seed_from_u64(4);
    let reader = balls_with_smooth(I64Vec3::ZERO, 12, &mut random);
    let tree = reader.tree();
    let vary = |(number, ray): (usize, Ray)| match number % 5 {
        0 => ray.within(number as f64 % 300.0),
        1 => ray.with_footprint(0.0, 0.01),
        _ => ray,
    };
    let rays = Vec::from_iter(
        fans(I64Vec3::ZERO, &mut random).into_iter().step_by(4).enumerate().map(vary),
    );
    let mut settled = 0;
    let mut on_facets = 0;
    for (ray, hit) in rays.iter().zip(reader.cast_all(&rays).unwrap()) {
        let expected =
            smooth::cast(tree, reader.tile_cache(), ray, &mut |hit| AnyHit::Accept(*hit));
        assert_eq!(hit, expected.unwrap(), "{ray:?}");
        let result = super::cast_smooth(tree, &reader.tile_cache().generation(tree), ray);
        settled += usize::from(matches!(result, BeamResult::Resolved(_)));
        on_facets += usize::from(hit.is_some_and(|it| it.normal != it.face.as_dvec3()));
    }
    assert!(
        settled > rays.len() / 2 && on_facets > 50,
        "{settled} and {on_facets} of {}",
        rays.len()
    );
}

#[test]
fn rays_that_skim_flat_smooth_faces_and_the_blocks_on_them_change_no_bit() {
    let mut random = SmallRng::seed_from_u64(5);
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut edit = store.edit(&empty).unwrap();
    let stone = Voxel::ground(MaterialId::from_u8(1));
    let up = DVec3::new(0.1, 1.0, -0.2).normalize();
    let slope = Field::new([0; 3], Region::new([-40; 3], [40; 3]).unwrap(), |at| at.dot(up));
    edit.fill_smooth(&slope, stone).unwrap();
    // Lone blocks lie in the same tiles as the slope, but well outside its own slab.
    for _ in 0..60 {
        edit.set((vector(&mut random) * 35.0).with_y(11.0).as_i64vec3(), stone).unwrap();
    }
    let reader = edit.finish().unwrap().reader();
    let mut on_blocks = 0;
    for number in 0..6000 {
        let along = vector(&mut random).reject_from(up).normalize();
        let height = [0.01, 0.5, 11.5][number % 3];
        let origin = vector(&mut random).reject_from(up) * 20.0 - along * 50.0 + up * height;
        let direction = along - up * [0.0, 1e-3, 0.03, 0.3][number % 4];
        let ray = Ray::new(Point::default() + origin, direction).unwrap();
        let any_hit = &mut |hit: &Hit| AnyHit::Accept(*hit);
        let expected = smooth::cast(reader.tree(), reader.tile_cache(), &ray, any_hit).unwrap();
        assert_eq!(reader.cast(&ray).unwrap(), expected, "{ray:?}");
        on_blocks += usize::from(expected.is_some_and(|it| it.position.y == 11));
    }
    assert!(on_blocks > 20, "{on_blocks}");
}

#[test]
fn a_grid_finds_what_its_rays_do_one_by_one() {
    let mut random = SmallRng::seed_from_u64(5);
    let far = super::frame::MAX_LEVEL.corner_of([1 << 40, -1 << 59, 1 << 21]);
    for (center, smooth) in [(I64Vec3::ZERO, 0), (far, 0), (I64Vec3::ZERO, 3)] {
        let reader = balls_with_smooth(center, smooth, &mut random);
        let grids = Vec::from_iter(
            (0..if center == I64Vec3::ZERO && smooth == 0 { 48 } else { 4 }).map(|number| {
                let offset = vector(&mut random) * [60.0, 200.0, 3000.0][number % 3];
                let towards = (vector(&mut random) * 40.0 - offset).normalize();
                // Some look along an axis from the corner of a voxel, so that rays run in the planes of faces.
                let (offset, towards) = if number % 8 == 7 {
                    (offset.round(), DVec3::NEG_Z)
                } else {
                    (offset, towards)
                };
                let (right, down) = towards.any_orthonormal_pair();
                let pixel = [0.0013, 0.011, 0.053, 0.21, 9e5][number % 5];
                let size = [random.random_range(1..50), random.random_range(1..40)];
                RayGrid::new(
                    Point::new(center, offset),
                    towards,
                    [right * pixel, down * pixel],
                    size,
                )
                .unwrap()
            }),
        );
        with_each_level(|| {
            let mut wrong = 0;
            let mut found = 0;
            for grid in &grids {
                let width = grid.size().x;
                let mut hits = vec![PixelHit::MISS; grid.size().element_product() as usize];
                reader.cast_grid(grid, &mut hits).unwrap();
                for (number, hit) in (0..).zip(hits) {
                    let expected =
                        reader.cast(&grid.ray([number % width, number / width])).unwrap();
                    found += usize::from(expected.is_some());
                    wrong += usize::from(!expected.map_or(hit == PixelHit::MISS, |it| {
                        (it.voxel, it.face) == (hit.voxel, hit.face())
                            && (f64::from(hit.distance) - it.distance).abs()
                                <= 1e-4 * (1.0 + it.distance)
                    }));
                }
            }
            assert!(found > 50 && wrong <= found / 500, "{wrong} are wrong, and {found} hit");
        });
    }
}
