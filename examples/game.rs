//! A game's loop, with no window: a player walks over hills of the game's own, and digs as they go.
//!
//! `cargo run --release --example game` keeps the world in `game.bud`, and writes a look back over the
//! walk to `game.png`. For a window, draw with `vk::Presenter` in place of `Renderer`.

use budwood::glam::DVec3;
use budwood::octree::{MaterialId, Ray, Region, Shape};
use budwood::vk::Renderer;
use budwood::world::render::{Camera, Quality};
use budwood::world::{
    Body, Chunk, Gait, Generator, Recipe, Role, RoleDef, StreamOptions, Streamer, World,
};

struct Hills;

/// Rises from 0 to 1 and falls again, with the same bits on every platform, as `sin` would not.
fn wave(at: i64, period: i64) -> f64 {
    let rise = (2.0 * at.rem_euclid(period) as f64 / period as f64 - 1.0).abs();
    rise * rise * (3.0 - 2.0 * rise)
}

impl Generator for Hills {
    fn recipe(&self) -> Recipe {
        Recipe::new("hills", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        vec![RoleDef::plain("clay", [176, 112, 72]), RoleDef::plain("turf", [112, 156, 68])]
    }

    fn fill(&self, chunk: &mut Chunk) -> budwood::world::Result<()> {
        let min = chunk.region().min();
        let max = chunk.region().max();
        let cell = 1 << chunk.lod();
        for x in (min.x..max.x).step_by(cell as usize) {
            for z in (min.z..max.z).step_by(cell as usize) {
                let hill = wave(x + 400, 811) * wave(z + 250, 523);
                let top = (120.0 * hill + 12.0 * wave(x + 2 * z, 331)) as i64;
                let column = |low, high| Region::clamped([x, low, z], [x + cell, high, z + cell]);
                chunk.fill(column(min.y, top), Role(1));
                chunk.fill(column(top - cell, top), Role(2));
            }
        }
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        3
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        let is_bedrock = region.max().y <= -8;
        (region.min().y >= 132).then_some(Role::AIR).or(is_bedrock.then_some(Role(1)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::open_or_create("game.bud", Hills)?;
    let mut streamer = Streamer::new(&world, StreamOptions::default())?;
    let mut renderer = Renderer::new()?;
    let start = world.ground_at([0, 200, 0])?.ok_or("there is no ground")?;
    let mut player = Body::standing(start.with_y(start.y + 1), [0.6, 1.8, 0.6])?;
    let mut options = world.render_options(start);
    options.size = [320, 180].into();
    options.quality = Quality::Low;
    options.haze = 2000.0;

    for frame in 0..240 {
        streamer.focus(player.feet(), 256.0, None);
        streamer.step(&mut world, Streamer::BUDGET)?;
        // Where the ground is not there yet, the player waits.
        player = world.collider().move_and_slide(player, [0.4, -0.5, 0.0], Gait::default())?.body;

        let eye = player.feet() + DVec3::Y * 1.6;
        let aim = Ray::new(eye, [0.0, -0.4, 1.0])?.within(16.0);
        if let Some(pick) = world.pick(&aim)?.filter(|_| frame % 30 == 0) {
            let mut edit = world.edit()?;
            edit.fill(&Shape::sphere(aim.at(pick.hit.distance + 3.0), 4.0), MaterialId::AIR)?;
            edit.finish()?;
        }
        if frame % 60 == 0 && !world.is_saving() {
            world.save_in_background()?;
        }
        let camera = Camera::new(eye, DVec3::X)?;
        let _rgba = renderer.draw_frame(&world.scene(), &camera, &options, options.size)?;
    }

    streamer.flush(&mut world)?;
    options.size = [960, 540].into();
    options.quality = Quality::Medium;
    options.samples = 4;
    let camera = Camera::look_at(player.feet() + DVec3::new(14.0, 22.0, -16.0), start)?;
    let picture = renderer.draw(&world.scene(), &camera, &options)?;
    budwood::formats::save_picture(&picture, "game.png")?;
    println!("walked to {}, and dug {} times", player.feet().voxel(), world.revision()?);
    Ok(world.close()?)
}
