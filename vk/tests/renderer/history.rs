//! Frames in motion, judged against stills of many samples.

use budwood_octree::{MaterialId, Point, Shape};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Background, Camera, Lod, Options, Quality};
use budwood_world::{InstanceId, Model, Role, RoleDef, Scene, Transform, World};
use glam::{DQuat, DVec3, I64Vec3, UVec2};

use crate::{scenes::*, validated, validated_with};

const SIZE: UVec2 = UVec2::new(96, 54);
const FRAMES: u32 = 16;
const BRICK: MaterialId = MaterialId::from_u8(8);

/// A floor with a pond, a row of pillars, and one more pillar in front.
fn yard(home: I64Vec3) -> World {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let mut fill = |min: [i64; 3], max: [i64; 3], id| {
        let shape = cuboid(home + I64Vec3::from(min), home + I64Vec3::from(max));
        edit.fill(&shape, MaterialId::from_u8(id)).unwrap();
    };
    fill([-200, -9, -200], [200, 0, 200], 4);
    fill([-40, -3, -8], [-14, 0, 12], 9);
    fill([2, 0, 0], [6, 14, 4], 8);
    (-5..5).for_each(|n| fill([9 * n, 0, -22], [9 * n + 3, 16 + n, -19], 1 + 7 * (n & 1) as u8));
    edit.finish().unwrap();
    world
}

/// The camera so many steps before the end of a flight.
fn camera_at(home: I64Vec3, steps: u32) -> Camera {
    let eye = DVec3::new(9.3, 21.1, 41.7) + DVec3::new(-0.21, 0.02, 0.1) * f64::from(steps);
    Camera::look_at(Point::new(home, eye), Point::new(home, [0.0, 4.0, 0.0])).unwrap()
}

fn lit(size: UVec2, quality: Quality) -> Options {
    let mut options = options(size.x, size.y, Lod::Off);
    options.quality = quality;
    options.set_sun(-70.0, 35.0);
    options
}

fn still(
    renderer: &mut Renderer,
    scene: &Scene,
    camera: &Camera,
    options: &Options,
    samples: u32,
) -> Vec<u8> {
    let mut options = options.clone();
    options.samples = samples;
    renderer.draw(scene, camera, &options).unwrap().rgba().to_vec()
}

/// The last frame of the flight, shown at [`SIZE`].
fn fly(
    renderer: &mut Renderer,
    scene: &Scene,
    options: &Options,
    camera: impl Fn(u32) -> Camera,
) -> Vec<u8> {
    let frame = |steps| renderer.draw_frame(scene, &camera(steps), options, SIZE).unwrap().to_vec();
    (0..FRAMES).rev().map(frame).fold(Vec::new(), |_, frame| frame)
}

fn psnr(found: &[u8], expected: &[u8]) -> f64 {
    let squares = found.iter().zip(expected).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
    10.0 * (255.0 * 255.0 * 0.75 * found.len() as f64 / squares.sum::<f64>()).log10()
}

fn difference(a: &[u8], b: &[u8]) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Of the pixels that a change alters plainly: their number, and the share that has not come two thirds of the
/// way. Some on edges never do, since one sample falls on either side.
fn ghosts(found: &[u8], before: &[u8], after: &[u8]) -> (usize, f64) {
    let pixels = found.chunks(4).zip(before.chunks(4).zip(after.chunks(4)));
    let altered =
        Vec::from_iter(pixels.filter(|(_, (before, after))| difference(before, after) > 60));
    let is_ghost = |(found, (before, after)): &&(&[u8], (&[u8], &[u8]))| {
        difference(found, after) > difference(before, after) / 3
    };
    (altered.len(), altered.iter().filter(is_ghost).count() as f64 / altered.len() as f64)
}

#[test]
fn a_flight_comes_near_the_still_of_many_samples_with_few_rays() {
    let scene = yard(I64Vec3::ZERO).scene();
    let perspective = |steps| camera_at(I64Vec3::ZERO, steps);
    let parallel =
        |steps| orthographic(perspective(steps).eye(), perspective(steps).forward(), 50.0);
    let cases = [
        (Quality::High, Background::Sky, false),
        (Quality::Medium, Background::Transparent, false),
        (Quality::Medium, Background::Sky, true),
    ];
    validated(|renderer| {
        for (quality, background, is_parallel) in cases {
            let camera = |steps| if is_parallel { parallel(steps) } else { perspective(steps) };
            let mut options = lit(SIZE, quality);
            options.background = background;
            let [one, many] = [1, 48].map(|n| still(renderer, &scene, &camera(0), &options, n));
            let last = fly(renderer, &scene, &options, camera);
            let stats = renderer.stats();
            let gain = psnr(&last, &many) - psnr(&one, &many);
            assert!(gain > 3.0, "{gain} dB at {quality:?} on {background:?}");
            assert!(stats.samples == 1 && 2 * stats.secondary_rays <= 3 * stats.rays, "{stats:?}");
        }
    });
}

