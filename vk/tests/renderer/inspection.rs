//! The debug views, against what the octree itself says.

use budwood_octree::{Field, Level, Point, Shape, Snapshot};
use budwood_vk::{Renderer, RendererOptions};
use budwood_world::render::{Camera, DebugView, Lod, Options};
use glam::{DVec3, I64Vec3, Vec3};

use crate::{light::*, scenes::*, validated, validated_with};

fn showing(debug: DebugView, side: u32, lod: Lod) -> Options {
    let mut options = options(side, side, lod);
    options.debug = debug;
    options
}

/// The colour of the top of a voxel's column, away from its edges.
fn over(renderer: &mut Renderer, voxels: &Snapshot, [x, z]: [i64; 2], debug: DebugView) -> Vec3 {
    let camera = orthographic(Point::center_of([x, 200, z]), DVec3::NEG_Y, 0.2);
    mean(&draw(renderer, voxels, &camera, &showing(debug, 4, Lod::Off)))
}

/// The level that a colour's hue stands for, out of eight.
fn level_of(color: Vec3) -> u8 {
    let angle = (3f32.sqrt() * (color.y - color.z)).atan2(2.0 * color.x - color.y - color.z);
    (angle.to_degrees() / 45.0).round().rem_euclid(8.0) as u8
}

#[test]
fn each_bud_has_the_hue_of_its_level() {
    let corner = |level: u8| I64Vec3::new(64 * i64::from(level), 0, 0);
    let voxels = build(|edit| {
        for level in 0..=6 {
            edit.fill(&cuboid(corner(level), corner(level) + (1 << level)), STONE).unwrap();
        }
    });
    validated(|renderer| {
        for level in 0..=6 {
            assert_eq!(
                level_of(over(renderer, &voxels, [corner(level).x, 0], DebugView::Level)),
                level
            );
        }
    });
}

#[test]
fn kinds_tell_buds_from_summaries_and_smooth_ground() {
    let voxels = build(|edit| {
        edit.set([0, 0, 0], STONE).unwrap();
        edit.set([20, 0, 0], WATER).unwrap();
        edit.fill_smooth(&Field::of(&Shape::sphere([40, 0, 0], 6.0)).unwrap(), STONE).unwrap();
    });
    validated(|renderer| {
        let [ground, open, smooth] =
            [0, 20, 40].map(|x| over(renderer, &voxels, [x, 0], DebugView::Kind));
        let afar = orthographic(point(0.0, 500.0, 0.0), DVec3::NEG_Y, 80.0);
        let summary = mean(&draw(
            renderer,
            &hills(96, I64Vec3::ZERO),
            &afar,
            &showing(DebugView::Kind, 4, Lod::Auto),
        ));
        assert_eq!([smooth, ground, open].map(Vec3::max_position), [0, 1, 2]);
        assert!(
            open.y > open.x && summary.z > summary.x && summary.x > summary.y,
            "{open}, {summary}"
        );
    });
}

#[test]
fn more_steps_are_brighter_and_depths_stay_the_same() {
    let voxels = hills(192, I64Vec3::ZERO);
    let options = showing(DebugView::Steps, 1, Lod::Off);
    validated_with(
        RendererOptions::default().with_count_work(true).with_beams(false),
        |renderer| {
            let mut rays = Vec::from_iter((0..24).map(|ray| {
                let camera =
                    perspective(point(-90.3, 30.7, -80.1), [1.0, 0.1 - f64::from(ray) / 40.0, 0.9]);
                let depths = renderer.depths(&scene(&voxels), &camera, &options).unwrap();
                let steps = renderer.stats().steps;
                let picture = draw(renderer, &voxels, &camera, &options);
                assert_eq!(picture.depth(), depths);
                (steps, mean(&picture).x)
            }));
            rays.sort_by_key(|&(steps, _)| steps);
            assert!(
                rays.is_sorted_by(|a, b| a.1 <= b.1) && rays[0].1 + 0.1 < rays[23].1,
                "{rays:?}"
            );
        },
    );
}

#[test]
fn the_roots_cubes_are_drawn_where_the_root_has_grown() {
    let voxels = build(|edit| edit.fill(&cuboid([-600, 0, -600], [380, 1, 380]), STONE).unwrap());
    assert_eq!(voxels.root_level(), Level::new(10).unwrap());
    let plan = |x| -> Camera { orthographic(point(x, 2000.0, 30.0), DVec3::NEG_Y, 8.0) };
    validated(|renderer| {
        let mut look =
            |x| colors(&draw(renderer, &voxels, &plan(x), &showing(DebugView::Roots, 9, Lod::Off)));
        // The cubes of levels 6 to 10 end at these places.
        for (x, level) in [(64.0, 6), (128.0, 7), (-128.0, 8), (384.0, 9), (-640.0, 10)] {
            let inside = look(x - 9.0 * f64::signum(x))[4];
            let edge = look(x - 0.1 * f64::signum(x))[4];
            assert!(edge.max_element() > 0.7 && inside.max_element() < 0.5, "{edge}, {inside}");
            assert_eq!(level_of(edge), level % 8);
        }
    });
}
