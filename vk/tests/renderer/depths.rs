//! What cameras see.

use budwood_octree::{Point, Ray, Region, Shape};
use budwood_vk::{Error, RendererOptions};
use budwood_world::render::{Camera, Lod, Projection};
use glam::{DVec3, I64Vec3};
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::{scenes::*, validated, validated_with};

/// From above, from the ground, from afar, straight down, along a diagonal, and from under water.
fn cameras(offset: I64Vec3) -> Vec<Camera> {
    let at = |x, y, z| Point::new(offset, [x, y, z]);
    vec![
        perspective(at(-90.3, 60.7, -80.1), [1.0, -0.5, 1.0]),
        perspective(at(0.3, 30.7, 0.1), [-1.0, -0.1, 0.7]),
        perspective(at(400.5, 250.25, -100.0), [-4.0, -2.5, 1.0]),
        perspective(at(0.37, 130.0, 0.61), [0.0, -1.0, 0.0]),
        perspective(at(12.5, -10.5, -43.5), [0.3, 0.1, 1.0]),
        orthographic(at(200.3, 200.1, 100.7), [-2.0, -2.1, -1.0], 150.0),
        orthographic(at(0.3, -10.1, 0.7), [0.1, -0.2, 1.0], 90.0),
    ]
}

#[test]
fn depths_are_those_of_the_cpu_caster() {
    let snapshot = hills(192, I64Vec3::ZERO);
    assert_eq!(snapshot.get(cameras(I64Vec3::ZERO)[4].eye().voxel()).unwrap(), WATER);
    let mut options = options(333, 187, Lod::Off);
    validated(|renderer| {
        for (index, camera) in cameras(I64Vec3::ZERO).iter().enumerate() {
            for view_distance in [None, Some(140.0)] {
                options.view_distance = view_distance;
                let found = renderer.depths(&scene(&snapshot), camera, &options).unwrap();
                let wrong = share_wrong(&found, &cpu_depths(&snapshot, camera, &options), exact);
                assert!(wrong <= 1e-4, "camera {index} within {view_distance:?}: {wrong}");
                assert!(view_distance.is_some() || share_finite(&found) > 0.05);
            }
        }
    });
}

#[test]
fn a_picture_has_the_same_depths_and_they_are_zero_inside_ground() {
    let snapshot = hills(192, I64Vec3::ZERO);
    let options = options(90, 50, Lod::Auto);
    validated(|renderer| {
        for camera in cameras(I64Vec3::ZERO) {
            let picture = renderer.draw(&scene(&snapshot), &camera, &options).unwrap();
            assert!(
                picture.depth() == renderer.depths(&scene(&snapshot), &camera, &options).unwrap()
            );
        }
        let buried = perspective(point(0.5, -31.5, 0.5), DVec3::X);
        assert!(renderer.depths(&scene(&snapshot), &buried, &options).unwrap() == [0.0; 90 * 50]);
    });
}

#[test]
fn depths_have_the_same_bits_anywhere_in_the_range() {
    let options = options(201, 113, Lod::Off);
    validated(|renderer| {
        let mut depths_at = |offset| {
            let snapshot = hills(192, offset);
            Vec::from_iter(
                cameras(offset)
                    .iter()
                    .map(|camera| renderer.depths(&scene(&snapshot), camera, &options).unwrap()),
            )
        };
        let at_origin = depths_at(I64Vec3::ZERO);
        for offset in [1 << 24, (1 << 40) + 77, 1 << 59] {
            assert!(depths_at(I64Vec3::new(offset, -offset, offset)) == at_origin, "at {offset}");
        }
    });
}

