//! The `smooth` generator: cliffs, overhangs, caves and mountains, with crossings.
//!
//! The ground is where a field is negative. That [field] joins the tiers of a [relief], bends
//! their cliffs and cuts caves into the [rock], and its gradient gives each crossing its normal.

mod field;
mod relief;
mod rock;
mod roles;
mod spawn;
mod surface;
mod tile;

use std::fmt;
use std::sync::{Arc, OnceLock};

use budwood_octree::{COARSEST_LOD, Point, Region};
use glam::{I64Vec2, I64Vec3};

use self::relief::SmoothRelief;
use self::rock::Rock;
use self::tile::SmoothTile;
use crate::landscape::cache::TileCache;
use crate::landscape::footprint::{Footprint, surveyed};
use crate::landscape::paint;
use crate::vegetation::Flora;
use budwood_world::Chunk;
use budwood_world::Result;
use budwood_world::{Detail, Role, RoleDef};
use budwood_world::{Generator, Recipe};

/// An endless smooth landscape: lakes under fbm cliffs, with overhangs, caves and arches, and
/// woods and snowy mountains behind. The water's surface is y = 0.
///
/// ```
/// use budwood_octree::Ray;
/// use budwood_generators::Smooth;
/// use budwood_world::World;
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
    relief: SmoothRelief,
    rock: Rock,
    flora: Flora,
    /// A tile's outline is the height from which it is empty.
    cache: TileCache<SmoothTile, i64>,
    viewpoint: OnceLock<(I64Vec3, I64Vec3)>,
}

/// The size of its trees, which give the cliffs their scale.
const TREE_SCALE: f32 = 0.7;

impl Smooth {
    /// The landscape with this seed.
    pub fn new(seed: u64) -> Self {
        let relief = SmoothRelief::new(seed);
        let rock = Rock::new(seed);
        let flora = Flora::new(seed, TREE_SCALE, roles::COUNT);
        Self { seed, relief, rock, flora, cache: TileCache::new(), viewpoint: OnceLock::new() }
    }

    fn tile(&self, footprint: Footprint) -> Arc<SmoothTile> {
        self.cache
            .tile(footprint, || SmoothTile::new(&self.relief, &self.rock, &self.flora, footprint))
    }
}

impl Generator for Smooth {
    fn recipe(&self) -> Recipe {
        Recipe::new("smooth", 1, self.seed)
    }

    fn roles(&self) -> Vec<RoleDef> {
        roles::ground().chain(Flora::roles()).collect()
    }

    fn fill(&self, chunk: &mut Chunk) -> Result<()> {
        let region = chunk.region();
        let footprint = Footprint::of(chunk);
        if region.max().y <= roles::BEDROCK_TOP {
            chunk.fill(region, roles::BEDROCK);
        } else if region.min().y < self.cache.outline(footprint, || self.tile(footprint).ceiling) {
            let tile = self.tile(footprint);
            surface::fill(chunk, &tile, &self.rock);
            self.flora.write(&tile.planting, chunk)?;
        }
        Ok(())
    }

    fn coarsest_lod(&self) -> u8 {
        COARSEST_LOD
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        if region.min().y >= tile::MAX_HEIGHT {
            Some(Role::AIR)
        } else {
            (region.max().y <= roles::BEDROCK_TOP).then_some(roles::BEDROCK)
        }
    }

    fn ground_height(&self, column: I64Vec2) -> Option<i64> {
        let footprint = Footprint::around(column);
        field::top(&self.tile(footprint), &self.rock, surveyed(column - footprint.corner))
    }

    fn detail(&self, role: &RoleDef) -> Option<Detail> {
        paint::detail_of(role)
    }

    fn voxels_per_metre(&self) -> Option<f64> {
        Some(paint::METRE)
    }

    fn spawn(&self) -> (Point, Point) {
        let &(eye, target) = self.viewpoint.get_or_init(|| spawn::viewpoint(&self.relief));
        (Point::center_of(eye), Point::center_of(target))
    }
}

impl fmt::Debug for Smooth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smooth").field("seed", &self.seed).finish_non_exhaustive()
    }
}
