//! Light that takes more than one ray: mirrors, rooms, lamps, bounces, soft edges, and the hour.

use budwood_octree::{MaterialId, Point, Snapshot, Voxel};
use budwood_vk::Renderer;
use budwood_world::{
    Color, Hint, Material, Palette, Scene, World,
    render::{Background, Camera, Interior, Lod, Options, Projection, Quality},
};
use glam::{DVec3, Vec3};

use crate::{light::*, scenes::*, validated};

const PLASTER: Voxel = Voxel::ground(MaterialId::from_u8(14));

fn at(quality: Quality, samples: u32, side: u32) -> Options {
    let mut options = options(side, side, Lod::Off);
    options.quality = quality;
    options.samples = samples;
    options
}

/// The mean colour of a patch of the floor, from just above it.
fn floor_at(renderer: &mut Renderer, voxels: &Snapshot, x: f64, options: &Options) -> Vec3 {
    mean(&draw(renderer, voxels, &orthographic(point(x, 0.5, 0.0), DVec3::NEG_Y, 2.0), options))
}

/// The default palette with one more material, and a voxel of that.
fn with_material(color: [u8; 3], hint: Hint) -> (Palette, Voxel) {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let id = edit.add_material(Material::new(Color::from_srgb(color)).with_hint(hint)).unwrap();
    edit.finish().unwrap();
    (world.palette().clone(), Voxel::ground(id))
}

#[test]
fn a_mirror_shows_what_the_law_of_reflection_says_in_its_own_tint() {
    let polished = Hint::Metal { metalness: 1.0, roughness: 0.0 };
    let camera = perspective(point(0.3, 30.2, 20.0), DVec3::NEG_Z);
    validated(|renderer| {
        for (quality, tint) in Quality::ALL.iter().copied().zip([255, 255, 128]) {
            let (palette, mirror) = with_material([tint, 255, 255], polished);
            // The lamp is behind the eye.
            let [with, without] = [LAMP, Voxel::AIR].map(|lamp| {
                let voxels = build(|edit| {
                    edit.fill(&cuboid([-99, -99, -1], [99, 99, 0]), mirror).unwrap();
                    edit.fill(&cuboid([4, 20, 40], [24, 45, 41]), lamp).unwrap();
                });
                let mut options = at(quality, 1, 64);
                options.sun = DVec3::NEG_Y;
                options.exposure = -3.0;
                colors(
                    &renderer
                        .draw(&Scene::new(voxels, palette.clone()), &camera, &options)
                        .unwrap(),
                )
            });
            let lamp = Color::from_srgb([0xff, 0xd9, 0x9a]).linear() * 4.0 / 8.0;
            let expected = lamp * Color::from_srgb([tint, 255, 255]).linear();
            let mut seen = 0;
            for (ray, (with, without)) in
                pixel_rays(&camera, [64, 64].into()).zip(with.iter().zip(without))
            {
                // The lamp's image is as far behind the mirror as the lamp is before it.
                let image = ray.at(-60.0 / ray.direction().z) - Point::default();
                let outside = ((image.x - 14.0).abs() - 10.0).max((image.y - 32.5).abs() - 12.5);
                let gained = with - without;
                if outside < -1.5 {
                    assert!(
                        gained.abs_diff_eq(expected, 0.04),
                        "{gained} at {image}, not {expected}"
                    );
                    seen += 1;
                }
                assert!(outside < 1.5 || gained.max_element() < 0.01, "{gained} at {image}");
            }
            assert!(seen > 200, "{seen}");
        }
    });
}

#[test]
fn an_enclosed_room_is_dark_until_a_lamp_or_the_sky_is_let_in() {
    let room = |ceiling| {
        on_a_floor(&[
            ([-6, 0, -6], [6, 6, 6], PLASTER),
            ([-4, 0, -4], [4, 5, 4], Voxel::AIR),
            ([-3, 5, -3], [3, 6, 3], ceiling),
        ])
    };
    validated(|renderer| {
        let [inside, outside] =
            [0.0, 99.0].map(|x| floor_at(renderer, &room(PLASTER), x, &at(Quality::Low, 1, 4)).y);
        assert!(inside < 0.25 * outside, "{inside}, {outside}");
        for quality in [Quality::Medium, Quality::High] {
            let mut options = at(quality, 4, 16);
            // This sun does not reach the floor through the opening.
            options.set_sun(90.0, 20.0);
            let outside = floor_at(renderer, &room(PLASTER), 99.0, &options).y;
            let [closed, lit, open] = [PLASTER, LAMP, Voxel::AIR]
                .map(|ceiling| floor_at(renderer, &room(ceiling), 0.0, &options).y / outside);
            assert!(
                closed < 0.06 && open > 0.1 && open > 3.0 * closed && open < 0.7,
                "{quality:?}: {closed}, {open}"
            );
            assert!(lit > 0.8, "{quality:?}: {lit}");
        }
    });
}

