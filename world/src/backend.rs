//! The unstable interface on which renderers and meshers are built, with [the octree's part of
//! it](budwood_octree::backend).
//!
//! **Any release may change or remove what is here.** It is for code that must draw a world exactly as
//! Budwood does. An application does not need it.
//!
//! | Job | Items |
//! |---|---|
//! | What a material's blocks look like | [`PaletteExt`], [`Look`], [`Geometry`], [`Cover`] |
//! | Finding instances | [`bvh`], [`Bvh`] |
//! | Rays among shaped blocks | [`cast_among_blocks`], [`cast_all_among_blocks`], [`texel`] |
//! | Block light | [`light_tiles`], [`BRIGHTNESS`] |
//! | Knowing when a cache is stale | [`incarnation`] |
//! | Testing without a file or a world | [`open_in_store`], [`generator_chunk`] |
//! | Text in any Unicode encoding | [`decode_text`], [`decode_text_lossy`] |

use budwood_octree::MaterialId;
pub use budwood_octree::backend::*;
use glam::I64Vec3;

pub use crate::block::{ConvexPiece, Cover, Filling, Geometry, HalfSpace, Polygon};
use crate::generate::Chunk;
use crate::instance::Figures;
pub use crate::instance::{Bvh, BvhContent, BvhInstance, BvhNode, SharedModel};
use crate::light::BlockLight;
pub use crate::light::{BRIGHTNESS, TILE_SIDE as LIGHT_TILE_SIDE};
pub use crate::palette::{BlockDefinition, Look, LookPart};
use crate::palette::{Palette, Role};
pub use crate::scene::raycast::{
    Materials, RayGoal, cast_all_among_blocks, cast_among_blocks, exit_distance, texel,
};
use crate::site::Sites;
pub use crate::text::{NotText, decode_text, decode_text_lossy};
use crate::world::World;

/// What a [`Palette`] knows of the materials that are made of blocks.
pub trait PaletteExt {
    /// What is drawn of a material, if it is made of blocks.
    fn look(&self, id: MaterialId) -> Option<&Look>;

    /// Every material that is made of blocks.
    fn looks(&self) -> impl Iterator<Item = (MaterialId, &Look)>;

    /// Whether both have the same blocksets, but for their blocks.
    fn has_same_atlases(&self, other: &Self) -> bool;
}

impl PaletteExt for Palette {
    #[inline]
    fn look(&self, id: MaterialId) -> Option<&Look> {
        Self::look(self, id)
    }

    fn looks(&self) -> impl Iterator<Item = (MaterialId, &Look)> {
        Self::looks(self)
    }

    fn has_same_atlases(&self, other: &Self) -> bool {
        self.blocksets().len() == other.blocksets().len()
            && self.blocksets().zip(other.blocksets()).all(|(a, b)| a.differs_in_blocks_alone(b))
    }
}

/// The BVH of a scene's figures. It is built at the first call, once for all the clones of a revision.
pub fn bvh(figures: &Figures) -> &Bvh {
    figures.bvh()
}

/// The corner of each tile that has any light, and its cells in `[x][y][z]` order: three fields of
/// five bits, under a bit that is set if the cell is opaque.
pub fn light_tiles(
    light: &BlockLight,
) -> impl Iterator<Item = (I64Vec3, impl Iterator<Item = u16>)> {
    light.tiles()
}

/// A value that changes whenever material ids may have come to mean something else, and that tells
/// this world from every other in the process.
pub fn incarnation(world: &World) -> [u64; 2] {
    world.incarnation()
}

/// The chunk through which a generator writes to `cells`, for running one outside a world.
pub fn generator_chunk<'a>(
    cells: &'a mut budwood_octree::Chunk<Role>,
    seed: u64,
    sites: &'a Sites,
) -> Chunk<'a> {
    Chunk::new(cells, seed, sites)
}

/// The world in a store that is open already, such as one on a simulated disk.
pub fn open_in_store(store: budwood_octree::Store) -> crate::error::Result<World> {
    World::load(store)
}
