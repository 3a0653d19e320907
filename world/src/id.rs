//! The numbers that name a world's layers and instances.

use std::fmt;

/// Names a layer through any renaming. It is below 2^53, so that JSON holds it exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub u64);

impl LayerId {
    /// The layer that every world has. It lies under all others, and edits start on it.
    pub const BASE: Self = Self(0);
    pub(crate) const LIMIT: u64 = 1 << 53;
}

impl fmt::Display for LayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names an instance for as long as its world lasts. It is below 2^53, so that JSON holds it exactly.
///
/// The figures of anchors have the ids from there on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

impl InstanceId {
    pub(crate) const LIMIT: u64 = 1 << 53;

    /// The id of the site, if this names the figure of its anchor.
    pub fn site(self) -> Option<u64> {
        self.0.checked_sub(Self::LIMIT)
    }

    pub(crate) fn of_site(id: u64) -> Self {
        Self(Self::LIMIT + id)
    }
}

impl fmt::Display for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
