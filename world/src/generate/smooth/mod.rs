//! The `smooth` generator: cliffs, overhangs, caves and mountains, with crossings.
//!
//! The ground is where a field is negative. That [field] joins the tiers of a [relief], bends
//! their cliffs and cuts caves into the [rock], and its gradient gives each crossing its normal.

mod field;
mod relief;
mod rock;
mod roles;
mod spawn;
mod spline;
mod surface;
mod tile;
mod trees;

use std::fmt;
use std::sync::Arc;

use budwood_octree::{Point, Region};
use glam::Vec3Swizzles;

use self::relief::Relief;
use self::rock::Rock;
use self::tile::Tile;
use super::Chunk;
use super::generator::{Generator, Recipe};
use super::memory::Memory;

use crate::error::Result;
use crate::palette::{Role, RoleDef};

/// An endless smooth landscape: lakes under layered cliffs, with overhangs, caves and arches, and
/// woods and snowy mountains behind. The water's surface is y = 0.
///
/// ```
/// use budwood_octree::Ray;
/// use budwood_world::{Smooth, World};
///
/// let mut world = World::generated(Smooth::new(1))?;
/// world.generate(budwood_octree::Region::new([0, -100, 0], [64, 900, 64])?)?;
/// let down = Ray::new([32, 899, 32], [0.0, -1.0, 0.0])?;
/// let ground = world.snapshot().reader().cast_with(&down, |_| false)?.unwrap();
/// assert!(ground.normal.y > 0.0 && ground.normal.y < 1.0);
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub struct Smooth {
    seed: u64,
    relief: Relief,
    rock: Rock,
    /// All the chunks of a column share one tile.
    tiles: Memory<Arc<Tile>>,
    /// The height from which a column is empty. Most chunks need no more, and many can be kept.
    ceilings: Memory<i64>,
}

impl Smooth {
    /// The landscape with this seed.
    pub fn new(seed: u64) -> Self {
        let (relief, rock) = (Relief::new(seed), Rock::new(seed));
        Self { seed, relief, rock, tiles: Memory::new(16), ceilings: Memory::new(64) }
    }
}

impl Generator for Smooth {
    fn recipe(&self) -> Recipe {
        Recipe::new("smooth", 1, self.seed)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let role = |(number, material)| RoleDef::new(format!("role.{number}"), "", material);
        (1..).zip(roles::materials()).map(role).collect()
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let corner = chunk.region().min();
        let make = || Arc::new(Tile::new(&self.relief, &self.rock, self.seed, corner.xz()));
        let tile = || self.tiles.recall(corner.xz(), make);
        if corner.y < roles::BEDROCK_TOP {
            chunk.fill(chunk.region(), roles::BEDROCK);
        } else if corner.y < self.ceilings.recall(corner.xz(), || tile().ceiling) {
            surface::fill(chunk, &tile(), &self.rock);
        }
        Ok(())
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        if region.min().y >= tile::HIGHEST {
            Some(Role::AIR)
        } else {
            (region.max().y <= roles::BEDROCK_TOP).then_some(roles::BEDROCK)
        }
    }

    fn spawn(&self) -> (Point, Point) {
        let (eye, target) = spawn::viewpoint(&self.relief);
        (Point::center_of(eye), Point::center_of(target))
    }
}

impl fmt::Debug for Smooth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smooth").field("seed", &self.seed).finish_non_exhaustive()
    }
}
