//! The numbers that name a world's layers and instances.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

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
/// The figures of anchors have the ids from there on, and transient instances those from 2^54.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

impl InstanceId {
    pub(crate) const LIMIT: u64 = 1 << 53;
    pub(crate) const FIRST_TRANSIENT: Self = Self(1 << 54);

    /// The id of the site, if this names the figure of its anchor.
    pub fn site(self) -> Option<u64> {
        self.0.checked_sub(Self::LIMIT).filter(|_| !self.is_transient())
    }

    /// Whether it names a [transient instance](crate::World::put_transient).
    pub fn is_transient(self) -> bool {
        self >= Self::FIRST_TRANSIENT
    }

    /// No two in a process are equal, so an id that outlives its instance never names another.
    pub(crate) fn new_transient() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(InstanceId::FIRST_TRANSIENT.0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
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