#[test]
fn jitter_upscales_beyond_what_a_spline_can() {
    let scene = yard(I64Vec3::ZERO).scene();
    let camera = |steps| camera_at(I64Vec3::ZERO, steps);
    let full =
        validated(|renderer| still(renderer, &scene, &camera(0), &lit(SIZE, Quality::Medium), 32));
    for downscale in [2, 3] {
        let [with, without] = [true, false].map(|has_history| {
            validated_with(RendererOptions::default().with_history(has_history), |renderer| {
                psnr(&fly(renderer, &scene, &lit(SIZE / downscale, Quality::Medium), camera), &full)
            })
        });
        assert!(with > without + 1.5, "{with} dB against {without} at 1/{downscale}");
    }
}

#[test]
fn a_flight_is_the_same_far_away_and_in_any_number_of_bands() {
    let flight = |home: I64Vec3, batch_rays| {
        validated_with(RendererOptions::default().with_batch_rays(batch_rays), |renderer| {
            fly(renderer, &yard(home).scene(), &lit(SIZE, Quality::High), |steps| {
                camera_at(home, steps)
            })
        })
    };
    let expected = flight(I64Vec3::ZERO, u32::MAX);
    assert!(flight(I64Vec3::new(1 << 59, -(1 << 59), 1 << 59), u32::MAX) == expected);
    // At the border of a band, a shadow ray has fewer neighbours to follow.
    assert!(psnr(&flight(I64Vec3::ZERO, 1), &expected) > 45.0);
}

#[test]
fn an_edit_and_its_shadow_show_in_the_next_frame() {
    let mut world = yard(I64Vec3::ZERO);
    let camera = |steps| camera_at(I64Vec3::ZERO, steps);
    let options = lit(SIZE, Quality::High);
    validated(|renderer| {
        for id in [MaterialId::AIR, BRICK] {
            let old = world.scene();
            let mut edit = world.edit().unwrap();
            edit.fill(&cuboid([2, 0, 0], [6, 14, 4]), id).unwrap();
            edit.finish().unwrap();
            let [before, after] =
                [&old, &world.scene()].map(|it| still(renderer, it, &camera(0), &options, 16));
            fly(renderer, &old, &options, camera);
            let found = renderer.draw_frame(&world.scene(), &camera(0), &options, SIZE).unwrap();
            let (altered, ghosts) = ghosts(found, &before, &after);
            assert!(altered > 100 && ghosts < 0.17, "{ghosts} of {altered} with {id:?}");
            // The clouds have kept their history.
            let far = ..4 * (SIZE.x * SIZE.y / 6) as usize;
            let found = psnr(&found[far], &after[far]);
            let one = still(renderer, &world.scene(), &camera(0), &options, 1);
            assert!(found > psnr(&one[far], &after[far]) + 1.0, "{found} dB");
        }
    });
}

/// The yard with a chequered cube in it, which turns as it moves.
fn with_cube(mut scene: Scene) -> impl FnMut(f64) -> Scene {
    let roles = [RoleDef::plain("dark", [20, 30, 160]), RoleDef::plain("pale", [240, 240, 90])];
    let cells =
        Vec::from_iter((0..1728).map(|i| Role(1 + (i / 288 + i / 24 % 6 + i % 12 / 2) % 2)));
    let model = Model::from_dense(&roles, [12; 3], &cells, [6, 0, 6]).unwrap();
    let base = scene.palette.allocate("cube", model.roles()).unwrap();
    move |x| {
        let mut transform = Transform::at(point(x, 0.0, 16.0));
        transform.rotation = DQuat::from_rotation_y(0.03 * x);
        scene.figures.insert(InstanceId(5), model.clone(), transform, base).unwrap();
        scene.clone()
    }
}

