//! The way from a palette's blocks to material ids and back.

use std::sync::Arc;

use budwood_octree::MaterialId;
use glam::UVec2;
use hashbrown::HashMap;

use super::blockset::{Block, Blockset};
use super::linked::Linked;
use super::look::{Definition, Look};
use super::material::Material;
use super::slots::Palette;
use crate::block::{BlockKey, Contents, Filling, Side, Stance, State};
use crate::error::{Error, Result};

const MOST_BLOCKSETS: usize = 64;

/// The pixels of all the atlases together: two of the largest.
const MOST_PIXELS: usize = 1 << 25;

/// A block as it lies in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedBlock<'a> {
    /// As `blockset:block`.
    pub name: &'a str,
    /// Its definition.
    pub block: &'a Block,
    /// How it lies.
    pub stance: Stance,
}

/// Where a tile is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtlasRegion {
    /// The place of its atlas's set in [`Palette::blocksets`].
    pub blockset: usize,
    /// Its top left pixel.
    pub corner: UVec2,
    /// The pixels along a side.
    pub size: u32,
}

impl Palette {
    /// The rows that each material has in [`Palette::atlas_regions`]: six sides of two blocks.
    pub const REGIONS_PER_MATERIAL: u32 = 12;

    /// The linked blocksets, in order of name.
    pub fn blocksets(&self) -> impl ExactSizeIterator<Item = &Blockset> {
        self.linked.sets.values().map(Arc::as_ref)
    }

    /// The linked blockset with this name.
    pub fn blockset(&self, name: &str) -> Option<&Blockset> {
        self.linked.sets.get(name).map(Arc::as_ref)
    }

    /// The blocks that a material stands for: none, one, or the two of a merged cell. Those that no
    /// linked set has are left out.
    pub fn blocks(&self, id: MaterialId) -> impl Iterator<Item = PlacedBlock<'_>> {
        self.look(id).into_iter().flat_map(|look| &look.parts).filter_map(|part| {
            let Definition { full_name, block, .. } = part.definition.as_deref()?;
            Some(PlacedBlock { name: full_name, block, stance: part.stance })
        })
    }

    /// The material of a block in a stance, whether or not a slot holds it.
    #[doc(hidden)]
    pub fn block_material(&self, name: &str, stance: Stance) -> Result<Material> {
        let state = State { key: BlockKey::of(name), stance };
        self.material_of([state]).ok_or_else(|| Error::UnknownBlock(name.into()))
    }

    /// The tile of each side of each material, at `12 * id + 6 * block + side`. It is the table that
    /// the vertices of a mesh view point into. A plain material has none.
    pub fn atlas_regions(&self) -> Vec<Option<AtlasRegion>> {
        let rows = Self::REGIONS_PER_MATERIAL as usize;
        let mut table = vec![None; rows * self.colors().len()];
        for (id, look) in self.looks() {
            let sides = look.parts.iter().flat_map(|part| Side::ALL.map(|side| (part, side)));
            for (row, (part, side)) in table[rows * usize::from(id.get())..].iter_mut().zip(sides) {
                *row =
                    part.definition.as_ref().zip(part.tile(side)).map(|(it, tile)| AtlasRegion {
                        blockset: it.blockset,
                        corner: it.atlas.corner_of(tile),
                        size: it.atlas.tile_size(),
                    });
            }
        }
        table
    }

    /// Every material that is made of blocks.
    #[doc(hidden)]
    pub fn looks(&self) -> impl Iterator<Item = (MaterialId, &Look)> {
        let ids = (0..).map_while(|number| MaterialId::new(number).ok());
        ids.zip(self.looks.iter()).filter_map(|(id, look)| Some((id, look.as_deref()?)))
    }

    /// What is drawn of a material, if it is made of blocks.
    #[doc(hidden)]
    #[inline]
    pub fn look(&self, id: MaterialId) -> Option<&Look> {
        self.looks.get(usize::from(id.get()))?.as_deref()
    }

    /// Whether both have the same blocksets, but for their blocks.
    #[doc(hidden)]
    pub fn has_same_atlases(&self, other: &Self) -> bool {
        self.blocksets().len() == other.blocksets().len()
            && self.blocksets().zip(other.blocksets()).all(|(a, b)| a.differs_in_blocks_alone(b))
    }

    /// The material of one or two states, if their blocks are defined.
    pub(crate) fn material_of(&self, states: impl IntoIterator<Item = State>) -> Option<Material> {
        let mut contents = Contents::new(states, Filling::Ground)?;
        contents.filling = self.linked.look_of(contents).due_filling()?;
        self.linked.look_of(contents).material(contents)
    }

    /// A material as the blocksets now have it. It is another if its blocks now fill a cell otherwise.
    pub(crate) fn current(&self, material: Material) -> Material {
        material.blocks.and_then(|it| self.material_of(it.states())).unwrap_or(material)
    }

    pub(crate) fn require_blockset(&self, name: &str) -> Result<&Blockset> {
        self.blockset(name).ok_or_else(|| Error::UnknownBlockset(name.into()))
    }

    /// Links a set in place of any of its name, or with `None` unlinks that.
    pub(crate) fn link(&mut self, name: &str, set: Option<Arc<Blockset>>) -> Result<()> {
        let mut sets = self.linked.sets.clone();
        sets.remove(name);
        sets.extend(set.map(|set| (name.to_owned(), set)));
        let pixels: usize = sets.values().map(|set| set.atlas().rgba().len()).sum();
        if sets.len() > MOST_BLOCKSETS || pixels > MOST_PIXELS {
            return Err(Error::InvalidBlockset(format!(
                "it would make {} sets with {pixels} pixels, and a world has room for \
                 {MOST_BLOCKSETS} with 2^25",
                sets.len()
            )));
        }
        let mut definitions = HashMap::new();
        for (place, set) in sets.values().enumerate() {
            let own = set.blocks().map(|(id, block)| Definition::new((place, set), id, block));
            definitions.extend(own.map(|it| (BlockKey::of(&it.full_name), Arc::new(it))));
        }
        self.linked = Arc::new(Linked { sets, definitions });
        self.redraw_blocks();
        Ok(())
    }

    /// Changes a linked set, wholly or not at all.
    pub(crate) fn change_blockset<T>(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Blockset) -> Result<T>,
    ) -> Result<T> {
        let mut set = self.require_blockset(name)?.clone();
        let result = change(&mut set)?;
        self.link(name, Some(set.into())).map(|()| result)
    }
}
