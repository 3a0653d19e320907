//! Recording into a host's frames, with validation on.

use budwood::glam::{DMat3, DVec2, DVec3, Mat4, UVec2, Vec3, camera::rh::proj::vulkan};
use budwood::octree::{MaterialId, Point, Ray, Region, Shape};
use budwood::vk::ash::vk::{Format, Image, ImageLayout};
use budwood::vk::{Renderer, Target};
use budwood::world::render::{Camera, Lod, Options, Projection, Quality, View};
use budwood::world::{Color, Hint, Material, Scene, StreamOptions, Streamer, Terrain, World};

use crate::Game;
use crate::host::{COMPLAINTS, Host};

const SIZE: UVec2 = UVec2::new(160, 90);
const NO_TRIANGLE: [Vec3; 3] = [Vec3::ZERO; 3];

fn validated(format: Format, test: impl FnOnce(&mut Game<'_>)) {
    test(&mut Game::new(&Host::new(SIZE, format, true).unwrap()).unwrap());
    assert_eq!(*COMPLAINTS.lock().unwrap(), [""; 0]);
}

/// A floor with a row of balls that cross the plane z = 0, far from the origin.
fn balls() -> (Scene, Camera, Options) {
    const FAR: i64 = 1 << 50;
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let floor = Region::new([FAR - 70, -20, -70], [FAR + 70, -12, 70]).unwrap();
    edit.fill(&Shape::cuboid(floor), MaterialId::from_u8(3)).unwrap();
    for ball in -2..=2 {
        let shape = Shape::sphere([FAR + 22 * ball, 0, 7 * ball], 9.0);
        edit.fill(&shape, MaterialId::from_u8(1)).unwrap();
    }
    edit.finish().unwrap();
    let mut options = Options::default();
    options.size = SIZE;
    options.lod = Lod::Off;
    let eye = Point::new([FAR, 0, 0], [3.3, 14.1, 70.7]);
    (world.scene(), Camera::new(eye, [0.0, -0.2, -1.0]).unwrap(), options)
}

/// How far along a ray a triangle is, and how far inside its edges the ray passes.
fn meet(ray: &Ray, eye: Point, corners: [Vec3; 3]) -> (f64, f64) {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - (ray.origin() - eye));
    let DVec3 { x, y, z } = DMat3::from_cols(a - b, a - c, ray.direction()).inverse() * a;
    (z, x.min(y).min(1.0 - x - y))
}

#[test]
fn voxels_hide_a_triangle_exactly_where_they_are_nearer() {
    let (scene, camera, options) = balls();
    let corners = [[-70.0, -40.0, -66.0], [66.0, -36.0, -75.0], [0.0, 25.0, -72.0]].map(Vec3::from);
    let aspect = 16.0 / 9.0;
    let fov = 60f32.to_radians();
    let flat = camera.with_projection(Projection::Orthographic { height: 90.0 }).unwrap();
    let views = [
        (camera, vulkan::perspective_infinite_reverse(fov, aspect, 0.1)),
        (flat, vulkan::orthographic(-80.0, 80.0, -45.0, 45.0, 500.0, 1.0)),
    ];
    validated(Format::R8G8B8A8_UNORM, |game| {
        for (camera, projection) in views {
            let target = game.target(projection).unwrap();
            game.frame(&scene, &camera, &options, target, projection, corners).unwrap();
            let mut shown = 0;
            let mut hidden = 0;
            for (index, pixel) in (0..).zip(game.host.read_back().unwrap().chunks(4)) {
                let center = DVec2::new((index % SIZE.x).into(), (index / SIZE.x).into()) + 0.5;
                let ray = camera.ray(center, SIZE);
                let voxels = scene.pick(&ray).unwrap().map_or(f64::INFINITY, |it| it.hit.distance);
                let (distance, inside) = meet(&ray, camera.eye(), corners);
                if inside.abs() > 1e-3 && (distance - voxels).abs() > 0.01 {
                    let shows = inside > 0.0 && distance < voxels;
                    assert_eq!(pixel[0] == 255 && pixel[1] <= 128, shows, "at {center}");
                    shown += usize::from(shows);
                    hidden += usize::from(inside > 0.0 && !shows);
                }
            }
            assert!(shown > 500 && hidden > 500, "{shown} shown and {hidden} hidden");
        }
    });
}

