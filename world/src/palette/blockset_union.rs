//! Uniting two blocksets of one name.

use glam::UVec2;
use hashbrown::HashMap;

use super::atlas::Atlas;
use super::blockset::{Block, Blockset};
use crate::block::BlockKey;
use crate::error::Result;
use crate::item::name::{Occupant, find_name};

/// The blocks that came in under another name, from their old key to their new.
pub(super) type Renames = HashMap<BlockKey, BlockKey>;

impl Blockset {
    /// This set with the tiles, groups and blocks that only `other` has. Its own keep their numbers and
    /// names, and one of the other's that differs becomes `name~2` or so. Uniting the result with `other`
    /// again changes nothing.
    pub(super) fn united(&self, other: &Self, renames: &mut Renames) -> Result<Self> {
        let tiles = TileUnion::of(self.atlas(), other.atlas())?;
        let mut set = self.with_atlas(tiles.atlas.clone());
        let mut groups = HashMap::new();
        for (name, group) in other.groups() {
            let alias =
                find_name(name, |name| Ok(Occupant::of(set.group(name), |own| own == group)))?;
            set.set_group(&alias, group)?;
            groups.insert(name, alias);
        }
        for (id, block) in other.blocks() {
            let block = Block {
                tiles: block.tiles.map(|tile| tiles.of_other[tile as usize]),
                group: block.group.as_deref().map(|name| groups[name].clone()),
                ..block.clone()
            };
            let is_same = |own: &Block| {
                block
                    == Block { tiles: own.tiles.map(|tile| tiles.first_equal(tile)), ..own.clone() }
            };
            let alias = find_name(id, |id| Ok(Occupant::of(set.block(id), is_same)))?;
            if alias != id {
                renames.insert(other.key_of(id), set.key_of(&alias));
            }
            if set.block(&alias).is_none() {
                set.set_block(&alias, block)?;
            }
        }
        Ok(set)
    }

    /// The set `after`, with the blocks that this one has gained since both were `before`. `None` if
    /// `after` has gained another of the same name.
    pub(crate) fn rebased(&self, [before, after]: [&Self; 2]) -> Result<Option<Self>> {
        let mut gained = self.clone();
        before.blocks().for_each(|(id, _)| gained.remove_block(id));
        let mut renames = Renames::new();
        let set = after.united(&gained, &mut renames)?;
        Ok(renames.is_empty().then_some(set))
    }
}

/// One atlas with the tiles of another after its own, at the larger of their two sizes.
struct TileUnion {
    atlas: Atlas,
    /// For each tile of the first and of the second: the first in the union with the same pixels.
    of_own: Vec<u32>,
    of_other: Vec<u32>,
}

impl TileUnion {
    fn of(own: &Atlas, other: &Atlas) -> Result<Self> {
        let side = own.tile_size().max(other.tile_size());
        // Both sizes are powers of two, so a pixel that is enlarged becomes a square of whole ones.
        let pixel = |(atlas, tile): (&Atlas, u32), at: UVec2| {
            atlas.pixel(tile, at / (side / atlas.tile_size()))
        };
        let pixels = |source| {
            let places = (0..side * side).map(|index| UVec2::new(index % side, index / side));
            places.map(|at| pixel(source, at)).collect::<Vec<_>>()
        };
        // Enlarged tiles may be too many for any atlas, which is cheaper to find out first.
        Atlas::layout(side, own.tiles())?;
        let mut sources: Vec<_> = (0..own.tiles()).map(|tile| (own, tile)).collect();
        let mut numbers = HashMap::new();
        let of_own = (0..own.tiles())
            .map(|tile| *numbers.entry(pixels((own, tile))).or_insert(tile))
            .collect();
        let mut of_other = Vec::new();
        for source in (0..other.tiles()).map(|tile| (other, tile)) {
            of_other.push(*numbers.entry(pixels(source)).or_insert_with(|| {
                sources.push(source);
                sources.len() as u32 - 1
            }));
            Atlas::layout(side, sources.len() as u32)?;
        }
        let count = sources.len() as u32;
        let atlas = match (side, count) == (own.tile_size(), own.tiles()) {
            true => own.clone(),
            false => Atlas::paint(side, count, |tile, at| pixel(sources[tile as usize], at))?,
        };
        Ok(Self { atlas, of_own, of_other })
    }

    fn first_equal(&self, tile: u32) -> u32 {
        self.of_own.get(tile as usize).copied().unwrap_or(tile)
    }
}
