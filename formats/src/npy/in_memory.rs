//! Reading all of an array into memory, in C order.

use std::io::Read;

use glam::{I64Vec3, Vec3Swizzles};

use super::element::not_an_id;
use super::header::ArrayHeader;
use super::slabs::Slab;
use crate::error::{Problem, Result};

/// Elements are decoded this many at a time, so that memory grows only as data really come.
const BLOCK_ELEMENTS: u64 = 1 << 16;

impl ArrayHeader {
    /// The number of elements.
    pub(crate) fn len(&self) -> u64 {
        self.shape.iter().product::<i64>() as u64
    }

    pub(crate) fn read_floats(&self, file: impl Read) -> Result<Vec<f32>> {
        self.read_with(file, |bytes, values| {
            let elements = bytes.chunks(self.element.width());
            values.extend(elements.map(|bytes| self.element.number(bytes) as f32));
            Ok(())
        })
    }

    pub(crate) fn read_integers(&self, file: impl Read) -> Result<Vec<i64>> {
        self.read_with(file, |bytes, values| {
            for bytes in bytes.chunks(self.element.width()) {
                values.push(self.element.integer(bytes).ok_or_else(|| {
                    let number = self.element.number(bytes);
                    Problem::Invalid(format!("{number} is not a whole number of 64 bits"))
                })?);
            }
            Ok(())
        })
    }

    pub(crate) fn read_ids(&self, file: impl Read) -> Result<Vec<u16>> {
        let element = self.element.require_ids()?;
        self.read_with(file, |bytes, ids| {
            element.decode_ids(bytes, ids).map_err(|(nth, value)| {
                let index = self.in_file_order().position(ids.len() + nth);
                not_an_id(if self.fortran_order { index.zyx() } else { index }, value)
            })
        })
    }

    /// Reads an array of at most three dimensions. `decode` appends the elements in some bytes.
    fn read_with<T: Copy + Default>(
        &self,
        mut file: impl Read,
        decode: impl Fn(&[u8], &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        let mut bytes = Vec::new();
        while let left @ 1.. = self.len() - values.len() as u64 {
            bytes.resize(left.min(BLOCK_ELEMENTS) as usize * self.element.width(), 0);
            file.read_exact(&mut bytes)?;
            decode(&bytes, &mut values)?;
        }
        // An archive verifies its checksum only when a read meets the end.
        file.read(&mut [0]).map(drop)?;
        if !self.fortran_order || values.is_empty() {
            return Ok(values);
        }
        let mut transposed = Vec::new();
        self.in_file_order().transpose(&values, &mut transposed);
        Ok(transposed)
    }

    fn in_file_order(&self) -> Slab {
        let size = I64Vec3::from([0, 1, 2].map(|axis| *self.shape.get(axis).unwrap_or(&1)));
        Slab::whole(if self.fortran_order { size.zyx() } else { size })
    }
}
