//! Hash-consing of runs of entries, so that one that is on the device already is not sent again.

use std::hash::BuildHasher;

use budwood_shaders::layout::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::error::Result;

/// With this many entries (32 MiB) an interner forgets them all, which costs only some sharing.
const MAX_COPIES: usize = 1 << 21;

#[derive(Default)]
pub(super) struct Interner {
    table: HashTable<Interned>,
    /// The host's copies of the runs, end to end.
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

impl Interner {
    /// The index of a run equal to `run`, or else the one that `add` gives it.
    pub(super) fn intern(
        &mut self,
        run: &[Entry],
        add: impl FnOnce() -> Result<u32>,
    ) -> Result<u32> {
        let hash = self.hasher.hash_one(run.as_flattened()) as u32;
        let len = run.len() as u32;
        let is_equal = |known: &Interned| {
            (known.hash, known.len) == (hash, len)
                && self.copies[known.copy as usize..][..run.len()] == *run
        };
        if let Some(known) = self.table.find(widen(hash), is_equal) {
            return Ok(known.index);
        }
        let index = add()?;
        if self.copies.len() + run.len() > MAX_COPIES {
            *self = Self { hasher: self.hasher.clone(), ..Self::default() };
        }
        let known = Interned { hash, copy: self.copies.len() as u32, len, index };
        self.copies.extend_from_slice(run);
        self.table.insert_unique(widen(hash), known, |known| widen(known.hash));
        Ok(index)
    }
}

/// The table takes a slot from the low bits of a hash, and a tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shares_equal_runs_and_stays_bounded() {
        let mut interner = Interner::default();
        let run = |number: u32| [[number, 0, 0, 0]; 64];
        for number in 0..3 * MAX_COPIES as u32 / 64 {
            assert_eq!(interner.intern(&run(number), || Ok(number)).unwrap(), number);
            assert_eq!(interner.intern(&run(number), || Ok(0)).unwrap(), number);
            assert!(interner.copies.len() <= MAX_COPIES);
        }
    }
}
