//! Lists of rays.

use budwood_octree::{MaterialId, Point, Ray, Snapshot, Store, Voxel, conformance};
use budwood_vk::{Renderer, RendererOptions};
use glam::{DVec3, I64Vec3};

use crate::{scenes::*, validated, validated_with};

/// Checks every hit against the CPU caster's, and returns how many there are.
fn assert_as_on_the_cpu(renderer: &mut Renderer, snapshot: &Snapshot, rays: &[Ray]) -> usize {
    let hits = hits_of(renderer, snapshot, rays).unwrap();
    assert_eq!(hits.len(), rays.len());
    for (ray, hit) in rays.iter().zip(&hits) {
        let expected = snapshot.reader().cast(ray).unwrap();
        let parts = |hit: Option<budwood_octree::Hit>| {
            hit.map(|hit| (hit.position, hit.voxel, hit.normal, (hit.distance * 1e4).round()))
        };
        assert_eq!(parts(*hit), parts(expected), "{ray:?}");
    }
    hits.iter().flatten().count()
}

fn ray(from: impl Into<I64Vec3>, direction: impl Into<DVec3>) -> Ray {
    Ray::new(Point::center_of(from), direction).unwrap()
}

#[test]
fn passes_the_conformance_suite() {
    validated(|renderer| {
        conformance::run(|snapshot, rays| hits_of(renderer, snapshot, rays).unwrap())
    });
}

#[test]
fn bricks_keep_any_number_of_materials() {
    let cells = || (0..64).map(|bit| I64Vec3::new(bit & 3, bit >> 2 & 3, bit >> 4));
    let corners = || (1..=64).map(|materials| (materials, I64Vec3::X * 8 * materials));
    let snapshot = build(|edit| {
        for (materials, corner) in corners() {
            for (index, cell) in (0..).zip(cells()) {
                let id = MaterialId::new(32_766 - (index % materials) as u16 * 500).unwrap();
                let voxel =
                    if id.get().is_multiple_of(3) { Voxel::open(id) } else { Voxel::ground(id) };
                edit.set(corner + cell, voxel).unwrap();
            }
        }
    });
    let rays: Vec<_> = corners()
        .flat_map(|(_, corner)| cells().map(move |cell| ray(corner + cell, DVec3::X)))
        .collect();
    assert_eq!(validated(|renderer| assert_as_on_the_cpu(renderer, &snapshot, &rays)), 64 * 64);
}

#[test]
fn a_ray_ends_at_its_range() {
    let snapshot = build(|edit| edit.set([100, 0, 0], STONE).unwrap());
    let rays = [99.5, 99.499_999, 0.0, -1.0].map(|range| ray([0, 0, 0], DVec3::X).within(range));
    assert_eq!(validated(|renderer| assert_as_on_the_cpu(renderer, &snapshot, &rays)), 1);
}

#[test]
fn rays_from_all_over_the_range_come_back_in_order() {
    let places = [-(1 << 60), 1 << 40, 0, (1 << 60) - 1, -(1 << 19), 1 << 19].map(I64Vec3::splat);
    let snapshot = build(|edit| places.iter().for_each(|&at| edit.set(at, STONE).unwrap()));
    let towards = |step: i64| places.map(|at| ray(at + I64Vec3::X * step, DVec3::NEG_X));
    let rays = [towards(7), towards(-7), towards(3000)].concat();
    let hits = validated_with(RendererOptions::default().with_batch_rays(2), |renderer| {
        assert_as_on_the_cpu(renderer, &snapshot, &rays)
    });
    assert_eq!(hits, 12);
}

#[test]
fn a_ray_goes_on_for_any_number_of_steps() {
    let snapshot = build(|edit| {
        edit.fill(&cuboid([0, -5, -5], [300_001, 5, 5]), STONE).unwrap();
        edit.fill(&cuboid([0, 1, 1], [300_000, 2, 2]), Voxel::AIR).unwrap();
    });
    validated_with(RendererOptions::default().with_count_work(true), |renderer| {
        assert_eq!(assert_as_on_the_cpu(renderer, &snapshot, &[ray([-9, 1, 1], DVec3::X)]), 1);
        assert!(renderer.stats().steps >= 300_000);
    });
}

#[test]
fn a_distant_wall_is_found_to_a_small_part_of_its_distance() {
    validated(|renderer| {
        for bits in [21, 23, 31, 45, 59] {
            let wall = (1i64 << bits) + 12_345;
            let snapshot = build(|edit| {
                edit.fill(&cuboid([wall, -wall, -wall], [wall + 1, wall, wall]), STONE).unwrap()
            });
            let ray = ray([0, 0, 0], [1.0, 0.3, -0.4]);
            let hit = hits_of(renderer, &snapshot, &[ray]).unwrap()[0].unwrap();
            let expected = (wall as f64 - 0.5) / ray.direction().x;
            let tolerance = if bits < 22 { 1e-12 } else { 2f64.powi(-13) };
            assert!((hit.distance / expected - 1.0).abs() < tolerance, "{bits}: {hit:?}");
            assert_eq!((hit.voxel, hit.face.to_array()), (STONE, [-1, 0, 0]));
        }
    });
}

#[test]
fn the_background_is_what_lies_beyond_the_root() {
    let rays = [ray([0, 0, 0], DVec3::Y), ray([1 << 50, -999, 5], DVec3::NEG_Z)];
    validated(|renderer| {
        assert_eq!(hits_of(renderer, &build(|_| ()), &[]).unwrap(), []);
        for (background, hits) in [(Voxel::AIR, 0), (Voxel::UNSET, 0), (STONE, 2)] {
            let found = hits_of(renderer, &Store::new().empty(background), &rays).unwrap();
            assert_eq!(found.iter().flatten().filter(|hit| hit.distance == 0.0).count(), hits);
            assert_eq!(found.iter().flatten().count(), hits);
        }
    });
}
