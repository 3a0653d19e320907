//! Reading little-endian fields, with errors that say where.

use glam::{DVec3, I64Vec3};

use crate::error::{Problem, Result};

/// A place in a file's bytes.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    /// Another place in the same file. One beyond its end fails at the first read.
    pub(super) fn at(&self, offset: usize) -> Self {
        Self { offset, ..*self }
    }

    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes.get(self.offset..).and_then(|rest| rest.get(..count));
        let taken = taken.ok_or_else(|| self.truncated(count))?;
        self.offset += count;
        Ok(taken)
    }

    #[inline]
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    #[inline]
    pub(super) fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub(super) fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub(super) fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub(super) fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.f64()?, self.f64()?, self.f64()?))
    }

    /// Three 32-bit coordinates.
    pub(super) fn voxel(&mut self) -> Result<I64Vec3> {
        let mut coordinate = || self.array().map(i32::from_le_bytes).map(i64::from);
        Ok(I64Vec3::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Bytes after their number.
    pub(super) fn string(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    pub(super) fn fault(&self, problem: impl Into<String>) -> Problem {
        Problem::malformed(self.offset, problem)
    }

    #[cold]
    fn truncated(&self, count: usize) -> Problem {
        let left = self.bytes.len().saturating_sub(self.offset);
        self.fault(format!("the file is truncated: {count} bytes are needed, and {left} are left"))
    }
}
