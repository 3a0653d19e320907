//! An open file, and its mapping.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::disk::BackingFile;
use crate::error::{IoContext, Result};
use crate::mapped_blocks::{BLOCK_BYTES, BODY_OFFSET, MappedBlocks};

pub(super) struct MappedFile {
    pub(super) disk: Box<dyn BackingFile>,
    /// The path as the caller gave it, for messages.
    pub(super) path: PathBuf,
    /// How many blocks may be read.
    readable: AtomicUsize,
    mapped: Mutex<Arc<MappedBlocks>>,
}

impl MappedFile {
    pub(super) fn new(disk: Box<dyn BackingFile>, path: &Path, blocks: usize) -> Arc<Self> {
        let mapped = Mutex::new(Arc::new(MappedBlocks::none(path)));
        Arc::new(Self { disk, path: path.to_owned(), readable: blocks.into(), mapped })
    }

    /// Notes that the body now has this many blocks. They are mapped when somebody needs them.
    pub(super) fn grew_to(&self, blocks: usize) {
        self.readable.store(blocks, Ordering::Release);
    }

    pub(super) fn block_count(&self) -> usize {
        self.readable.load(Ordering::Acquire)
    }

    /// A mapping of every block so far.
    pub(super) fn blocks(&self) -> Result<Arc<MappedBlocks>> {
        let mut mapped = self.mapped.lock();
        let readable = self.block_count();
        if mapped.count() < readable {
            let words = self.disk.map(BODY_OFFSET, readable * BLOCK_BYTES as usize);
            *mapped = Arc::new(mapped.extended(words.context("map the file", &self.path)?));
        }
        Ok(mapped.clone())
    }

    /// Whether `blocks` are of this file.
    pub(super) fn owns(&self, blocks: &MappedBlocks) -> bool {
        self.mapped.lock().is_same_file(blocks)
    }
}
