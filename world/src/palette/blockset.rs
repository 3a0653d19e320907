//! Blocks, their material groups, and the sets that hold them.

use std::collections::BTreeMap;
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::atlas::Atlas;
use super::color::Color;
use super::material::{Hint, Material};
use crate::block::{BlockKey, BlockShape, Geometry, Stance};
use crate::error::{Error, Result};
use crate::item::name::require_name;
use crate::storage::table::changed_key;

const MAX_BLOCKS: usize = 16_384;

/// A shape, with a tile on each side.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// What part of its cell it fills.
    pub shape: BlockShape,
    /// A tile of the atlas for each of its own sides, in the order of [`Side::ALL`](crate::Side::ALL).
    /// Slopes wear the top's.
    pub tiles: [u32; 6],
    /// One of its blockset's groups. With none it is matt.
    pub group: Option<String>,
    /// The red, green and blue [light](crate::BlockLight) that it gives off, each from 0 to 15.
    pub light: [u8; 3],
    /// Blocks that have the same name here fade into each other's tiles.
    pub blend: Option<String>,
    /// A name for people.
    pub label: String,
    /// Whatever a program wants to keep with it.
    pub properties: BTreeMap<String, String>,
}

/// How some blocks answer light and bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MaterialGroup {
    /// How the surface answers light, as for a material. Glass is opaque where its tile is.
    pub hint: Option<Hint>,
    /// Whether bodies go through them.
    pub is_passable: bool,
}

/// What redefining a block has changed. Each kind includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Redefinition {
    /// At most its label and properties. No view has anything to do.
    Metadata,
    /// Its tiles or its light. Meshes stay as they are.
    Tiles,
    /// The meshes of the chunks that hold it.
    Shape,
    /// What it hides of its neighbours, or blends into them, and so their meshes too.
    Occlusion,
}

/// Blocks, material groups and an atlas: a document of its own, which worlds link by its name.
///
/// A world knows a block as `blockset:block`, such as `basic:brick_stair`. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Blockset {
    name: String,
    atlas: Atlas,
    groups: OrdMap<String, MaterialGroup>,
    blocks: OrdMap<String, Arc<Block>>,
    /// The name of a group, and the id of each block that is in it.
    members: OrdSet<(String, String)>,
}

impl Block {
    /// A matt block with one tile all round.
    pub fn new(shape: BlockShape, tile: u32) -> Self {
        Self { shape, tiles: [tile; 6], ..Self::default() }
    }
}

impl MaterialGroup {
    /// A group with this hint, which stops bodies.
    pub fn new(hint: Hint) -> Self {
        Self { hint: Some(hint), is_passable: false }
    }

    pub(super) fn material(self, color: Color) -> Material {
        let mut plain = Material::new(color);
        plain.is_passable = self.is_passable;
        self.hint.into_iter().fold(plain, Material::with_hint)
    }

    /// Whether light goes through, and whether bodies do.
    pub(super) fn openness(self) -> [bool; 2] {
        let material = self.material(Color::from_linear([0.0; 3]));
        [!material.is_ground(), !material.is_collidable()]
    }
}

