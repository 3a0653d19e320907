//! What is uploaded, what is kept, and what happens when that cannot be had.

use budwood_octree::{MaterialId, Region, Shape, Snapshot, Store, Voxel};
use budwood_vk::{Error, Renderer, RendererOptions};
use budwood_world::render::{Camera, Lod};
use glam::{DVec3, I64Vec3};

use crate::{scenes::*, validated, validated_with};

fn overhead() -> Camera {
    perspective(point(0.5, 60.5, 0.5), DVec3::NEG_Y)
}

/// The depth straight below [`overhead`], and the bytes that finding it uploaded.
fn look_down(renderer: &mut Renderer, snapshot: &Snapshot, lod: Lod) -> (f32, u64) {
    let depths = renderer.depths(&scene(snapshot), &overhead(), &options(65, 65, lod)).unwrap();
    (depths[depths.len() / 2], renderer.stats().uploaded_bytes)
}

#[test]
fn an_edit_uploads_only_its_path_across_a_collection() {
    let (region, voxels) = hill_voxels(512);
    for lod in [Lod::Off, Lod::Auto] {
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let mut edit = store.edit(&empty).unwrap();
        edit.write(region, &voxels).unwrap();
        let mut snapshot = edit.finish().unwrap();
        validated(|renderer| {
            assert!(look_down(renderer, &snapshot, lod).1 > 256 << 10);
            assert_eq!(look_down(renderer, &snapshot, lod).1, 0);
            for (height, collects) in [(27, false), (28, true), (29, true), (30, false)] {
                let older = snapshot.reader();
                let mut edit = store.edit(&snapshot).unwrap();
                edit.set([0, height, 0], STONE).unwrap();
                snapshot = edit.finish().unwrap();
                if collects {
                    store.collect().unwrap();
                    assert!(!older.same_keys(&snapshot.reader()));
                }
                let (depth, uploaded) = look_down(renderer, &snapshot, lod);
                assert_eq!(depth, 59.5 - height as f32);
                assert!((1..16 << 10).contains(&uploaded), "{uploaded} bytes");
            }
        });
    }
}

#[test]
fn saving_makes_nothing_start_over() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = saveable_hills(384);
    validated(|renderer| {
        assert!(look_down(renderer, &world.snapshot(), Lod::Off).1 > 64 << 10);
        world.save_as(folder.path().join("hills.bud")).unwrap();
        assert_eq!(look_down(renderer, &world.snapshot(), Lod::Off).1, 0);
        for height in 27..30 {
            let mut edit = world.edit().unwrap();
            edit.set([0, height, 0], MaterialId::from_u8(2)).unwrap();
            edit.finish().unwrap();
            world.save().unwrap();
            let (depth, uploaded) = look_down(renderer, &world.snapshot(), Lod::Off);
            assert_eq!(depth, 59.5 - height as f32);
            assert!((1..16 << 10).contains(&uploaded), "{uploaded} bytes");
        }
    });
}

#[test]
fn worlds_of_different_stores_are_not_confused() {
    let floors = [3, 5]
        .map(|top| build(|edit| edit.fill(&cuboid([-99, 0, -99], [99, top, 99]), STONE).unwrap()));
    validated(|renderer| {
        for (floor, depth) in floors.iter().zip([57.5, 55.5]).cycle().take(4) {
            assert_eq!(look_down(renderer, floor, Lod::Off).0, depth);
        }
    });
}

#[test]
fn level_of_detail_saves_memory_and_errs_by_about_a_pixel() {
    let snapshot = hills(512, I64Vec3::ZERO);
    let camera = perspective(point(0.5, 900.0, 200.5), [0.0, -1.0, -0.2]);
    let [(coarse, small), (fine, large)] = [Lod::Auto, Lod::Off].map(|lod| {
        validated(|renderer| {
            (
                renderer.depths(&scene(&snapshot), &camera, &options(160, 160, lod)).unwrap(),
                renderer.stats().gpu_bytes,
            )
        })
    });
    assert!(8 * small < large, "{small} bytes against {large}");
    // Occupied cells only ever grow, so nothing moves away and no hole opens.
    assert!(coarse.iter().zip(&fine).all(|(coarse, fine)| coarse <= fine));
    let pixel = 2.0 * 30f64.to_radians().tan() / 160.0;
    let fine = Vec::from_iter(fine.into_iter().map(f64::from));
    let wrong = share_wrong(&coarse, &fine, |depth| 2.0 * pixel * depth);
    assert!(wrong < 0.04, "{wrong}");
}

