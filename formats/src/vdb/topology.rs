//! The inner nodes of a tree, which say where its tiles and its leaves are.

use glam::{I64Vec3, USizeVec3};
use hashbrown::HashMap;

/// The side of a leaf, in voxels.
pub(super) const LEAF_SIDE: i64 = 8;
pub(super) const LEAF_VOXELS: usize = 512;
/// Distances are clamped to this, so that no difference of two overflows.
pub(super) const FARTHEST: f32 = 1e30;

/// One of the two levels of inner nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeLevel {
    /// The slots along a side.
    pub(super) slots: usize,
    /// The voxels along a side of one slot.
    pub(super) slot_side: i64,
}

pub(super) const UPPER: NodeLevel = NodeLevel { slots: 32, slot_side: 128 };
pub(super) const LOWER: NodeLevel = NodeLevel { slots: 16, slot_side: LEAF_SIDE };

impl NodeLevel {
    /// The voxels along a side of a node.
    pub(super) const fn side(self) -> i64 {
        self.slots as i64 * self.slot_side
    }

    pub(super) const fn slot_count(self) -> usize {
        self.slots.pow(3)
    }

    /// The slot that holds a voxel, in the node that does.
    #[inline]
    pub(super) fn index_of(self, voxel: I64Vec3) -> usize {
        let place = ((voxel & (self.side() - 1)) / self.slot_side).as_usizevec3();
        (place.x * self.slots + place.y) * self.slots + place.z
    }

    /// The lowest voxel of a slot, from its node's.
    #[inline]
    pub(super) fn offset_of(self, index: usize) -> I64Vec3 {
        let place = USizeVec3::new(index / self.slots / self.slots, index / self.slots, index);
        (place % self.slots).as_i64vec3() * self.slot_side
    }
}

/// What fills a cube of a tree.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Tile(f32),
    /// The number of an inner node, or in a lower node that of a leaf.
    Child(u32),
}

/// The root and the inner nodes.
pub(super) struct Topology {
    /// The root's slots, by their lowest voxels.
    pub(super) root: HashMap<I64Vec3, Slot>,
    pub(super) nodes: Vec<Vec<Slot>>,
    /// The value of all that the root has no slot for.
    pub(super) outside: f32,
}

impl Topology {
    pub(super) fn new(outside: f32) -> Self {
        Self { root: HashMap::new(), nodes: Vec::new(), outside }
    }

    /// Adds a node, and gives the slot that leads to it.
    pub(super) fn add(&mut self, slots: Vec<Slot>) -> Slot {
        self.nodes.push(slots);
        Slot::Child(self.nodes.len() as u32 - 1)
    }

    /// The root's slot that holds a voxel.
    #[inline]
    pub(super) fn root_slot(&self, voxel: I64Vec3) -> Slot {
        self.root.get(&(voxel & -UPPER.side())).copied().unwrap_or(Slot::Tile(self.outside))
    }

    /// A slot within one that is wider than a leaf. Any part of a tile is that tile.
    #[inline]
    pub(super) fn within(&self, slot: Slot, index: usize) -> Slot {
        match slot {
            Slot::Child(node) => self.nodes[node as usize][index],
            tile => tile,
        }
    }

    /// The lower node or the tile that holds a voxel.
    #[inline]
    pub(super) fn lower_slot(&self, voxel: I64Vec3) -> Slot {
        self.within(self.root_slot(voxel), UPPER.index_of(voxel))
    }

    /// The leaf or the tile that holds a voxel.
    #[inline]
    pub(super) fn leaf_slot(&self, voxel: I64Vec3) -> Slot {
        self.within(self.lower_slot(voxel), LOWER.index_of(voxel))
    }
}
