//! Shading, judged by where light can and cannot get.

use budwood_octree::{MaterialId, Point, Ray, Snapshot, Voxel};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::{
    Color, Material, World,
    render::{Background, Camera, Lod, Options, Picture, Projection},
};
use glam::{DVec3, I64Vec3, Vec3};

use crate::{scenes::*, validated, validated_with};

pub(crate) const SAND: Voxel = Voxel::ground(MaterialId::from_u8(4));
pub(crate) const BRICK: Voxel = Voxel::ground(MaterialId::from_u8(8));
const GLASS: Voxel = Voxel::open(MaterialId::from_u8(10));
pub(crate) const LAMP: Voxel = Voxel::ground(MaterialId::from_u8(13));

pub(crate) fn draw(
    renderer: &mut Renderer,
    snapshot: &Snapshot,
    camera: &Camera,
    options: &Options,
) -> Picture {
    renderer.draw(&scene(snapshot), camera, options).unwrap()
}

/// The linear colour of each pixel.
pub(crate) fn colors(picture: &Picture) -> Vec<Vec3> {
    picture.rgba().chunks(4).map(|p| Color::from_srgb([p[0], p[1], p[2]]).linear()).collect()
}

pub(crate) fn mean(picture: &Picture) -> Vec3 {
    colors(picture).iter().sum::<Vec3>() / picture.depth().len() as f32
}

/// Boxes on a wide floor of stone, whose top is at height 0.
pub(crate) fn on_a_floor(boxes: &[([i64; 3], [i64; 3], Voxel)]) -> Snapshot {
    build(|edit| {
        edit.fill(&cuboid([-300, -9, -300], [300, 0, 300]), STONE).unwrap();
        boxes.iter().for_each(|&(min, max, voxel)| edit.fill(&cuboid(min, max), voxel).unwrap());
    })
}

/// The mean colour of a small patch straight below a point.
fn below(renderer: &mut Renderer, snapshot: &Snapshot, eye: Point) -> Vec3 {
    mean(&draw(
        renderer,
        snapshot,
        &orthographic(eye, DVec3::NEG_Y, 2.0),
        &options(16, 16, Lod::Auto),
    ))
}

#[test]
fn a_shadow_falls_where_the_sun_is_hidden_and_clear_glass_casts_little() {
    let snapshot =
        on_a_floor(&[([-5, 60, -9], [14, 61, 6], STONE), ([-40, 60, -40], [-20, 61, -20], GLASS)]);
    let camera = orthographic(point(0.1, 50.0, 0.2), DVec3::NEG_Y, 200.0);
    let mut options = options(400, 400, Lod::Auto);
    validated(|renderer| {
        for sun in [DVec3::new(0.7, 1.0, 0.2), DVec3::new(-0.3, 1.0, -0.9)] {
            options.sun = sun;
            let colors = colors(&draw(renderer, &snapshot, &camera, &options));
            let brightest = colors.iter().fold(0f32, |most, color| most.max(color.x));
            let mut shaded = 0;
            for (ray, color) in pixel_rays(&camera, options.size).zip(colors) {
                // Where the way to the sun passes the slab, and how far that is outside its edge.
                let passing = ray.at(50.0) - Point::default() + sun * 60.5;
                let outside = ((passing.x - 4.5).abs() - 9.5).max((passing.z + 1.5).abs() - 7.5);
                shaded += usize::from(color.x < 0.6 * brightest);
                assert!(
                    outside.abs() < 1.0 || (outside < 0.0) == (color.x < 0.6 * brightest),
                    "{passing}"
                );
            }
            assert!(
                (1000..1400).contains(&shaded),
                "{shaded} pixels of a quarter voxel are in shadow"
            );
        }
    });
}

