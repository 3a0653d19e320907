//! Uploads that do not wait: the host fills a staging buffer, and the next submission starts by
//! copying from that.

use std::sync::Arc;

use ash::vk;

use super::{Buffer, BufferUsage, Device};
use crate::error::Result;

/// The least size of a staging buffer, which holds a usual frame's uploads.
const MIN_STAGING_BYTES: u64 = 2 << 20;
/// A larger one is not kept for another frame.
const MAX_SPARE_BYTES: u64 = 4 << 20;
/// Enough for two submissions in flight.
const MAX_SPARES: usize = 4;

/// The copies that the next submission starts with, in order.
pub(crate) struct Transfers {
    device: Arc<Device>,
    pub(super) copies: Vec<BufferCopy>,
    /// The last is being filled.
    pub(super) staging: Vec<Buffer>,
    /// The bytes of the last that are filled.
    filled: u64,
    spares: Vec<Buffer>,
}

pub(super) struct BufferCopy {
    pub(super) from: CopySource,
    pub(super) to: Arc<Buffer>,
    pub(super) part: vk::BufferCopy,
}

pub(super) enum CopySource {
    /// The staging buffer with this index.
    Staging(usize),
    Buffer(Arc<Buffer>),
}

impl Transfers {
    pub(super) fn new(device: &Arc<Device>) -> Self {
        let device = Arc::clone(device);
        Self { device, copies: Vec::new(), staging: Vec::new(), filled: 0, spares: Vec::new() }
    }

    /// Has bytes written to a buffer from `offset`, after all the commands that have been submitted.
    pub(crate) fn write(&mut self, to: &Arc<Buffer>, offset: u64, bytes: &[u8]) -> Result<()> {
        let size = bytes.len() as u64;
        assert!(offset + size <= to.bytes());
        if size == 0 {
            return Ok(());
        }
        if self.staging.last().is_none_or(|last| self.filled + size > last.bytes()) {
            let buffer = match self.spares.iter().position(|spare| spare.bytes() >= size) {
                Some(index) => self.spares.swap_remove(index),
                None => {
                    let bytes = size.max(MIN_STAGING_BYTES);
                    Buffer::new(&self.device, "staging buffer", BufferUsage::Staging, bytes)?
                }
            };
            self.staging.push(buffer);
            self.filled = 0;
        }
        let index = self.staging.len() - 1;
        self.staging[index].write(self.filled, bytes);
        let part = vk::BufferCopy { src_offset: self.filled, dst_offset: offset, size };
        self.copies.push(BufferCopy { from: CopySource::Staging(index), to: Arc::clone(to), part });
        self.filled += size;
        Ok(())
    }

    /// Has `size` bytes copied from `offset` in one buffer to the start of another.
    pub(crate) fn copy(&mut self, from: &Arc<Buffer>, offset: u64, to: &Arc<Buffer>, size: u64) {
        assert!(offset + size <= from.bytes() && size <= to.bytes());
        if size > 0 {
            let from = CopySource::Buffer(Arc::clone(from));
            let part = vk::BufferCopy { src_offset: offset, dst_offset: 0, size };
            self.copies.push(BufferCopy { from, to: Arc::clone(to), part });
        }
    }

    /// The size of the staging buffers that are waiting for a submission.
    pub(crate) fn staged_bytes(&self) -> u64 {
        self.staging.iter().map(Buffer::bytes).sum()
    }

    /// Takes back the staging buffers of a submission that has finished.
    pub(super) fn recycle(&mut self, buffers: impl Iterator<Item = Buffer>) {
        self.spares.extend(buffers.filter(|it| it.bytes() <= MAX_SPARE_BYTES));
        self.spares.sort_by_key(|it| std::cmp::Reverse(it.bytes()));
        self.spares.truncate(MAX_SPARES);
    }
}
