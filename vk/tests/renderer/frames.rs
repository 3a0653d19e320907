//! Frames: how they add up, scale, and keep an even pace.

use budwood_octree::{MaterialId, Region, Shape, Snapshot, Store, Voxel};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::{
    Color, Material, Scene,
    render::{Camera, Lod, Options, Quality},
};
use glam::{DVec3, I64Vec3};

use crate::{light::on_a_floor, scenes::*, validated, validated_with};

pub(crate) fn frame(
    renderer: &mut Renderer,
    voxels: &Snapshot,
    camera: &Camera,
    options: &Options,
) -> Vec<u8> {
    let mut scene = scene(voxels);
    scene.palette = PALETTE.clone();
    renderer.draw_frame(&scene, camera, options, options.size).unwrap().to_vec()
}

/// One palette for all frames, as a world would have.
static PALETTE: std::sync::LazyLock<budwood_world::Palette> =
    std::sync::LazyLock::new(Default::default);

#[test]
fn frames_add_up_to_the_picture_of_as_many_samples() {
    let voxels = hills(96, I64Vec3::ZERO);
    let camera = perspective(point(-50.3, 40.7, -40.1), [1.0, -0.6, 1.0]);
    let mut options = options(75, 43, Lod::Auto);
    options.samples = 4;
    options.quality = Quality::High;
    let expected = validated(|renderer| renderer.draw(&scene(&voxels), &camera, &options).unwrap());
    validated_with(RendererOptions::default().with_batch_rays(1300), |renderer| {
        for count in 1..7 {
            let found = frame(renderer, &voxels, &camera, &options);
            assert_eq!(found == expected.rgba(), count >= 4);
            assert_eq!(renderer.stats().samples, count.min(4));
            assert_eq!(renderer.stats().rays, if count <= 4 { 75 * 43 } else { 0 });
        }
    });
}

#[test]
fn without_history_any_change_shows_whole_in_the_next_frame() {
    let mut world = saveable_hills(48);
    let mut camera = perspective(point(0.5, 60.5, 0.5), DVec3::NEG_Y);
    let mut options = options(32, 32, Lod::Auto);
    options.samples = 9;
    validated_with(RendererOptions::default().with_history(false), |renderer| {
        for change in 0..6 {
            let mut edit = world.edit().unwrap();
            match change {
                1 => edit.fill(&Shape::sphere([0, 30, 0], 4.0), MaterialId::from_u8(8)).unwrap(),
                2 => edit
                    .restyle(MaterialId::from_u8(8), Material::new(Color::from_srgb([0, 0, 255])))
                    .unwrap(),
                3 => camera = perspective(point(0.6, 60.5, 0.5), DVec3::NEG_Y),
                4 => options.set_time_of_day(8.0),
                // A picture in between uses the same film.
                5 => drop(renderer.draw(&scene(&on_a_floor(&[])), &camera, &options).unwrap()),
                _ => {}
            }
            edit.finish().unwrap();
            let scene = world.scene();
            let found =
                renderer.draw_frame(&scene, &camera, &options, options.size).unwrap().to_vec();
            assert_eq!(renderer.stats().samples, 1, "after change {change}");
            let mut single = options.clone();
            single.samples = 1;
            assert!(found == renderer.draw(&scene, &camera, &single).unwrap().rgba());
            for _ in 0..2 {
                renderer.draw_frame(&scene, &camera, &options, options.size).unwrap();
            }
            assert_eq!(renderer.stats().samples, 2);
        }
    });
}

#[test]
fn scaling_follows_the_spline_at_any_ratio() {
    let scene = scene(&hills(96, I64Vec3::ZERO));
    let camera = perspective(point(-50.3, 40.7, -40.1), [1.0, -0.4, 1.0]);
    let options = options(37, 23, Lod::Auto);
    // Catmull and Rom's, kept between the two values around it.
    let spline = |value: &dyn Fn(i64) -> f64, at: f64| {
        let [a, b, c, d] = [-1, 0, 1, 2].map(|step| value(at.floor() as i64 + step));
        let t = at - at.floor();
        let curve = b + 0.5
            * t
            * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
        curve.clamp(b.min(c), b.max(c))
    };
    validated(|renderer| {
        let picture = renderer.draw(&scene, &camera, &options).unwrap();
        for [width, height] in [[148, 92], [65, 99], [9, 4], [1, 1]] {
            let found = renderer.draw_frame(&scene, &camera, &options, [width, height]).unwrap();
            assert_eq!(found.len() as u32, 4 * width * height);
            for (index, &found) in (0..).zip(found) {
                let x = (f64::from(index / 4 % width) + 0.5) * 37.0 / f64::from(width) - 0.5;
                let y = (f64::from(index / 4 / width) + 0.5) * 23.0 / f64::from(height) - 0.5;
                let byte = |x: i64, y: i64| {
                    f64::from(
                        picture.rgba()[4 * (y.clamp(0, 22) * 37 + x.clamp(0, 36)) as usize
                            + index as usize % 4],
                    )
                };
                let expected = spline(&|y| spline(&|x| byte(x, y), x), y);
                assert!((f64::from(found) - expected).abs() < 0.6, "{found} for {expected}");
            }
        }
        let error = renderer.draw_frame(&scene, &camera, &options, [0, 9]).unwrap_err();
        assert!(error.to_string().contains("the frame is 0x9"), "{error}");
    });
}

