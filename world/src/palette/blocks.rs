//! The way from a palette's blocks to material ids and back.

use std::sync::Arc;

use budwood_octree::MaterialId;
use glam::{DMat3, UVec2};
use imbl::OrdMap;

use super::blockset::{Block, Blockset, MaterialGroup};
use super::linked::Linked;
use super::look::{BlockDefinition, Look};
use super::material::Material;
use super::role::RoleDef;
use super::slots::{Palette, block_slots};
use crate::block::{BlockKey, BlockShape, BlockState, CellBlocks, Filling, Side, Stance};
use crate::error::{Error, Result};

const MAX_BLOCKSETS: usize = 64;

/// The pixels of all the atlases together: two of the largest.
const MAX_PIXELS: usize = 1 << 25;

/// A block as it lies in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedBlock<'a> {
    /// Its name, as `blockset:block`.
    pub name: &'a str,
    /// Its definition.
    pub block: &'a Block,
    /// The block's orientation.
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
        let sets = self.linked.readable().into_iter().flat_map(|linked| linked.sets.values());
        Vec::from_iter(sets.map(Arc::as_ref)).into_iter()
    }

    /// Reads the blocksets, if they are still only in the file. The calls here that cannot fail do that
    /// too, but can only log damage, and then find no set.
    pub fn read_blocksets(&self) -> Result<()> {
        self.sets().map(drop)
    }

    /// The linked blockset with this name.
    pub fn blockset(&self, name: &str) -> Option<&Blockset> {
        self.linked.readable()?.sets.get(name).map(Arc::as_ref)
    }

    /// The blocks that a material stands for: none, one, or the two of a merged cell. Those that no
    /// linked set has are left out.
    pub fn blocks(&self, id: MaterialId) -> impl Iterator<Item = PlacedBlock<'_>> {
        self.look(id).into_iter().flat_map(|look| &look.parts).filter_map(|part| {
            let BlockDefinition { full_name, block, .. } = part.definition.as_deref()?;
            Some(PlacedBlock { name: full_name, block, stance: part.stance })
        })
    }

    /// The material of a block in a stance, whether or not a slot holds it.
    pub fn block_material(&self, name: &str, stance: Stance) -> Result<Material> {
        // Damage must not be reported as a missing block.
        self.read_blocksets()?;
        let state = BlockState { key: BlockKey::of(name), stance };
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
    pub(crate) fn looks(&self) -> impl Iterator<Item = (MaterialId, &Look)> {
        let looks = self.linked.readable().into_iter().flat_map(|linked| linked.looks.iter());
        looks.map(|(id, look)| (id, look.as_ref()))
    }

    /// What is drawn of a material, if it is made of blocks.
    #[inline]
    pub(crate) fn look(&self, id: MaterialId) -> Option<&Look> {
        self.linked.readable()?.looks.get(id).map(Arc::as_ref)
    }

    /// The material of one or two states, if their blocks are defined.
    pub(crate) fn material_of(
        &self,
        states: impl IntoIterator<Item = BlockState>,
    ) -> Option<Material> {
        let mut contents = CellBlocks::new(states, Filling::Ground)?;
        let linked = self.linked.readable()?;
        contents.filling = linked.look_of(contents).due_filling()?;
        linked.look_of(contents).material(contents)
    }

    /// A material as the blocksets now have it. It is another if its blocks now fill a cell otherwise.
    pub(crate) fn current(&self, material: Material) -> Material {
        material.blocks.and_then(|it| self.material_of(it.states())).unwrap_or(material)
    }

    /// A material with its blocks rotated. A cube that shows the same tile on each side as before stays as it is.
    pub(crate) fn rotated(&self, material: Material, rotation: DMat3) -> Material {
        let rotated = |state: BlockState| {
            let stance = state.stance.rotated(rotation);
            let looks_alike = |it: &BlockDefinition| {
                let tile_at = |stance: Stance, side: Side| {
                    let own = Side::ALL.iter().position(|&own| stance.carry(own) == side);
                    own.map(|own| it.block.tiles[own])
                };
                it.block.shape == BlockShape::Cube
                    && Side::ALL
                        .iter()
                        .all(|&side| tile_at(stance, side) == tile_at(state.stance, side))
            };
            let definition = self.linked.readable().and_then(|it| it.definition(state.key));
            if definition.is_some_and(looks_alike) { state } else { BlockState { stance, ..state } }
        };
        material
            .blocks
            .and_then(|it| self.material_of(it.states().map(rotated)))
            .unwrap_or(material)
    }

    /// The linked blocksets, by name.
    pub(crate) fn sets(&self) -> Result<&OrdMap<String, Arc<Blockset>>> {
        self.linked.get().map(|linked| &linked.sets)
    }

    /// Whether both surely have the same blocksets. It reads none.
    pub(crate) fn shares_sets_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.linked, &other.linked)
    }

    /// The materials whose blocks may have been redefined since an `earlier` palette.
    pub(crate) fn redrawn_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = MaterialId> {
        let both = self.linked.readable().zip(earlier.linked.readable());
        both.into_iter().flat_map(|(now, then)| now.looks.touched_since(&then.looks))
    }

    pub(crate) fn require_blockset(&self, name: &str) -> Result<&Blockset> {
        self.sets()?.get(name).map(Arc::as_ref).ok_or_else(|| Error::UnknownBlockset(name.into()))
    }

    /// A block's name, as `blockset:block`, if a linked set has it.
    pub(super) fn name_of(&self, key: BlockKey) -> Option<&str> {
        self.linked.readable()?.definition(key).map(|it| it.full_name.as_str())
    }

    /// Links a set in place of any of its name, or with `None` unlinks that.
    pub(crate) fn link(&mut self, name: &str, set: Option<Arc<Blockset>>) -> Result<()> {
        let mut sets = self.sets()?.clone();
        sets.remove(name);
        sets.extend(set.map(|set| (name.to_owned(), set)));
        let pixels: usize = sets.values().map(|set| set.atlas().rgba().len()).sum();
        if sets.len() > MAX_BLOCKSETS || pixels > MAX_PIXELS {
            return Err(Error::InvalidBlockset(format!(
                "it would make {} sets with {pixels} pixels, and a world has room for \
                 {MAX_BLOCKSETS} with 2^25",
                sets.len()
            )));
        }
        let outdated = block_slots(&self.slots).map(|(id, _)| id).collect();
        self.relink(Linked::new(sets, std::iter::empty()), outdated)
    }

    /// Adds or redefines a block of a linked set, or with `None` removes it.
    pub(crate) fn put_block(&mut self, name: &str, id: &str, block: Option<&Block>) -> Result<()> {
        let mut set = self.require_blockset(name)?.clone();
        match block {
            Some(block) => drop(set.set_block(id, block.clone())?),
            None => set.remove_block(id),
        }
        let mut linked = self.linked.get()?.clone();
        let outdated = linked.redefine(&set.into(), [id].into_iter());
        self.relink(linked, outdated)
    }

    /// The same for a material group. One that has blocks cannot be removed.
    pub(crate) fn put_group(
        &mut self,
        name: &str,
        id: &str,
        group: Option<MaterialGroup>,
    ) -> Result<()> {
        let mut set = self.require_blockset(name)?.clone();
        match group {
            Some(group) => set.set_group(id, group)?,
            None => set.remove_group(id)?,
        }
        let set = Arc::new(set);
        let mut linked = self.linked.get()?.clone();
        let outdated = linked.redefine(&set, set.members_of(id));
        self.relink(linked, outdated)
    }

    /// Takes new definitions, and has the materials that they outdate follow them.
    fn relink(&mut self, linked: Linked, outdated: Vec<MaterialId>) -> Result<()> {
        self.set_linked(linked);
        outdated.into_iter().try_for_each(|id| self.put(id, self.get(id).copied()))
    }
}

impl RoleDef {
    /// A role that is one of a set's blocks, with its shape and tiles. Its id is `blockset:block`, and
    /// in any stance but the upright one a number follows.
    ///
    /// ```
    /// use budwood_world::{Blockset, RoleDef, Stance};
    ///
    /// let brick = RoleDef::block(&Blockset::basic(), "brick", Stance::UPRIGHT)?;
    /// assert_eq!(brick.id, "basic:brick");
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn block(blockset: &Arc<Blockset>, block: &str, stance: Stance) -> Result<Self> {
        let name = format!("{}:{block}", blockset.name());
        let mut palette = Palette::from_materials([]);
        palette.link(blockset.name(), Some(blockset.clone()))?;
        let material = palette.block_material(&name, stance)?;
        let id = match stance {
            Stance::UPRIGHT => name.clone(),
            _ => format!("{name}.{}", stance.number()),
        };
        Ok(Self::new(id, name, material))
    }
}
