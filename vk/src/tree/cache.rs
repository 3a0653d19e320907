//! Remembers what has been built of each node, across edits, commits and collections.

use std::mem;

use budwood_octree::{NodeKey, Reader};
use hashbrown::HashMap;

use super::builder::{Built, Filter};

/// All that the built form of a node depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) node: NodeKey,
    /// The level of its smallest cells.
    pub(super) finest: u8,
    pub(super) filter: Filter,
}

#[derive(Default)]
pub(super) struct Cache {
    built: HashMap<Key, Built>,
    /// The reader that the keys are valid for.
    reader: Option<Reader>,
}

impl Cache {
    /// Makes the keys valid for `newer`, and forgets the nodes that it does not know.
    pub(super) fn follow(&mut self, newer: Reader) {
        if let Some(older) = self.reader.as_ref().filter(|older| !older.same_keys(&newer)) {
            let renamed = |(key, built): (Key, Built)| {
                Some((Key { node: older.follow(key.node, &newer)?, ..key }, built))
            };
            self.built = mem::take(&mut self.built).into_iter().filter_map(renamed).collect();
        }
        self.reader = Some(newer);
    }

    pub(super) fn get(&self, key: &Key) -> Option<Built> {
        self.built.get(key).copied()
    }

    pub(super) fn insert(&mut self, key: Key, built: Built) {
        self.built.insert(key, built);
    }

    pub(super) fn clear(&mut self) {
        self.built = HashMap::new();
    }
}
