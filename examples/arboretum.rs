//! Grows every species, large and small, and draws them on a lawn.
//!
//! `cargo run --release --example arboretum` writes `arboretum.png`.

use budwood::octree::{Region, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{Camera, Options, Projection};
use budwood::world::{RoleDef, Species, Stamp, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let mut edit = world.edit()?;
    let lawn = RoleDef::plain("lawn", [120, 150, 80]);
    let lawn = edit.allocate("lawn", &[lawn])?;
    edit.fill(&Shape::cuboid(Region::new([-1 << 20, -8, -1 << 20], [1 << 20, 0, 1 << 20])?), lawn)?;

    let mut plant = |species: Species, seed, height, x: i64, z: i64| {
        let entity = species.grow(seed, height)?;
        let base = edit.allocate_for(&entity)?;
        edit.stamp(&Stamp::new(&entity.model, [x, 0, z]).with_base(base.get()))
    };
    for (place, &species) in (0..).zip(Species::ALL) {
        let is_tree = species.kind().starts_with("tree.");
        let x = place % 4 * 130 - 180;
        let (height, x_of_large, z) = if is_tree { (160, x, 0) } else { (16, x * 2 / 3, 210) };
        plant(species, 1, height, x_of_large, z)?;
        for seed in 0..2 {
            let (height, z) = if is_tree { (36, 110) } else { (6, 170) };
            plant(species, seed as u64, height, x * 4 / 5 + seed * 44 - 22, z)?;
        }
    }
    edit.finish()?;

    let mut options = Options::default();
    options.size = [960, 400].into();
    let camera = Camera::new([15, 110, 620], [0.0, -0.105, -1.0])?
        .with_projection(Projection::Perspective { fov_degrees: 24.0 })?;
    let picture = Renderer::new()?.draw(&world.scene(), &camera, &options)?;
    budwood::formats::save_picture(&picture, "arboretum.png")?;
    Ok(())
}
