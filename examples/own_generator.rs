//! An endless city of towers from a generator of one's own, drawn 2^59 voxels from the origin.
//!
//! `cargo run --release --example own_generator` writes `towers.png`.

use budwood::glam::I64Vec3;
use budwood::octree::Region;
use budwood::world::render::{Camera, Options, draw};
use budwood::world::{Chunk, Color, Generator, Material, Recipe, Role, World};

const TALLEST: i64 = 160;

struct Towers;

impl Generator for Towers {
    fn recipe(&self) -> Recipe {
        Recipe::new("towers", 1, 0)
    }

    fn materials(&self) -> Vec<Material> {
        let colors = [[96, 140, 76], [226, 214, 190], [196, 112, 84], [52, 78, 110]];
        colors.map(|color| Material::new(Color::from_srgb(color))).into()
    }

    /// One tower stands in each column of chunks. Whatever falls outside the chunk is dropped.
    fn fill(&self, chunk: &mut Chunk) {
        let region = chunk.region();
        chunk.fill(Region::clamped(region.min(), region.max().with_y(0)), Role(1));

        let foot = region.min().with_y(0);
        let random =
            (foot.x.wrapping_mul(0x9E37_79B9) ^ foot.z).wrapping_mul(0x2545_F491_4F6C_DD1D) >> 40;
        for floor in 0..2 + random.rem_euclid(TALLEST / 8 - 2) {
            let inset = 14 + floor / 6 * 3;
            for (y, height, inset, role) in
                [(0, 4, inset + 1, 4), (4, 4, inset, 2 + (random >> 9 & 1) as u16)]
            {
                let min = foot + I64Vec3::new(inset, floor * 8 + y, inset);
                chunk.fill(
                    Region::clamped(
                        min,
                        min + I64Vec3::new(64 - 2 * inset, height, 64 - 2 * inset),
                    ),
                    Role(role),
                );
            }
        }
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        (region.min().y >= TALLEST)
            .then_some(Role::AIR)
            .or((region.max().y <= 0).then_some(Role(1)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::generated(Towers)?;
    let (camera, mut options) =
        (Camera::new([1 << 59, 230, 0], [1.0, -0.4, -0.6])?, Options::default());
    world.generate_view(&camera, &mut options)?;
    let picture = draw(&world.snapshot(), world.palette(), &camera, &options)?;
    Ok(budwood::formats::save_picture(&picture, "towers.png")?)
}
