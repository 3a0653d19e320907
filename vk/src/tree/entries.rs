//! The device's array of entries. New ones are sent as they pile up, so the host holds few.

use std::{mem, sync::Arc};

use budwood_shaders::layout::Entry;

use crate::{
    device::{Buffer, BufferUsage, Device, Queue},
    error::{Error, Result},
};

const ENTRY_BYTES: u64 = size_of::<Entry>() as u64;
/// Entries are sent once there are this many: 4 MiB.
const STAGED_ENTRIES: usize = 1 << 18;

pub(super) struct EntryBuffer {
    buffer: Buffer,
    staging: Buffer,
    queue: Queue,
    /// The number of entries on the device. The pending ones follow them.
    sent: usize,
    pending: Vec<Entry>,
    /// The most bytes that the buffer may take.
    budget: u64,
    /// The size in bytes beyond which adding fails.
    limit: u64,
    uploaded_bytes: u64,
}

impl EntryBuffer {
    pub(super) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        Ok(Self {
            buffer: Buffer::new(device, "tree", BufferUsage::Texels, 0)?,
            staging: Buffer::new(device, "tree's staging buffer", BufferUsage::Upload, 0)?,
            queue: Queue::new(device)?,
            sent: 0,
            pending: Vec::new(),
            budget: budget - budget % ENTRY_BYTES,
            limit: 0,
            uploaded_bytes: 0,
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.buffer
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

    /// The bytes that were sent since the last call.
    pub(super) fn take_uploaded_bytes(&mut self) -> u64 {
        mem::take(&mut self.uploaded_bytes)
    }

    pub(super) fn clear(&mut self) {
        self.sent = 0;
        self.pending.clear();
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

    /// Sends the pending entries. If that fails, they stay pending.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let kept = self.sent as u64 * ENTRY_BYTES;
        let needed = self.bytes();
        // After a fresh start the buffer is made anew too, so that it can shrink.
        if needed > self.buffer.bytes() || kept == 0 {
            let grown = self.buffer.resized((needed + needed / 2).min(self.budget))?;
            self.queue.run(|recorder| recorder.copy(self.buffer.at(0), grown.at(0), kept))?;
            self.buffer = grown;
        }
        self.staging.write(&self.pending)?;
        self.queue.run(|recorder| {
            recorder.copy(self.staging.at(0), self.buffer.at(kept), needed - kept)
        })?;
        self.uploaded_bytes += needed - kept;
        self.sent = self.len();
        self.pending.clear();
        Ok(())
    }
}
