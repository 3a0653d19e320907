//! Going back: undo and redo for the user, and rollback for peers.

use super::World;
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
        self.state.history(&mut self.store)?.steps(&mut self.store)
    }

    /// The revision of the latest step that is not undone; 0 for a new world.
    pub fn revision(&mut self) -> Result<u64> {
        Ok(self.state.history(&mut self.store)?.revision())
    }

    /// Keeps at most this many steps, up to 250,000, and saves the limit with the world.
    /// The default is 10,000.
    pub fn set_history_limit(&mut self, steps: usize) -> Result<()> {
        self.state.set_history_limit(&mut self.store, steps)
    }

    /// Forgets every step. This works even if the history in the file is damaged.
    pub fn clear_history(&mut self) {
        self.state.clear_history(&mut self.store);
    }

    /// Makes all edits until the matching [`World::end_group`] one step. Groups nest, and the
    /// outermost gives the label.
    pub fn begin_group(&mut self, label: impl Into<String>) {
        self.state.undo_log().begin_group(label.into());
    }

    /// Ends the innermost group, if one is open.
    pub fn end_group(&mut self) {
        self.state.undo_log().end_group();
    }

    /// The present state of all that commands change.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { world: self.state.serial(), content: self.state.content().clone() }
    }

    /// Returns to a checkpoint of this world, without a step in the history.
    ///
    /// This is how peers converge on a host's order: go back to the last confirmed state, apply
    /// what the host sent as [`Origin::Remote`], take a new checkpoint, and apply the local
    /// commands that are still unconfirmed as [`Origin::Replay`]. Observers see the rollback as a
    /// replayed patch.
    ///
    /// Materials added since are withdrawn. If one comes back in another slot, because a peer took its own, the
    /// history follows it there. If it has not come back by the next local edit, undo, redo or reclaim, the steps from its first use on are forgotten.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.world != self.state.serial() {
            return Err(Error::ForeignCheckpoint);
        }
        let now = self.state.content().clone();
        let then = &checkpoint.content;
        let commands = self.state.commands_between(&mut self.store, [&now, then])?;
        let next = self.state.prepare(&mut self.store, then.clone(), commands)?;
        self.state.withdraw(&next);
        self.state.advance(next, Origin::Replay);
        Ok(())
    }

    fn travel(&mut self, undo: bool) -> Result<Option<Step>> {
        self.state.settle_withdrawn(&mut self.store)?;
        // The history is taken out, since the rest of the state is read while it travels.
        let mut history = std::mem::take(self.state.history(&mut self.store)?);
        let travelled = history.travel(&mut self.store, undo, |store, replay| {
            let Replay { changes, journal, .. } = replay;
            let mut content = self.state.content().clone();
            content.repeat(store, &changes, &journal.swaps)?;
            self.state.settle_unstored_data(store, &mut content)?;
            // What the step added for good is reclaimable just while the step is undone.
            for (asset, _) in
                journal.added.into_iter().filter(|(_, is_reclaimable)| !is_reclaimable)
            {
                content.catalog.set_reclaimable(asset, undo)?;
            }
            let commands = self.state.commands_between(store, [self.state.content(), &content])?;
            self.state.prepare(store, content, commands)
        });
        *self.state.history(&mut self.store)? = history;
        let Some((step, next)) = travelled? else { return Ok(None) };
        self.state.undo_log().restart_group();
        self.state.advance(next, Origin::Local);
        Ok(Some(step))
    }
}
