//! The `terrain` generator: sea, meadows, forests and mountains, made of blocks.

mod land;
mod roles;
mod tile;
mod trees;

use std::fmt;
use std::sync::Arc;

use budwood_octree::{Point, Region};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};

use self::land::Land;
use self::tile::{Span, Tile};
use super::chunk::Chunk;
use super::generator::{Generator, Recipe};
use super::memory::Memory;
use crate::error::Result;
use crate::palette::{Role, RoleDef};

/// An endless landscape of sea, meadows, forests and snowy mountains. Sea level is y = 0.
pub struct Terrain {
    seed: u64,
    land: Land,
    /// All the chunks of a column share one tile, which costs more than any of them.
    tiles: Memory<Arc<Tile>>,
    /// Most chunks need only their tile's span, and many more of those can be kept.
    spans: Memory<Span>,
}

impl Terrain {
    /// The landscape with this seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, land: Land::new(seed), tiles: Memory::new(16), spans: Memory::new(64) }
    }

    fn tile(&self, corner: I64Vec2) -> Arc<Tile> {
        self.tiles.recall(corner, || Arc::new(Tile::new(&self.land, corner)))
    }
}

impl Generator for Terrain {
    fn recipe(&self) -> Recipe {
        Recipe::new("terrain", 1, self.seed)
    }

    fn roles(&self) -> Vec<RoleDef> {
        let role = |(number, material)| RoleDef::new(format!("role.{number}"), "", material);
        (1..).zip(roles::materials()).map(role).collect()
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let (region, corner) = (chunk.region(), chunk.region().min().xz());
        match self.spans.recall(corner, || self.tile(corner).span).uniform(region) {
            Some(role) => chunk.fill(region, role),
            None => self.tile(corner).fill(chunk),
        }
        Ok(())
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        if region.min().y >= i64::from(land::HIGHEST + trees::TALLEST) {
            Some(Role::AIR)
        } else {
            (region.max().y <= i64::from(land::LOWEST - tile::CRUST)).then_some(roles::BEDROCK)
        }
    }

    fn spawn(&self) -> (Point, Point) {
        let (eye, target): (I64Vec3, I64Vec3) = self.land.viewpoint();
        (Point::center_of(eye), Point::center_of(target))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("seed", &self.seed).finish_non_exhaustive()
    }
}