#[test]
fn frames_add_up_to_the_same_picture_in_every_format_and_under_any_budget() {
    let (scene, camera, mut options) = balls();
    options.size = UVec2::new(100, 60);
    options.samples = 3;
    let mut reference = Renderer::new().unwrap();
    let mut frames =
        (0..3).map(|_| reference.draw_frame(&scene, &camera, &options, SIZE).unwrap().to_vec());
    let first = frames.next().unwrap();
    let expected = frames.last().unwrap();
    assert!(first != expected);

    for (format, budget) in Target::FORMATS.iter().copied().zip([u32::MAX, 1, 1700, 4900]) {
        validated(format, |game| {
            let target = game.target(Mat4::IDENTITY).unwrap().with_ray_budget(budget);
            let mut frame = |options: &Options| {
                game.frame(&scene, &camera, options, target, Mat4::IDENTITY, NO_TRIANGLE).unwrap();
                game.renderer.stats().samples
            };
            let mut coarse = options.clone();
            coarse.size /= 4;
            assert_eq!(frame(&coarse), 1);
            let frames = 1 + (0..999).take_while(|_| frame(&options) < 3).count() as u32;
            // The detail for the new size comes from another thread, and may start the samples again.
            assert!((3 * 60u32.div_ceil((budget / 800).max(1) * 8)..999).contains(&frames));
            assert_eq!(frame(&options), 3);
            game.renderer.wait().unwrap();
            assert_eq!(game.renderer.stats().rays, 0);

            let mut found = game.host.read_back().unwrap();
            if [Format::B8G8R8A8_UNORM, Format::B8G8R8A8_SRGB].contains(&format) {
                found.chunks_mut(4).for_each(|pixel| pixel.swap(0, 2));
            }
            assert!(found == expected, "{format:?}");
        });
    }
}

#[test]
fn rows_beyond_the_budget_show_the_last_picture() {
    let (scene, camera, mut options) = balls();
    validated(Format::R8G8B8A8_UNORM, |game| {
        let target = game.target(Mat4::IDENTITY).unwrap().with_ray_budget(32 * SIZE.x);
        let [before, after] = [(SIZE / 4, 0.0), (SIZE, -2.0)].map(|settings| {
            (options.size, options.exposure) = settings;
            game.frame(&scene, &camera, &options, target, Mat4::IDENTITY, NO_TRIANGLE).unwrap();
            game.host.read_back().unwrap()
        });
        game.renderer.wait().unwrap();
        let stats = game.renderer.stats();
        assert!(stats.rays == u64::from(32 * SIZE.x) && stats.samples == 0 && stats.frame_ms > 0.0);
        let row = 4 * SIZE.x as usize;
        assert!(before[32 * row..] == after[32 * row..]);
        assert!(
            before[..28 * row].iter().zip(&after).step_by(4).all(|(before, after)| after < before)
        );
    });
}

