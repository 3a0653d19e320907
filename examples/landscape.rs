//! Digs a crater in a generated landscape, saves the world, and draws it.
//!
//! `cargo run --release --example landscape` writes `landscape.png`.

use budwood::octree::{MaterialId, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{Options, View};
use budwood::world::{Terrain, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("landscape.bud");

    let mut world = World::generated(Terrain::new(3))?;
    let mut options = Options::default();
    let camera = world.camera(&View::default(), options.size)?;
    world.generate_view(&camera, &mut options)?;

    // Where the ray through a pixel meets the ground.
    let ray = camera.ray([250.0, 600.0], options.size);
    if let Some(hit) = world.snapshot().reader().cast(&ray)? {
        let mut edit = world.edit()?;
        edit.fill(&Shape::sphere(hit.position, 24.0), MaterialId::AIR)?;
        edit.finish()?;
    }
    world.save_as(&path)?;
    println!("the file holds only the crater: {} bytes", path.metadata()?.len());

    let picture = Renderer::new()?.draw(&world.scene(), &camera, &options)?;
    budwood::formats::save_picture(&picture, "landscape.png")?;
    Ok(())
}
