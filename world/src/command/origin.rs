//! Who made an edit.

/// Where an edit comes from. Only local edits enter the history, and only they should be sent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// This program's user.
    Local,
    /// A peer.
    Remote,
    /// A log, or local commands that are applied again after a rollback.
    Replay,
}
