//! Hands out places in the device's array of entries, and keeps what has yet to be sent there.

use std::mem;

use budwood_shaders::layout::Entry;
use hashbrown::HashMap;

use crate::error::{Error, Result};

#[derive(Default)]
pub(super) struct Entries {
    /// How many have been taken for uploading. The new ones follow them.
    taken: usize,
    new: Vec<Entry>,
    interned: HashMap<Box<[Entry]>, u32>,
    limit: u64,
}

impl Entries {
    pub(super) fn len(&self) -> usize {
        self.taken + self.new.len()
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.len() * size_of::<Entry>()) as u64
    }

    /// Sets the size in bytes beyond which adding fails.
    pub(super) fn set_limit(&mut self, limit: u64) {
        self.limit = limit;
    }

    /// Adds a run of entries, and returns the index of the first.
    pub(super) fn push(&mut self, run: &[Entry]) -> Result<u32> {
        if self.bytes() + size_of_val(run) as u64 > self.limit {
            return Err(Error::OverBudget { budget: self.limit });
        }
        let index = self.len() as u32;
        self.new.extend_from_slice(run);
        Ok(index)
    }

    /// Adds a run unless an equal one has been interned, at the price of keeping a copy.
    pub(super) fn intern(&mut self, run: &[Entry]) -> Result<u32> {
        if let Some(&index) = self.interned.get(run) {
            return Ok(index);
        }
        let index = self.push(run)?;
        self.interned.insert(run.into(), index);
        Ok(index)
    }

    /// The entries that were added since the last call, and the index of the first.
    pub(super) fn take_new(&mut self) -> (usize, Vec<Entry>) {
        let start = self.taken;
        self.taken = self.len();
        (start, mem::take(&mut self.new))
    }
}
