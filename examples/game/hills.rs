//! The game's generator: hills, with a road of tall grass and brick towers along it.

use budwood::octree::Region;
use budwood::world::{
    Blockset, Chunk, Color, Generator, Material, Recipe, Result, Role, RoleDef, Stance,
};

const CLAY: Role = Role(1);
const TURF: Role = Role(2);
const GRASS: Role = Role(3);
const BRICK: Role = Role(4);

pub(crate) struct Hills;

/// Rises from 0 to 1 and falls again, with the same bits on every platform, as `sin` would not.
fn wave(at: i64, period: i64) -> f64 {
    let rise = (2.0 * at.rem_euclid(period) as f64 / period as f64 - 1.0).abs();
    rise * rise * (3.0 - 2.0 * rise)
}

fn height(x: i64, z: i64) -> i64 {
    (120.0 * wave(x + 400, 811) * wave(z + 250, 523) + 12.0 * wave(x + 2 * z, 331)) as i64
}

impl Generator for Hills {
    fn recipe(&self) -> Recipe {
        Recipe::new("hills", 2, 0)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let blades = Material::new(Color::from_srgb([150, 180, 70])).passable();
        vec![
            RoleDef::plain("clay", [176, 112, 72]),
            RoleDef::plain("turf", [112, 156, 68]),
            RoleDef::new("grass", "Tall grass", blades),
            RoleDef::block(&Blockset::basic(), "brick", Stance::UPRIGHT)
                .expect("it is a basic block"),
        ]
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let min = chunk.region().min();
        let max = chunk.region().max();
        let cell = 1 << chunk.lod();
        for x in (min.x..max.x).step_by(cell as usize) {
            for z in (min.z..max.z).step_by(cell as usize) {
                let top = height(x, z);
                let column = |low, high| Region::clamped([x, low, z], [x + cell, high, z + cell]);
                chunk.fill(column(min.y, top), CLAY);
                chunk.fill(column(top - cell, top), TURF);
                match [x.rem_euclid(24), z] {
                    [12..15, 9..12] => {
                        chunk.fill(column(top, height(x - x.rem_euclid(24), 9) + 18), BRICK)
                    }
                    [along, 4] if along % 3 == 1 => chunk.fill(column(top, top + 2), GRASS),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        3
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        let is_bedrock = region.max().y <= -8;
        (region.min().y >= 150).then_some(Role::AIR).or(is_bedrock.then_some(CLAY))
    }
}
