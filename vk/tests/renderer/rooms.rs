//! Light in enclosed places, against closed forms and a path tracer.

use budwood_octree::{MaterialId, Shape};
use budwood_world::render::{Lod, Picture, Quality};
use budwood_world::{Hint, World};
use glam::DVec3;
use rand::{Rng, SeedableRng, rngs::SmallRng};

use crate::{light::colors, scenes::*, set::*, validated};

/// The inside of the room with a window, which is in the wall at x = 0.
const ROOM: [DVec3; 2] = [DVec3::new(0.0, 0.0, -8.0), DVec3::new(30.0, 10.0, 8.0)];
const WINDOW: [DVec3; 2] = [DVec3::new(-1.0, 2.0, -4.0), DVec3::new(0.0, 8.0, 4.0)];

fn room(has_window: bool) -> World {
    let hollow =
        |[low, high]: [DVec3; 2]| (low.as_i64vec3().into(), high.as_i64vec3().into(), None);
    let boxes = [([-1, -1, -9], [31, 11, 9], grey()), hollow(ROOM), hollow(WINDOW)];
    set_of(boxes.into_iter().take(2 + usize::from(has_window)))
}

/// The radiance of the room's floor under a sky of 1, by brute force, with up to so many rays in a path.
fn traced_floor(x: f64, bounces: u32) -> f32 {
    const PATHS: u32 = 400_000;
    let mut random = SmallRng::seed_from_u64(1);
    let is_air = |at: DVec3| {
        [ROOM, WINDOW].iter().any(|[low, high]| at.cmpgt(*low).all() && at.cmplt(*high).all())
    };
    let mut path = || {
        let mut at = DVec3::new(x, 1e-6, 0.0);
        let mut normal = DVec3::Y;
        for bounce in 1..=bounces {
            let height: f64 = random.random_range(-1.0..1.0);
            let (sine, cosine) = random.random_range(0.0..std::f64::consts::TAU).sin_cos();
            let way = normal
                + (DVec3::new(cosine, 0.0, sine) * (1.0 - height * height).sqrt()).with_y(height);
            loop {
                let [low, high] = if at.x < 0.0 { WINDOW } else { ROOM };
                let times = ((low - at) / way).max((high - at) / way);
                let axis = times.min_position();
                normal = -DVec3::AXES[axis] * way[axis].signum();
                at += way * times[axis] - normal * 1e-6;
                if at.x < WINDOW[0].x {
                    return ALBEDO.powi(bounce as i32);
                } else if !is_air(at) {
                    break;
                }
            }
            at += normal * 2e-6;
        }
        0.0
    };
    (0..PATHS).map(|_| f64::from(path())).sum::<f64>() as f32 / PATHS as f32
}

fn brightest(picture: &Picture) -> f32 {
    colors(picture).iter().fold(0.0, |most, it| most.max(it.max_element()))
}

#[test]
fn light_falls_off_from_a_window_as_a_path_tracer_says() {
    let scene = room(true).scene();
    validated(|renderer| {
        for (quality, bounces, samples) in
            [(Quality::Low, 3, 400), (Quality::Medium, 4, 48), (Quality::High, 8, 48)]
        {
            let options = overcast(1.0, quality, samples);
            for x in [4.5, 12.5, 25.5] {
                let expected = traced_floor(x, bounces);
                let found = radiance(renderer, &scene, &patch(x, 0.5), &options, expected).y;
                assert_near(found, expected, 0.12, (quality, x));
            }
        }
    });
    // Far from the window, two bounces would not do.
    assert!(traced_floor(25.5, 2) < 0.7 * traced_floor(25.5, 8));
}

#[test]
fn a_furnace_has_the_sum_of_its_bounces() {
    // Each bounce adds the walls' glow, times their colour once more. So does the last point's ray to the lamps.
    let wall = paint([0.7; 3]).with_hint(Hint::Emissive { strength: 0.1 });
    let scene = set_of([([-9; 3], [9; 3], Some(wall)), ([-7; 3], [6; 3], None)]).scene();
    let camera = perspective(point(0.3, 0.2, 0.1), [1.0, -0.6, 0.4]);
    validated(|renderer| {
        for (quality, bounces) in [(Quality::Low, 3), (Quality::Medium, 4), (Quality::High, 8)] {
            let expected: f32 = (0..=bounces + 1).map(|it| 0.07 * 0.7f32.powi(it)).sum();
            let found = radiance(renderer, &scene, &camera, &overcast(0.0, quality, 32), expected);
            assert_near(found.y, expected, 0.04, quality);
        }
    });
}