#[test]
fn a_budget_lowers_detail_or_is_an_error_and_detail_returns() {
    const BUDGET: u64 = 300 << 10;
    let large = hills(512, I64Vec3::ZERO);
    let small = hills(48, I64Vec3::ZERO);
    let camera = perspective(point(-40.5, 50.0, -30.5), [1.0, -0.8, 1.0]);
    let auto = options(320, 180, Lod::Auto);
    let off = options(320, 180, Lod::Off);
    validated_with(RendererOptions::default().with_memory_budget(BUDGET), |renderer| {
        let error = renderer.depths(&scene(&large), &camera, &off).unwrap_err();
        assert!(matches!(error, Error::OverBudget { budget: BUDGET }), "{error}");

        let found = renderer.depths(&scene(&large), &camera, &auto).unwrap();
        assert!(renderer.stats().gpu_bytes <= BUDGET && renderer.stats().detail_halvings > 0);
        assert!(
            share_wrong(&found, &cpu_depths(&large, &camera, &off), |depth| depth / 4.0) < 0.15
        );
        assert!(renderer.depths(&scene(&large), &camera, &auto).unwrap() == found);
        assert_eq!(renderer.stats().uploaded_bytes, 0);

        let found = renderer.depths(&scene(&small), &camera, &auto).unwrap();
        assert_eq!(renderer.stats().detail_halvings, 0);
        assert!(share_wrong(&found, &cpu_depths(&small, &camera, &off), exact) <= 1e-4);
    });
    let nothing = RendererOptions::default().with_memory_budget(0);
    let result =
        validated_with(nothing, |renderer| renderer.depths(&scene(&small), &camera, &auto));
    assert!(matches!(result, Err(Error::OverBudget { budget: 0 })));
}

#[test]
fn garbage_is_dropped_to_keep_within_a_budget() {
    const BUDGET: u64 = 128 << 10;
    let options = options(40, 40, Lod::Off);
    validated_with(RendererOptions::default().with_memory_budget(BUDGET), |renderer| {
        let mut uploaded = 0;
        for radius in 20..40 {
            let ball =
                build(|edit| edit.fill(&Shape::sphere([0, 0, 0], radius.into()), STONE).unwrap());
            let found = renderer.depths(&scene(&ball), &overhead(), &options).unwrap();
            assert!(share_wrong(&found, &cpu_depths(&ball, &overhead(), &options), exact) < 0.03);
            assert!(renderer.stats().gpu_bytes <= BUDGET);
            uploaded += renderer.stats().uploaded_bytes;
        }
        assert!(uploaded > 4 * BUDGET);
    });
}

#[test]
fn a_large_copy_is_dropped_once_it_has_long_been_unwanted() {
    // Noise, which shares nothing.
    let region = Region::new([0, -256, 0], [320, 0, 320]).unwrap();
    let hash = |index: u64| (index * index).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62;
    let noise =
        (0..region.volume() as u64).map(|i| Voxel::ground(MaterialId::from_u8(hash(i) as u8)));
    let large = build(|edit| edit.write(region, &Vec::from_iter(noise)).unwrap());
    let small = build(|edit| edit.set([0, 0, 0], STONE).unwrap());
    validated(|renderer| {
        // Nothing is deferred for a list of rays.
        hits_of(renderer, &large, &[overhead().ray([0.5, 0.5], [1, 1])]).unwrap();
        assert!(renderer.stats().uploaded_bytes > 17 << 20);
        let before = renderer.stats();
        for _ in 0..60 {
            assert_eq!(look_down(renderer, &small, Lod::Off).0, 59.5);
        }
        assert!(renderer.stats().gpu_bytes < 1 << 10);
        assert!(renderer.stats().allocated_bytes < before.allocated_bytes - before.gpu_bytes);
    });
}
