//! Going back: undo and redo for the user, and rollback for peers.

use super::World;
use super::ledger::Group;
use crate::command::Origin;
use crate::document::{Content, Replay, Step};
use crate::error::{Error, Result};

/// A state of a world that [`World::roll_back`] can return to. It is cheap to take and to keep.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    world: u64,
    content: Content,
}

impl World {
    /// Reverts the latest step, and gives it; or gives `None` if there is nothing to undo.
    ///
    /// Only what the step changed, and no peer has changed since, goes back. Materials and entities
    /// that it added stay until they are [given back](World::reclaim). The cost is that of the change, whatever the size of the world.
    pub fn undo(&mut self) -> Result<Option<Step>> {
        self.travel(true)
    }

    /// Repeats the step that was last undone, and gives it; or gives `None` if there is none.
    pub fn redo(&mut self) -> Result<Option<Step>> {
        self.travel(false)
    }

    /// The steps that can be undone, oldest first, and then those that can be redone.
    pub fn history(&mut self) -> Result<Vec<Step>> {
        self.ledger.history(&mut self.store)?.steps(&mut self.store)
    }

    /// The revision of the latest step that is not undone; 0 for a new world.
    pub fn revision(&mut self) -> Result<u64> {
        Ok(self.ledger.history(&mut self.store)?.revision())
    }

    /// Keeps at most this many steps, up to 250,000, and saves the limit with the world.
    /// The default is 10,000.
    pub fn set_history_limit(&mut self, steps: usize) -> Result<()> {
        self.ledger.history(&mut self.store)?.set_limit(&mut self.store, steps)?;
        self.ledger.is_modified = true;
        Ok(())
    }

    /// Forgets every step. This works even if the history in the file is damaged.
    pub fn clear_history(&mut self) {
        self.ledger.clear_history(&mut self.store);
    }

    /// Makes all edits until the matching [`World::end_group`] one step. Groups nest, and the
    /// outermost gives the label.
    pub fn begin_group(&mut self, label: impl Into<String>) {
        self.ledger
            .group
            .get_or_insert_with(|| Group { depth: 0, label: label.into(), effects: None })
            .depth += 1;
    }

    /// Ends the innermost group, if one is open.
    pub fn end_group(&mut self) {
        self.ledger.group.take_if(|group| {
            group.depth -= 1;
            group.depth == 0
        });
    }

    /// The present state of all that commands change.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { world: self.ledger.serial, content: self.ledger.document.content.clone() }
    }

    /// Returns to a checkpoint of this world, without a step in the history.
    ///
    /// This is how peers converge on a host's order: go back to the last confirmed state, apply
    /// what the host sent as [`Origin::Remote`], take a new checkpoint, and apply the local
    /// commands that are still unconfirmed as [`Origin::Replay`]. Observers see the rollback as a
    /// replayed patch.
    ///
    /// Materials added since are withdrawn. If one does not come back under its id, because a peer
    /// took that first, the history is cleared, since its steps may use it.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.world != self.ledger.serial {
            return Err(Error::ForeignCheckpoint);
        }
        let now = self.ledger.document.content.clone();
        let then = &checkpoint.content;
        let commands = self.ledger.commands_between(&mut self.store, [&now, then])?;
        let next = self.ledger.prepare(&mut self.store, then.clone(), commands)?;
        let [palette, kept] = [&now, then].map(|it| &it.catalog.palette);
        let withdrawn = palette.changed_slots(kept).filter(|&id| kept.get(id).is_none());
        self.ledger.withdrawn.extend(withdrawn.filter_map(|id| Some((id, *palette.get(id)?))));
        self.ledger.advance(next, Origin::Replay);
        Ok(())
    }

    /// Clears the history if it may use a material that a rollback withdrew for good.
    pub(super) fn settle_withdrawn(&mut self) {
        let withdrawn = std::mem::take(&mut self.ledger.withdrawn);
        if withdrawn.iter().any(|(id, material)| self.palette().get(*id) != Some(material)) {
            self.clear_history();
        }
    }

    fn travel(&mut self, undo: bool) -> Result<Option<Step>> {
        self.settle_withdrawn();
        self.ledger.history(&mut self.store)?;
        let mut history = self.ledger.history.take().unwrap_or_default();
        let travelled = history.travel(&mut self.store, undo, |store, replay| {
            let Replay { changes, journal, .. } = replay;
            let before = &self.ledger.document.content;
            let mut content = before.clone();
            content.repeat(store, &changes, &journal.swaps)?;
            // What the step added for good is reclaimable just while the step is undone.
            for (asset, _) in
                journal.added.into_iter().filter(|(_, is_reclaimable)| !is_reclaimable)
            {
                content.catalog.set_reclaimable(asset, undo)?;
            }
            let commands = self.ledger.commands_between(store, [before, &content])?;
            self.ledger.prepare(store, content, commands)
        });
        self.ledger.history = Some(history);
        let Some((step, next)) = travelled? else { return Ok(None) };
        self.ledger.group.iter_mut().for_each(Group::restart);
        self.ledger.advance(next, Origin::Local);
        Ok(Some(step))
    }
}
