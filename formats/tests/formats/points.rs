//! Clouds of points, in LAS files that are built from the specification and in PLY files.

use std::collections::BTreeMap;

use budwood_formats::Points;
use budwood_octree::{Axis, Edge};
use budwood_world::World;
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{assert_refused, digest, import_with, materials, try_import};

const GROUND: u8 = 2;
const TREE: u8 = 5;
const NOISE: u8 = 7;
const CORNER: DVec3 = DVec3::new(600_000.0, 5_200_000.0, 0.0);

#[derive(Clone, Copy)]
struct Return {
    /// From the corner.
    position: DVec3,
    class: u8,
    color: [u16; 3],
}

/// LAS 1.2 with points of format 2, in millimetres, and in the system of an EPSG code. Its header has no bounds.
fn las(points: &[Return], system: u16) -> Vec<u8> {
    let keys = [1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, system].map(u16::to_le_bytes).concat();
    let mut file = vec![0; 227 + 54];
    let mut put = |at: usize, bytes: &[u8]| file[at..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"LASF");
    put(24, &[1, 2]);
    put(94, &227u16.to_le_bytes());
    put(96, &[227 + 54 + keys.len() as u32, 1].map(u32::to_le_bytes).concat());
    put(104, &[2, 26, 0]);
    put(107, &(points.len() as u32).to_le_bytes());
    put(131, &[1e-3, 1e-3, 1e-3, CORNER.x, CORNER.y, CORNER.z].map(f64::to_le_bytes).concat());
    put(229, b"LASF_Projection");
    put(245, &[34735, keys.len() as u16].map(u16::to_le_bytes).concat());
    file.extend(keys);
    for point in points {
        file.extend(
            (point.position * 1e3).round().as_ivec3().to_array().map(i32::to_le_bytes).concat(),
        );
        file.extend([0, 0, 0b1001, point.class, 0, 0, 0, 0]);
        file.extend(point.color.map(u16::to_le_bytes).concat());
    }
    file
}

fn slope(x: f64, y: f64) -> f64 {
    50.0 + 0.3 * x - 0.2 * y
}

/// A slope of 40 by 30 m under trees, with a bird far above.
fn survey() -> Vec<Return> {
    let random = &mut SmallRng::seed_from_u64(1);
    let point = |nth: u32| {
        let [x, y] = [40.0, 30.0]
            .map(|side| (random.random_range(0.0..side) * 100.0f64).floor() / 100.0 + 0.005);
        let (class, lift, color) = match nth % 4 {
            _ if nth == 77 => (NOISE, 900.0, [0; 3]),
            0 => (TREE, 12.0, [10, 120, 30]),
            _ => (GROUND, 0.0, [150, 100, 50]),
        };
        Return {
            position: DVec3::new(x, y, slope(x, y) + lift + 2e-4),
            class,
            color: color.map(|it| it * 257),
        }
    };
    (0..3000).map(point).collect()
}

fn in_metres(name: &str, bytes: impl AsRef<[u8]>, points: Points) -> World {
    import_with(name, bytes, |import| import.voxel_size(1.0).points(points))
}

#[test]
fn each_point_but_noise_fills_its_voxel_in_its_colour() {
    let mut points = survey();
    points.iter_mut().for_each(|it| it.position.z = it.position.z.floor() + 0.5);
    let world = in_metres("a.las", las(&points, 32632), Points::Voxels);
    let map = world.map_frame().unwrap();
    assert_eq!(map.system(), Some("EPSG:32632"));
    let cell = |position: DVec3| position.floor().as_i64vec3().to_array();
    let kept = points.iter().filter(|it| it.class != NOISE);
    let expected = BTreeMap::from_iter(
        kept.map(|it| (cell(CORNER + it.position), it.color.map(|it| it as u8))),
    );
    let found = materials(&world).into_iter().map(|(at, material)| {
        (cell(map.position_of(budwood_octree::Point::center_of(at))), material.color().to_srgb())
    });
    assert_eq!(BTreeMap::from_iter(found), expected);

    // Many writers leave colours of 8 bits as they are.
    points.iter_mut().for_each(|it| it.color = it.color.map(|it| it / 257));
    assert_eq!(
        materials(&in_metres("a.las", las(&points, 32632), Points::Voxels)),
        materials(&world)
    );
}

