//! The blocksets that a palette has linked.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::blockset::Blockset;
use super::look::{Definition, Look, Part};
use crate::block::{BlockKey, Contents, State};

#[derive(Debug, Default)]
pub(crate) struct Linked {
    pub(crate) sets: BTreeMap<String, Arc<Blockset>>,
    pub(super) definitions: HashMap<BlockKey, Arc<Definition>>,
}

impl Linked {
    pub(super) fn look_of(&self, contents: Contents) -> Look {
        let part = |State { key, stance }| Part {
            definition: self.definitions.get(&key).cloned(),
            stance,
        };
        Look::new(contents.filling, contents.states().map(part).collect())
    }

    pub(crate) fn name_of(&self, key: BlockKey) -> Option<&str> {
        self.definitions.get(&key).map(|it| it.full_name.as_str())
    }
}
