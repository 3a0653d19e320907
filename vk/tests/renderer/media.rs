//! Water and glass: from within, behind each other, in mirrors, and in the way of the sun.

use budwood_world::render::{Lod, Projection, Quality};
use budwood_world::{Color, Hint, Material};
use glam::{DVec3, Vec3};

use crate::{light::colors, scenes::*, set::*, validated};

fn clear_water() -> Option<Material> {
    Some(paint([1.0; 3]).with_hint(Hint::Water { alpha: 0.0, attenuation: 0.0 }))
}

/// Glass that lets half the light through, and of a channel that it lacks next to none.
fn pane(color: [f32; 3]) -> Option<Material> {
    Some(paint(color).with_hint(Hint::Glass { alpha: 0.5, ior: 1.0, attenuation: 0.0 }))
}

#[test]
fn from_below_the_sky_fills_snells_window_and_the_bed_is_mirrored_around_it() {
    let red = Some(paint([1.0, 0.0, 0.0]).with_hint(Hint::Emissive { strength: 0.5 }));
    let scene = set_of([
        ([-900, -21, -900], [900, -20, 900], red),
        ([-900, -20, -900], [900, 0, 900], clear_water()),
    ])
    .scene();
    let camera =
        looking(point(0.3, -10.0, 0.2), DVec3::Y, Projection::Perspective { fov_degrees: 130.0 });
    let critical = (1.0f64 / 1.33).asin().to_degrees();
    validated(|renderer| {
        for &quality in Quality::ALL {
            let mut options = overcast(0.0, quality, 1);
            options.size = [96, 96].into();
            let sky = options.interior.as_mut().unwrap();
            [sky.above, sky.level] = [Color::from_linear([0.0, 0.5, 0.0]); 2];
            let picture = renderer.draw(&scene, &camera, &options).unwrap();
            let mut counts = [0; 2];
            for (ray, color) in pixel_rays(&camera, options.size).zip(colors(&picture)) {
                // Ripples tilt the surface by a few degrees, and the reflectance rises just within the rim.
                let angle = ray.direction().y.acos().to_degrees();
                if angle < critical - 14.0 {
                    assert!((color.y - 0.49).abs() < 0.04 && color.x < 0.06, "{color} at {angle}");
                    counts[0] += 1;
                } else if angle > critical + 9.0 {
                    assert!(color.x > 0.4 && color.y < 0.08, "{color} at {angle}");
                    counts[1] += 1;
                }
            }
            assert!(counts.iter().all(|&it| it > 500), "{counts:?}");
            assert!(picture.depth().iter().all(|it| it.is_infinite()), "the depth is the ground's");
        }
    });
}

#[test]
fn at_low_quality_every_pixel_of_a_lake_shows_the_bed_below_it_and_its_shore_stays_sharp() {
    let glow = |color| Some(paint(color).with_hint(Hint::Emissive { strength: 0.5 }));
    let scene = set_of([
        ([-99, -5, -99], [0, -4, 99], glow(Vec3::X)),
        ([0, -5, -99], [99, -4, 99], glow(Vec3::Y)),
        ([-99, -4, -99], [99, 0, 99], clear_water()),
        ([-99, -4, 1], [99, 0, 99], glow(Vec3::Z)),
    ])
    .scene();
    // Sizes are odd, and the shore runs through the middle of squares of four pixels. A voxel is 16 pixels.
    let camera = orthographic(point(0.0, 9.0, 1.0 / 32.0), DVec3::NEG_Y, 67.0 / 16.0);
    validated(|renderer| {
        for samples in [1, 4] {
            let mut options = overcast(0.0, Quality::Low, samples);
            options.size = [65, 67].into();
            let picture = renderer.draw(&scene, &camera, &options).unwrap();
            for (ray, color) in pixel_rays(&camera, options.size).zip(colors(&picture)) {
                let at = ray.origin() - point(0.0, 0.0, 0.0);
                let is_blurred = at.x.abs() < 0.25 || samples > 1 && (at.z - 1.0).abs() < 0.1;
                let expected = if at.z > 1.0 {
                    Vec3::Z
                } else if at.x < 0.0 {
                    Vec3::X
                } else {
                    Vec3::Y
                };
                assert!(is_blurred || color.abs_diff_eq(0.5 * expected, 0.05), "{color} at {at}");
            }
        }
    });
}

