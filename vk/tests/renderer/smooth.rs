//! Smooth ground, on the device and on the CPU.

use budwood_generators::Smooth;
use budwood_mesh::{Mesh, extract};
use budwood_octree::conformance::{self, intersect_triangle, sculpture};
use budwood_octree::{Field, Point, Ray, Region, Shape, Snapshot, Store, Voxel};
use budwood_vk::{Error, Renderer, RendererOptions};
use budwood_world::World;
use budwood_world::render::{Camera, Lod, Options, Picture};
use glam::{DQuat, DVec3, I64Vec3};

use crate::{scenes::*, validated, validated_with};

/// The picture of each caster.
fn pictures(
    renderer: &mut Renderer,
    snapshot: &Snapshot,
    camera: &Camera,
    options: &Options,
) -> [Picture; 2] {
    [
        renderer.draw(&scene(snapshot), camera, options).unwrap(),
        budwood_render::draw(&scene(snapshot), camera, options).unwrap(),
    ]
}

fn greens(picture: &Picture) -> Vec<u8> {
    picture.rgba().chunks(4).map(|pixel| pixel[1]).collect()
}

/// The ground where `distance` is negative, within `half` of the origin.
fn solid(half: [i64; 3], distance: impl Fn(DVec3) -> f64 + Sync) -> Snapshot {
    let bounds = Region::new(-I64Vec3::from(half), half).unwrap();
    build(|edit| edit.fill_smooth(&Field::new([0; 3], bounds, distance), STONE).unwrap())
}

/// At the sculpture: from two sides, from its cave, from under its pond, and from a plane that
/// cuts through it.
fn cameras(offset: I64Vec3) -> [Camera; 5] {
    let at = |x, y, z| Point::new(offset, [x, y, z]);
    [
        perspective(at(-30.3, 17.7, 25.1), [1.0, -0.6, -0.8]),
        orthographic(at(400.3, 210.1, 100.7), [-4.0, -2.1, -1.0], 44.0),
        perspective(at(-5.3, 4.1, 1.2), [1.0, -0.2, -0.3]),
        perspective(at(-20.5, -4.6, 7.5), [1.0, -0.1, 0.8]),
        orthographic(at(0.3, 2.1, -1.7), [0.1, -0.2, -1.0], 40.0),
    ]
}

/// The depths of a mesh, by testing each pixel's ray against every triangle.
fn depths_of_mesh(mesh: &Mesh, camera: &Camera, options: &Options) -> Vec<f64> {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| mesh.positions[vertex as usize]);
    let triangles = Vec::from_iter(mesh.triangles.iter().map(corners));
    let depth = |ray: Ray| {
        let origin = ray.origin() - Point::from(mesh.origin);
        let pierced =
            triangles.iter().filter_map(|&it| intersect_triangle(origin, ray.direction(), it));
        match pierced.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
            Some(first) if first.is_from_behind => 0.0,
            first => first.map_or(f64::INFINITY, |first| first.distance),
        }
    };
    pixel_rays(camera, options.size).map(depth).collect()
}

#[test]
fn passes_the_conformance_suite() {
    validated(|renderer| {
        conformance::run_smooth(|snapshot, rays| hits_of(renderer, snapshot, rays).unwrap())
    });
}

#[test]
fn both_casters_see_the_exported_mesh() {
    let check = |renderer: &mut Renderer, snapshot: &Snapshot, mesh: &Mesh, camera: &Camera| {
        let options = options(60, 50, Lod::Auto);
        let expected = depths_of_mesh(mesh, camera, &options);
        for picture in pictures(renderer, snapshot, camera, &options) {
            let wrong = share_wrong(picture.depth(), &expected, |_| 0.02);
            assert!(wrong <= 1e-3, "{wrong} of the pixels are wrong from {camera:?}");
            assert!(share_finite(picture.depth()) > 0.3);
        }
    };
    validated(|renderer| {
        let scene = sculpture(I64Vec3::ZERO);
        let around = Region::new([-32; 3], [32; 3]).unwrap();
        let mut exported = budwood_mesh::Options::default();
        let [outside, parallel, cave, pond, section] = cameras(I64Vec3::ZERO);
        let repaired = extract(&scene, around, &exported).unwrap();
        exported.unrepaired = true;
        let mesh = extract(&scene, around, &exported).unwrap();
        let [found, expected] =
            [&repaired, &mesh].map(|it| depths_of_mesh(it, &outside, &options(60, 50, Lod::Auto)));
        let found = Vec::from_iter(found.into_iter().map(|it| it as f32));
        assert!(share_wrong(&found, &expected, |_| 0.05) < 0.005, "the repairs are few");
        [outside, parallel, cave].iter().for_each(|camera| check(renderer, &scene, &mesh, camera));
        exported.ground_only = true;
        let mesh = extract(&scene, around, &exported).unwrap();
        [pond, section].iter().for_each(|camera| check(renderer, &scene, &mesh, camera));
    });
}

