//! Scenes with coarse stand-ins, whose chunks come and go.

use std::time::Duration;

use budwood_octree::{Field, Region, Shape, Snapshot, Store, Voxel};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Lod, Picture};
use budwood_world::{
    Chunk, Color, Generator, Material, Recipe, Role, RoleDef, StreamOptions, Streamer, World,
};
use glam::DVec3;

use crate::{scenes::*, validated, validated_with};

/// Steps of cubes `side` wide that rise by one in two along x, and a smooth ball out of sight.
fn stairs(background: Voxel, side: i64) -> Snapshot {
    let mut store = Store::new();
    let empty = store.empty(background);
    let mut edit = store.edit(&empty).unwrap();
    for step in -40..40 {
        let low = [2 * step, -50, -80];
        let high = [2 * step + 2, step, 80];
        edit.fill(&cuboid(low.map(|it| it * side), high.map(|it| it * side)), STONE).unwrap();
    }
    edit.fill_smooth(&Field::of(&Shape::sphere([0, -60 * side, 0], 4.0)).unwrap(), STONE).unwrap();
    edit.finish().unwrap()
}

/// The span of a picture's green.
fn contrast(picture: &Picture) -> u8 {
    let greens = || picture.rgba().iter().skip(1).step_by(4);
    greens().max().unwrap() - greens().min().unwrap()
}

#[test]
fn stand_ins_are_lit_by_their_slope_and_built_steps_by_their_faces() {
    let mut options = options(48, 48, Lod::Auto);
    options.set_sun(90.0, 70.0);
    options.cloud_shadows = Some(false);
    validated(|renderer| {
        for side in [2, 4, 8] {
            // A cube is four pixels wide.
            let camera = orthographic(
                point(-60.1, 60.2, 0.3) + DVec3::new(-9.0, 9.0, 0.0) * side as f64,
                [1.0, -1.0, 0.0],
                12.0 * side as f64,
            );
            let [generated, built] = [Voxel::UNSET, Voxel::AIR].map(|background| {
                let scene = scene(&stairs(background, side));
                [
                    budwood_render::draw(&scene, &camera, &options).unwrap(),
                    renderer.draw(&scene, &camera, &options).unwrap(),
                ]
            });
            for (generated, built) in generated.iter().zip(&built) {
                assert!(generated.depth() == built.depth() && share_finite(built.depth()) == 1.0);
                let contrasts = [generated, built].map(contrast);
                assert!(
                    contrasts[1] > 40 && 3 * contrasts[0] < contrasts[1],
                    "{side}: {contrasts:?}"
                );
            }
        }
    });
}

/// Rough hills that never repeat, at any level of detail.
struct Hills;

impl Generator for Hills {
    fn recipe(&self) -> Recipe {
        Recipe::new("hills", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        vec![RoleDef::new("grass", "Grass", Material::new(Color::from_srgb([90, 140, 70])))]
    }

    fn fill(&self, chunk: &mut Chunk<'_>) -> budwood_world::Result<()> {
        let region = chunk.region();
        let mut random = chunk.random();
        let side = 1 << chunk.lod();
        let min = region.min();
        let max = region.max();
        for x in (min.x..max.x).step_by(side as usize) {
            for z in (min.z..max.z).step_by(side as usize) {
                let top = side * (4 + random.below(8) as i64);
                chunk.fill(Region::clamped([x, min.y, z], [x + side, top, z + side]), Role(1));
            }
        }
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        2
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        (region.min().y >= 64).then_some(Role::AIR).or((region.max().y <= 0).then_some(Role(1)))
    }
}

#[test]
fn a_coarse_chunk_costs_about_as_much_as_a_fine_one() {
    let bytes = |side: i64| {
        let ground = build(|edit| {
            for n in 0..64 * 64 {
                let x = n % 64;
                let z = n / 64;
                let low = [x, 0, z];
                let high = [x + 1, 1 + (n * n / 7) % 13, z + 1];
                edit.fill(&cuboid(low.map(|it| it * side), high.map(|it| it * side)), STONE)
                    .unwrap();
            }
        });
        let camera = perspective(point(9.0, 900.0, 9.0), DVec3::NEG_Y);
        validated(|renderer| {
            renderer.depths(&scene(&ground), &camera, &options(8, 8, Lod::Off)).unwrap();
            renderer.stats().gpu_bytes
        })
    };
    let [fine, coarse, coarser] = [1, 4, 16].map(bytes);
    assert!(coarse.max(coarser) < fine + fine / 10, "{fine}, {coarse} and {coarser} bytes");
}

/// Flies over the hills a chunk at a time, and gives each frame's figures.
fn fly(
    renderer: &mut Renderer,
    frames: u32,
    mut check: impl FnMut(&[f32], &[f64]),
) -> Vec<budwood_vk::Stats> {
    let mut world = World::generated(Hills).unwrap();
    let mut stream = StreamOptions::default();
    stream.threads = 0;
    stream.horizon = 600.0;
    let mut streamer = Streamer::new(&world, stream).unwrap();
    let frame = |frame: u32| {
        let eye = point(64.0 * f64::from(frame) + 0.3, 60.2, 0.1);
        streamer.focus(eye, 100.0, None);
        while streamer.step(&mut world, Duration::from_secs(1)).unwrap() > 0 {}
        let scene = world.scene();
        let camera = perspective(eye, [1.0, -0.8, 0.2]);
        let options = options(4, 720, Lod::Auto);
        let depths = renderer.depths(&scene, &camera, &options).unwrap();
        check(&depths, &cpu_depths(&scene.voxels, &camera, &options));
        renderer.stats()
    };
    (0..frames).map(frame).collect()
}

#[test]
fn the_copy_follows_a_flight_cheaply_and_inside_its_budget() {
    let is_exact =
        |found: &[f32], expected: &[f64]| assert!(share_wrong(found, expected, exact) < 1e-3);
    let free = validated(|renderer| fly(renderer, 12, is_exact));
    let whole = free[0].gpu_bytes;
    let later = free[1..].iter().map(|it| it.uploaded_bytes).sum::<u64>();
    assert!(later / 11 < whole / 3, "{later} bytes in 11 frames, after {whole}");

    let budget = whole / 2;
    let has_no_hole = |found: &[f32], _: &[f64]| assert_eq!(share_finite(found), 1.0);
    let tight = validated_with(RendererOptions::default().with_memory_budget(budget), |renderer| {
        fly(renderer, 12, has_no_hole)
    });
    assert!(tight.iter().all(|stats| stats.gpu_bytes <= budget && stats.detail_halvings > 0));
}
