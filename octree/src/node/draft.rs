//! New nodes that have no ids yet.
//!
//! An edit reads the old tree and writes a draft, which needs no lock, so many edits run at once.
//! The draft is then [prepared](super::prepared), still without a lock. Only interning its nodes in
//! the arena takes one.

use std::ops::Range;

use super::brick::Brick;
use super::id::Id;
use super::packed::PackedBrick;
use super::small::{Packing, SmallBrick};
use crate::space::Level;
use crate::voxel::Voxel;

/// A subtree of the edit's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// A bud, or a node that is already stored.
    Ready(Id),
    /// The draft's node with this number.
    Drafted(u32),
}

impl Part {
    /// The subtree's id, given the ids that the draft's nodes got.
    #[inline]
    pub(crate) fn id(self, ids: &[Id]) -> Id {
        match self {
            Self::Ready(id) => id,
            Self::Drafted(number) => ids[number as usize],
        }
    }
}

pub(super) struct DraftedBrick {
    number: u32,
    words: Range<u32>,
}

impl DraftedBrick {
    #[inline(always)]
    pub(super) fn number(&self) -> usize {
        self.number as usize
    }
}

pub(super) struct DraftedBranch {
    pub(super) number: u32,
    pub(super) children: DraftChildren,
    pub(super) level: Level,
}

/// The eight children of a drafted branch, laid out for SIMD.
#[derive(Clone, Copy)]
pub(crate) struct DraftChildren {
    /// The id of each ready child, and the number of each drafted one.
    pub(super) ids: [Id; 8],
    /// A bit for each child that is drafted.
    pub(super) drafted: u8,
}

impl DraftChildren {
    #[inline(always)]
    pub(crate) fn ready(ids: [Id; 8]) -> Self {
        Self { ids, drafted: 0 }
    }

    /// Replaces a child, which must be a ready one.
    #[inline(always)]
    pub(crate) fn set(&mut self, octant: usize, part: Part) {
        let (Part::Ready(Id(bits)) | Part::Drafted(bits)) = part;
        self.ids[octant] = Id(bits);
        self.drafted |= u8::from(matches!(part, Part::Drafted(_))) << octant;
    }

    pub(super) fn get(&self, octant: usize) -> Part {
        let id = self.ids[octant];
        if self.drafted >> octant & 1 == 1 { Part::Drafted(id.0) } else { Part::Ready(id) }
    }
}

impl From<[Part; 8]> for DraftChildren {
    #[inline(always)]
    fn from(parts: [Part; 8]) -> Self {
        let mut children = Self::ready([Id::ABOVE_ROOT; 8]);
        for (octant, part) in parts.into_iter().enumerate() {
            children.set(octant, part);
        }
        children
    }
}

/// Nodes, numbered in an order that has children before their parents.
#[derive(Default)]
pub(crate) struct Draft {
    pub(super) bricks: Vec<DraftedBrick>,
    pub(super) branches: Vec<DraftedBranch>,
    words: Vec<u32>,
}

impl Draft {
    /// A draft with room for about this many nodes.
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        let bricks = Vec::with_capacity(nodes);
        let branches = Vec::with_capacity(nodes / 2);
        Self { bricks, branches, words: Vec::with_capacity(6 * nodes) }
    }

    pub(crate) fn clear(&mut self) {
        self.bricks.clear();
        self.branches.clear();
        self.words.clear();
    }

    /// Adds a brick, or gives the bud that it collapses to.
    #[inline]
    pub(crate) fn brick(&mut self, brick: &mut Brick) -> Part {
        let start = self.words.len();
        match PackedBrick::pack(brick, &mut self.words) {
            Some(voxel) => Part::Ready(Id::bud(voxel)),
            None => self.push_brick(start),
        }
    }

    /// As [`Draft::brick`], for masks that do not overlap and cover everything. Voxels may repeat.
    #[inline(always)]
    pub(crate) fn masks<const N: usize>(&mut self, masks: [(Voxel, u64); N]) -> Part {
        let start = self.words.len();
        match SmallBrick::pack(&masks, &mut self.words) {
            Packing::Done => self.push_brick(start),
            Packing::Bud(voxel) => Part::Ready(Id::bud(voxel)),
            Packing::TooMany => self.brick(&mut Brick::from_masks(masks)),
        }
    }

    /// Adds a branch, or gives the bud that it collapses to.
    #[inline(always)]
    pub(crate) fn branch(&mut self, children: impl Into<DraftChildren>, level: Level) -> Part {
        let children @ DraftChildren { ids, drafted } = children.into();
        if drafted == 0 && ids[0].is_bud() && ids == [ids[0]; 8] {
            return Part::Ready(ids[0]);
        }
        let number = self.len() as u32;
        self.branches.push(DraftedBranch { number, children, level });
        Part::Drafted(number)
    }

    /// As [`Draft::branch`], but gives the `old` node if it had the same children.
    ///
    /// The arena cannot find an equal node in the file, so without this an edit that changes
    /// nothing would copy all that it touches.
    #[inline(always)]
    pub(crate) fn rebuilt(
        &mut self,
        old: Id,
        old_children: [Id; 8],
        children: impl Into<DraftChildren>,
        level: Level,
    ) -> Part {
        let children = children.into();
        if children.drafted == 0 && children.ids == old_children {
            Part::Ready(old)
        } else {
            self.branch(children, level)
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.bricks.len() + self.branches.len()
    }

    #[inline(always)]
    pub(super) fn words_of(&self, brick: &DraftedBrick) -> &[u32] {
        &self.words[brick.words.start as usize..brick.words.end as usize]
    }

    #[inline(always)]
    fn push_brick(&mut self, start: usize) -> Part {
        let number = self.len() as u32;
        self.bricks.push(DraftedBrick { number, words: start as u32..self.words.len() as u32 });
        Part::Drafted(number)
    }
}