#[test]
fn pictures_have_the_same_bits_anywhere_in_the_range() {
    let options = options(160, 120, Lod::Auto);
    validated(|renderer| {
        let mut seen_at = |offset| {
            let scene = sculpture(offset);
            cameras(offset).map(|camera| pictures(renderer, &scene, &camera, &options))
        };
        assert!(seen_at(I64Vec3::new(1 << 59, -(1 << 59), 1 << 59)) == seen_at(I64Vec3::ZERO));
    });
}

#[test]
fn a_generated_landscape_has_the_depths_of_the_cpu_with_and_without_beams() {
    let mut world = World::generated(Smooth::new(1)).unwrap();
    let mut options = options(240, 135, Lod::Off);
    options.view_distance = Some(330.0);
    let camera = world.camera(&Default::default(), options.size).unwrap();
    world.generate_view(&camera, &mut options).unwrap();
    let snapshot = world.snapshot();
    let [with, without] = [true, false].map(|beams| {
        validated_with(RendererOptions::default().with_beams(beams), |renderer| {
            renderer.depths(&scene(&snapshot), &camera, &options).unwrap()
        })
    });
    assert!(with == without && share_finite(&with) > 0.2);
    assert!(share_wrong(&with, &cpu_depths(&snapshot, &camera, &options), |_| 0.02) <= 1e-3);
}

#[test]
fn a_slope_is_lit_evenly_at_every_level_of_detail() {
    validated(|renderer| {
        for normal in [[0.07, 1.0, 0.03], [0.5, 1.0, -0.4]].map(|it| DVec3::from(it).normalize()) {
            let slope = solid([200, 200, 200], |point| point.dot(normal) - 0.3);
            // Triangles, voxels, and cubes of four voxels.
            let low = [0.3, 0.5, -1.0];
            for (pixels, sun) in [(200, [-1.0, 0.75, 0.0]), (24, low), (9, low)] {
                let camera = orthographic(point(30.0, 300.0, 20.0), [-0.1, -1.0, -0.07], 160.0);
                let mut options = options(pixels, pixels, Lod::Auto);
                options.sun = sun.into();
                let lit = pictures(renderer, &slope, &camera, &options).map(|it| greens(&it));
                options.sun = DVec3::new(-normal.x, 0.05 * (1.0 - normal.y), -normal.z);
                let unlit = pictures(renderer, &slope, &camera, &options).map(|it| greens(&it));
                for (lit, unlit) in lit.iter().zip(unlit) {
                    let darkest = lit.iter().min().unwrap();
                    let brightest = lit.iter().max().unwrap();
                    // One sample of bounced light has a little noise.
                    assert!(
                        brightest - darkest <= 6,
                        "{normal}, {pixels}: {darkest} to {brightest}"
                    );
                    assert!(darkest > unlit.iter().max().unwrap(), "it is all in shadow");
                }
            }
        }
    });
}

#[test]
fn curves_are_shaded_smoothly_and_creases_sharply() {
    let ball = solid([16; 3], |point| point.length() - 12.3);
    let turn = DQuat::from_xyzw(0.2, 0.35, 0.1, 0.9).normalize();
    let cube = solid([24; 3], |point| (turn * point).abs().max_element() - 11.2);
    let camera = |height| orthographic(point(4.0, 40.0, 30.0), [-4.0, -40.0, -30.0], height);
    let mut options = options(200, 200, Lod::Auto);
    options.set_sun(10.0, 35.0);
    validated(|renderer| {
        for picture in pictures(renderer, &ball, &camera(14.0), &options) {
            let greens = greens(&picture);
            let steps = greens.chunks(200).flat_map(|row| row.windows(2));
            assert!(steps.map(|pair| pair[0].abs_diff(pair[1])).max().unwrap() <= 2);
            assert!(greens.iter().max().unwrap() - greens.iter().min().unwrap() > 20);
        }
        // Three faces show, and next to no pixel has a shade between theirs.
        for picture in pictures(renderer, &cube, &camera(19.0), &options) {
            let mut left = greens(&picture);
            let mut depths = picture.depth().iter();
            left.retain(|_| depths.next().unwrap().is_finite());
            for _ in 0..3 {
                left.sort_unstable();
                let commonest = left.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).unwrap();
                assert!(commonest.len() > 500);
                let shade = commonest[0];
                left.retain(|green| green.abs_diff(shade) > 2);
            }
            assert!(left.len() < 40, "{} pixels lie between the faces", left.len());
        }
    });
}