#[test]
fn a_sunlit_floor_has_the_colour_of_its_palette() {
    validated(|renderer| {
        let mut world = World::new();
        for srgb in [[200, 40, 30], [30, 160, 60], [40, 70, 210], [128, 128, 128], [20, 20, 25]] {
            let mut edit = world.edit().unwrap();
            let id = edit.add_material(Material::new(Color::from_srgb(srgb))).unwrap();
            edit.fill(&cuboid([-50, -1, -50], [50, 0, 50]), id).unwrap();
            edit.finish().unwrap();
            let camera = perspective(point(0.0, 30.0, 0.0), DVec3::NEG_Y);
            let picture = renderer.draw(&world.scene(), &camera, &options(32, 32, Lod::Auto));
            let found = Color::from_linear(mean(&picture.unwrap())).to_srgb();
            assert!((0..3).all(|i| found[i].abs_diff(srgb[i]) <= 6), "{found:?} for {srgb:?}");
        }
        // With a palette that lacks the floor's material, it is magenta.
        let unknown = below(renderer, &world.snapshot(), point(0.0, 30.0, 0.0));
        assert!(unknown.x > 0.8 && unknown.y < 0.05 && unknown.z > 0.8, "{unknown}");
    });
}

#[test]
fn the_less_sky_a_place_sees_the_darker_it_is() {
    let walled = |height| {
        on_a_floor(&[
            ([-6, 0, -6], [6, height, 6], STONE),
            ([-3, 0, -3], [3, height.min(20), 3], Voxel::AIR),
        ])
    };
    // The sun is on the horizon, so that it adds nothing to a floor.
    let camera = orthographic(point(0.0, 0.5, 0.0), DVec3::NEG_Y, 2.0);
    let mut options = options(16, 16, Lod::Off);
    options.sun = DVec3::X;
    let [open, yard, room] = validated(|renderer| {
        [0, 3, 30].map(|height| mean(&draw(renderer, &walled(height), &camera, &options)).y)
    });
    assert!(yard < 0.85 * open && room < 0.6 * yard, "{open}, {yard}, {room}");
}

#[test]
fn a_crease_is_darker_than_the_face_beside_it_wherever_bricks_end() {
    validated(|renderer| {
        for at in 0..4 {
            let snapshot = on_a_floor(&[([at, 0, at], [at + 1, 1, at + 1], STONE)]);
            let mut options = options(8, 8, Lod::Off);
            options.sun = DVec3::Y;
            for side in [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z] {
                let [near, far] = [0.6, 1.4].map(|gap| {
                    let camera =
                        orthographic(Point::center_of([at, 3, at]) + side * gap, DVec3::NEG_Y, 0.1);
                    mean(&draw(renderer, &snapshot, &camera, &options)).y
                });
                assert!(near < 0.88 * far, "{near} and {far} beside {at} towards {side}");
            }
        }
    });
}

#[test]
fn a_lamp_glows_in_the_dark_and_exposure_doubles_light() {
    let snapshot = on_a_floor(&[([0, -1, 0], [9, 0, 9], LAMP)]);
    let mut options = options(16, 16, Lod::Auto);
    validated(|renderer| {
        let mut look = |x, options: &Options| {
            mean(&draw(
                renderer,
                &snapshot,
                &orthographic(point(x, 5.0, 4.0), DVec3::NEG_Y, 4.0),
                options,
            ))
            .y
        };
        let day = look(-99.0, &options);
        options.exposure = 1.0;
        assert!((look(-99.0, &options) / day - 2.0).abs() < 0.05);
        options.exposure = 0.0;
        options.sun = DVec3::NEG_Y;
        assert!(look(-99.0, &options) < day / 10.0 && look(4.0, &options) > 0.6);
    });
}

#[test]
fn ground_shows_through_glass_and_shallow_water_but_not_deep() {
    validated(|renderer| {
        let mut contrast = |medium, depth| {
            let [sand, brick] = [SAND, BRICK].map(|bed| {
                let snapshot = on_a_floor(&[
                    ([-9, -1, -9], [9, 0, 9], bed),
                    ([-9, 0, -9], [9, depth, 9], medium),
                ]);
                below(renderer, &snapshot, point(0.0, 200.0, 0.0)).y
            });
            sand - brick
        };
        let bare = contrast(Voxel::AIR, 1);
        let [glass, shallow, deep] = [(GLASS, 1), (WATER, 1), (WATER, 100)]
            .map(|(medium, depth)| contrast(medium, depth) / bare);
        assert!(
            (0.5..0.9).contains(&glass) && (0.3..0.8).contains(&shallow) && deep.abs() < 0.01,
            "{glass}, {shallow}, {deep}"
        );
    });
}

