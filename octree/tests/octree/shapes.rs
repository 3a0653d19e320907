//! Shapes against their definitions, voxel by voxel.

use budwood_octree::{Error, Point, Shape, Voxel};
use glam::{DQuat, DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{built, ground, positions, region};

/// Fills the shape that `make` builds about a pivot, near and far, and compares with `contains`.
fn assert_voxels(make: impl Fn(Point) -> Shape, contains: impl Fn(DVec3) -> bool) {
    let area = region([-45; 3], [45; 3]);
    let expected: Vec<bool> = positions(area).map(|at| contains(at.as_dvec3() + 0.5)).collect();
    for pivot in [I64Vec3::ZERO, I64Vec3::new((1 << 59) + 1, -(1 << 59) - 2, 7)] {
        let filled = built(|edit| edit.fill(&make(pivot.into()), ground(1)).unwrap());
        let mut found = vec![false; expected.len()];
        filled
            .reader()
            .read_with(
                region(area.min() + pivot, area.max() + pivot),
                &mut found,
                Voxel::is_visible,
            )
            .unwrap();
        assert!(found == expected, "{:?}", make(pivot.into()));
        assert_eq!(
            filled.census().unwrap().voxels(),
            expected.iter().filter(|&&inside| inside).count() as u128
        );
    }
}

#[test]
fn random_shapes_hold_the_voxels_whose_centres_they_hold() {
    let mut random = SmallRng::seed_from_u64(3);
    for _ in 0..6 {
        let mut vector = || DVec3::from_array([(); 3].map(|()| random.random_range(-14.0..14.0)));
        let a = vector();
        let b = vector();
        let radius = vector().x.abs();
        let rotation = DQuat::from_scaled_axis(vector());
        let unturned = |point: DVec3| rotation.inverse() * point;
        let in_box = |point: DVec3| point.cmpge(a.min(b)).all() && point.cmplt(a.max(b)).all();
        let in_capsule = |point: DVec3| {
            point.distance(
                a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)),
            ) <= radius
        };
        let cuboid = |at: Point| Shape::cuboid_between(at + a.min(b), at + a.max(b));

        assert_voxels(cuboid, in_box);
        assert_voxels(
            |at| cuboid(at).with_rotation(at, rotation * 3.0),
            |point| in_box(unturned(point)),
        );
        assert_voxels(
            |at| Shape::sphere(at + a, radius).with_rotation(at, rotation),
            |point| unturned(point).distance(a) <= radius,
        );
        assert_voxels(
            |at| Shape::capsule(at + a, at + b, radius).with_rotation(at, rotation),
            |point| in_capsule(unturned(point)),
        );
    }
}

#[test]
fn round_shapes_include_their_boundary_and_boxes_are_half_open() {
    let half = DVec3::splat(0.5);
    assert_voxels(
        |at| Shape::sphere(at + half, 25.0),
        |point| (point - half).length_squared() <= 625.0,
    );
    assert_voxels(|at| Shape::capsule(at + half, at + half, 0.0), |point| point == half);
    assert_voxels(
        |at| Shape::capsule(at + half, at + (half + DVec3::X * 33.0), 5.0),
        |point| (point - half.with_x(point.x.clamp(0.5, 33.5))).length_squared() <= 25.0,
    );
    assert_voxels(|at| Shape::cuboid_between(at + -half, at + half), |point| point == -half);
}

#[test]
fn numbers_that_make_no_sense_are_refused() {
    let nowhere = Point::new([0; 3], [f64::NAN; 3]);
    let inverted = Shape::cuboid_between([5; 3], [4, 9, 9]);
    let shapes = [
        Shape::sphere([0; 3], -1.0),
        Shape::sphere([0; 3], f64::NAN),
        Shape::sphere([0; 3], f64::INFINITY),
        Shape::sphere(nowhere, 1.0),
        Shape::capsule([0; 3], nowhere, 1.0),
        inverted,
        Shape::sphere([0; 3], 1.0).with_rotation([0; 3], DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        inverted.with_rotation([0; 3], DQuat::from_rotation_x(1.0)),
    ];
    for shape in shapes {
        built(|edit| {
            assert!(
                matches!(edit.fill(&shape, ground(1)), Err(Error::InvalidNumber { .. })),
                "{shape:?}"
            )
        });
    }
}

#[test]
fn points_keep_every_digit_as_text() {
    let point = |text: &str| text.parse::<Point>().unwrap();
    let far = Point::new([(1 << 60) - 1, -(1 << 60), -1], [0.25, 0.75, 0.5]);
    assert_eq!(point("1152921504606846975.25, -1152921504606846975.25,-.5"), far);
    assert_eq!(point("1.15292150460684697525e18,-115292150460684697525E-2,-5e-1"), far);
    assert_eq!(point("+3.,-0,1e-999"), Point::from([3, 0, 0]));
    let mut random = SmallRng::seed_from_u64(5);
    for _ in 0..1000 {
        let fraction = [random.random(), random.random::<f64>().powi(40), 0.0];
        let original = Point::new(
            [(); 3].map(|()| random.random::<i64>() >> random.random_range(1..64)),
            fraction,
        );
        assert_eq!(point(&original.to_string()), original);
    }
    for bad in [
        "", "1,2", "1,2,3,4", "1,2,x", "1,2,.", "1,2,--3", "1,2,nan", "1,2,1e19", "1,2,1e", "1,2,٣",
    ] {
        assert!(bad.parse::<Point>().is_err(), "{bad}");
    }
}
