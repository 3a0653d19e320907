//! The hash-consing table, which finds a node by its content. It uses open addressing, with linear
//! probing by buckets.
//!
//! Nearly every search misses the cache, so a bucket is one cache line, and can be prefetched.
//! Buckets lie in the order of their hashes, so growing reads no node, and runs through memory
//! once.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8};
use xxhash_rust::xxh3::xxh3_64;

use super::id::Id;
use super::mask::set_bits;
use crate::simd::prefetch;

const SLOTS: usize = 8;
/// The mean number of nodes in a bucket at which the table grows.
const MAX_LOAD: f64 = 7.0;
/// The mean number of nodes in a bucket just after the table has grown.
const GROWN_LOAD: f64 = 5.0;
/// The same once it has been trimmed, when nothing says that it will grow again.
const TRIMMED_LOAD: f64 = 6.25;
/// A table that reaches this many nodes starts again, which costs sharing but never content.
const MAX_NODES: usize = 7 << 21;

/// The hash of a node's content. It only finds candidates: a hit is confirmed word by word.
///
/// It is never zero. A brick's words could equal a branch's by chance, so their hashes always differ.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hash(pub(crate) u32);

impl Hash {
    #[inline(always)]
    pub(crate) fn of_brick(words: &[u32]) -> Self {
        let bits = match (words.first_chunk(), words.last_chunk()) {
            (Some(&[a, b, c]), Some(&[d, e, f])) if words.len() <= 6 => {
                mix([a, b, c, d, e, f, 0, 0])
            }
            _ => xxh3_64(bytemuck::cast_slice(words)) as u32,
        };
        Self::of(bits, 1)
    }

    #[inline(always)]
    pub(crate) fn of_branch(children: &[Id; 8]) -> Self {
        Self::of(mix(bytemuck::cast(*children)), 2)
    }

    #[inline(always)]
    fn of(bits: u32, kind: u32) -> Self {
        // Unit tests of this crate run with a hash so weak that collisions are the rule.
        Self(bits & if cfg!(test) { 0xFF00_0000 } else { !3 } | kind)
    }
}

/// A folded-multiply hash, which for a few words is quicker than XXH3.
#[inline(always)]
fn mix(words: [u32; 8]) -> u32 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(b ^ 0x1319_8A2E_0370_7344);
        product as u64 ^ (product >> 64) as u64
    };
    let [a, b, c, d] = bytemuck::cast(words);
    fold(fold(a, b), fold(c, d)) as u32
}

/// Slots fill from the first; a free one has the hash zero. A full bucket overflows into the next.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
struct Bucket {
    hashes: [u32; SLOTS],
    ids: [Id; SLOTS],
}

/// A free slot, until the table next changes.
pub(super) struct Vacancy {
    bucket: usize,
    slot: usize,
}

pub(super) struct InternTable {
    buckets: Vec<Bucket>,
    nodes: usize,
    /// How many nodes the table can hold without growing.
    capacity: usize,
}

impl InternTable {
    pub(super) fn new() -> Self {
        Self { buckets: Vec::new(), nodes: 0, capacity: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.nodes
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(self.buckets.as_slice())
    }

    /// Makes room for `more` nodes. It must be called before they are searched for.
    #[inline]
    pub(super) fn reserve(&mut self, more: usize) {
        if self.nodes + more > self.capacity {
            if self.nodes + more > MAX_NODES {
                *self = Self::new();
            }
            self.resize(buckets_for((self.nodes + more).max(self.nodes * 3 / 2), GROWN_LOAD));
        }
    }

    /// Gives back the room that growth left spare.
    pub(super) fn trim(&mut self) {
        let count = buckets_for(self.nodes, TRIMMED_LOAD);
        if self.buckets.len() > count {
            self.resize(count);
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: Hash) {
        let number = home(hash, self.buckets.len());
        prefetch(&self.buckets, number);
        prefetch(&self.buckets, number + 1);
    }

    /// The node that a search would look at first, if any.
    #[inline(always)]
    pub(super) fn guess<S: Simd>(&self, simd: S, hash: Hash) -> Option<Id> {
        let bucket = &self.buckets[home(hash, self.buckets.len())];
        let slots = bucket.slots_with(simd, hash);
        select_unpredictable(
            slots == 0,
            None,
            Some(bucket.ids[slots.trailing_zeros() as usize % SLOTS]),
        )
    }

    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &self,
        simd: S,
        hash: Hash,
        is_equal: impl Fn(Id) -> bool,
    ) -> Result<Id, Vacancy> {
        let mut number = home(hash, self.buckets.len());
        loop {
            let bucket = &self.buckets[number];
            for slot in set_bits(bucket.slots_with(simd, hash)) {
                if is_equal(bucket.ids[slot as usize % SLOTS]) {
                    return Ok(bucket.ids[slot as usize % SLOTS]);
                }
            }
            let free = bucket.slots_with(simd, Hash(0));
            if free != 0 {
                return Err(Vacancy {
                    bucket: number,
                    slot: free.trailing_zeros() as usize % SLOTS,
                });
            }
            number = if number + 1 == self.buckets.len() { 0 } else { number + 1 };
        }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, Vacancy { bucket, slot }: Vacancy, hash: Hash, id: Id) {
        let bucket = &mut self.buckets[bucket];
        bucket.hashes[slot] = hash.0;
        bucket.ids[slot] = id;
        self.nodes += 1;
    }

    #[cold]
    fn resize(&mut self, count: usize) {
        let mut buckets = vec![Bucket::zeroed(); count];
        let mut filled = vec![0u8; count];
        for old in &self.buckets {
            for (&hash, &id) in old.hashes.iter().zip(&old.ids).take_while(|(hash, _)| **hash != 0)
            {
                let mut number = home(Hash(hash), count);
                while usize::from(filled[number]) == SLOTS {
                    number = (number + 1) % count;
                }
                let bucket = &mut buckets[number];
                let slot = usize::from(filled[number]);
                bucket.hashes[slot] = hash;
                bucket.ids[slot] = id;
                filled[number] += 1;
            }
        }
        self.buckets = buckets;
        self.capacity = (count as f64 * MAX_LOAD) as usize;
    }
}

impl Bucket {
    #[inline(always)]
    fn slots_with<S: Simd>(&self, simd: S, hash: Hash) -> u64 {
        u32x8::load_array_ref(simd, &self.hashes).simd_eq(hash.0).to_bitmask()
    }
}

fn buckets_for(nodes: usize, load: f64) -> usize {
    (nodes as f64 / load) as usize + 1
}

/// The first bucket to search. Multiplying and shifting, unlike a remainder, keeps hashes in order.
#[inline(always)]
fn home(hash: Hash, buckets: usize) -> usize {
    ((u64::from(hash.0) * buckets as u64) >> 32) as usize
}
