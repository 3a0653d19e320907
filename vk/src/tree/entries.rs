//! The planner's end of an array of entries. New ones are sent as they pile up, so the host holds few.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use budwood_shaders::layout::Entry;

use crate::error::{Error, Result};

const ENTRY_BYTES: u64 = size_of::<Entry>() as u64;
/// Entries are sent once there are this many: 512 KiB.
const STAGED_ENTRIES: usize = 1 << 15;

/// The name of an array of entries. One that is cleared gets a new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArrayId(pub(super) u64);

/// What the device is to do with an array.
pub(super) enum ArrayChange {
    /// Add these entries at its end.
    Append(Vec<Entry>),
    /// Let go of it. Its share of the budget is needed at once, so no further frame may use it.
    Drop,
}

/// The way to the render thread. It fails once the renderer is gone, which ends the job.
pub(super) type Outbox = Arc<dyn Fn(ArrayId, ArrayChange) -> Result<()> + Send + Sync>;

pub(super) struct EntryBuffer {
    id: ArrayId,
    outbox: Outbox,
    /// The number of entries that have been sent. The pending ones follow them.
    sent: usize,
    pending: Vec<Entry>,
    /// The size in bytes beyond which adding fails.
    limit: u64,
}

impl EntryBuffer {
    pub(super) fn new(outbox: &Outbox) -> Self {
        static IDS: AtomicU64 = AtomicU64::new(0);
        let id = ArrayId(IDS.fetch_add(1, Ordering::Relaxed));
        Self { id, outbox: outbox.clone(), sent: 0, pending: Vec::new(), limit: 0 }
    }

    pub(super) fn id(&self) -> ArrayId {
        self.id
    }

    pub(super) fn len(&self) -> usize {
        self.sent + self.pending.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.len() as u64 * ENTRY_BYTES
    }

    pub(super) fn set_limit(&mut self, bytes: u64) {
        self.limit = bytes;
    }

    /// Starts a new array, and has the device let go of this one.
    pub(super) fn clear(&mut self) -> Result<()> {
        let old = mem::replace(self, Self::new(&self.outbox));
        (self.outbox)(old.id, ArrayChange::Drop)
    }

    /// Adds a run of entries, and returns the index of the first.
    pub(super) fn push(&mut self, run: &[Entry]) -> Result<u32> {
        if self.bytes() + size_of_val(run) as u64 > self.limit {
            return Err(Error::OverBudget { budget: self.limit });
        }
        if self.pending.len() + run.len() > STAGED_ENTRIES {
            self.flush()?;
        }
        let index = self.len() as u32;
        self.pending.extend_from_slice(run);
        Ok(index)
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        self.sent = self.len();
        (self.outbox)(self.id, ArrayChange::Append(mem::take(&mut self.pending)))
    }
}