impl Blockset {
    /// A set with no blocks yet. Its name has no colon.
    pub fn new(name: impl Into<String>, atlas: Atlas) -> Result<Self> {
        let name = name.into();
        require_name("a blockset", &name)?;
        if name.contains(':') {
            return Err(Error::InvalidBlockset(format!("its name {name:?} has a colon")));
        }
        Ok(Self {
            name,
            atlas,
            groups: OrdMap::new(),
            blocks: OrdMap::new(),
            members: OrdSet::new(),
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tiles.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// Its groups, in order of name.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&str, MaterialGroup)> {
        self.groups.iter().map(|(name, &group)| (name.as_str(), group))
    }

    /// Its blocks, in order of id.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (&str, &Block)> {
        self.blocks.iter().map(|(id, block)| (id.as_str(), block.as_ref()))
    }

    /// The block with this id.
    pub fn block(&self, id: &str) -> Option<&Block> {
        self.blocks.get(id).map(Arc::as_ref)
    }

    /// Adds or replaces a group. The numbers of its hint are clamped as a material's are.
    pub fn set_group(&mut self, name: &str, mut group: MaterialGroup) -> Result<()> {
        require_name("a material group", name)?;
        group.hint = group.material(Color::from_linear([0.0; 3])).hint();
        self.groups.insert(name.into(), group);
        Ok(())
    }

    /// Adds or replaces a block, of at most 16,384, and tells what that changes.
    pub fn set_block(&mut self, id: &str, block: Block) -> Result<Redefinition> {
        require_name("a block", id)?;
        if let Some(problem) = self.problem_with(id, &block) {
            return Err(Error::InvalidBlockset(format!("the block {id:?} {problem}")));
        }
        let old = self.block(id);
        let change = old.map_or(Redefinition::Occlusion, |old| self.redefinition([old, &block]));
        self.remove_block(id);
        self.members.extend(block.group.clone().map(|group| (group, id.to_owned())));
        self.blocks.insert(id.into(), block.into());
        Ok(change)
    }

    /// Removes a block, if it is there.
    pub fn remove_block(&mut self, id: &str) {
        if let Some(group) = self.blocks.remove(id).and_then(|block| block.group.clone()) {
            self.members.remove(&(group, id.to_owned()));
        }
    }

    /// Removes a group, if it is there. Fails if a block is in it.
    pub fn remove_group(&mut self, name: &str) -> Result<()> {
        if let Some(id) = self.members_of(name).next() {
            return Err(Error::InvalidBlockset(format!(
                "the block {id:?} is in the group {name:?}"
            )));
        }
        self.groups.remove(name);
        Ok(())
    }

    pub(crate) fn group(&self, name: &str) -> Option<MaterialGroup> {
        self.groups.get(name).copied()
    }

    /// The ids of the blocks in a group.
    pub(super) fn members_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let from_first = self.members.range((name.to_owned(), String::new())..);
        from_first.map_while(move |(group, id)| (group == name).then_some(id.as_str()))
    }

    /// The ids of the blocks that differ from an `earlier` set's, at the cost of the change.
    pub(crate) fn changed_blocks<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = &'a String> {
        earlier.blocks.diff(&self.blocks).map(changed_key)
    }

    /// The same for the names of groups.
    pub(crate) fn changed_groups<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = &'a String> {
        earlier.groups.diff(&self.groups).map(changed_key)
    }

    /// What materials know one of its blocks by.
    pub(super) fn key_of(&self, id: &str) -> BlockKey {
        BlockKey::of(&format!("{}:{id}", self.name))
    }

    /// The same groups and blocks over an atlas that has all the tiles of its own.
    pub(super) fn with_atlas(&self, atlas: Atlas) -> Self {
        Self { atlas, ..self.clone() }
    }

    pub(super) fn group_of(&self, block: &Block) -> MaterialGroup {
        block.group.as_ref().and_then(|name| self.groups.get(name)).copied().unwrap_or_default()
    }

    /// Whether both have the same name, atlas and groups.
    pub(crate) fn differs_in_blocks_alone(&self, other: &Self) -> bool {
        (&self.name, &self.groups, &self.atlas) == (&other.name, &other.groups, &other.atlas)
    }

    fn problem_with(&self, id: &str, block: &Block) -> Option<String> {
        let last = self.atlas.tiles() - 1;
        if let Some(tile) = block.tiles.iter().find(|&&tile| tile > last) {
            Some(format!("has tile {tile}, but the atlas's run from 0 to {last}"))
        } else if let Some(level) = block.light.iter().find(|&&level| level > 15) {
            Some(format!("has a light of {level}, but levels run from 0 to 15"))
        } else if let Some(name) = block.group.as_ref().filter(|it| !self.groups.contains_key(*it))
        {
            Some(format!("is in the group {name:?}, which the set lacks"))
        } else {
            let is_full = self.blocks.len() == MAX_BLOCKS && !self.blocks.contains_key(id);
            is_full.then(|| format!("is one more than the limit of {MAX_BLOCKS}"))
        }
    }

    fn redefinition(&self, blocks @ [old, new]: [&Block; 2]) -> Redefinition {
        let [before, after] = blocks.map(|block| {
            let covers = Geometry::of([(block.shape, Stance::UPRIGHT)]).covers;
            let blend = block.blend.as_ref().map(|name| (name, block.tiles));
            (covers, blend, self.group_of(block).openness())
        });
        if before != after {
            Redefinition::Occlusion
        } else if old.shape != new.shape {
            Redefinition::Shape
        } else if (old.tiles, old.light, &old.group) != (new.tiles, new.light, &new.group) {
            Redefinition::Tiles
        } else {
            Redefinition::Metadata
        }
    }
}