#[test]
fn the_ground_class_gives_the_surface_under_the_trees() {
    let world = in_metres("a.las", las(&survey(), 32632), Points::Ground);
    let map = world.map_frame().unwrap();
    let reader = world.stored().reader();
    for (x, y) in
        (2..38).flat_map(|x| (2..28).map(move |y| (f64::from(x) + 0.5, f64::from(y) + 0.5)))
    {
        let column = map.point_at(CORNER + DVec3::new(x, y, 0.0)).voxel();
        let height = |level: i64| {
            let crossing = reader
                .clone()
                .crossing(Edge::new(column + I64Vec3::Y * level, Axis::Y))
                .unwrap()?;
            Some(level as f64 + 0.5 + f64::from(crossing.t()))
        };
        let heights = Vec::from_iter((1..100).filter_map(height));
        assert!(
            heights.len() == 1 && (heights[0] - slope(x, y)).abs() < 0.02,
            "{x}, {y}: {heights:?}"
        );
    }
}

#[test]
fn two_halves_of_a_survey_give_the_whole() {
    let (west, east): (Vec<_>, Vec<_>) = survey().into_iter().partition(|it| it.position.x < 17.0);
    let mut world = in_metres("a.las", las(&west, 32632), Points::Voxels);
    try_import(&mut world, &[("b.las", &las(&east, 32632))], |import| import).unwrap();
    assert_eq!(
        materials(&world),
        materials(&in_metres("a.las", las(&survey(), 32632), Points::Voxels))
    );
}

#[test]
fn a_ply_file_with_no_faces_is_a_cloud() {
    let header = |count: usize, more: &str| {
        let place = "property double x\nproperty double y\nproperty double z";
        format!("ply\nformat ascii 1.0\nelement vertex {count}\n{place}\n{more}end_header\n")
    };
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let text = header(3, colors) + "0.5 0.5 0.5 200 0 0\n3.2 1 0.5 0 100 0\n3.7 1 0.5 0 50 0\n";
    let found = materials(&in_metres("a.ply", text, Points::Voxels));
    let found = Vec::from_iter(found.into_iter().map(|(at, it)| (at, it.color().to_srgb())));
    assert_eq!(found, [([0, 0, 0], [200, 0, 0]), ([3, 1, 0], [0, 75, 0])]);

    let points = survey();
    let line = |it: &Return| {
        let [x, y, z] = (it.position * 1e3).round().to_array().map(|it| it / 1e3);
        format!("{x} {z} {} {}\n", -y, it.class)
    };
    let text = header(points.len(), "property uchar classification\n")
        + &String::from_iter(points.iter().map(line));
    let [ply, lidar] = [
        in_metres("a.ply", text, Points::Ground),
        in_metres("a.las", las(&points, 32632), Points::Ground),
    ];
    assert_eq!(materials(&ply), materials(&lidar));
}

#[test]
fn a_cloud_that_is_cut_off_or_has_no_ground_changes_nothing() {
    let file = las(&survey(), 32632);
    for length in [3, 100, 230, 400, file.len() - 26, file.len() - 1] {
        assert_refused("a.las", &file[..length], &["truncated or damaged"]);
    }
    let trees = Vec::from_iter(survey().into_iter().filter(|it| it.class == TREE));
    let mut world = World::new();
    let error = try_import(&mut world, &[("a.las", &las(&trees, 32632))], |import| {
        import.points(Points::Ground)
    });
    assert!(error.unwrap_err().to_string().contains("class 2"));
    assert_eq!((digest(&world), world.map_frame()), (digest(&World::new()), None));
}