#[test]
fn a_host_that_never_waits_sees_each_edit_at_once_and_every_chunk_in_the_end() {
    let mut world = World::generated(Terrain::new(3)).unwrap();
    let mut stream = StreamOptions::default();
    stream.horizon = 512.0;
    let mut streamer = Streamer::new(&world, stream).unwrap();
    let start = world.camera(&View::default(), SIZE).unwrap();
    let mut options = Options::default();
    options.size = SIZE;
    options.quality = Quality::Low;
    options.view_distance = Some(512.0);
    validated(Format::R8G8B8A8_UNORM, |game| {
        let target = game.target(Mat4::IDENTITY).unwrap();
        let mut camera = start;
        for step in 1..=40 {
            camera = Camera::new(start.eye() + start.forward() * f64::from(step), start.forward())
                .unwrap();
            streamer.focus(camera.eye(), 64.0, None);
            streamer.step(&mut world, Streamer::BUDGET).unwrap();
            // A red ball comes and goes in front of the eye.
            let is_there = step % 10 == 4;
            if matches!(step % 10, 4 | 5) {
                let ahead = start.eye() + start.forward() * f64::from(step / 10 * 10 + 14);
                let id = if is_there { MaterialId::from_u8(8) } else { MaterialId::AIR };
                let mut edit = world.edit().unwrap();
                edit.fill(&Shape::sphere(ahead, 3.0), id).unwrap();
                edit.finish().unwrap();
            }
            game.frame(&world.scene(), &camera, &options, target, Mat4::IDENTITY, NO_TRIANGLE)
                .unwrap();
            if matches!(step % 10, 4 | 5) {
                let rgba = game.host.read_back().unwrap();
                let middle = &rgba[4 * (SIZE.x * (SIZE.y + 1) / 2) as usize..][..3];
                assert_eq!(middle[0] / 3 > middle[1] / 2, is_there, "{middle:?} at step {step}");
            }
        }
        streamer.flush(&mut world).unwrap();
        let scene = world.scene();
        let is_finished = |_| {
            game.frame(&scene, &camera, &options, target, Mat4::IDENTITY, NO_TRIANGLE).unwrap();
            game.renderer.stats().samples == 1
        };
        assert!((0..2000).any(is_finished));
        let expected = Renderer::new().unwrap().draw(&scene, &camera, &options).unwrap();
        assert!(game.host.read_back().unwrap() == expected.rgba());
    });
}

#[test]
fn a_host_that_stops_at_its_last_sample_has_what_a_mirror_shows() {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let polished = Hint::Metal { metalness: 1.0, roughness: 0.0 };
    let mirror =
        edit.add_material(Material::new(Color::from_srgb([255; 3])).with_hint(polished)).unwrap();
    edit.fill(&Shape::cuboid(Region::new([-99, -99, -1], [99, 99, 0]).unwrap()), mirror).unwrap();
    edit.fill(&Shape::sphere([0, 0, 3000], 300.0), MaterialId::from_u8(13)).unwrap();
    edit.finish().unwrap();
    let camera = Camera::new([0, 0, 20], DVec3::NEG_Z).unwrap();
    let mut options = balls().2;
    options.quality = Quality::Low;
    options.sun = DVec3::Y;
    let scene = world.scene();
    let expected = Renderer::new().unwrap().draw(&scene, &camera, &options).unwrap();
    validated(Format::R8G8B8A8_UNORM, |game| {
        let target = game.target(Mat4::IDENTITY).unwrap();
        let is_finished = |_: &u32| {
            game.frame(&scene, &camera, &options, target, Mat4::IDENTITY, NO_TRIANGLE).unwrap();
            game.renderer.stats().samples == options.samples
        };
        let last = (0..9999).find(is_finished).expect("the picture settles");
        assert!(last > 0, "the ball was on the device before a ray asked for it");
        assert!(game.host.read_back().unwrap() == expected.rgba());
    });
}

#[test]
fn geometry_at_any_distance_shows_in_front_of_the_sky() {
    let (_, camera, options) = balls();
    let far = 1e30;
    let corners =
        [[-1.0, -1.0, -1.0], [1.0, -1.0, -1.0], [0.0, 1.0, -1.0]].map(|it| Vec3::from(it) * far);
    let projection = vulkan::perspective_infinite_reverse(1.0, 16.0 / 9.0, 0.1);
    validated(Format::R8G8B8A8_UNORM, |game| {
        let target = game.target(projection).unwrap();
        game.frame(&World::new().scene(), &camera, &options, target, projection, corners).unwrap();
        let rgba = game.host.read_back().unwrap();
        assert!(rgba.chunks(4).filter(|pixel| pixel[0] == 255 && pixel[1] <= 128).count() > 2000);
    });
}

#[test]
fn a_target_that_cannot_be_written_is_refused() {
    let refusal = |format, size: [u32; 2]| {
        Target::new(Image::null(), format, size, ImageLayout::GENERAL).unwrap_err().to_string()
    };
    assert!(refusal(Format::R16G16B16A16_SFLOAT, [8, 8]).contains("is R16G16B16A16_SFLOAT"));
    assert!(refusal(Format::R8G8B8A8_SRGB, [8, 0]).contains("is 8x0"));
}
