//! How much may pile up in memory before a store collects, spills or flushes.

/// A background collection begins this share of the allowed growth early, and may end as much late.
pub(super) const BACKGROUND_SLACK: f64 = 0.25;

/// The thresholds of a store. Tests lower them.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A collection waits for at least this many bytes of new nodes, and for the arena to double.
    pub(super) collect_after: usize,
    /// With more bytes than this in the arena, an edit writes its nodes to the file before a
    /// collection.
    pub(super) spill_after: usize,
    /// This many single writes may always wait in a transaction.
    pub(super) waiting_writes: usize,
}

impl Limits {
    pub(super) const DEFAULT: Self =
        Self { collect_after: 16 << 20, spill_after: 48 << 20, waiting_writes: 1 << 22 };

    /// The bytes that may be added to the `surviving` bytes of a collection before the next is due.
    pub(super) fn growth(self, surviving: usize) -> usize {
        surviving.max(self.collect_after)
    }

    /// The bytes that may be added before a background collection must end, and 5% for the edit
    /// that notices.
    pub(super) fn room(self, surviving: usize) -> usize {
        (self.growth(surviving) as f64 * (1.05 + BACKGROUND_SLACK)) as usize
    }
}
