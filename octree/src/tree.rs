//! One immutable tree: a root, and a hold on the nodes below it.

use std::sync::{Arc, OnceLock, Weak};

use crate::error::Result;
use crate::mapped_blocks::MappedBlocks;
use crate::mapping::SharedWords;
use crate::node::{ForwardingTable, Id, Nodes, Summary};
use crate::space::{Address, Cube, Level};
use crate::voxel::Voxel;

/// The time between two collections, during which ids in memory keep their meaning.
#[derive(Default)]
pub(crate) struct Epoch {
    /// The next epoch, and the new id of each survivor. The collection that ends this epoch sets
    /// it.
    pub(crate) end: OnceLock<(Weak<Epoch>, ForwardingTable)>,
}

/// Shared ownership of nodes, which keeps them readable whatever their store does next.
#[derive(Clone)]
pub(crate) struct NodePool {
    pub(crate) file: Arc<MappedBlocks>,
    pub(crate) memory: SharedWords,
    pub(crate) epoch: Arc<Epoch>,
}

impl NodePool {
    /// The nodes of a file, with none in memory.
    pub(crate) fn of_file(file: Arc<MappedBlocks>) -> Self {
        Self { file, memory: SharedWords::EMPTY, epoch: Arc::default() }
    }

    /// A pool that can tell which ids are this one's, and keeps no arena alive.
    pub(crate) fn without_memory(&self) -> Self {
        Self { memory: SharedWords::EMPTY, ..self.clone() }
    }

    #[inline]
    pub(crate) fn nodes(&self) -> Nodes<'_> {
        Nodes { file: &self.file, memory: &self.memory }
    }

    /// Whether every id means the same in both pools.
    pub(crate) fn is_same_epoch(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.epoch, &other.epoch)
    }

    /// Whether `id`, of this pool, names the same node in the other.
    #[inline]
    pub(crate) fn shares(&self, id: Id, other: &Self) -> bool {
        if id.is_in_memory() {
            id != Id::ABOVE_ROOT && self.is_same_epoch(other)
        } else {
            id.is_bud() || self.file.is_same_file(&other.file)
        }
    }

    /// The id in `newer` of this pool's node `id`, if that is known.
    pub(crate) fn follow(&self, id: Id, level: Level, newer: &Self) -> Option<Id> {
        if self.shares(id, newer) {
            return Some(id);
        }
        let (next, moves) = self.epoch.end.get()?;
        moves.get(&(id, level)).copied().filter(|_| next.as_ptr() == Arc::as_ptr(&newer.epoch))
    }
}

/// The top node, and what lies beyond it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub(crate) id: Id,
    pub(crate) level: Level,
    pub(crate) background: Voxel,
}

impl Root {
    pub(crate) fn empty(background: Voxel) -> Self {
        Self { id: Id::bud(background), level: Level::CHUNK, background }
    }

    #[inline]
    pub(crate) fn cube(self) -> Cube {
        Cube::root(self.level)
    }

    /// The smallest root with the same content: growth, undone.
    pub(crate) fn shrunk(mut self, nodes: Nodes<'_>) -> Result<Self> {
        while self.level > Level::CHUNK {
            let mut children = nodes.children(self.id)?;
            let background = Id::bud(self.background);
            let inner =
                std::mem::replace(&mut children[self.level.below().root_octant()], background);
            if children != [background; 8] {
                break;
            }
            self.id = inner;
            self.level = self.level.below();
        }
        Ok(self)
    }

    /// The id of the root cube of `level`, at or above this root's own.
    pub(crate) fn id_at(self, level: Level) -> Id {
        if level == self.level || self.id == Id::bud(self.background) {
            self.id
        } else {
            Id::ABOVE_ROOT
        }
    }
}

#[derive(Clone)]
pub(crate) struct Tree {
    pub(crate) pool: NodePool,
    pub(crate) root: Root,
}

impl Tree {
    #[inline]
    pub(crate) fn nodes(&self) -> Nodes<'_> {
        self.pool.nodes()
    }

    /// The children of a node above brick level, be it stored or above the root.
    #[inline]
    pub(crate) fn children(&self, id: Id, level: Level) -> Result<[Id; 8]> {
        if id != Id::ABOVE_ROOT {
            return self.nodes().children(id);
        }
        let mut children = [Id::bud(self.root.background); 8];
        children[level.below().root_octant()] = self.root.id_at(level.below());
        Ok(children)
    }

    /// The summary of a node, be it stored or above the root.
    #[inline]
    pub(crate) fn summary(&self, id: Id, level: Level) -> Result<Summary> {
        if id == Id::ABOVE_ROOT {
            self.summary_above_root(level)
        } else {
            self.nodes().summary(id, level)
        }
    }

    #[cold]
    fn summary_above_root(&self, level: Level) -> Result<Summary> {
        let below = level.below();
        let mut children = [Summary::of_bud(self.root.background); 8];
        children[below.root_octant()] = self.summary(self.root.id_at(below), below)?;
        Ok(Summary::of_children(children))
    }

    /// The node that fills `cube`, of brick level or above.
    #[inline]
    pub(crate) fn id_of(&self, cube: Cube) -> Result<Id> {
        if cube.level >= self.root.level && cube == Cube::root(cube.level) {
            Ok(self.root.id_at(cube.level))
        } else if cube.level < self.root.level && self.root.cube().contains(cube.corner) {
            self.nodes().descend(self.root.id, self.root.level, cube.corner, cube.level)
        } else {
            Ok(Id::bud(self.root.background))
        }
    }

    pub(crate) fn voxel(&self, address: Address) -> Result<Voxel> {
        let brick = self.id_of(Cube::around(address, Level::BRICK))?;
        self.nodes().voxel(brick, Level::BRICK, address)
    }
}
