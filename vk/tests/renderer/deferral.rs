//! What no ray reaches stays off the device, and what one does reach is there.

use budwood_octree::{MaterialId, Ray, Region, Shape, Snapshot, Store, Voxel};
use budwood_vk::Renderer;
use budwood_world::render::{Camera, Lod, Options, Picture, Projection, Quality};
use budwood_world::{Color, Hint, Material, Scene, World};
use glam::DVec3;

use crate::frames::{frame, noise};
use crate::light::{BRICK, LAMP, colors};
use crate::{scenes::*, validated};

/// The picture of a renderer that has all of the scene already, and the bytes which that takes.
fn with_everything(scene: &Scene, camera: &Camera, options: &Options) -> (Picture, u64) {
    validated(|renderer| {
        renderer.cast(scene, &[Ray::new(camera.eye(), DVec3::Y).unwrap()]).unwrap();
        let bytes = renderer.stats().gpu_bytes;
        (renderer.draw(scene, camera, options).unwrap(), bytes)
    })
}

/// Checks that a still is exact, and that frames come to be. Gives the share of the scene that the still took.
fn assert_exact(scene: &Scene, camera: &Camera, options: &Options) -> (Picture, f64) {
    let (expected, whole) = with_everything(scene, camera, options);
    let bytes = validated(|renderer| {
        assert!(renderer.draw(scene, camera, options).unwrap() == expected);
        renderer.stats().gpu_bytes
    });
    validated(|renderer| {
        let is_finished = |renderer: &mut Renderer| {
            // A game picks between its frames.
            renderer.cast(scene, &[Ray::new(camera.eye(), DVec3::Y).unwrap().within(1.0)]).unwrap();
            let rgba = renderer.draw_frame(scene, camera, options, options.size).unwrap().to_vec();
            (renderer.stats().samples == options.samples).then_some(rgba)
        };
        let last = (0..20).find_map(|_| is_finished(renderer));
        assert!(last.unwrap() == expected.rgba());
    });
    (expected, bytes as f64 / whole as f64)
}

fn exactly(size: u32, quality: Quality) -> Options {
    let mut options = options(size, size, Lod::Off);
    options.quality = quality;
    options.samples = 2;
    options
}

#[test]
fn buried_ground_stays_off_the_device() {
    let region = Region::new([-128, -256, -128], [128, 0, 128]).unwrap();
    let scene = scene(&build(|edit| edit.write(region, &noise(region, 1)).unwrap()));
    let above = perspective(point(0.3, 90.7, 0.1), DVec3::NEG_Y);
    let (_, share) = assert_exact(&scene, &above, &exactly(32, Quality::High));
    assert!(share < 0.35, "{share}");
    // No guess builds what is around an eye in the ground.
    let inside = perspective(point(0.3, -100.7, 0.1), DVec3::X);
    assert_exact(&scene, &inside, &exactly(4, Quality::Low));
}

#[test]
fn what_is_out_of_sight_stays_off_the_device() {
    let region = Region::new([-640, -3, -640], [640, 0, 640]).unwrap();
    let scene = scene(&build(|edit| edit.write(region, &noise(region, 2)).unwrap()));
    let camera = perspective(point(0.3, 9.7, 0.1), [1.0, -0.3, 0.2]);
    let mut options = exactly(256, Quality::Medium);
    options.sun = DVec3::Y;
    let (_, share) = assert_exact(&scene, &camera, &options);
    assert!(share < 0.5, "{share}");
}

#[test]
fn pixels_that_are_tried_again_leave_no_trace_in_a_still_or_in_its_count_of_rays() {
    // The paths that leave the pillars in sight hit those that are not.
    let region = Region::new([-320, -40, -320], [320, 0, 320]).unwrap();
    let scene = scene(&build(|edit| {
        edit.write(region, &noise(region, 3)).unwrap();
        for pillar in 0..400 {
            let x = pillar % 20 * 31 - 300;
            let z = pillar / 20 * 31 - 300;
            edit.fill(&cuboid([x, 0, z], [x + 3, 20 + pillar % 37, z + 3]), BRICK).unwrap();
        }
    }));
    let camera = perspective(point(0.3, 9.7, 0.1), [1.0, -0.3, 0.2]);
    for quality in [Quality::Low, Quality::Medium] {
        let mut options = options(237, 151, Lod::Off);
        options.quality = quality;
        options.samples = 2;
        options.sun = DVec3::Y;
        let (expected, whole) = with_everything(&scene, &camera, &options);
        validated(|renderer| {
            assert!(renderer.draw(&scene, &camera, &options).unwrap() == expected);
            let stats = renderer.stats();
            assert!(stats.rays == 2 * 237 * 151, "{stats:?}");
            assert!(stats.gpu_bytes < whole / 2, "{stats:?} of {whole}");
        });
    }
}