#[test]
fn beams_change_no_depth_and_save_steps() {
    let snapshot = hills(256, I64Vec3::ZERO);
    let mut random = SmallRng::seed_from_u64(3);
    let views = [1.0, 20.0, 60.0, 60.0, 60.0, 100.0, 150.0, 178.0]
        .repeat(3)
        .into_iter()
        .zip([Lod::Off, Lod::Auto, Lod::Off].repeat(8));
    let views = Vec::from_iter(views.map(|(fov_degrees, lod)| {
        let mut within =
            |half: f64| DVec3::from_array([(); 3].map(|()| random.random_range(-half..half)));
        let eye = within(200.0) + DVec3::Y * 180.0;
        let target = within(60.0);
        let camera = looking(
            Point::new([0, 0, 0], eye),
            target - eye,
            Projection::Perspective { fov_degrees },
        );
        (camera, options(411, 233, lod))
    }));
    let [(with, fewer), (without, more)] = [true, false].map(|beams| {
        validated_with(
            RendererOptions::default().with_beams(beams).with_count_work(true),
            |renderer| {
                let mut steps = 0;
                let depths = Vec::from_iter(views.iter().map(|(camera, options)| {
                    let depths = renderer.depths(&scene(&snapshot), camera, options).unwrap();
                    steps += renderer.stats().steps;
                    depths
                }));
                (depths, steps)
            },
        )
    });
    for ((with, without), view) in with.iter().zip(&without).zip(&views) {
        assert!(with == without, "{view:?}");
    }
    assert!(fewer < more, "{fewer} steps with beams, {more} without");
}

/// The distance at which a ray from outside enters a box.
fn entry_into(region: Region, ray: &Ray) -> f64 {
    let [low, high] =
        [region.min(), region.max()].map(|at| (Point::from(at) - ray.origin()) / ray.direction());
    let enters = low.min(high).max_element();
    let leaves = low.max(high).min_element();
    if 0.0 <= enters && enters <= leaves { enters } else { f64::INFINITY }
}

#[test]
fn a_box_2_to_the_50_wide_is_seen_from_anywhere_in_little_memory() {
    let low = I64Vec3::new(-123_456_789_012_345, -3_333_333_333_333, 77_777);
    let side = 1i64 << 50;
    let region = Region::new(low, low + side + I64Vec3::new(1, 3, 7)).unwrap();
    let snapshot = build(|edit| edit.fill(&Shape::cuboid(region), STONE).unwrap());
    let high = region.max();
    let middle = low + side / 2;
    let cameras = [
        perspective((middle + side).into(), [-1.0, -0.9, -1.1]),
        perspective(Point::new([middle.x, high.y, middle.z], [0.5, 1.7, 0.5]), [1.0, -0.4, 0.3]),
        perspective(Point::new(high, [20.5, 11.7, 9.5]), [-1.0, -0.7, -0.8]),
        perspective(I64Vec3::new(3 << 60, 0, 0).into(), DVec3::NEG_X)
            .with_projection(Projection::Perspective { fov_degrees: 0.04 })
            .unwrap(),
        orthographic((middle + side).into(), [-1.0, -0.9, -1.1], 2.0 * side as f64),
        orthographic(
            (high + I64Vec3::new(-1, 4, -1) * (side >> 10)).into(),
            [1.0, -4.0, 1.0],
            40.0,
        ),
    ];
    validated(|renderer| {
        for (index, camera) in cameras.iter().enumerate() {
            // Level of detail may move each edge, and each horizon of a face, by a pixel.
            for (lod, error, outliers) in [(Lod::Off, 1e-3, 0.002), (Lod::Auto, 3e-2, 0.05)] {
                let options = options(320, 180, lod);
                let found = renderer.depths(&scene(&snapshot), camera, &options).unwrap();
                let expected = Vec::from_iter(
                    pixel_rays(camera, options.size).map(|ray| entry_into(region, &ray)),
                );
                let wrong = share_wrong(&found, &expected, |depth| error * depth);
                assert!(wrong < outliers, "camera {index} with {lod:?}: {wrong}");
                assert!((0.1..0.95).contains(&share_finite(&found)), "camera {index}");
                assert!(renderer.stats().uploaded_bytes < 1 << 20);
            }
        }
    });
}

#[test]
fn a_picture_of_no_pixels_is_an_error() {
    let camera = perspective(point(0.0, 0.0, 0.0), DVec3::X);
    let result = validated(|renderer| {
        renderer.depths(&scene(&build(|_| ())), &camera, &options(0, 9, Lod::Off))
    });
    assert!(matches!(result, Err(Error::World(_))), "{result:?}");
}
