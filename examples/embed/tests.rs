//! Recording into a host's frames, with validation on.

use budwood::glam::{DMat3, DVec2, DVec3, Mat4, UVec2, Vec3, camera::rh::proj::vulkan};
use budwood::octree::{MaterialId, Point, Ray, Region, Shape};
use budwood::vk::ash::vk::{Format, Image, ImageLayout};
use budwood::vk::{Renderer, Target};
use budwood::world::render::{Camera, Lod, Options, Projection};
use budwood::world::{Scene, World};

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
            let frames = 1 + (0..99).take_while(|_| frame(&options) < 3).count() as u32;
            assert_eq!(frames, 3 * 60u32.div_ceil((budget / 800).max(1) * 8));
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
fn a_target_that_cannot_be_written_is_refused() {
    let refusal = |format, size: [u32; 2]| {
        Target::new(Image::null(), format, size, ImageLayout::GENERAL).unwrap_err().to_string()
    };
    assert!(refusal(Format::R16G16B16A16_SFLOAT, [8, 8]).contains("is R16G16B16A16_SFLOAT"));
    assert!(refusal(Format::R8G8B8A8_SRGB, [8, 0]).contains("is 8x0"));
}
