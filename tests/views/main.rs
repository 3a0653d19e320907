//! The views of a world agree with each other, and with views that are built from nothing. Vulkan is
//! validated throughout.

#![expect(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod following;
mod looks;
mod shapes;

use budwood::vk::{Renderer, RendererOptions};
use budwood::world::{Edit, Result, World};

fn validated<T>(test: impl FnOnce(&mut Renderer) -> T) -> T {
    let mut renderer =
        Renderer::with_options(RendererOptions::default().with_validation(true)).unwrap();
    let log = renderer.validation_log();
    let result = test(&mut renderer);
    drop(renderer);
    assert_eq!(log.messages(), [""; 0]);
    result
}

fn change(world: &mut World, change: impl FnOnce(&mut Edit<'_>) -> Result<()>) {
    let mut edit = world.edit().unwrap();
    change(&mut edit).and_then(|()| edit.finish()).unwrap();
}
