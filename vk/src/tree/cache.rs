//! Remembers what has been built of each node, across edits, commits and collections.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use budwood_octree::{NodeKey, Reader};
use hashbrown::HashMap;

use super::built::{BuiltModel, BuiltNode, BuiltPair};
use super::filter::Filter;
use super::interner::Interner;
use crate::error::{Error, Result};

/// The budget allows one node for this many bytes. That bounds the host's memory, at a fraction of
/// the device's, even for nodes that are nearly or wholly empty.
const BYTES_PER_NODE: u64 = 512;
/// A fitted node counts for this many, since its key is larger.
const NODES_PER_FITTED_NODE: usize = 4;
/// A fitted node counts for this many against an allowance, since fitting takes so long.
const FITTING_COST: u64 = 8;
/// This many nodes cost the host too little to count against the budget.
const UNCOUNTED_NODES: u64 = 4096;

/// An interrupted build goes on until it has made this many nodes, so that a run of them gets somewhere.
const UNINTERRUPTED_NODES: u64 = 32;

/// What may cut a build short.
#[derive(Default)]
pub(super) struct Allowance {
    /// The number of nodes after which it pauses.
    pub(super) nodes: Option<u64>,
    pub(super) interrupt: Option<Arc<AtomicBool>>,
}

/// All that the built form of a node depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CacheKey {
    pub(super) node: NodeKey,
    /// The level of its smallest cells.
    pub(super) finest: u8,
    pub(super) filter: Filter,
    /// Whether it stands for a node that is out of sight.
    pub(super) is_coarse: bool,
}

/// All that a fitted node depends on: the 4 x 4 x 4 nodes of the next lower level in and around it.
pub(super) type NeighbourKeys = Box<[NodeKey]>;

#[derive(Default)]
pub(super) struct NodeCache {
    /// Empty nodes are remembered too: a malformed file's summaries may deny that they are.
    built: HashMap<CacheKey, Option<BuiltNode>>,
    fitted: HashMap<NeighbourKeys, BuiltPair>,
    /// The built models, by a model's key, the level of its smallest cells, and whether it has triangles.
    pub(super) models: HashMap<(u64, u8, bool), Option<BuiltModel>>,
    /// The planes and palettes of bricks.
    pub(super) bricks: Interner,
    /// The cells of nodes that have no key. They are kept apart, so that no flood of bricks can
    /// make the next frame upload them again.
    pub(super) unkeyed: Interner,
    /// The reader that the keys are valid for.
    reader: Option<Reader>,
    /// The build's share of the budget, in bytes.
    limit: u64,
    /// The number of nodes that this build has made.
    nodes_built: u64,
    allowance: Allowance,
    has_paused: bool,
}

impl NodeCache {
    /// Makes the keys valid for `newer`, and forgets the nodes that it does not know.
    pub(super) fn follow(&mut self, newer: Reader) {
        if let Some(older) = self.reader.as_ref().filter(|older| !older.same_keys(&newer)) {
            let renamed = |(key, built): (CacheKey, _)| {
                Some((CacheKey { node: older.follow(key.node, &newer)?, ..key }, built))
            };
            self.built = mem::take(&mut self.built).into_iter().filter_map(renamed).collect();
            let renamed = |(keys, both): (NeighbourKeys, _)| {
                let keys = keys.iter().map(|&key| older.follow(key, &newer));
                Some((keys.collect::<Option<_>>()?, both))
            };
            self.fitted = mem::take(&mut self.fitted).into_iter().filter_map(renamed).collect();
        }
        self.reader = Some(newer);
    }

    /// Begins a build that has `bytes` of the budget.
    pub(super) fn begin(&mut self, bytes: u64, allowance: Allowance) {
        self.limit = bytes;
        self.allowance = allowance;
        self.nodes_built = 0;
        self.has_paused = false;
    }

    pub(super) fn nodes_built(&self) -> u64 {
        self.nodes_built
    }

    /// Is asked before a node is built. Once the allowance is spent, it ends the build as a lack of
    /// room would.
    pub(super) fn require_allowance(&mut self) -> Result<()> {
        let Allowance { nodes, interrupt } = &self.allowance;
        let is_interrupted = interrupt.iter().any(|flag| flag.load(Ordering::Relaxed));
        self.has_paused = nodes.is_some_and(|nodes| self.nodes_built >= nodes)
            || is_interrupted && self.nodes_built >= UNINTERRUPTED_NODES;
        if self.has_paused { Err(Error::OverBudget { budget: self.limit }) } else { Ok(()) }
    }

    /// Whether it was the allowance that ended the build.
    pub(super) fn has_paused(&self) -> bool {
        self.has_paused
    }

    /// A cache for the nodes of another store, with the same limit.
    pub(super) fn for_another_store(&self) -> Self {
        Self { limit: self.limit, ..Self::default() }
    }

    pub(super) fn get(&self, key: &CacheKey) -> Option<Option<BuiltNode>> {
        self.built.get(key).copied()
    }

    pub(super) fn insert(&mut self, key: CacheKey, built: Option<BuiltNode>) -> Result<()> {
        self.require_room()?;
        self.built.insert(key, built);
        self.nodes_built += 1;
        Ok(())
    }

    /// Forgets those forms of a node that have something deferred in them.
    pub(super) fn forget_deferred(&mut self, node: NodeKey, level: u8) {
        for finest in (0..level).step_by(2) {
            for filter in [Filter::Visible, Filter::Ground] {
                let key = CacheKey { node, finest, filter, is_coarse: false };
                if self.get(&key).flatten().is_some_and(|built| built.has_deferred) {
                    self.built.remove(&key);
                }
            }
        }
    }

    pub(super) fn get_fitted(&self, surroundings: &NeighbourKeys) -> Option<BuiltPair> {
        self.fitted.get(surroundings).copied()
    }

    pub(super) fn insert_fitted(
        &mut self,
        surroundings: NeighbourKeys,
        both: BuiltPair,
    ) -> Result<()> {
        self.require_room()?;
        self.fitted.insert(surroundings, both);
        self.nodes_built += FITTING_COST;
        Ok(())
    }

    fn require_room(&self) -> Result<()> {
        let nodes = self.built.len() + NODES_PER_FITTED_NODE * self.fitted.len();
        if nodes as u64 >= UNCOUNTED_NODES + self.limit / BYTES_PER_NODE {
            return Err(Error::OverBudget { budget: self.limit });
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        *self = Self { reader: self.reader.take(), ..Self::default() };
    }
}
