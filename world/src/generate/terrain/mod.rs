//! The `terrain` generator: sea, meadows, forests and mountains, made of blocks.

mod land;
mod roles;
mod tile;
mod trees;

use std::fmt;
use std::sync::Arc;

use budwood_octree::{CHUNK_SIDE, Point, Region};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};
use parking_lot::Mutex;

use self::land::Land;
use self::tile::Tile;
use super::chunk::{Chunk, Role};
use super::generator::{Generator, Recipe};
use crate::palette::Material;

/// Tiles are remembered on a wrapping grid this many chunks wide.
const REMEMBERED: i64 = 16;

/// An endless landscape of sea, meadows, forests and snowy mountains. Sea level is y = 0.
pub struct Terrain {
    seed: u64,
    land: Land,
    /// All the chunks of a column share one tile, which costs more than any of them.
    tiles: Vec<Mutex<Option<Arc<Tile>>>>,
}

impl Terrain {
    /// The landscape with this seed.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            land: Land::new(seed),
            tiles: (0..REMEMBERED * REMEMBERED).map(|_| Mutex::new(None)).collect(),
        }
    }

    fn tile(&self, corner: I64Vec2) -> Arc<Tile> {
        let slot = corner.div_euclid(I64Vec2::splat(CHUNK_SIDE)) & (REMEMBERED - 1);
        let mut slot = self.tiles[(slot.x * REMEMBERED + slot.y) as usize].lock();
        match &*slot {
            Some(tile) if tile.corner() == corner => tile.clone(),
            _ => slot.insert(Arc::new(Tile::new(&self.land, corner))).clone(),
        }
    }
}

impl Generator for Terrain {
    fn recipe(&self) -> Recipe {
        Recipe::new("terrain", 1, self.seed)
    }

    fn materials(&self) -> Vec<Material> {
        roles::materials()
    }

    fn fill(&self, chunk: &mut Chunk) {
        self.tile(chunk.region().min().xz()).fill(chunk);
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