#[test]
fn a_lake_mirrors_what_stands_beyond_it() {
    let lake = ([-300, 0, -300], [300, 90, 300], WATER);
    let scenes = [BRICK, Voxel::AIR]
        .map(|wall| on_a_floor(&[lake, ([-40, 90, -201], [40, 140, -200], wall)]));
    let [inside, beneath, beside] = validated(|renderer| {
        // From 10 above the water, the image of the wall reaches from 10 to 60 below the eye.
        [[0.0, -50.0, -200.0], [0.0, -72.0, -200.0], [55.0, -50.0, -200.0]].map(|direction| {
            let narrow = Projection::Perspective { fov_degrees: 0.5 };
            let camera = looking(point(0.0, 100.0, 0.0), direction, narrow);
            let [with, without] = scenes
                .each_ref()
                .map(|scene| mean(&draw(renderer, scene, &camera, &options(16, 16, Lod::Auto))));
            with - without
        })
    });
    assert!(inside.z < -0.1 && inside.x > inside.z + 0.1, "{inside}");
    // The wall also hides a little of the sky that lights the water.
    assert!(beneath.abs().max(beside.abs()).max_element() < 0.005, "{beneath}, {beside}");
}

#[test]
fn haze_reaches_the_colour_of_the_sky_at_its_distance() {
    let camera = perspective(point(0.0, 9.0, 0.0), [1.0, -0.1, 0.2]);
    let mut options = options(120, 200, Lod::Off);
    options.haze = 150.0;
    let [floor, sky] = validated(|renderer| {
        [on_a_floor(&[]), build(|_| ())].map(|s| draw(renderer, &s, &camera, &options))
    });
    let mut near = 0;
    let mut beyond = 0;
    for ((floor, sky), &depth) in colors(&floor).into_iter().zip(colors(&sky)).zip(floor.depth()) {
        let difference = (floor - sky).abs().max_element();
        assert!(depth < 180.0 || difference < 0.02, "{difference} at {depth}");
        assert!(depth > 60.0 || difference > 0.1, "{difference} at {depth}");
        near += usize::from(depth < 60.0);
        beyond += usize::from((180.0..999.0).contains(&depth));
    }
    assert!(near > 100 && beyond > 100);
}

#[test]
fn a_transparent_background_is_clear_exactly_where_nothing_is_hit() {
    let camera = perspective(point(-90.3, 60.7, -80.1), [1.0, -0.5, 1.0]);
    let mut options = options(120, 70, Lod::Auto);
    let snapshot = hills(96, I64Vec3::ZERO);
    validated(|renderer| {
        assert!(
            draw(renderer, &snapshot, &camera, &options)
                .rgba()
                .chunks(4)
                .all(|pixel| pixel[3] == 255)
        );
        options.background = Background::Transparent;
        let picture = draw(renderer, &snapshot, &camera, &options);
        for (pixel, depth) in picture.rgba().chunks(4).zip(picture.depth()) {
            assert!(if depth.is_finite() { pixel[3] == 255 } else { pixel == [0; 4] });
        }
        assert!((0.1..0.9).contains(&share_finite(picture.depth())));
    });
}

#[test]
fn a_picture_is_the_same_far_away_and_in_any_number_of_batches() {
    let picture_at = |offset: i64, batch_rays| {
        let offset = I64Vec3::new(offset, -offset, offset);
        let camera = perspective(Point::new(offset, [-30.3, 40.7, -50.1]), [1.0, -0.6, 1.0]);
        let snapshot = hills(192, offset);
        assert!(
            snapshot
                .reader()
                .cast(&Ray::new(camera.eye(), camera.forward()).unwrap())
                .unwrap()
                .is_some()
        );
        validated_with(RendererOptions::default().with_batch_rays(batch_rays), |renderer| {
            draw(renderer, &snapshot, &camera, &options(203, 115, Lod::Auto))
        })
    };
    let expected = picture_at(0, u32::MAX);
    for (offset, batch_rays) in [(1 << 59, u32::MAX), (3 << 16, 5000), (0, 1)] {
        assert!(
            picture_at(offset, batch_rays) == expected,
            "at {offset} in batches of {batch_rays}"
        );
    }
}