/// Noise, which shares nothing, in a slab below height 0.
pub(crate) fn noise(region: Region, seed: u64) -> Vec<Voxel> {
    let hash = |index: u64| xxhash_rust::xxh3::xxh3_64_with_seed(&index.to_le_bytes(), seed) >> 62;
    (0..region.volume() as u64)
        .map(|i| Voxel::ground(MaterialId::from_u8(1 + hash(i) as u8)))
        .collect()
}

#[test]
fn finer_detail_comes_in_over_a_few_frames_and_is_kept() {
    let region = Region::new([-448, -16, -448], [448, 0, 448]).unwrap();
    let voxels = build(|edit| edit.write(region, &noise(region, 0)).unwrap());
    let camera = perspective(point(0.5, 300.5, 0.5), DVec3::NEG_Y);
    let [mut coarse, mut fine] = [(2, 16), (16, 400)].map(|(x, y)| options(x, y, Lod::Auto));
    coarse.quality = Quality::Low;
    fine.quality = Quality::Low;
    let (expected, whole) = validated(|renderer| {
        (frame(renderer, &voxels, &camera, &fine), renderer.stats().uploaded_bytes)
    });
    validated(|renderer| {
        frame(renderer, &voxels, &camera, &coarse);
        let mut found = Vec::new();
        let mut uploads = Vec::new();
        while uploads.is_empty() || renderer.stats().samples == 0 && uploads.len() < 20 {
            found = frame(renderer, &voxels, &camera, &fine);
            uploads.push(renderer.stats().uploaded_bytes);
        }
        assert!(
            found == expected && uploads.iter().all(|&bytes| bytes < whole * 3 / 4),
            "{uploads:?} of {whole}"
        );
        for options in [&coarse, &fine] {
            frame(renderer, &voxels, &camera, options);
            assert_eq!((renderer.stats().uploaded_bytes, renderer.stats().samples), (0, 1));
        }
    });
}

#[test]
fn garbage_is_dropped_inside_the_budget_with_no_frame_that_builds_everything() {
    const BUDGET: u64 = 6 << 20;
    let mut store = Store::new();
    let region = Region::new([-256, -16, -256], [256, 0, 256]).unwrap();
    let mut voxels = store.empty(Voxel::AIR);
    let mut write = |region, seed| {
        let mut edit = store.edit(&voxels).unwrap();
        edit.write(region, &noise(region, seed)).unwrap();
        voxels = edit.finish().unwrap();
        voxels.clone()
    };
    let camera = perspective(point(0.5, 30.5, 0.5), DVec3::NEG_Y);
    let options = options(16, 16, Lod::Off);
    let patch = Region::new([-64, -16, -64], [64, 0, 64]).unwrap();
    let settings = RendererOptions::default().with_memory_budget(BUDGET).with_history(false);
    validated_with(settings, |renderer| {
        frame(renderer, &write(region, 0), &camera, &options);
        let whole = renderer.stats().gpu_bytes;
        let mut last = 0;
        let mut renewals = 0;
        for seed in 1..70 {
            let voxels = write(patch, seed);
            let found = frame(renderer, &voxels, &camera, &options);
            let stats = renderer.stats();
            assert!(
                stats.gpu_bytes <= BUDGET && stats.uploaded_bytes < whole / 2,
                "{stats:?} of {whole}"
            );
            if stats.gpu_bytes < last {
                renewals += 1;
                assert!(found == validated(|fresh| frame(fresh, &voxels, &camera, &options)));
            }
            last = stats.gpu_bytes;
        }
        assert!(renewals >= 2, "{renewals}");
    });
}

