//! The `terrain` generator: continents, rivers, forests and mountains, made of blocks.
//!
//! The [relief] gives the height of any column, and the [land] adds lakes, caves and climate to it. A
//! [tile] surveys that for a column of chunks, and writes each of them.

mod dual;
mod land;
mod relief;
mod roles;
mod spawn;
mod tile;

use std::fmt;
use std::sync::{Arc, OnceLock};

use budwood_octree::{COARSEST_LOD, Point, Region};
use glam::{I64Vec2, I64Vec3};

use self::land::Land;
use self::tile::{FLOOR, HeightSpan, TerrainTile};
use crate::landscape::cache::TileCache;
use crate::landscape::footprint::Footprint;
use crate::landscape::paint;
use crate::vegetation::Flora;
use budwood_world::Chunk;
use budwood_world::Result;
use budwood_world::{Detail, Role, RoleDef};
use budwood_world::{Generator, Recipe};

/// An endless landscape of blocks: continents with rivers, lakes, caves, meadows, forests and snowy
/// mountains. Sea level is y = 0, and everything but plain rock and air lies from -128 up to 1,664.
pub struct Terrain {
    seed: u64,
    land: Land,
    flora: Flora,
    cache: TileCache<TerrainTile, HeightSpan>,
    viewpoint: OnceLock<(I64Vec3, I64Vec3)>,
}

const CEILING: i64 = 1664;
const _: () = assert!(relief::MAX_HEIGHT as i64 + Flora::MAX_HEIGHT <= CEILING);

impl Terrain {
    /// The landscape with this seed.
    pub fn new(seed: u64) -> Self {
        let land = Land::new(seed);
        let flora = Flora::new(seed, 1.0, roles::COUNT);
        Self { seed, land, flora, cache: TileCache::new(), viewpoint: OnceLock::new() }
    }

    fn tile(&self, footprint: Footprint) -> Arc<TerrainTile> {
        self.cache.tile(footprint, || TerrainTile::new(&self.land, &self.flora, footprint))
    }
}

impl Generator for Terrain {
    fn recipe(&self) -> Recipe {
        Recipe::new("terrain", 1, self.seed)
    }

    fn roles(&self) -> Vec<RoleDef> {
        roles::ground().chain(Flora::roles()).collect()
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let region = chunk.region();
        let footprint = Footprint::of(chunk);
        let span = self.cache.outline(footprint, || self.tile(footprint).span);
        if let Some(role) = span.uniform(region) {
            chunk.fill(region, role);
            return Ok(());
        }
        let tile = self.tile(footprint);
        tile.fill(chunk);
        self.flora.write(&tile.planting, chunk)
    }

    fn coarsest_lod(&self) -> u8 {
        COARSEST_LOD
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        HeightSpan { floor: FLOOR, ceiling: CEILING }.uniform(region)
    }

    fn ground_height(&self, column: I64Vec2) -> Option<i64> {
        let footprint = Footprint::around(column);
        Some(self.tile(footprint).top(column - footprint.corner))
    }

    fn stream_radius(&self) -> f64 {
        512.0
    }

    fn detail(&self, role: &RoleDef) -> Option<Detail> {
        paint::detail_of(role)
    }

    fn voxels_per_metre(&self) -> Option<f64> {
        Some(paint::METRE)
    }

    fn spawn(&self) -> (Point, Point) {
        let &(eye, target) = self.viewpoint.get_or_init(|| spawn::viewpoint(&self.land));
        (Point::center_of(eye), Point::center_of(target))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("seed", &self.seed).finish_non_exhaustive()
    }
}
