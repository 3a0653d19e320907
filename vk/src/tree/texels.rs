//! The buffer that holds the tree on the device.

use std::sync::Arc;

use budwood_shaders::layout::Entry;

use crate::{
    device::{Buffer, Device, Queue, Role},
    error::Result,
};

const ENTRY_BYTES: u64 = size_of::<Entry>() as u64;
/// Entries pass through the host's memory this many at a time: 4 MiB.
const STAGED_ENTRIES: usize = 1 << 18;

pub(super) struct Texels {
    buffer: Buffer,
    staging: Buffer,
    budget: u64,
}

impl Texels {
    pub(super) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        Ok(Self {
            buffer: Buffer::new(device, "tree", Role::Texels, 0)?,
            staging: Buffer::new(device, "tree's staging buffer", Role::Upload, 0)?,
            budget: budget - budget % ENTRY_BYTES,
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Keeps the first `start` entries, and puts `entries` after them.
    pub(super) fn write(
        &mut self,
        queue: &mut Queue,
        start: usize,
        entries: &[Entry],
    ) -> Result<()> {
        let mut offset = start as u64 * ENTRY_BYTES;
        let needed = offset + size_of_val(entries) as u64;
        if needed > self.buffer.bytes() || start == 0 {
            if start == 0 {
                // There is nothing to copy, so the old buffer need not exist beside the new.
                self.buffer = self.buffer.resized(0)?;
            }
            let grown = self.buffer.resized((needed + needed / 2).min(self.budget))?;
            queue.run(|recorder| recorder.copy((&self.buffer, 0), (&grown, 0), offset))?;
            self.buffer = grown;
        }
        for part in entries.chunks(STAGED_ENTRIES) {
            let bytes = size_of_val(part) as u64;
            self.staging.write(part)?;
            queue
                .run(|recorder| recorder.copy((&self.staging, 0), (&self.buffer, offset), bytes))?;
            offset += bytes;
        }
        Ok(())
    }
}
