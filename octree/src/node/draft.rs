//! New nodes that have no ids yet.
//!
//! An edit reads the old tree and writes a draft, which needs no lock, so many run at once. The
//! arena then interns the draft's nodes in order.

use super::brick::Brick;
use super::id::Id;
use super::packed::PackedBrick;
use crate::space::Level;

/// A subtree of the edit's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// A bud, or a node that is already stored.
    Ready(Id),
    /// The draft's node with this number.
    Drafted(u32),
}

pub(super) enum Drafted {
    /// A brick, by where it starts in the draft's words.
    Brick(usize),
    Branch([Part; 8], Level),
}

/// Nodes in an order that has children before their parents.
#[derive(Default)]
pub(crate) struct Draft {
    pub(super) nodes: Vec<Drafted>,
    pub(super) words: Vec<u32>,
}

impl Draft {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.words.clear();
    }

    /// Adds a brick, or gives the bud that it collapses to.
    #[inline]
    pub(crate) fn brick(&mut self, brick: &mut Brick) -> Part {
        let start = self.words.len();
        match PackedBrick::pack(brick, &mut self.words) {
            Some(voxel) => Part::Ready(Id::bud(voxel)),
            None => self.push(Drafted::Brick(start)),
        }
    }

    /// Adds a branch, or gives the bud that it collapses to.
    #[inline]
    pub(crate) fn branch(&mut self, children: [Part; 8], level: Level) -> Part {
        match children[0] {
            Part::Ready(id) if id.is_bud() && children == [children[0]; 8] => children[0],
            _ => self.push(Drafted::Branch(children, level)),
        }
    }

    /// As [`Draft::branch`], but gives the `old` node if it had the same children.
    ///
    /// The arena cannot find an equal node in the file, so without this an edit that changes
    /// nothing would copy all that it touches.
    #[inline]
    pub(crate) fn rebuilt(
        &mut self,
        old: (Id, [Id; 8]),
        children: [Part; 8],
        level: Level,
    ) -> Part {
        if children == old.1.map(Part::Ready) {
            Part::Ready(old.0)
        } else {
            self.branch(children, level)
        }
    }

    #[inline]
    fn push(&mut self, node: Drafted) -> Part {
        self.nodes.push(node);
        Part::Drafted(self.nodes.len() as u32 - 1)
    }
}
