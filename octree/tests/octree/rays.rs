//! The CPU ray caster.

use budwood_octree::{MaterialId, Point, Ray, Shape, Voxel, conformance};
use glam::{I64Vec3, IVec3};

use crate::{LIMIT, built, ground, region};

#[test]
fn it_passes_the_conformance_suite() {
    conformance::run(|snapshot, rays| {
        let reader = snapshot.reader();
        rays.iter().map(|ray| reader.cast(ray).unwrap()).collect()
    });
}

#[test]
#[should_panic(expected = "random rays are wrong")]
fn the_suite_catches_a_caster_that_ignores_fine_detail() {
    conformance::run(|snapshot, rays| {
        let reader = snapshot.reader();
        rays.iter().map(|ray| reader.cast(&ray.with_footprint(0.0, 0.02)).unwrap()).collect()
    });
}

#[test]
fn a_ray_goes_on_through_open_voxels_if_asked() {
    let water = Voxel::open(MaterialId::from_u8(9));
    let lake = built(|edit| {
        edit.fill(&Shape::cuboid(region([-9, -20, -9], [9, -13, 9])), ground(1)).unwrap();
        edit.fill(&Shape::cuboid(region([-9, -13, -9], [9, 0, 9])), water).unwrap();
    });
    let ray = Ray::new(Point::center_of([0, 9, 0]), [0.0, -1.0, 0.0]).unwrap();
    assert_eq!(
        lake.reader().cast(&ray).unwrap().map(|hit| (hit.distance, hit.voxel)),
        Some((9.5, water))
    );
    let mut passed = Vec::new();
    let pass = |hit: &budwood_octree::Hit| {
        passed.push(hit.distance);
        false
    };
    let bed = lake.reader().cast_with(&ray, pass).unwrap().unwrap();
    assert_eq!((bed.distance, bed.voxel, bed.normal), (22.5, ground(1), IVec3::Y));
    assert!(passed[0] == 9.5 && passed.is_sorted());
    assert_eq!(lake.reader().cast(&ray.within(9.0)).unwrap(), None);
}

#[test]
fn a_ray_crosses_the_whole_range() {
    let world = built(|edit| edit.set([LIMIT - 1, 0, 0], ground(1)).unwrap());
    let ray = Ray::new(Point::center_of([-5 * LIMIT, 0, 0]), [1.0, 0.0, 0.0]).unwrap();
    assert_eq!(
        world.reader().cast(&ray).unwrap().map(|hit| hit.position),
        Some(I64Vec3::X * (LIMIT - 1))
    );
}

#[test]
fn a_ray_needs_a_direction_and_an_origin() {
    for direction in [0.0, f64::NAN, f64::INFINITY] {
        assert!(Ray::new([0; 3], [direction, 0.0, 0.0]).is_err());
    }
    assert!(Ray::new(Point::new([0; 3], [f64::NAN; 3]), [1.0; 3]).is_err());
}
