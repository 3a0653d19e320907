//! The steps and loads that rays take. They are counts, not times, so they hold on any device.

use budwood_vk::{RendererOptions, Stats};
use budwood_world::render::Lod;
use glam::I64Vec3;

use crate::scenes::{hills, options, perspective, point, scene};
use crate::validated_with;

/// Drivers round differently, which sends a few rays another way.
const TOLERANCE: f64 = 0.01;

/// A change that lowers a count should lower it here too, so that it cannot creep back.
#[test]
fn rays_take_the_recorded_steps_and_loads() {
    let scene = scene(&hills(256, I64Vec3::ZERO));
    let air = perspective(point(-150.3, 90.7, -150.1), [1.0, -0.5, 1.0]);
    let ground = perspective(point(0.3, 30.7, 0.1), [1.0, -0.1, 0.7]);
    let each = |stats: Stats| [stats.steps, stats.loads].map(|it| it as f64 / stats.rays as f64);
    let found = validated_with(RendererOptions::default().with_count_work(true), |renderer| {
        [air, ground].map(|camera| {
            let options = options(640, 360, Lod::Off);
            renderer.depths(&scene, &camera, &options).unwrap();
            let depths = each(renderer.stats());
            renderer.draw(&scene, &camera, &options).unwrap();
            [depths, each(renderer.stats())]
        })
    });
    // From the air and from the ground; for depths alone, and for a lit picture.
    let recorded = [[[7.17, 10.77], [18.57, 34.58]], [[4.20, 6.84], [14.28, 32.43]]];
    let pairs = found.iter().flatten().flatten().zip(recorded.iter().flatten().flatten());
    let is_near = |(found, recorded): (&f64, &f64)| (found / recorded - 1.0).abs() < TOLERANCE;
    assert!(pairs.into_iter().all(is_near), "{found:.2?}, where {recorded:?} are recorded");
}