#[test]
fn an_edit_uploads_only_the_triangles_near_it_across_a_collection() {
    let mut store = Store::new();
    let mut snapshot = store.empty(Voxel::AIR);
    let change = |store: &mut Store, snapshot: &mut Snapshot, ball: Shape, voxel| {
        let mut edit = store.edit(snapshot).unwrap();
        edit.fill_smooth(&Field::of(&ball).unwrap(), voxel).unwrap();
        *snapshot = edit.finish().unwrap();
    };
    change(&mut store, &mut snapshot, Shape::sphere([0, -84, 0], 100.2), STONE);
    let camera = perspective(point(8.5, 40.5, 7.5), DVec3::NEG_Y);
    let options = options(150, 150, Lod::Off);
    validated(|renderer| {
        let mut uploaded = |snapshot: &Snapshot| {
            let found = renderer.depths(&scene(snapshot), &camera, &options).unwrap();
            assert_eq!(share_wrong(&found, &cpu_depths(snapshot, &camera, &options), exact), 0.0);
            renderer.stats().uploaded_bytes
        };
        let whole = uploaded(&snapshot);
        assert_eq!(uploaded(&snapshot), 0);
        // These move triangles in tiles whose own voxels and crossings stay as they are.
        for (x, collects) in [(2.2, false), (13.7, true), (-2.4, true), (18.3, false)] {
            change(&mut store, &mut snapshot, Shape::sphere(point(x, 15.0, 8.0), 1.9), Voxel::AIR);
            if collects {
                store.collect().unwrap();
            }
            let bytes = uploaded(&snapshot);
            assert!((1..whole / 40).contains(&bytes), "{bytes} of {whole} bytes");
        }
    });
}

#[test]
fn a_budget_trades_triangles_for_cubes_or_is_an_error() {
    const BUDGET: u64 = 1 << 20;
    let ball = solid([64; 3], |point| point.length() - 60.3);
    let camera = perspective(point(20.5, 90.0, 80.5), [-0.2, -0.9, -0.8]);
    let auto = options(160, 120, Lod::Auto);
    let off = options(160, 120, Lod::Off);
    validated_with(RendererOptions::default().with_memory_budget(BUDGET), |renderer| {
        assert!(matches!(
            renderer.depths(&scene(&ball), &camera, &off),
            Err(Error::OverBudget { .. })
        ));
        let found = renderer.depths(&scene(&ball), &camera, &auto).unwrap();
        assert!(renderer.stats().gpu_bytes <= BUDGET && renderer.stats().detail_halvings > 0);
        assert!(share_wrong(&found, &cpu_depths(&ball, &camera, &off), |_| 8.0) < 0.05);
    });
}

#[test]
fn a_ray_skims_smooth_ground_for_any_number_of_steps() {
    let road = solid([6000, 3, 3], |point| (point.y - 0.2).min(5990.3 - point.x));
    let ray = |lane| Ray::new(point(-5999.0 + 700.0 * lane, 0.3, 0.1 * lane), DVec3::X).unwrap();
    let rays = Vec::from_iter((0..8).map(f64::from).map(ray));
    for (lane, hit) in (0..).zip(validated(|renderer| hits_of(renderer, &road, &rays).unwrap())) {
        let expected = 11_989.3 - 700.0 * f64::from(lane);
        assert!((hit.unwrap().distance - expected).abs() < 0.01, "{hit:?}");
    }
}

#[test]
fn a_smooth_crater_in_a_box_2_to_the_50_wide_takes_little_memory() {
    let half = 1 << 49;
    let center = Point::new([-77, 5, 1 << 40], [0.3, 0.4, 0.1]);
    let snapshot = build(|edit| {
        edit.fill(&cuboid([-half + 3, -half, -half + 1], [half, 1, half - 5]), STONE).unwrap();
        edit.fill_smooth(&Field::of(&Shape::sphere(center, 20.0)).unwrap(), Voxel::AIR).unwrap();
    });
    let camera = perspective(center, DVec3::NEG_Y);
    let options = options(40, 40, Lod::Auto);
    validated(|renderer| {
        let depths = renderer.depths(&scene(&snapshot), &camera, &options).unwrap();
        assert!(depths.iter().all(|depth| (depth - 20.0).abs() < 0.02));
        assert!(renderer.stats().gpu_bytes < 2 << 20, "{:?}", renderer.stats());
    });
}

#[test]
fn every_thread_of_the_global_pool_may_draw_at_once() {
    let ball = Field::of(&Shape::sphere([0; 3], 30.3)).unwrap();
    let scene = scene(&build(|edit| edit.fill_smooth(&ball, STONE).unwrap()));
    let camera = perspective(point(0.0, 0.0, 50.0), DVec3::NEG_Z);
    let depths = rayon::broadcast(|_| {
        validated(|renderer| renderer.depths(&scene, &camera, &options(1, 1, Lod::Off)).unwrap()[0])
    });
    assert!(depths.iter().all(|depth| (depth - 19.7).abs() < 0.05), "{depths:?}");
}
