//! Cameras, and the CPU renderer, against geometry.

use budwood_octree::{Point, Region};
use budwood_render::draw;
use budwood_world::World;
use budwood_world::render::{Background, Camera, Lod, Options, Picture, Projection, Vantage, View};
use glam::{DVec3, I64Vec3};

use crate::{cube, fill};

fn options(width: u32, height: u32) -> Options {
    let mut options = Options::default();
    options.size = [width, height].into();
    options
}

fn picture(world: &World, camera: &Camera, options: &Options) -> Picture {
    draw(&world.scene(), camera, options).unwrap()
}

/// A floor whose top is at `offset`, with a roof ten voxels above the part from 0 to 10.
fn shelter(offset: I64Vec3) -> World {
    let mut world = World::new();
    for (min, max) in [([-99, -3, -99], [99, 0, 99]), ([0, 10, 0], [10, 11, 10])] {
        fill(
            &mut world,
            Region::new(offset + I64Vec3::from(min), offset + I64Vec3::from(max)).unwrap(),
            1,
        );
    }
    world
}

#[test]
fn depth_is_the_distance_along_each_pixels_ray_wherever_the_scene_is() {
    let depths = |offset: I64Vec3| {
        let camera =
            Camera::new(Point::new(offset, [-50.25, 7.5, -50.0]), [0.0, -1.0, 0.0]).unwrap();
        picture(
            &shelter(offset),
            &camera.with_projection(Projection::Perspective { fov_degrees: 90.0 }).unwrap(),
            &options(8, 4),
        )
    };
    let near = depths(I64Vec3::ZERO);
    for (pixel, depth) in near.depth().iter().enumerate() {
        let along =
            DVec3::new(((pixel % 8) as f64 - 3.5) / 2.0, 1.0, ((pixel / 8) as f64 - 1.5) / 2.0);
        assert!((f64::from(*depth) - 7.5 * along.length()).abs() < 1e-5);
    }
    [24, 40, 59].into_iter().for_each(|bits| assert!(depths(I64Vec3::splat(1 << bits)) == near));
}

#[test]
fn a_shadow_falls_away_from_the_sun_and_minus_z_is_up_when_looking_down() {
    let camera = Camera::new([0, 5, 0], [0.0, -1.0, 0.0])
        .unwrap()
        .with_projection(Projection::Orthographic { height: 40.0 })
        .unwrap();
    let mut options = options(40, 40);
    options.set_sun(90.0, 45.0);
    let picture = picture(&shelter(I64Vec3::ZERO), &camera, &options);
    let lit = picture.rgba()[0];
    for (pixel, rgba) in picture.rgba().chunks(4).enumerate() {
        let x = pixel as i64 % 40 - 20;
        let z = pixel as i64 / 40 - 20;
        assert_eq!(
            rgba[0] < lit - 20,
            (-11..0).contains(&x) && (0..10).contains(&z),
            "at {x}, {z}"
        );
    }
}

#[test]
fn inside_ground_is_zero_the_sky_is_infinite_and_water_is_a_surface_only_from_outside() {
    let mut world = World::new();
    fill(&mut world, cube(-9, 9), 9);
    fill(&mut world, cube(-2, 2), 1);
    let mut options = options(1, 1);
    options.background = Background::Transparent;
    options.lod = Lod::Off;
    let look = |x: i64, options: &Options| {
        let picture = picture(
            &world,
            &Camera::new(Point::center_of([x, 0, 0]), [1.0, 0.0, 0.0]).unwrap(),
            options,
        );
        (picture.depth()[0], picture.rgba()[3])
    };
    assert_eq!(
        [0, -5, -20, 20].map(|x| look(x, &options)),
        [(0.0, 255), (2.5, 255), (10.5, 255), (f32::INFINITY, 0)]
    );
    options.view_distance = Some(10.0);
    assert_eq!(look(-20, &options).0, f32::INFINITY);
}