#[test]
fn each_of_several_panes_filters_what_is_behind_it_also_in_a_mirror_and_under_water() {
    // So small and so far off, it lights nothing that the panes could scatter.
    let lamp = ([-1, -1, -41], [1, 1, -40], glowing(1.0));
    let at = |z: i64, thickness: i64, material| ([-20, -20, z - thickness], [20, 20, z], material);
    let mirror = (
        [-30, -30, 10],
        [30, 30, 11],
        Some(paint([1.0; 3]).with_hint(Hint::Metal { metalness: 1.0, roughness: 0.0 })),
    );
    // At a clearness of a half, a channel that a pane lacks keeps that to the fourth power.
    let [kept, lost] = [0.5, 0.5 * 0.0625];
    let [yellow, cyan] = [[1.0, 1.0, 0.0], [0.0, 1.0, 1.0]].map(pane);
    let cases = [
        (vec![at(0, 1, yellow)], -1.0, Vec3::new(kept, kept, lost)),
        (
            vec![at(0, 1, yellow), at(-9, 1, cyan)],
            -1.0,
            Vec3::new(kept * lost, kept * kept, kept * lost),
        ),
        (
            vec![at(0, 6, yellow), at(-6, 7, cyan)],
            -1.0,
            Vec3::new(kept * lost, kept * kept, kept * lost),
        ),
        (
            vec![at(0, 1, yellow), at(-4, 1, yellow), at(-9, 2, yellow)],
            -1.0,
            Vec3::new(0.125, 0.125, 0.0),
        ),
        (vec![at(0, 20, clear_water()), at(-9, 1, cyan)], -1.0, 0.98 * Vec3::new(lost, kept, kept)),
        (vec![mirror, at(0, 1, cyan)], 1.0, Vec3::new(lost, kept, kept)),
    ];
    validated(|renderer| {
        for (number, (boxes, way, expected)) in cases.into_iter().enumerate() {
            let scene = set_of(boxes.into_iter().chain([lamp])).scene();
            let camera = orthographic(point(0.1, 0.2, 5.0), DVec3::Z * way, 0.5);
            for &quality in Quality::ALL {
                let found = radiance(renderer, &scene, &camera, &overcast(0.0, quality, 1), 0.25);
                assert!(
                    found.abs_diff_eq(expected, 0.015),
                    "{found} for {expected} in case {number} at {quality:?}"
                );
            }
        }
    });
}

#[test]
fn glass_tints_the_shadows_of_the_sun_and_of_lamps() {
    let floor = ([-3, -1, -3], [3, 0, 3], grey());
    let roof = |height: i64, material| ([-50, height, -50], [50, height + 1, 50], material);
    let lamp = ([0, 60, 0], [1, 61, 1], glowing(4000.0));
    let [yellow, cyan] = [[1.0, 1.0, 0.0], [0.0, 1.0, 1.0]].map(pane);
    validated(|renderer| {
        for (has_sun, quality) in
            [(true, Quality::Low), (true, Quality::High), (false, Quality::Medium)]
        {
            let mut options = overcast(0.0, quality, 1);
            options.interior.as_mut().unwrap().light = Color::from_linear([f32::from(has_sun); 3]);
            let mut light = |roofs: &[SetBox]| {
                let boxes = [floor]
                    .into_iter()
                    .chain((!has_sun).then_some(lamp))
                    .chain(roofs.iter().copied());
                radiance(renderer, &set_of(boxes).scene(), &patch(0.5, 0.5), &options, 0.3)
            };
            let bare = light(&[]);
            let one = light(&[roof(9, yellow)]) / bare;
            let two = light(&[roof(9, yellow), roof(20, cyan)]) / bare;
            assert!(one.abs_diff_eq(Vec3::new(0.5, 0.5, 0.03), 0.02), "{one}");
            assert!(two.abs_diff_eq(Vec3::new(0.016, 0.25, 0.016), 0.02), "{two}");
            assert!(
                light(&[roof(9, yellow), roof(20, Some(paint([0.0; 3])))]).max_element() < 1e-3
            );
        }
    });
}

#[test]
fn clouds_shade_a_part_of_a_plain_and_drift() {
    let scene = set_of([([-9000, -128, -9000], [9000, 0, 9000], grey())]).scene();
    let camera = orthographic(point(0.0, 9.0, 0.0), DVec3::NEG_Y, 16_000.0);
    let mut options = options(64, 64, Lod::Auto);
    validated(|renderer| {
        let mut shaded = |has_shadows, time| {
            options.cloud_shadows = has_shadows;
            options.time = time;
            let colors = colors(&renderer.draw(&scene, &camera, &options).unwrap());
            Vec::from_iter(colors.iter().map(|it| it.x < 0.8 * ALBEDO))
        };
        let count = |pixels: &[bool]| pixels.iter().filter(|&&it| it).count();
        assert_eq!(count(&shaded(None, 0.0)), 0);
        let now = shaded(Some(true), 0.0);
        assert!((500..2000).contains(&count(&now)), "{}", count(&now));
        assert!(now != shaded(Some(true), 100.0));
    });
}
