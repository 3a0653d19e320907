//! How much may pile up in memory before a store tidies it.

/// A head start begins this share of the allowed growth early, and may end as much late.
pub(super) const LEEWAY: f64 = 0.25;

/// When to tidy up.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A collection waits for at least this many bytes of new nodes, and for the arena to double.
    pub(super) collect_after: usize,
    /// With more than this in the arena, an edit writes its nodes to the file before a collection.
    pub(super) spill_after: usize,
    /// This many single writes may always wait in a transaction.
    pub(super) waiting_writes: usize,
}

impl Limits {
    pub(super) const DEFAULT: Self =
        Self { collect_after: 16 << 20, spill_after: 48 << 20, waiting_writes: 1 << 22 };

    /// How much may be added to what survived a collection before the next is due.
    pub(super) fn growth(self, surviving: usize) -> usize {
        surviving.max(self.collect_after)
    }

    /// The same, until one with a head start must end; and a little for the edit that notices.
    pub(super) fn room(self, surviving: usize) -> usize {
        (self.growth(surviving) as f64 * (1.05 + LEEWAY)) as usize
    }
}
