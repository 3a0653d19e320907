//! Lamps and lights, against the inverse-square law.

use std::f32::consts::PI;

use budwood_world::render::{Lod, Quality};
use budwood_world::{Color, InstanceId, Light, Model, Role, RoleDef, Scene, Transform};
use glam::{DQuat, DVec3, Vec3};

use crate::{
    light::{colors, mean},
    scenes::*,
    set::*,
    validated,
};

fn floor() -> SetBox {
    ([-200, -1, -200], [200, 0, 200], grey())
}

/// What a glowing voxel of strength 1 gives the floor, from far enough that its faces count as points.
fn from_voxel(way: Vec3) -> f32 {
    let seen_area = way.normalize().abs().element_sum();
    ALBEDO * seen_area * way.normalize().y / (PI * way.length_squared())
}

#[test]
fn one_small_lamp_lights_by_the_inverse_square_at_one_sample() {
    validated(|renderer| {
        for height in [12, 24, 96, 700] {
            let scene =
                set_of([floor(), ([0, height, 0], [1, height + 1, 1], glowing(500.0))]).scene();
            for x in [0.5, 0.5 + height as f32 / 4.0] {
                let expected = 500.0 * from_voxel(Vec3::new(0.5 - x, height as f32 + 0.2, 0.0));
                let camera = patch(x.into(), 0.5);
                for &quality in Quality::ALL {
                    let mut options = overcast(0.0, quality, 1);
                    assert_near(
                        radiance(renderer, &scene, &camera, &options, expected).y,
                        expected,
                        0.08,
                        (height, x, quality),
                    );
                    options.exposure = (0.25 / expected).log2();
                    let on_cpu = mean(&budwood_render::draw(&scene, &camera, &options).unwrap());
                    assert_near(on_cpu.y, 0.25, 0.08, (height, x));
                }
            }
        }
    });
}

#[test]
fn four_thousand_lamps_add_up_with_little_noise() {
    let places = || (0..4096).map(|it| [it % 64 * 6 - 190, 14 + it % 5, it / 64 * 6 - 190]);
    let lamps = places().map(|at| (at, at.map(|it| it + 1), glowing(8.0)));
    // A floor this small throws nothing back.
    let scene = set_of([([-2, -1, -2], [2, 0, 2], grey())].into_iter().chain(lamps)).scene();
    let expected: f32 =
        places().map(|at| 8.0 * from_voxel(Vec3::from(at.map(|it| it as f32 + 0.5)))).sum();
    let mut options = overcast(0.0, Quality::Medium, 4);
    options.exposure = (0.25 / expected).log2();
    let picture = validated(|renderer| renderer.draw(&scene, &patch(0.0, 0.0), &options).unwrap());
    assert_near(mean(&picture).y, 0.25, 0.1, "the mean");
    let squares: f32 =
        colors(&picture).iter().map(|it| (it.y / mean(&picture).y - 1.0).powi(2)).sum();
    assert!((squares / 1024.0).sqrt() < 0.08, "{}", (squares / 1024.0).sqrt());
}

#[test]
fn more_lamps_than_the_list_holds_still_give_all_their_light() {
    // Under an endless glowing ceiling, a floor of this colour has that share of its radiance.
    let ceiling = ([-3000, 30, -3000], [3000, 31, 3000], glowing(0.3));
    let scene = set_of([([-2, -1, -2], [2, 0, 2], grey()), ceiling]).scene();
    let options = overcast(0.0, Quality::Medium, 8);
    let found = validated(|renderer| radiance(renderer, &scene, &patch(0.0, 0.0), &options, 0.18));
    assert_near(found.y, ALBEDO * 0.3, 0.04, "the floor");
}

#[test]
fn a_lamp_in_an_instance_is_aimed_at_wherever_that_goes() {
    let roles = [RoleDef::new("flame", "Flame", glowing(300.0).unwrap())];
    let model = Model::from_dense(&roles, [1; 3], &[Role(1)], [0; 3]).unwrap();
    let mut scene = set_of([floor()]).scene();
    let base = scene.palette.allocate("lantern", model.roles()).unwrap();
    validated(|renderer| {
        for height in [20.0, 45.0] {
            let mut transform = Transform::at(point(0.0, height, 0.0));
            transform.rotation = DQuat::from_rotation_y(0.6);
            transform.scale = 2.0;
            scene.figures.insert(InstanceId(1), model.clone(), transform, base).unwrap();
            let expected = 4.0 * 300.0 * from_voxel(Vec3::Y * height as f32);
            let found = radiance(
                renderer,
                &scene,
                &patch(0.0, 0.0),
                &overcast(0.0, Quality::Medium, 1),
                expected,
            );
            assert_near(found.y, expected, 0.05, height);
        }
    });
}