#[test]
fn a_moving_instance_keeps_its_history_and_one_that_leaps_leaves_no_ghost() {
    let mut scene_at = with_cube(yard(I64Vec3::ZERO).scene());
    let camera = camera_at(I64Vec3::ZERO, 0);
    let options = lit(SIZE, Quality::Medium);
    validated(|renderer| {
        let [empty, there, gone] =
            [999.0, 0.0, 17.0].map(|x| still(renderer, &scene_at(x), &camera, &options, 32));
        let one = still(renderer, &scene_at(0.0), &camera, &options, 1);
        let mut frame =
            |x| renderer.draw_frame(&scene_at(x), &camera, &options, SIZE).unwrap().to_vec();
        let last = (0..FRAMES).rev().fold(Vec::new(), |_, steps| frame(-0.3 * f64::from(steps)));
        let is_cube =
            |index: usize| difference(&empty[4 * index..][..4], &there[4 * index..][..4]) > 60;
        let on_cube = |rgba: &[u8]| {
            Vec::from_iter(
                rgba.chunks(4).enumerate().filter(|it| is_cube(it.0)).flat_map(|it| it.1).copied(),
            )
        };
        let gain = psnr(&on_cube(&last), &on_cube(&there)) - psnr(&on_cube(&one), &on_cube(&there));
        assert!(gain > 1.5, "{gain} dB");

        let (altered, ghosts) = ghosts(&frame(17.0), &there, &gone);
        assert!(altered > 300 && ghosts < 0.2, "{ghosts} of {altered}");
    });
}

#[test]
fn after_a_jump_or_a_change_of_light_nothing_is_left_of_the_history() {
    let scene = yard(I64Vec3::ZERO).scene();
    let camera = |steps| camera_at(I64Vec3::ZERO, steps);
    let options = lit(SIZE, Quality::High);
    let mut evening = options.clone();
    evening.set_time_of_day(17.0);
    let turned = perspective(point(9.3, 21.1, 41.7), [1.0, -0.5, -0.3]);
    let aside = perspective(camera(0).eye() + DVec3::new(-25.0, 3.0, 0.0), camera(0).forward());
    validated(|renderer| {
        for (view, changed) in
            [(&turned, &options), (&camera(0), &evening), (&camera(0), &lit(SIZE, Quality::Medium))]
        {
            let fresh = still(renderer, &scene, view, changed, 1);
            fly(renderer, &scene, &options, camera);
            assert!(renderer.draw_frame(&scene, view, changed, SIZE).unwrap() == fresh);
        }
        let [before, after] =
            [&camera(0), &aside].map(|it| still(renderer, &scene, it, &options, 16));
        fly(renderer, &scene, &options, camera);
        let (altered, ghosts) =
            ghosts(renderer.draw_frame(&scene, &aside, &options, SIZE).unwrap(), &before, &after);
        assert!(altered > 500 && ghosts < 0.15, "{ghosts} of {altered}");
    });
}

#[test]
fn at_rest_a_flight_fades_into_the_exact_still_and_keeps_that_when_it_moves_on() {
    let scene = yard(I64Vec3::ZERO).scene();
    let camera = |steps| camera_at(I64Vec3::ZERO, steps);
    let mut options = lit(SIZE, Quality::High);
    options.samples = 24;
    validated(|renderer| {
        let [one, exact, next] = [(0, 1), (0, 24), (1, 24)]
            .map(|(steps, n)| still(renderer, &scene, &camera(steps), &options, n));
        let moving = psnr(&fly(renderer, &scene, &options, camera), &exact);
        for samples in 2..=24 {
            let found = renderer.draw_frame(&scene, &camera(0), &options, SIZE).unwrap().to_vec();
            assert_eq!(renderer.stats().samples, samples);
            assert!(psnr(&found, &exact) > moving - 0.5 && (found == exact) == (samples == 24));
        }
        let found = renderer.draw_frame(&scene, &camera(1), &options, SIZE).unwrap();
        assert!(psnr(found, &next) > psnr(&one, &exact) + 4.0);
    });
}

#[test]
fn what_is_dug_away_leaves_no_light_behind() {
    let mut world = yard(I64Vec3::ZERO);
    let lamp = Shape::sphere([-4, 4, 12], 3.0);
    let camera = |steps| camera_at(I64Vec3::ZERO, steps);
    let mut options = lit(SIZE, Quality::High);
    options.set_time_of_day(0.0);
    let [dark, bright, dug] =
        [MaterialId::AIR, MaterialId::from_u8(13), MaterialId::AIR].map(|id| {
            let mut edit = world.edit().unwrap();
            edit.fill(&lamp, id).unwrap();
            edit.finish().unwrap();
            world.scene()
        });
    let red = |rgba: &[u8]| rgba.iter().step_by(4).map(|&it| f64::from(it)).sum::<f64>();
    validated(|renderer| {
        let dark = red(&fly(renderer, &dark, &options, camera));
        let bright = red(&fly(renderer, &bright, &options, camera));
        let found = red(renderer.draw_frame(&dug, &camera(0), &options, SIZE).unwrap());
        let left = (found - dark) / (bright - dark);
        assert!(bright > 1.2 * dark && left.abs() < 0.1, "{left} of the lamp's light is left");
    });
}