#[test]
fn a_glowing_disc_lights_the_floor_by_its_form_factor() {
    // At a height h under the middle of a disc of radius r, it fills r² / (r² + h²) of the view.
    let disc = |height: i64| {
        build(|edit| {
            edit.fill(&cuboid([-3, -1, -3], [3, 0, 3]), STONE).unwrap();
            for (x, z) in (-20..20).flat_map(|x| (-20..20).map(move |z| (x, z))) {
                if (x as f64 + 0.5).hypot(z as f64 + 0.5) < 20.0 {
                    edit.set([x, height, z], LAMP).unwrap();
                }
            }
        })
    };
    let mut options = at(Quality::High, 32, 16);
    let mut darkness = Interior::default();
    let black = Color::from_srgb([0; 3]);
    darkness.above = black;
    darkness.level = black;
    darkness.below = black;
    darkness.light = black;
    options.interior = Some(darkness);
    let stone = Palette::default().get(MaterialId::from_u8(1)).unwrap().color().linear().x;
    validated(|renderer| {
        for height in [10, 20, 50] {
            let expected = stone * 4.0 * 400.0 / (400 + height * height) as f32;
            let found = floor_at(renderer, &disc(height), 0.0, &options).x;
            assert!((found / expected - 1.0).abs() < 0.08, "{found} for {expected} at {height}");
        }
    });
}

#[test]
fn a_sunlit_wall_throws_its_colour_on_the_floor_and_a_shaded_one_less() {
    let voxels = on_a_floor(&[([0, 0, -60], [1, 40, 60], BRICK)]);
    let mut options = at(Quality::High, 16, 16);
    let [sunlit, shaded] = validated(|renderer| {
        [90.0, 0.0].map(|azimuth| {
            options.set_sun(azimuth, 30.0);
            let [near, far] = [4.0, 250.0].map(|x| floor_at(renderer, &voxels, x, &options));
            near.x / near.z / (far.x / far.z)
        })
    });
    assert!(sunlit > 1.3 && sunlit > shaded + 0.1, "{sunlit}, {shaded}");
}

#[test]
fn a_shadow_softens_with_distance_and_only_with_samples() {
    let camera = orthographic(point(0.0, 5.0, 0.0), DVec3::NEG_Y, 16.0);
    let penumbra = |renderer: &mut Renderer, height, samples| {
        let voxels = on_a_floor(&[([-99, height, -99], [0, height + 1, 99], STONE)]);
        let mut options = at(Quality::Low, samples, 64);
        options.sun = DVec3::Y;
        let colors = colors(&draw(renderer, &voxels, &camera, &options));
        let column = |x: usize| colors.iter().skip(x).step_by(64).map(|it| it.x).sum::<f32>();
        let is_between = |&x: &usize| {
            (0.15..0.85).contains(&((column(x) - column(0)) / (column(63) - column(0))))
        };
        (0..64).filter(is_between).count() as f32 / 4.0
    };
    let [hard, near, far] = validated(|renderer| {
        [(200, 1), (100, 32), (200, 32)]
            .map(|(height, samples)| penumbra(renderer, height, samples))
    });
    // The middle 70% of a disc spans 1.17 of its radius, which is 0.02 of the distance.
    assert!(
        hard == 0.0 && (near - 2.34).abs() < 0.6 && (far - 4.68).abs() < 0.6,
        "{hard}, {near}, {far}"
    );
}

#[test]
fn samples_cover_a_pixel_evenly_and_leave_its_depth() {
    let scene =
        scene(&build(|edit| edit.fill(&cuboid([-99, -1, -99], [0, 0, 99]), STONE).unwrap()));
    let mut options = at(Quality::Medium, 64, 8);
    options.background = Background::Transparent;
    validated(|renderer| {
        for covered in [0.2, 0.7] {
            // The edge of the slab crosses the fifth column.
            let camera = orthographic(point(-covered, 9.0, 0.0), DVec3::NEG_Y, 8.0);
            for picture in [
                budwood_render::draw(&scene, &camera, &options).unwrap(),
                renderer.draw(&scene, &camera, &options).unwrap(),
            ] {
                let (pixels, _) = picture.rgba().as_chunks::<4>();
                assert_eq!([pixels[3][3], pixels[5][3]], [255, 0]);
                assert!((f64::from(pixels[4][3]) / 255.0 - covered).abs() < 0.04, "{pixels:?}");
                assert!(pixels[4][1].abs_diff(pixels[3][1]) < 10, "an edge has no fringe");
                assert_eq!(picture.depth()[4], if covered > 0.5 { 9.0 } else { f32::INFINITY });
            }
        }
    });
}

