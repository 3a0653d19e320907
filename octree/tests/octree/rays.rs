//! The CPU ray caster.

use budwood_octree::{Field, MaterialId, Point, Ray, Shape, Snapshot, Voxel, conformance};
use glam::{DVec3, I64Vec3};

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
    assert_eq!((bed.distance, bed.voxel, bed.normal), (22.5, ground(1), DVec3::Y));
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

#[test]
fn it_passes_the_conformance_suite_for_smooth_ground() {
    conformance::run_smooth(|snapshot, rays| {
        let reader = snapshot.reader();
        rays.iter().map(|ray| reader.cast(ray).unwrap()).collect()
    });
}

#[test]
#[should_panic(expected = "at the sculpture, the ray from")]
fn the_suite_catches_a_caster_that_takes_smooth_ground_for_cubes() {
    conformance::run_smooth(|snapshot, rays| {
        let reader = snapshot.reader();
        rays.iter().map(|ray| reader.cast(&ray.with_footprint(3.0, 0.0)).unwrap()).collect()
    });
}

fn smooth_ball(center: Point, radius: f64) -> Snapshot {
    let ball = Shape::sphere(center, radius);
    built(|edit| edit.fill_smooth(&Field::of(&ball).unwrap(), ground(1)).unwrap())
}

/// Unit vectors that are spread evenly over all directions.
fn directions(count: u32) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let y = 1.0 - f64::from(2 * index + 1) / f64::from(count);
        let angle = f64::from(index) * 2.4;
        DVec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y
    })
}

#[test]
fn a_smooth_ball_has_its_radius_and_normals_at_every_level_of_detail() {
    let center = Point::new([-(1 << 59), 7, 1 << 40], [0.3, 0.6, 0.1]);
    let reader = smooth_ball(center, 100.0).reader();
    // The footprint, and how far the distance and the normal may be off.
    for (width, gap, tilt) in [(0.0, 0.01, 0.004), (3.0, 1.0, 0.03), (9.0, 14.0, 0.15)] {
        for outward in directions(2000) {
            let ray = Ray::new(center + outward * 150.0, -outward).unwrap();
            let hit = reader.cast(&ray.with_footprint(width, 0.0)).unwrap().unwrap();
            assert!((hit.distance - 50.0).abs() < gap, "{width}: {hit:?}");
            assert!(hit.normal.distance(outward) < tilt, "{width}: {hit:?}, not {outward}");
        }
    }
}

#[test]
fn a_ray_from_the_surface_hits_it_only_if_it_goes_in() {
    let center = Point::new([0; 3], [0.3, 0.6, 0.1]);
    let reader = smooth_ball(center, 9.0).reader();
    let cast = |from, towards| reader.cast(&Ray::new(from, towards).unwrap()).unwrap();
    for outward in directions(500) {
        let start = center + outward * 20.0;
        let surface = start + outward * -cast(start, -outward).unwrap().distance;
        assert_eq!(cast(surface, outward), None);
        assert!(cast(surface, -outward).unwrap().distance < 1e-9);
        // However short a ray is, it knows that it is inside.
        let buried = Ray::new(surface + outward * -0.01, outward).unwrap().within(1e-3);
        let hit = reader.cast(&buried).unwrap().unwrap();
        assert_eq!((hit.distance, hit.voxel, hit.normal), (0.0, ground(1), DVec3::ZERO));
    }
}

#[test]
fn a_ray_goes_through_water_to_a_smooth_bed() {
    let water = Voxel::open(MaterialId::from_u8(9));
    let lake = built(|edit| {
        edit.fill(&Shape::cuboid(region([-20, -30, -20], [20, 0, 20])), water).unwrap();
        let bed = Shape::sphere([0, -30, 0], 17.3);
        edit.fill_smooth(&Field::of(&bed).unwrap(), ground(1)).unwrap();
    });
    let reader = lake.reader();
    let ray = Ray::new([3, 9, 4], DVec3::NEG_Y).unwrap();
    assert_eq!(reader.cast(&ray).unwrap().map(|hit| (hit.distance, hit.voxel)), Some((9.0, water)));
    let bed = reader.cast_with(&ray, |_| false).unwrap().unwrap();
    assert!((bed.distance - (39.0 - (17.3f64 * 17.3 - 25.0).sqrt())).abs() < 0.02, "{bed:?}");
}

#[test]
fn smooth_ground_is_hit_at_the_ends_of_the_range() {
    for corner in [-LIMIT + 6, LIMIT - 6] {
        let center = Point::from(I64Vec3::splat(corner));
        let reader = smooth_ball(center, 5.4).reader();
        for outward in directions(100) {
            let hit = reader.cast(&Ray::new(center + outward * 30.0, -outward).unwrap()).unwrap();
            assert!((hit.unwrap().distance - 24.6).abs() < 0.1, "{hit:?}");
        }
    }
}
