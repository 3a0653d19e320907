//! The renderer on a real driver, with validation on. Without a driver these fail.

#![expect(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod damage;
mod deferral;
mod depths;
mod far_sides;
mod figures;
mod frames;
mod history;
mod inspection;
mod lamps;
mod light;
mod media;
mod memory;
mod optics;
mod rays;
mod rooms;
mod scenes;
mod set;
mod smooth;
mod streaming;
mod transport;
mod work;

use budwood_vk::{Renderer, RendererOptions};

/// Runs `test` on a new renderer, and fails on any validation message or leak.
fn validated_with<T>(options: RendererOptions, test: impl FnOnce(&mut Renderer) -> T) -> T {
    let mut renderer = Renderer::with_options(options.with_validation(true)).unwrap();
    let log = renderer.validation_log();
    let result = test(&mut renderer);
    drop(renderer);
    assert_eq!(log.messages(), [""; 0]);
    result
}

fn validated<T>(test: impl FnOnce(&mut Renderer) -> T) -> T {
    validated_with(RendererOptions::default(), test)
}

#[test]
fn a_renderer_works_on_another_thread() {
    let ray = budwood_octree::Ray::new([0, 0, 0], [1.0, 0.0, 0.0]).unwrap();
    let snapshot = scenes::build(|edit| edit.set([5, 0, 0], scenes::STONE).unwrap());
    let hits = validated(|renderer| {
        std::thread::scope(|scope| {
            scope.spawn(|| scenes::hits_of(renderer, &snapshot, &[ray])).join()
        })
    });
    assert_eq!(hits.unwrap().unwrap()[0].map(|hit| hit.distance), Some(5.0));
}