#[test]
fn the_sky_burns_where_the_sun_sets_and_the_night_is_dark_and_blue() {
    let empty = scene(&build(|_| ()));
    validated(|renderer| {
        for is_cpu in [true, false] {
            let mut look = |hour, direction: [f64; 3]| {
                let narrow = Projection::Perspective { fov_degrees: 4.0 };
                let camera = looking(Point::default(), direction, narrow);
                let mut options = at(Quality::Medium, 1, 8);
                options.set_time_of_day(hour);
                mean(&if is_cpu {
                    budwood_render::draw(&empty, &camera, &options).unwrap()
                } else {
                    renderer.draw(&empty, &camera, &options).unwrap()
                })
            };
            let east = [1.0, 0.03, 0.2];
            let west = [-1.0, 0.03, 0.2];
            for (hour, towards, away) in [(5.9, east, west), (18.1, west, east)] {
                let towards = look(hour, towards);
                let away = look(hour, away);
                assert!(
                    towards.x > 2.0 * towards.z && towards.x > 2.0 * away.x,
                    "{towards}, {away}"
                );
            }
            let noon = look(12.0, east);
            let night = look(0.0, east);
            assert!(
                noon.z > noon.x && night.z > 2.0 * night.x && night.z < noon.z / 8.0,
                "{noon}, {night}"
            );
        }
    });
}

#[test]
fn an_interior_fades_into_its_haze_and_its_light_passes_a_distant_roof() {
    let mut options = at(Quality::Medium, 1, 8);
    let mut interior = Interior::default();
    interior.level = Color::from_srgb([120, 40, 90]);
    options.interior = Some(interior);
    options.haze = 1200.0;
    options.sun = DVec3::Y;
    let level = |x| orthographic(point(x, 0.0, 0.0), DVec3::NEG_X, 1.0);
    let wall = build(|edit| edit.fill(&cuboid([-1, -9, -9], [0, 9, 9]), PLASTER).unwrap());
    validated(|renderer| {
        let mut difference = |camera: Camera| {
            (mean(&draw(renderer, &wall, &camera, &options)) - interior.level.linear()).length()
        };
        let [near, middle, far, none] = [1.0, 400.0, 1200.0, -9.0].map(|x| difference(level(x)));
        assert!(
            (middle / near - (-3.2f32 / 9.0).exp()).abs() < 0.05 && far < 0.005 && none < 0.005,
            "{near}, {middle}, {far}, {none}"
        );

        let [low, high] = [60, 200].map(|height| {
            let roofed = on_a_floor(&[([-99, height, -99], [99, height + 1, 99], STONE)]);
            floor_at(renderer, &roofed, 0.0, &options).y
        });
        assert!(high > 2.0 * low, "{low}, {high}");
    });
}

#[test]
fn time_makes_a_beacon_pulse_and_water_move() {
    let (palette, beacon) =
        with_material([255, 255, 255], Hint::Pulsing { strength: 0.6, period: 4.0 });
    let beacon = Scene::new(on_a_floor(&[([-9, -1, -9], [9, 0, 9], beacon)]), palette);
    let camera = orthographic(point(0.0, 5.0, 0.0), DVec3::NEG_Y, 4.0);
    let mut options = at(Quality::Medium, 1, 16);
    validated(|renderer| {
        options.sun = DVec3::NEG_Y;
        let [peak, falling, trough, again] = [0.0, 1.0, 2.0, 400.0].map(|time| {
            options.time = time;
            let cpu = mean(&budwood_render::draw(&beacon, &camera, &options).unwrap()).y;
            let found = mean(&renderer.draw(&beacon, &camera, &options).unwrap()).y;
            assert!((found - cpu).abs() < 0.02, "{found}, and {cpu} on the CPU");
            found
        });
        assert!(
            (peak - trough - 0.45).abs() < 0.01
                && (falling - peak.midpoint(trough)).abs() < 0.01
                && peak == again
        );

        options.sun = DVec3::Y;
        let [dry, wet] = [Voxel::AIR, WATER].map(|fill| {
            let pool = on_a_floor(&[([-9, 0, -9], [9, 3, 9], fill)]);
            [0.0, 1.0].map(|time| {
                options.time = time;
                draw(renderer, &pool, &camera, &options)
            })
        });
        assert!(dry[0] == dry[1] && wet[0] != wet[1]);
    });
}

#[test]
fn water_bends_rays_by_snells_law() {
    let pool = on_a_floor(&[
        ([-300, 0, -300], [300, 10, 300], WATER),
        ([0, -1, -300], [300, 0, 300], SAND),
    ]);
    let camera = orthographic(point(-30.0, 30.0, 0.0), [1.0, -1.0, 0.0], 16.0);
    let options = at(Quality::Medium, 1, 64);
    let colors = validated(|renderer| colors(&draw(renderer, &pool, &camera, &options)));
    let is_sand = |it: &&Vec3| it.y > colors[0].y.midpoint(colors[64 * 63].y);
    // A straight ray through the middle would reach the edge of the sand. A bent one falls short.
    let short = 10.0 * (1.0 - (0.5f32.sqrt() / 1.33).asin().tan());
    let expected = 0.5 - short * 0.5f32.sqrt() / 16.0;
    let found = colors.iter().filter(is_sand).count() as f32 / colors.len() as f32;
    assert!((found - expected).abs() < 0.03, "{found} for {expected}");
}