#[test]
fn frames_go_on_while_kernels_are_compiled() {
    let voxels = on_a_floor(&[([4, 0, -2], [6, 5, 2], STONE)]);
    let camera = perspective(point(0.5, 3.5, 0.5), DVec3::X);
    let [mut low, medium] = [(); 2].map(|()| options(16, 16, Lod::Auto));
    low.quality = Quality::Low;
    let expected =
        validated(|renderer| [&low, &medium].map(|it| frame(renderer, &voxels, &camera, it)));
    let settings = RendererOptions::default().with_background_compiles(true).with_history(false);
    validated_with(settings, |renderer| {
        let blank = frame(renderer, &voxels, &camera, &low);
        assert!(blank.chunks(4).all(|pixel| pixel == &blank[..4] && pixel[2] > pixel[0]));
        for (options, [meanwhile, expected]) in
            [(&low, [&blank, &expected[0]]), (&medium, [&expected[0], &expected[1]])]
        {
            loop {
                let found = frame(renderer, &voxels, &camera, options);
                if renderer.stats().samples == 1 {
                    break assert!(found == *expected);
                }
                assert!(found == *meanwhile);
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
        }
        // A renderer may be dropped in the middle of it.
        low.quality = Quality::High;
        assert!(
            frame(renderer, &voxels, &camera, &low) == expected[1] && renderer.stats().samples == 0
        );
    });
}

#[test]
fn until_its_kernels_are_ready_smooth_ground_is_drawn_as_its_voxels() {
    let mut world = saveable_hills(48);
    let camera = perspective(point(0.5, 60.5, 0.5), DVec3::NEG_Y);
    let mut options = options(48, 48, Lod::Auto);
    options.quality = Quality::Low;
    let draw_until_ready = |renderer: &mut Renderer, scene: &Scene| {
        let mut frames = Vec::new();
        while frames.is_empty() || renderer.stats().samples == 0 {
            frames.push(
                renderer.draw_frame(scene, &camera, &options, options.size).unwrap().to_vec(),
            );
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        frames
    };
    validated_with(RendererOptions::default().with_background_compiles(true), |renderer| {
        let before = draw_until_ready(renderer, &world.scene()).pop().unwrap();
        let mut edit = world.edit().unwrap();
        edit.fill_smooth(&Shape::sphere([0, 30, 0], 7.3), MaterialId::from_u8(8)).unwrap();
        edit.finish().unwrap();
        let frames = draw_until_ready(renderer, &world.scene());
        let exact = renderer.draw(&world.scene(), &camera, &options).unwrap();
        assert!(frames.len() > 1 && frames.last().unwrap() == exact.rgba());

        // The red ball is there at once, and no cell around it has the magenta of an unknown id.
        let count = |rgba: &[u8], is: fn(&[u8]) -> bool| rgba.chunks(4).filter(|it| is(it)).count();
        let is_red = |pixel: &[u8]| pixel[0] / 2 > pixel[1] && pixel[0] / 2 > pixel[2];
        let red = count(exact.rgba(), is_red) as f64;
        assert!(count(&before, is_red) == 0 && red > 200.0);
        for frame in &frames {
            assert!((count(frame, is_red) as f64 / red - 1.0).abs() < 0.15);
            assert_eq!(count(frame, |pixel| pixel[0].min(pixel[2]) / 2 > pixel[1]), 0);
        }
    });
}

#[cfg(feature = "shaderc")]
#[test]
fn changed_shaders_take_effect_and_broken_ones_do_not() {
    use std::fs;

    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(budwood_shaders::source::HOME).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let path = folder.path().join("scale.comp");
    let source = fs::read_to_string(&path).unwrap();
    let voxels = on_a_floor(&[]);
    let camera = perspective(point(0.5, 9.5, 0.5), DVec3::X);
    validated(|renderer| {
        let mut reloaded = |text: &str| {
            fs::write(&path, text).unwrap();
            let result = renderer.reload_shaders_from(folder.path());
            assert!(!renderer.reload_shaders_from(folder.path()).unwrap());
            (result, frame(renderer, &voxels, &camera, &options(8, 8, Lod::Auto)))
        };
        let (changed, original) = reloaded(&source);
        assert!(!changed.unwrap());
        let (changed, inverted) = reloaded(&source.replace("= word_of(", "= ~word_of("));
        assert!(changed.unwrap() && inverted.iter().zip(&original).all(|(a, b)| *a == !b));
        let (broken, kept) = reloaded(&(source.clone() + "nonsense"));
        assert!(broken.unwrap_err().to_string().contains("scale.comp") && kept == inverted);
    });
}