#[test]
fn daylight_comes_through_a_fine_grating_far_behind_the_eye() {
    // The eye looks at the closed end of a hall, whose other end has bars so far apart.
    let brightness = |spacing: usize| {
        let voxels = build(|edit| {
            edit.fill(&cuboid([-404, -404, -4], [404, 404, 400]), STONE).unwrap();
            edit.fill(&cuboid([-400, -400, 0], [400, 400, 400]), Voxel::AIR).unwrap();
            for x in (-400..400).step_by(spacing) {
                edit.fill(&cuboid([x, -400, 399], [x + 1, 400, 400]), STONE).unwrap();
            }
        });
        let camera = perspective(point(0.3, 0.2, 20.0), DVec3::NEG_Z);
        let mut options = exactly(32, Quality::Medium);
        options.sun = DVec3::new(0.0, 1.0, -1.0);
        let scene = scene(&voxels);
        let picture = validated(|renderer| renderer.draw(&scene, &camera, &options).unwrap());
        assert!(picture == with_everything(&scene, &camera, &options).0);
        colors(&picture).iter().map(|it| it.element_sum()).sum::<f32>()
    };
    let [shut, barred, open] = [1, 4, 800].map(brightness);
    // Bars leave three quarters of the end open, and less to rays that come in aslant.
    let share = (barred - shut) / (open - shut);
    assert!(shut < open / 10.0 && (0.5..0.8).contains(&share), "{shut} {barred} {open}");
}

#[test]
fn a_mirror_shows_what_is_far_behind_the_eye() {
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    let polished = Hint::Metal { metalness: 1.0, roughness: 0.0 };
    let mirror =
        edit.add_material(Material::new(Color::from_srgb([255; 3])).with_hint(polished)).unwrap();
    edit.fill(&cuboid([-99, -99, -1], [99, 99, 0]), mirror).unwrap();
    // Stripes, which a coarser copy would not have, and a smooth ball.
    for x in (-300..300).step_by(14) {
        edit.fill(&cuboid([x, -300, 2001], [x + 7, 0, 2002]), LAMP.material().unwrap()).unwrap();
    }
    edit.fill_smooth(&Shape::sphere([0, 100, 1500], 30.0), MaterialId::from_u8(13)).unwrap();
    edit.finish().unwrap();
    let narrow = Projection::Perspective { fov_degrees: 10.0 };
    let camera = looking(point(0.3, 0.2, 20.0), DVec3::NEG_Z, narrow);
    let mut options = exactly(128, Quality::Medium);
    options.sun = DVec3::NEG_Y;
    let (picture, _) = assert_exact(&world.scene(), &camera, &options);
    let lit = |rows: std::ops::Range<usize>| {
        let pixels = &colors(&picture)[128 * rows.start..128 * rows.end];
        pixels.iter().filter(|it| it.x > 0.5).count() as f64 / pixels.len() as f64
    };
    // A ball of 30 voxels at 1,520 is 14.4 pixels in radius.
    let ball = lit(0..60) * 128.0 * 60.0 / (std::f64::consts::PI * 14.4 * 14.4);
    assert!((0.45..0.7).contains(&lit(70..128)) && (0.9..1.15).contains(&ball), "{ball}");
}

#[test]
fn a_shadow_falls_from_far_out_of_sight() {
    // The eye is far above the floor, so no guess at where shadows fall holds this lattice.
    let voxels = build(|edit| {
        edit.fill(&cuboid([-99, -9001, -99], [99, -9000, 99]), STONE).unwrap();
        for z in (-99..99).step_by(10) {
            edit.fill(&cuboid([4901, -4000, z], [5101, -3999, z + 5]), BRICK).unwrap();
        }
    });
    let camera = orthographic(point(0.0, 0.0, 0.0), DVec3::NEG_Y, 60.0);
    let mut options = exactly(60, Quality::Low);
    options.samples = 1;
    options.sun = DVec3::new(1.0, 1.0, 0.0);
    let (picture, _) = assert_exact(&scene(&voxels), &camera, &options);
    let reds = Vec::from_iter(colors(&picture).iter().map(|it| it.x));
    let brightest = reds.iter().fold(0f32, |most, &it| most.max(it));
    assert_eq!(reds.iter().filter(|&&it| it < 0.6 * brightest).count(), 60 * 30);
}

#[test]
fn ground_that_an_edit_lays_bare_has_its_own_colours_in_the_next_frame() {
    let region = Region::new([-128, -192, -128], [128, 0, 128]).unwrap();
    let mut store = Store::new();
    let mut change = |voxels: Option<&Snapshot>| {
        let start = voxels.cloned().unwrap_or_else(|| store.empty(Voxel::AIR));
        let mut edit = store.edit(&start).unwrap();
        match voxels {
            None => edit.write(region, &noise(region, 3)).unwrap(),
            // Whole chunks go, so those beside the pit do not change.
            Some(_) => edit.fill(&cuboid([0, -128, 0], [64, 0, 64]), Voxel::AIR).unwrap(),
        }
        edit.finish().unwrap()
    };
    let whole = change(None);
    let dug = change(Some(&whole));
    let camera = perspective(point(32.3, 9.7, 32.1), DVec3::NEG_Y);
    let mut options = exactly(64, Quality::Low);
    options.samples = 1;
    let (expected, _) = with_everything(&scene(&dug), &camera, &options);
    validated(|renderer| {
        frame(renderer, &whole, &camera, &options);
        assert!(frame(renderer, &dug, &camera, &options) == expected.rgba());
        assert_eq!(renderer.stats().samples, 1);
    });
}
