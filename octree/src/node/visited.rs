//! A set of visited nodes that is small enough for the largest files.

use hashbrown::HashSet;

use super::id::{Id, UNIT_WORDS};
use super::nodes::Nodes;
use crate::error::Result;
use crate::space::Level;

/// The nodes that a walk has visited. As a bit set it takes about a fiftieth of the file's size,
/// where a hash set would take a third.
pub(crate) struct VisitedSet {
    /// For each of the two lowest levels, which have nearly all the nodes: a bit for each unit of
    /// the file.
    low: [Vec<u64>; 2],
    others: HashSet<(Id, Level)>,
}

impl VisitedSet {
    pub(crate) fn new(nodes: Nodes<'_>) -> Self {
        let units = nodes.file.unverified().len() / UNIT_WORDS;
        Self { low: [(); 2].map(|()| vec![0; units.div_ceil(64)]), others: HashSet::new() }
    }

    /// Calls `visit` with each stored node at or below `id` that it has not been called with before.
    pub(crate) fn visit(
        &mut self,
        nodes: Nodes<'_>,
        id: Id,
        level: Level,
        mut visit: impl FnMut(Id, Level) -> Result<()>,
    ) -> Result<()> {
        let mut pending = vec![(id, level)];
        while let Some((id, level)) = pending.pop() {
            if !id.is_bud() && self.insert(id, level) {
                visit(id, level)?;
                if level > Level::BRICK {
                    pending.extend(
                        nodes.children(id)?.into_iter().rev().map(|child| (child, level.below())),
                    );
                }
            }
        }
        Ok(())
    }

    /// Adds a node, and tells whether it is new.
    fn insert(&mut self, id: Id, level: Level) -> bool {
        let unit = id.word() / UNIT_WORDS;
        let low = self
            .low
            .get_mut(usize::from(level.get() - Level::BRICK.get()))
            .filter(|_| !id.is_in_memory());
        match low.and_then(|bits| bits.get_mut(unit / 64)) {
            Some(bits) => std::mem::replace(bits, *bits | 1 << (unit % 64)) != *bits,
            None => self.others.insert((id, level)),
        }
    }
}
