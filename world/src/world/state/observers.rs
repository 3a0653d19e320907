//! The callbacks that hear of each change to a world.

use super::unconfirmed::Unconfirmed;
use crate::command::{Command, Origin};
use crate::document::Catalog;

type Callback = Box<dyn FnMut(&Command, Origin) + Send + Sync>;

/// Names an observer, so that it can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId(u64);

/// A world's observers, and whether it takes part in an exchange of commands.
#[derive(Default)]
pub(in crate::world) struct Observers {
    /// In the order in which they were added, which is that in which they are called.
    callbacks: Vec<(ObserverId, Callback)>,
    /// How many have ever been added, so that no id is used twice.
    added: u64,
    /// Whether an edit has come from a peer.
    has_heard_peer: bool,
    unconfirmed: Unconfirmed,
}

impl Observers {
    pub(in crate::world) fn add(&mut self, callback: Callback) -> ObserverId {
        self.added += 1;
        let id = ObserverId(self.added);
        self.callbacks.push((id, callback));
        id
    }

    pub(in crate::world) fn remove(&mut self, id: ObserverId) {
        self.callbacks.retain(|(other, _)| *other != id);
        if self.is_empty() {
            // From now on no command is worked out, so the claims would not follow their slots.
            self.unconfirmed = Unconfirmed::default();
        }
    }

    /// Whether other worlds may be following this one, or it them.
    pub(in crate::world) fn has_peers(&self) -> bool {
        !self.is_empty() || self.has_heard_peer
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.callbacks.is_empty()
    }

    pub(in crate::world) fn unconfirmed(&mut self) -> &mut Unconfirmed {
        &mut self.unconfirmed
    }

    /// Tells of the commands that have led from a state with one catalog to a state with the other.
    pub(super) fn notify(
        &mut self,
        commands: Vec<Command>,
        origin: Origin,
        catalogs: [&Catalog; 2],
    ) {
        self.has_heard_peer |= origin == Origin::Remote;
        if commands.is_empty() {
            return;
        }
        for command in self.unconfirmed.with_claims(commands, origin, catalogs) {
            self.callbacks.iter_mut().for_each(|(_, callback)| callback(&command, origin));
        }
    }
}
