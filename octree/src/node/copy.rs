//! Copying a DAG from one storage to another, with a forwarding table that keeps its sharing.
//!
//! This one walk is behind commits, garbage collection, compaction, and taking in another store's
//! nodes.

use hashbrown::HashMap;

use super::id::Id;
use super::nodes::Nodes;
use super::packed::PackedBrick;
use super::summary::Summary;
use crate::error::Result;
use crate::space::Level;

/// The new id of each node that has been copied. The level is part of the key because a malformed
/// file can use one id as both a brick and a branch.
pub(crate) type ForwardingTable = HashMap<(Id, Level), Id>;

/// Somewhere that nodes can be stored.
pub(crate) trait NodeSink {
    fn brick(&mut self, brick: PackedBrick<'_>) -> Result<Id>;
    fn branch(&mut self, children: [Id; 8], summary: Summary) -> Result<Id>;
}

/// Copies the tree below `id` into `sink`, children first, and gives its new id.
///
/// Nodes in `moves` have been copied already. With `shares_file`, the sink's ids name the same
/// file as `from`, so that nodes in the file stay where they are.
pub(crate) fn copy(
    from: Nodes<'_>,
    id: Id,
    level: Level,
    shares_file: bool,
    moves: &mut ForwardingTable,
    sink: &mut impl NodeSink,
) -> Result<Id> {
    if id.is_bud() || (shares_file && !id.is_in_memory()) {
        return Ok(id);
    }
    if let Some(&moved) = moves.get(&(id, level)) {
        return Ok(moved);
    }
    let moved = if level == Level::BRICK {
        sink.brick(from.packed(id)?)?
    } else {
        let mut children = from.children(id)?;
        for child in &mut children {
            *child = copy(from, *child, level.below(), shares_file, moves, sink)?;
        }
        sink.branch(children, from.summary(id, level)?)?
    };
    moves.insert((id, level), moved);
    Ok(moved)
}
