//! The owner of nodes: it makes snapshots, collects their garbage, and saves them.

mod background_gc;
mod gc;
mod limits;
mod persistence;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::RwLock;

pub use self::gc::StoreExt;
use crate::error::Result;
use crate::file::{Sections, WorldFile};
use crate::mapped_blocks::MappedBlocks;
use crate::node::{Arena, Draft, ForwardingTable, Id, Nodes, Part, PreparedDraft, copy};
use crate::query::distinct_voxels;
use crate::snapshot::Snapshot;
use crate::space::Level;
use crate::tree::{Epoch, NodePool, Root, Tree};
use crate::voxel::Voxel;

/// Holds the nodes of any number of snapshots, in memory and optionally in a file.
///
/// New nodes are interned, so equal subtrees are stored once. Nodes that no snapshot refers to any
/// more are collected when enough have piled up; there is nothing to call.
///
/// To save snapshots, put them in a [`Record`](crate::Record), make that a section with
/// [`Store::set_section`], and call [`Store::save_as`] or [`Store::commit`].
pub struct Store {
    arena: Arena,
    /// The mapping that the ids of this epoch refer to.
    blocks: Arc<MappedBlocks>,
    epoch: Arc<Epoch>,
    /// Every snapshot of this epoch that may still be alive: the roots of a collection.
    snapshots: Vec<Weak<RwLock<Tree>>>,
    /// The arena's bytes after the last collection, or those that a bulk edit has made since.
    surviving_bytes: usize,
    /// The address of the arena's words when the snapshots were last pointed at them.
    shared_address: usize,
    limits: limits::Limits,
    background_gc: Option<background_gc::BackgroundGc>,
    sections: Sections,
    file: Option<WorldFile>,
}

impl Store {
    /// A store in memory, with no file.
    pub fn new() -> Self {
        Self {
            arena: Arena::new(),
            blocks: Arc::new(MappedBlocks::none(Path::new(""))),
            epoch: Arc::default(),
            snapshots: Vec::new(),
            surviving_bytes: 0,
            shared_address: 0,
            limits: limits::Limits::DEFAULT,
            background_gc: None,
            sections: Sections::new(),
            file: None,
        }
    }

    /// A snapshot that holds `background` everywhere: usually air, or unset.
    pub fn empty(&mut self, background: Voxel) -> Snapshot {
        self.track(Root::empty(background))
    }

    /// The same voxels as a snapshot of this store. Another store's nodes are copied in.
    pub fn adopt(&mut self, snapshot: &Snapshot) -> Result<Snapshot> {
        let tree = snapshot.pin();
        if Arc::ptr_eq(&tree.pool.epoch, &self.epoch) {
            return Ok(snapshot.clone());
        }
        let root = self.admit(&tree)?;
        Ok(self.track(root))
    }

    /// Every voxel that occurs in any of some snapshots. The nodes that they share are read once.
    pub fn distinct_voxels<'a>(
        &mut self,
        snapshots: impl IntoIterator<Item = &'a Snapshot>,
    ) -> Result<BTreeSet<Voxel>> {
        let roots = snapshots.into_iter().map(|snapshot| self.admit(&snapshot.pin()));
        let roots = roots.collect::<Result<Vec<_>>>()?;
        distinct_voxels(self.nodes(), &roots)
    }

    /// The heap bytes that nodes and their tables take. A mapped file is not counted.
    pub fn memory_bytes(&self) -> usize {
        self.arena.heap_bytes()
    }

    pub(crate) fn arena(&mut self) -> &mut Arena {
        &mut self.arena
    }

    /// How many single writes may always wait in a transaction.
    pub(crate) fn waiting_writes(&self) -> usize {
        self.limits.waiting_writes
    }

    pub(crate) fn tree(&self, root: Root) -> Tree {
        Tree { pool: self.pool(), root }
    }

    /// The root of any tree in this store's ids, which hold until the next [`Store::publish`].
    pub(crate) fn admit(&mut self, tree: &Tree) -> Result<Root> {
        let shares_file = tree.pool.file.is_same_file(&self.blocks);
        if shares_file && tree.pool.file.count() > self.blocks.count() {
            self.blocks = tree.pool.file.clone();
        }
        if Arc::ptr_eq(&tree.pool.epoch, &self.epoch) {
            return Ok(tree.root);
        }
        // A large world that is being merged goes from its file to this one, not through memory.
        if let Some(file) = &self.file
            && !shares_file
            && size_of_val(tree.pool.file.unverified()) > self.limits.spill_after
            && let Some(root) = file.spill(tree)?
        {
            self.blocks = file.blocks()?;
            return Ok(root);
        }
        let id = copy(
            tree.nodes(),
            tree.root.id,
            tree.root.level,
            shares_file,
            &mut ForwardingTable::new(),
            &mut self.arena,
        )?;
        Ok(Root { id, ..tree.root })
    }

    /// Interns what `edit` drafts, and gives the id of its result.
    pub(crate) fn build(
        &mut self,
        edit: impl FnOnce(Nodes<'_>, &mut Draft) -> Result<Part>,
    ) -> Result<Id> {
        let mut draft = Draft::default();
        let part = edit(self.nodes(), &mut draft)?;
        if let Part::Ready(id) = part {
            return Ok(id);
        }
        let prepared = PreparedDraft::new(&draft, self.nodes())?;
        Ok(part.id(&self.arena.adopt(&prepared)?))
    }

    /// Puts new roots above `root` until it is of at least `level`. Each costs one node.
    pub(crate) fn grow(&mut self, root: Root, level: Level) -> Result<Root> {
        let mut grown = root;
        grown.id = self.build(|_, draft| {
            let mut part = Part::Ready(root.id);
            while grown.level < level {
                let mut children = [Part::Ready(Id::bud(root.background)); 8];
                children[grown.level.root_octant()] = part;
                grown.level = grown.level.above();
                part = draft.branch(children, grown.level);
            }
            Ok(part)
        })?;
        Ok(grown)
    }

    /// Makes a snapshot of an edited root, and collects garbage if that is due.
    pub(crate) fn publish(&mut self, root: Root, may_spill: bool) -> Result<Snapshot> {
        let root = root.shrunk(self.nodes())?;
        let snapshot = self.track(root);
        self.collect_if_due(may_spill.then_some(&snapshot))?;
        Ok(snapshot)
    }

    fn nodes(&self) -> Nodes<'_> {
        Nodes { file: &self.blocks, memory: self.arena.words() }
    }

    fn pool(&self) -> NodePool {
        NodePool {
            file: self.blocks.clone(),
            memory: self.arena.share(),
            epoch: self.epoch.clone(),
        }
    }

    fn track(&mut self, root: Root) -> Snapshot {
        // Dead entries are swept only when the list is full, so the cost is amortised.
        if self.snapshots.len() == self.snapshots.capacity() {
            self.snapshots.retain(|snapshot| snapshot.strong_count() > 0);
            self.snapshots.reserve(self.snapshots.len() + 16);
        }
        let snapshot = Snapshot::new(self.tree(root));
        self.snapshots.push(snapshot.downgrade());
        snapshot
    }
}

impl Default for Store {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("path", &self.path())
            .field("memory_bytes", &self.memory_bytes())
            .finish_non_exhaustive()
    }
}
