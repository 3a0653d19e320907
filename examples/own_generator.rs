//! An endless city of towers from a generator of one's own, drawn 2^59 voxels from the origin.
//!
//! `cargo run --release --example own_generator` writes `towers.png`.

use budwood::glam::{I64Vec3, Vec3Swizzles};
use budwood::octree::Region;
use budwood::world::render::{Camera, Options, draw};
use budwood::world::*;

struct Towers;

impl Generator for Towers {
    fn recipe(&self) -> Recipe {
        Recipe::new("towers", 1, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let roles = [("lawn", [96, 140, 76]), ("window", [52, 78, 110]), ("wall", [226, 214, 190])];
        roles.map(|(id, srgb)| RoleDef::plain(id, srgb)).into()
    }

    /// Whatever falls outside the chunk is dropped, so towers may straddle its walls.
    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let min = chunk.region().min();
        let max = chunk.region().max();
        chunk.fill(Region::clamped(min, max.with_y(0)), Role(1));
        for mut plot in Scatter::new(72, 0)?.candidates(min.xz() - 20, max.xz() + 20) {
            let foot = I64Vec3::new(plot.position.x, 0, plot.position.y);
            for band in 0..4 + 2 * plot.random.below(18) as i64 {
                let half = I64Vec3::new(1, 0, 1) * (17 + band % 2 - band / 12 * 3);
                let low = foot - half;
                let high = foot + half;
                let floor = Region::clamped(low.with_y(4 * band), high.with_y(4 * band + 4));
                chunk.fill(floor, Role(2 + band as u16 % 2));
            }
        }
        Ok(())
    }

    /// Boxes work at any level of detail, so the city can reach the horizon.
    fn coarsest_lod(&self) -> u8 {
        3
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        (region.min().y >= 160).then_some(Role::AIR).or((region.max().y <= 0).then_some(Role(1)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::generated(Towers)?;
    let mut options = Options::default();
    let camera = Camera::new([1 << 59, 230, 0], [1.0, -0.3, -0.6])?;
    world.generate_view(&camera, &mut options)?;
    let picture = draw(&world.scene(), &camera, &options)?;
    Ok(budwood::formats::save_picture(&picture, "towers.png")?)
}
