//! The unstable interface on which renderers and meshers are built, with [the octree's part of
//! it](budwood_octree::backend).
//!
//! **Any release may change or remove what is here.** It is for code that must draw a world exactly as
//! Budwood does. An application does not need it.
//!
//! | Job | Items |
//! |---|---|
//! | What a material's blocks look like | [`PaletteExt`], [`Look`], [`Geometry`], [`Cover`], [`tile_axes`] |
//! | Colours and pixels | [`linear_pixel`], [`glow`], [`generated_details`], [`pixel_footprint`] |
//! | Finding instances | [`bvh`], [`Bvh`] |
//! | Rays among shaped blocks | [`cast_among_blocks`], [`cast_all_among_blocks`], [`texel`] |
//! | Block light | [`light_tiles`], [`light_optics`], [`BRIGHTNESS`] |
//! | Levels of detail | [`generated_chunks`] |
//! | Knowing when a cache is stale | [`incarnation`], [`model_key`], [`edited_voxels`], [`changed_figures`] |
//! | Testing without a file or a world | [`open_in_store`], [`generator_chunk`] |
//! | Text in any Unicode encoding | [`decode_text`], [`decode_text_lossy`] |

use std::sync::Arc;

pub use budwood_octree::backend::*;
use budwood_octree::{COARSEST_LOD, MaterialId, Snapshot};
use glam::{I64Vec3, UVec2, Vec4};

use crate::block::Side;
pub use crate::block::{ConvexPiece, Cover, Filling, Geometry, HalfSpace, Polygon};
use crate::entity::Model;
use crate::generate::Chunk;
use crate::id::InstanceId;
use crate::instance::Figures;
pub use crate::instance::{Bvh, BvhContent, BvhInstance, BvhNode, SharedModel};
pub use crate::light::{BRIGHTNESS, TILE_SIDE as LIGHT_TILE_SIDE};
use crate::light::{BlockLight, emission_and_opacity};
use crate::palette::{Atlas, Detail, Material, Palette, Role};
pub use crate::palette::{BlockDefinition, Look, LookPart};
use crate::render::Camera;
use crate::scene::Scene;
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

/// The ways that a tile's columns and rows count on a side of a plain cube.
pub fn tile_axes(side: Side) -> [Side; 2] {
    side.tile_axes()
}

/// A [pixel](Atlas::pixel) of a tile in linear colour, with alpha from 0 to 1.
#[inline]
pub fn linear_pixel(atlas: &Atlas, tile: u32, at: UVec2) -> Vec4 {
    atlas.linear(tile, at)
}

/// The light that a material gives off at a time in seconds, as a multiple of its colour.
#[inline]
pub fn glow(material: &Material, time: f32) -> f32 {
    material.glow_at(time)
}

/// The textures that a scene's generator gives to materials that have none of their own.
pub fn generated_details(scene: &Scene) -> &Arc<[(MaterialId, Detail)]> {
    scene.generated_details()
}

/// For a picture of `size`: a pixel's width at the eye in voxels, and how much wider it gets with each
/// voxel of distance.
#[inline]
pub fn pixel_footprint(camera: &Camera, size: UVec2) -> (f64, f64) {
    camera.pixel_footprint(size)
}

/// Names a model's voxels, for caches. Within one process, models with equal keys have equal trees.
pub fn model_key(model: &Model) -> u64 {
    model.key()
}

/// The BVH of a scene's figures. It is built at the first call, once for all the clones of a revision.
pub fn bvh(figures: &Figures) -> &Bvh {
    figures.bvh()
}

/// The part of a scene's voxels that changes only by edits, and not as chunks are generated.
pub fn edited_voxels(scene: &Scene) -> &Snapshot {
    scene.edited_voxels()
}

/// The ids of the figures that are new, gone or different, at the cost of the change.
pub fn changed_figures(earlier: &Figures, later: &Figures) -> Vec<InstanceId> {
    later.changed_since(earlier).collect()
}

/// The corner of each tile that has any light, and its cells in `[x][y][z]` order: three fields of
/// five bits, under a bit that is set if the cell is opaque.
pub fn light_tiles(
    light: &BlockLight,
) -> impl Iterator<Item = (I64Vec3, impl Iterator<Item = u16>)> {
    light.tiles()
}

/// For each material id: the levels of red, green and blue that it gives off, and whether it stops light.
pub fn light_optics(palette: &Palette) -> Vec<([u8; 3], bool)> {
    emission_and_opacity(palette)
}

/// What a world has generated at each level of detail, from the finest. Each tree is unset elsewhere.
pub fn generated_chunks(world: &World) -> [Snapshot; COARSEST_LOD as usize + 1] {
    std::array::from_fn(|lod| world.generated_chunks(lod as u8))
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