#[test]
fn point_and_spot_lights_add_up_and_are_stopped_by_walls() {
    let white = Color::from_linear([1.0; 3]);
    let ring = |count: u32| {
        let place = move |it: u32| {
            DVec3::new(
                f64::from(it).cos() * 9.0,
                6.0 + f64::from(it % 7),
                f64::from(it).sin() * 9.0,
            )
        };
        Vec::from_iter((0..count).map(place))
    };
    let lit = |scene: &Scene, lights: Vec<Light>| {
        let mut scene = scene.clone();
        scene.lights = lights;
        scene
    };
    let open = set_of([floor()]).scene();
    let roofed =
        set_of([floor(), ([-9, 0, -9], [9, 3, 9], grey()), ([-8, 0, -8], [8, 2, 8], None)]).scene();
    validated(|renderer| {
        for (count, quality) in [(1, Quality::Low), (3, Quality::Medium), (200, Quality::High)] {
            let options = overcast(0.0, quality, 4);
            let shares = ring(count).into_iter().map(|it| it.y / it.length().powi(3));
            let expected = ALBEDO * 50.0 * shares.sum::<f64>() as f32;
            let lights = Vec::from_iter(
                ring(count)
                    .into_iter()
                    .map(|it| Light::point(point(it.x, it.y, it.z), white, 50.0)),
            );
            let scene = lit(&open, lights.clone());
            assert_near(
                radiance(renderer, &scene, &patch(0.0, 0.0), &options, expected).y,
                expected,
                0.04,
                count,
            );
            let mut exposed = options.clone();
            exposed.exposure = (0.25 / expected).log2();
            assert_near(
                mean(&budwood_render::draw(&scene, &patch(0.0, 0.0), &exposed).unwrap()).y,
                0.25,
                0.04,
                count,
            );
            assert_eq!(
                radiance(renderer, &lit(&roofed, lights), &patch(0.0, 0.0), &options, 1e-3),
                Vec3::ZERO
            );
        }
        let spot =
            lit(&open, vec![Light::point([0, 10, 0], white, 50.0).aimed(DVec3::NEG_Y, 30.0)]);
        let [core, outside] = [1.0, 6.2].map(|x| {
            radiance(renderer, &spot, &patch(x, 0.0), &overcast(0.0, Quality::Low, 1), 0.3).y
        });
        assert_near(core, ALBEDO * 500.0 / 101f32.powf(1.5), 0.03, "the core");
        assert_eq!(outside, 0.0);

        let broken = lit(&open, vec![Light::point([0; 3], white, f32::NAN)]);
        let refusal = renderer.draw(&broken, &patch(0.0, 0.0), &overcast(0.0, Quality::Low, 1));
        assert!(refusal.unwrap_err().to_string().contains("light 0: its intensity is NaN"));
    });
}

#[test]
fn a_light_that_moves_takes_its_pool_along() {
    let mut scene = set_of([floor()]).scene();
    let camera = perspective(point(0.0, 40.0, 0.1), DVec3::NEG_Y);
    let mut options = overcast(0.0, Quality::High, 1);
    options.lod = Lod::Off;
    validated(|renderer| {
        let mut frame = Vec::new();
        for step in 0..12 {
            scene.lights =
                vec![Light::point([2 * step - 11, 4, 0], Color::from_linear([1.0; 3]), 12.0)];
            renderer
                .draw_frame(&scene, &camera, &options, [32, 32])
                .unwrap()
                .clone_into(&mut frame);
        }
        let row = Vec::from_iter(frame[16 * 32 * 4..][..32 * 4].iter().step_by(4));
        let peak = (0..32).max_by_key(|&it| row[it]).unwrap();
        // The light ends at x = 11, and the picture is 46 voxels wide.
        assert!(peak.abs_diff(23) <= 1 && *row[8] < 50, "{row:?}");
    });
}