#[test]
fn a_sealed_place_is_black_whatever_its_size_shape_haze_and_filling() {
    let sealed = |half: i64| {
        set_of([([-half - 1; 3], [half + 1; 3], grey()), ([-half; 3], [half; 3], None)])
    };
    let mut worlds = [sealed(4), sealed(300), sealed(40_000), sealed(30), sealed(30)];
    let mut edit = worlds[3].edit().unwrap();
    edit.fill_smooth(&Shape::sphere([0; 3], 34.0), MaterialId::from_u8(1)).unwrap();
    edit.fill_smooth(&Shape::sphere([0; 3], 28.0), MaterialId::AIR).unwrap();
    edit.finish().unwrap();
    let mut edit = worlds[4].edit().unwrap();
    edit.fill(&cuboid([-30; 3], [30, 3, 30]), MaterialId::from_u8(9)).unwrap();
    edit.finish().unwrap();

    let camera = perspective(point(0.3, 0.2, 0.1), [1.0, 0.2, 0.4]);
    let mut options = options(48, 32, Lod::Auto);
    options.haze = 2000.0;
    options.exposure = 4.0;
    options.samples = 2;
    validated(|renderer| {
        for (number, scene) in worlds.iter().map(World::scene).enumerate() {
            assert_eq!(
                brightest(&budwood_render::draw(&scene, &camera, &options).unwrap()),
                0.0,
                "{number}"
            );
            for &quality in Quality::ALL {
                options.quality = quality;
                let picture = renderer.draw(&scene, &camera, &options).unwrap();
                assert_eq!(brightest(&picture), 0.0, "{number} at {quality:?}");
                assert_eq!(renderer.stats().brightness, Some(0.0));
            }
        }
    });
}

#[test]
fn an_edit_lets_the_light_in_and_shuts_it_out_within_three_frames() {
    validated(|renderer| {
        for &quality in Quality::ALL {
            let mut world = room(false);
            let mut options = overcast(1.0, quality, 1);
            options.exposure = 3.0;
            let mut step = 0.0;
            let mut frames = |world: &World, count: usize| {
                let mut frame = |_| {
                    step += 0.01;
                    let camera = perspective(point(12.0 + step, 5.0, 0.0), [1.0, -0.3, 0.1]);
                    renderer.draw_frame(&world.scene(), &camera, &options, [32, 32]).unwrap();
                    renderer.stats().brightness.unwrap()
                };
                Vec::from_iter((0..count).map(&mut frame))
            };
            assert_eq!(frames(&world, 40)[39], 0.0);
            add_boxes(&mut world, [([-1, 0, -8], [0, 10, 8], None)]);
            let open = frames(&world, 40);
            let settled = open[20..].iter().sum::<f32>() / 20.0;
            assert!(
                settled > 0.005 && open[2..6].iter().sum::<f32>() > 2.4 * settled,
                "{quality:?}: {open:?}"
            );
            add_boxes(&mut world, [([-1, 0, -8], [0, 10, 8], grey())]);
            let shut = frames(&world, 3);
            assert!(shut[2] < 0.05 * settled, "{quality:?}: {shut:?} after {settled}");
        }
    });
}

#[test]
fn shutting_a_small_and_distant_door_darkens_a_hall_at_once() {
    let mut world = set_of([
        ([-1, -1, -5], [61, 7, 5], grey()),
        ([0, 0, -4], [60, 6, 4], None),
        ([-1, 0, -2], [0, 4, 2], None),
    ]);
    let options = overcast(1.0, Quality::High, 1);
    validated(|renderer| {
        let mut frame = |world: &World, step: u32| {
            let camera =
                perspective(point(22.0 + 0.01 * f64::from(step), 3.0, 0.0), [1.0, -0.5, 0.1]);
            renderer.draw_frame(&world.scene(), &camera, &options, [64, 64]).unwrap();
            renderer.stats().brightness.unwrap()
        };
        let open = (0..40).fold(0.0, |_, step| frame(&world, step));
        add_boxes(&mut world, [([-1, 0, -2], [0, 4, 2], grey())]);
        let shut = (40..44).fold(0.0, |_, step| frame(&world, step));
        assert!(open > 0.0 && shut < 0.15 * open, "{shut} after {open}");
    });
}
