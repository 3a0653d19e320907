//! The blocksets that a palette has linked, and what they make of its materials.

use std::sync::Arc;

use budwood_octree::MaterialId;
use imbl::{HashMap, OrdMap, OrdSet};

use super::blockset::Blockset;
use super::look::{BlockDefinition, Look, LookPart};
use super::paged::Paged;
use crate::block::{BlockKey, BlockState, CellBlocks};

/// A palette's blocksets, and the tables that are derived from them. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(super) struct Linked {
    pub(super) sets: OrdMap<String, Arc<Blockset>>,
    definitions: HashMap<BlockKey, Arc<BlockDefinition>>,
    /// The look of each material that is made of blocks.
    pub(super) looks: Paged<Arc<Look>>,
    /// The materials that each block is part of, so that redefining it touches no others.
    users: OrdSet<(BlockKey, MaterialId)>,
}

impl Linked {
    pub(super) fn new(
        sets: OrdMap<String, Arc<Blockset>>,
        materials: impl Iterator<Item = (MaterialId, CellBlocks)>,
    ) -> Self {
        let mut linked = Self { sets: sets.clone(), ..Self::default() };
        for set in sets.values() {
            linked.redefine(set, set.blocks().map(|(id, _)| id));
        }
        materials.for_each(|(id, contents)| linked.set_slot(id, None, Some(contents)));
        linked
    }

    /// Takes a linked set anew, of which only some blocks have changed or gone. Gives the materials
    /// whose looks that outdates.
    pub(super) fn redefine<'a>(
        &mut self,
        set: &Arc<Blockset>,
        blocks: impl Iterator<Item = &'a str>,
    ) -> Vec<MaterialId> {
        self.sets.insert(set.name().into(), set.clone());
        let place = self.sets.keys().take_while(|name| *name != set.name()).count();
        let mut outdated = Vec::new();
        for id in blocks {
            let key = set.key_of(id);
            match set.block(id) {
                Some(block) => {
                    self.definitions.insert(key, BlockDefinition::new(place, set, id, block).into())
                }
                None => self.definitions.remove(&key),
            };
            let users = self.users.range((key, MaterialId::AIR)..=(key, MaterialId::MAX));
            outdated.extend(users.map(|&(_, material)| material));
        }
        outdated
    }

    /// Notes that a slot which held the blocks `old` now holds `new`.
    pub(super) fn set_slot(
        &mut self,
        id: MaterialId,
        old: Option<CellBlocks>,
        new: Option<CellBlocks>,
    ) {
        for state in old.into_iter().flat_map(CellBlocks::states) {
            self.users.remove(&(state.key, id));
        }
        self.users
            .extend(new.into_iter().flat_map(CellBlocks::states).map(|state| (state.key, id)));
        self.looks.set(id, new.map(|contents| self.look_of(contents).into()));
    }

    pub(super) fn look_of(&self, contents: CellBlocks) -> Look {
        let part = |BlockState { key, stance }| LookPart {
            definition: self.definitions.get(&key).cloned(),
            stance,
        };
        Look::new(contents.filling, contents.states().map(part).collect())
    }

    pub(super) fn definition(&self, key: BlockKey) -> Option<&BlockDefinition> {
        self.definitions.get(&key).map(Arc::as_ref)
    }
}
