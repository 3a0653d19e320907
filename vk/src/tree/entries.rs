//! Hands out places in the device's array of entries, and keeps what has yet to be sent there.

use std::{hash::BuildHasher, mem};

use budwood_shaders::layout::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::error::{Error, Result};

#[derive(Default)]
pub(super) struct Entries {
    /// How many have been taken for uploading. The new ones follow them.
    taken: usize,
    new: Vec<Entry>,
    limit: u64,
    interned: HashTable<Interned>,
    /// The host's copies of the interned runs, end to end.
    copies: Vec<Entry>,
    hasher: DefaultHashBuilder,
}

struct Interned {
    /// Kept so that the table can grow without reading the copies.
    hash: u32,
    copy: u32,
    len: u32,
    index: u32,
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
        let (hash, len) = (self.hasher.hash_one(run.as_flattened()) as u32, run.len() as u32);
        let is_equal = |known: &Interned| {
            let start = known.copy as usize;
            (known.hash, known.len) == (hash, len) && self.copies[start..start + run.len()] == *run
        };
        if let Some(known) = self.interned.find(widen(hash), is_equal) {
            return Ok(known.index);
        }
        let index = self.push(run)?;
        let copy = self.copies.len() as u32;
        self.copies.extend_from_slice(run);
        self.interned.insert_unique(widen(hash), Interned { hash, copy, len, index }, |known| {
            widen(known.hash)
        });
        Ok(index)
    }

    /// The entries that were added since the last call, and the index of the first.
    pub(super) fn take_new(&mut self) -> (usize, Vec<Entry>) {
        let start = self.taken;
        self.taken = self.len();
        (start, mem::take(&mut self.new))
    }
}

/// The table takes a slot from the low bits of a hash, and a tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
