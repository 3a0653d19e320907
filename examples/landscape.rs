//! Digs a crater in a generated landscape, saves the world, and draws it.
//!
//! `cargo run --release --example landscape` writes `isle.bud` and `isle.png`.

use budwood::octree::{MaterialId, Shape};
use budwood::world::{Terrain, World, render};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::open_or_create("isle.bud", Terrain::new(3))?;
    let mut options = render::Options::default();
    let camera = world.camera(&render::View::default(), options.size)?;
    world.generate_view(&camera, &mut options)?;

    let pick = world.pick(&camera.ray([250.0, 600.0], options.size))?.ok_or("only sky")?;
    let mut edit = world.edit()?;
    edit.fill(&Shape::sphere(pick.hit.position, 24.0), MaterialId::AIR)?;
    edit.finish()?;
    world.save()?; // The file holds only the crater.

    let picture = budwood::vk::Renderer::new()?.draw(&world.scene(), &camera, &options)?;
    Ok(budwood::formats::save_picture(&picture, "isle.png")?)
}
