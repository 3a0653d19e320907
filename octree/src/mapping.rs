//! Words that many threads read in place: a mapped file, or a buffer that only grows.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::fs::File;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::{io, ptr, slice};

#[cfg(target_endian = "big")]
compile_error!("world files are little-endian and are read in place");
#[cfg(not(target_pointer_width = "64"))]
compile_error!("a world file is mapped whole, which takes 64-bit addresses");

/// A shared slice of words that never change, and whatever keeps them alive.
#[derive(Clone)]
pub(crate) struct SharedWords {
    words: NonNull<[u32]>,
    _owner: Option<Arc<dyn Send + Sync>>,
}

// SAFETY: the words are only ever read, and their owner is `Send + Sync`.
unsafe impl Send for SharedWords {}
// SAFETY: as for `Send`.
unsafe impl Sync for SharedWords {}

impl SharedWords {
    pub(crate) const EMPTY: Self =
        Self { words: NonNull::slice_from_raw_parts(NonNull::dangling(), 0), _owner: None };

    /// Maps `length` bytes of `file` from `offset`, both multiples of four.
    pub(crate) fn map(file: &File, offset: u64, length: usize) -> io::Result<Self> {
        if length == 0 {
            return Ok(Self::EMPTY);
        }
        // Touching a mapped page beyond the file's end would be a bus error.
        if file.metadata()?.len() < offset + length as u64 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // SAFETY: a writer only appends to the part of a world file that gets mapped, and never
        // shrinks it; compaction replaces the file by renaming. Another program that overwrites
        // or truncates the file breaks this, as the format's documentation warns.
        let map = unsafe { memmap2::MmapOptions::new().offset(offset).len(length).map(file)? };
        let map = Arc::new(map);
        Ok(Self { words: NonNull::from(bytemuck::cast_slice(&map)), _owner: Some(map) })
    }
}

#[cfg(any(test, feature = "conformance"))]
impl From<Vec<u32>> for SharedWords {
    fn from(words: Vec<u32>) -> Self {
        let words = Arc::new(words);
        Self { words: NonNull::from(words.as_slice()), _owner: Some(words) }
    }
}

impl Deref for SharedWords {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        // SAFETY: the owner keeps the words alive, and nothing writes to them.
        unsafe { self.words.as_ref() }
    }
}

struct Buffer(Box<[MaybeUninit<UnsafeCell<u32>>]>);

// SAFETY: only the one `AppendOnlyVec` that owns a buffer writes to it, and only beyond the part
// that it has shared.
unsafe impl Sync for Buffer {}

impl Buffer {
    fn start(&self) -> *mut u32 {
        UnsafeCell::raw_get(self.0.as_ptr().cast())
    }
}

/// A growing vector of words, whose front other threads read while it is appended to.
pub(crate) struct AppendOnlyVec {
    buffer: Arc<Buffer>,
    length: usize,
}

impl AppendOnlyVec {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self { buffer: Arc::new(Buffer(Box::new_uninit_slice(capacity))), length: 0 }
    }

    pub(crate) fn capacity(&self) -> usize {
        self.buffer.0.len()
    }

    /// Appends `words`, moving to a larger buffer if need be. Shared words stay where they are.
    #[inline(always)]
    pub(crate) fn extend(&mut self, words: &[u32]) {
        if self.capacity() - self.length < words.len() {
            self.reallocate(self.length / 2 + words.len() + 1024);
        }
        // SAFETY: the range is inside the buffer, as just ensured, and beyond `length`, so nobody
        // reads it. `&mut self` rules out another writer.
        unsafe {
            let end = self.buffer.start().add(self.length);
            // Most bricks are this short, and two moves are quicker than a call.
            if let Some(rest @ 0..=3) = words.len().checked_sub(3) {
                ptr::copy_nonoverlapping(words.as_ptr(), end, 3);
                ptr::copy_nonoverlapping(words[rest..].as_ptr(), end.add(rest), 3);
            } else {
                ptr::copy_nonoverlapping(words.as_ptr(), end, words.len());
            }
        }
        self.length += words.len();
    }

    /// Moves to a buffer with room for exactly `spare` more words.
    #[cold]
    pub(crate) fn reallocate(&mut self, spare: usize) {
        let mut moved = Self::with_capacity(self.length + spare);
        moved.extend(self);
        *self = moved;
    }

    /// The words so far, to be read anywhere.
    pub(crate) fn share(&self) -> SharedWords {
        SharedWords { words: NonNull::from(&**self), _owner: Some(self.buffer.clone()) }
    }
}

impl Deref for AppendOnlyVec {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        // SAFETY: the first `length` words have been written, and are never written again.
        unsafe { slice::from_raw_parts(self.buffer.start(), self.length) }
    }
}
