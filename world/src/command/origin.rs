//! Who made an edit.

/// Where an edit comes from. Only local edits enter the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// This program's user.
    Local,
    /// A peer.
    Remote,
    /// A log, or local commands that are applied again after a rollback.
    Replay,
    /// This program's own rules, such as flowing water. It is sent to peers, but cannot be undone.
    Simulation,
}

impl Origin {
    /// Whether the edit was first made here, so that its commands should be sent to peers.
    pub fn is_outgoing(self) -> bool {
        matches!(self, Self::Local | Self::Simulation)
    }
}