#[test]
fn the_default_view_and_any_orbit_frame_content_of_any_size() {
    for region in [
        cube(5, 6),
        Region::new([-70, 3, 9], [400, 60, 30]).unwrap(),
        cube(-3, (1 << 50) - 3),
        Region::ALL,
    ] {
        let mut world = World::new();
        fill(&mut world, region, 1);
        for (vantage, orthographic, lod) in [
            (Vantage::Default, false, Lod::Auto),
            (Vantage::Orbit { yaw: 200.0, pitch: -90.0 }, true, Lod::Off),
        ] {
            let mut view = View::default();
            let mut options = options(61, 41);
            view.vantage = vantage;
            view.orthographic = orthographic;
            options.lod = lod;
            let picture = picture(&world, &world.camera(&view, options.size).unwrap(), &options);
            let hits = || {
                picture
                    .depth()
                    .iter()
                    .enumerate()
                    .filter(|(_, depth)| depth.is_finite())
                    .map(|(pixel, _)| (pixel % 61, pixel / 61))
            };
            let ends = |it: Vec<usize>| it.iter().min().unwrap() + it.iter().max().unwrap();
            let (columns, rows) = hits().unzip();
            assert!(
                ends(columns).abs_diff(60) <= 3 && ends(rows).abs_diff(40) <= 3,
                "{region:?} from {vantage:?} is not centred"
            );
            let margin = hits().map(|(x, y)| x.min(60 - x).min(y).min(40 - y)).min().unwrap();
            assert!(
                (1..8).contains(&margin),
                "{region:?} from {vantage:?} has a margin of {margin}"
            );
        }
    }
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    assert!(Camera::look_at([1; 3], [1; 3]).is_err());
    let camera = Camera::look_at([0; 3], [1; 3]).unwrap();
    for fov_degrees in [0.0, 180.0, f64::NAN] {
        assert!(camera.with_projection(Projection::Perspective { fov_degrees }).is_err());
    }
    assert!(camera.with_projection(Projection::Orthographic { height: f64::MAX }).is_err());
    let spoilers: [fn(&mut Options); 5] = [
        |options| options.size.x = 0,
        |options| options.size.y = 16_385,
        |options| options.view_distance = Some(f64::NAN),
        |options| options.set_sun(f64::NAN, 0.0),
        |options| options.exposure = f32::INFINITY,
    ];
    for spoil in spoilers {
        let world = World::new();
        let mut options = options(2, 2);
        spoil(&mut options);
        assert!(draw(&world.scene(), &camera, &options).is_err());
    }
}

#[test]
fn all_that_a_picture_shows_is_generated() {
    for projection in
        [Projection::Perspective { fov_degrees: 20.0 }, Projection::Orthographic { height: 30.0 }]
    {
        let mut world = World::generated(budwood_generators::Terrain::new(0)).unwrap();
        let camera = Camera::new([0, -400, 0], [1.0, -0.2, 0.6])
            .unwrap()
            .with_projection(projection)
            .unwrap();
        let mut options = options(8, 4);
        options.view_distance = Some(900.0);
        world.generate_view(&camera, &mut options).unwrap();
        let is_generated =
            |point: Point| world.scene().voxels.get(point.voxel()).unwrap().material().is_some();
        for corner in [[0.0, 0.0], [8.0, 0.0], [0.0, 4.0], [8.0, 4.0]] {
            assert!((0..=90).all(|step| is_generated(
                camera.ray(corner, options.size).at(f64::from(step) * 10.0)
            )));
        }
        assert!(!is_generated(Point::from([-3000, 0, 0])));
    }
}

#[test]
fn an_orbit_of_a_generated_world_sees_its_edits_from_the_open_whatever_their_size() {
    for region in [cube(-31, -30), cube(0, 1 << 50)] {
        let mut world = World::generated(budwood_generators::Terrain::new(7)).unwrap();
        fill(&mut world, region, 1);
        let mut view = View::default();
        let mut options = options(3, 3);
        view.vantage = Vantage::Orbit { yaw: 45.0, pitch: 60.0 };
        options.lod = Lod::Off;
        let camera = world.camera(&view, options.size).unwrap();
        world.generate_view(&camera, &mut options).unwrap();
        let depth = picture(&world, &camera, &options).depth()[4];
        assert!(depth > 100.0 && depth.is_finite(), "{depth}");
    }
}

#[test]
fn a_flat_face_has_no_seam_where_the_level_of_detail_changes() {
    let mut world = World::new();
    fill(&mut world, Region::new([-1 << 50; 3], [1 << 50, 1, 1 << 50]).unwrap(), 1);
    let camera = Camera::new([0, 1 << 40, 0], [1.0, -1.5, 0.3]).unwrap();
    let picture = picture(&world, &camera, &options(200, 200));
    assert!(picture.rgba().chunks(4).all(|pixel| *pixel == picture.rgba()[..4]));
}
