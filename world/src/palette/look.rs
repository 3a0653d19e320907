//! The blocks of one material, as its palette's blocksets now define them.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use xxhash_rust::xxh3::xxh3_64;

use super::atlas::Atlas;
use super::blockset::{Block, Blockset, MaterialGroup};
use super::color::Color;
use super::material::Material;
use crate::block::{BlockShape, CellBlocks, Cover, Filling, Geometry, Side, Stance};

/// A block, with all that it takes from its set.
#[derive(Debug)]
pub struct BlockDefinition {
    /// Its name, as `blockset:block`.
    pub full_name: String,
    /// The place of its set among the palette's.
    pub blockset: usize,
    /// The block.
    pub block: Block,
    /// Its group.
    pub group: MaterialGroup,
    /// Its set's atlas.
    pub atlas: Atlas,
    color: OnceLock<Color>,
}

/// One of the one or two blocks in a cell.
#[derive(Clone, Debug)]
pub struct LookPart {
    /// `None` while no linked set has it. It is then a plain cube.
    pub definition: Option<Arc<BlockDefinition>>,
    /// The block's orientation.
    pub stance: Stance,
}

/// All that is drawn of a material that is made of blocks.
#[derive(Debug)]
#[doc(alias = "BlockAppearance")]
pub struct Look {
    /// How they fill the cell.
    pub filling: Filling,
    /// The one or two blocks in the cell.
    pub parts: Vec<LookPart>,
    geometry: OnceLock<Geometry>,
}

impl BlockDefinition {
    pub(super) fn new(place: usize, set: &Blockset, id: &str, block: &Block) -> Self {
        Self {
            full_name: format!("{}:{id}", set.name()),
            blockset: place,
            block: block.clone(),
            group: set.group_of(block),
            atlas: set.atlas().clone(),
            color: OnceLock::new(),
        }
    }

    /// Its group's hint, with the mean colour of its top: what it is from afar.
    pub fn material(&self) -> Material {
        let mean = || Color::from_linear(self.atlas.mean(self.block.tiles[Side::Top as usize]));
        self.group.material(*self.color.get_or_init(mean))
    }

    fn is_clear(&self) -> bool {
        self.group.openness()[0]
    }
}

impl LookPart {
    /// The block's own side that faces a side of the cell.
    pub fn own_side(&self, side: Side) -> Side {
        Side::ALL.into_iter().find(|&own| self.stance.carry(own) == side).unwrap_or(side)
    }

    /// The ways that the columns and rows of the tile on a side of the cell count.
    pub fn tile_axes(&self, side: Side) -> [Side; 2] {
        self.own_side(side).tile_axes().map(|way| self.stance.carry(way))
    }

    /// The tile on a side of the cell.
    pub fn tile(&self, side: Side) -> Option<u32> {
        self.definition.as_ref().map(|it| it.block.tiles[self.own_side(side) as usize])
    }

    /// The linear colour and alpha of that tile at a point. It repeats from cell to cell.
    pub fn texel(&self, side: Side, point: Vec3) -> Option<Vec4> {
        let atlas = &self.definition.as_ref()?.atlas;
        let tile = self.tile(side)?;
        let place = Vec2::from(self.tile_axes(side).map(|way| way.step().as_vec3().dot(point)));
        let pixel = (place * atlas.tile_size() as f32).floor().as_ivec2().as_uvec2();
        Some(atlas.linear(tile, pixel % atlas.tile_size()))
    }

    fn shape(&self) -> BlockShape {
        self.definition.as_ref().map_or(BlockShape::Cube, |it| it.block.shape)
    }
}

impl Look {
    pub(super) fn new(filling: Filling, parts: Vec<LookPart>) -> Self {
        Self { filling, parts, geometry: OnceLock::new() }
    }

    /// The solid in the cell. Ground is always a cube.
    pub fn geometry(&self) -> &Geometry {
        self.geometry.get_or_init(|| Geometry::of(self.shapes()))
    }

    /// What [`Look::geometry`] is made of.
    pub fn shapes(&self) -> impl Iterator<Item = (BlockShape, Stance)> {
        let is_ground = self.filling == Filling::Ground;
        let shape = move |part: &LookPart| if is_ground { BlockShape::Cube } else { part.shape() };
        self.parts.iter().map(move |part| (shape(part), part.stance))
    }

    /// Whether it is anything but one cube.
    pub fn is_shaped(&self) -> bool {
        self.parts.len() > 1 || self.shapes().any(|(shape, _)| shape != BlockShape::Cube)
    }

    /// What it covers of a side of the cell.
    pub fn cover(&self, side: Side) -> Cover {
        if self.is_shaped() { self.geometry().covers[side as usize] } else { Cover::ALL }
    }

    /// The brightest that any of its blocks is, in each channel.
    pub fn light(&self) -> [u8; 3] {
        let level = |channel: usize| self.definitions().map(|it| it.block.light[channel]).max();
        [0, 1, 2].map(|channel| level(channel).unwrap_or(0))
    }

    /// A number for its blend group, which is never 0. A pair has none.
    pub fn blend(&self) -> Option<u32> {
        let [LookPart { definition: Some(only), .. }] = &self.parts[..] else { return None };
        only.block.blend.as_ref().map(|name| xxh3_64(name.as_bytes()) as u32 | 1)
    }

    /// How its blocks would fill a new slot, if all are defined.
    pub(super) fn due_filling(&self) -> Option<Filling> {
        let blocks: Vec<_> = self.definitions().collect();
        Some(match blocks[..] {
            _ if blocks.len() < self.parts.len() => return None,
            _ if blocks.iter().all(|it| it.is_clear()) => Filling::Clear,
            [only] if only.block.shape == BlockShape::Cube => Filling::Ground,
            _ => Filling::Partial,
        })
    }

    /// The material of these contents, with the colour and hint of the first block that fits the filling.
    pub(super) fn material(&self, contents: CellBlocks) -> Option<Material> {
        let fits = |it: &&BlockDefinition| it.is_clear() == (self.filling == Filling::Clear);
        let mut material = self.definitions().find(fits)?.material();
        material.is_passable = self.definitions().all(|it| it.group.is_passable);
        material.blocks = Some(contents);
        Some(material)
    }

    fn definitions(&self) -> impl Iterator<Item = &BlockDefinition> {
        self.parts.iter().filter_map(|part| part.definition.as_deref())
    }
}
