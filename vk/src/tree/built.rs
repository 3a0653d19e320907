//! The results of building nodes and models.

use budwood_octree::{Node, Voxel};
use budwood_shaders::layout::{ENTRY_BRICK, ENTRY_SMOOTH, Entry};
use glam::{I64Vec3, UVec3};

use super::bounds::{LocalBounds, cell_of};
use super::brick::pack_voxel;

/// A node that is not empty, as its parent holds it.
#[derive(Clone, Copy)]
pub(super) struct BuiltNode {
    pub(super) entry: Entry,
    pub(super) bounds: LocalBounds,
    /// The entries that it would take if nothing were shared.
    pub(super) weight: f32,
    /// Whether it, or anything in it, only stands for a node that is deferred.
    pub(super) has_deferred: bool,
}

/// A node under each filter.
pub(super) type BuiltPair = [Option<BuiltNode>; 2];

#[derive(Clone, Copy)]
pub(super) struct BuiltModel {
    /// The entry of the root of its visible cells. That of its ground follows.
    pub(super) root: u32,
    /// The logarithm of the side of the root's cells.
    pub(super) shift: u8,
    /// The root's lowest corner, in the model's cells.
    pub(super) origin: I64Vec3,
    /// A box around what it shows, from the root's corner.
    pub(super) bounds: [UVec3; 2],
    pub(super) weight: f32,
}

/// The occupied cells of a node, gathered in the order of their bits.
pub(super) struct NodeCells {
    entries: [Entry; 64],
    mask: u64,
    side: i64,
    bounds: LocalBounds,
    weight: f32,
    has_deferred: bool,
}

impl NodeCells {
    pub(super) fn new(side: i64) -> Self {
        Self {
            entries: [[0; 4]; 64],
            mask: 0,
            side,
            bounds: LocalBounds::NONE,
            weight: 1.0,
            has_deferred: false,
        }
    }

    pub(super) fn push(&mut self, bit: usize, cell: BuiltNode) {
        self.entries[self.mask.count_ones() as usize] = cell.entry;
        self.mask |= 1 << bit;
        self.bounds = self.bounds.with(cell.bounds, cell_of(bit) * self.side);
        self.weight += cell.weight;
        self.has_deferred |= cell.has_deferred;
    }

    /// A box around the cells' content, unless there is none.
    pub(super) fn bounds(&self) -> Option<LocalBounds> {
        (self.mask != 0).then_some(self.bounds)
    }

    pub(super) fn run(&self) -> &[Entry] {
        &self.entries[..self.mask.count_ones() as usize]
    }

    pub(super) fn into_node(self, pointer: u32, voxel: Voxel) -> BuiltNode {
        let smooth = self.run().iter().fold(0, |flags, cell| flags | cell[3]) & ENTRY_SMOOTH;
        let entry = entry(self.mask, pointer, pack_voxel(voxel) | smooth);
        BuiltNode {
            entry,
            bounds: self.bounds,
            weight: self.weight,
            has_deferred: self.has_deferred,
        }
    }
}

pub(super) fn entry(mask: u64, pointer: u32, voxel_and_flags: u32) -> Entry {
    [mask as u32, (mask >> 32) as u32, pointer, voxel_and_flags]
}

/// A brick whose cells are all occupied: a bud, or with `deferred_flag` what stands for a deferred node.
pub(super) fn solid(node: &Node<'_>, voxel: Voxel, deferred_flag: u32) -> BuiltNode {
    BuiltNode {
        entry: entry(u64::MAX, 0, pack_voxel(voxel) | ENTRY_BRICK | deferred_flag),
        bounds: LocalBounds::of_mask(u64::MAX, node.level().side() / 4),
        weight: 1.0,
        has_deferred: deferred_flag != 0,
    }
}
