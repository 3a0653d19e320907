//! What a material says of the blocks in its cell.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::stance::Stance;

/// The hash of a block's full name, so the same in every world. JSON holds it exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockKey(u64);

impl BlockKey {
    pub(crate) fn of(full_name: &str) -> Self {
        Self((xxh3_64(full_name.as_bytes()) >> 11).max(1))
    }

    pub(crate) fn new(number: u64) -> Option<Self> {
        (1..1 << 53).contains(&number).then_some(Self(number))
    }

    pub(crate) fn get(self) -> u64 {
        self.0
    }
}

/// A block, and how it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BlockState {
    pub(crate) key: BlockKey,
    pub(crate) stance: Stance,
}

/// How blocks fill their cell. Trees are built on it, so it never changes for a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filling {
    /// One opaque cube, which is ground.
    Ground,
    /// Anything else that is opaque.
    Partial,
    /// Glass or water, of any shape.
    Clear,
}

/// One or two blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellBlocks {
    /// The smaller of a pair, so that either order gives the same.
    first: BlockState,
    second: Option<BlockState>,
    pub(crate) filling: Filling,
}

impl CellBlocks {
    /// `None` unless there are one or two states. Equal ones count once.
    pub(crate) fn new(
        states: impl IntoIterator<Item = BlockState>,
        filling: Filling,
    ) -> Option<Self> {
        let mut states: Vec<_> = states.into_iter().collect();
        states.sort_unstable();
        states.dedup();
        let first = *states.first().filter(|_| states.len() <= 2)?;
        Some(Self { first, second: states.get(1).copied(), filling })
    }

    pub(crate) fn states(self) -> impl Iterator<Item = BlockState> + Clone {
        [self.first].into_iter().chain(self.second)
    }

    pub(crate) fn with_keys(self, change: impl Fn(BlockKey) -> BlockKey) -> Self {
        let states = self.states().map(|state| BlockState { key: change(state.key), ..state });
        Self::new(states, self.filling).unwrap_or(self)
    }

    pub(crate) fn with_stances(self, change: impl Fn(Stance) -> Stance) -> Self {
        let states =
            self.states().map(|state| BlockState { stance: change(state.stance), ..state });
        Self::new(states, self.filling).unwrap_or(self)
    }
}
