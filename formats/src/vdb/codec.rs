//! The values of one node: which of them a file leaves out, and how it compresses the rest.
//!
//! Every type is read as `f32`, which holds each material id exactly.

use budwood_octree::backend::set_bits;
use flate2::{Decompress, FlushDecompress, Status};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::blosc;
use super::cursor::Cursor;
use crate::error::{Problem, Result};

/// The bits of a grid's compression flags.
pub(super) const ZIP: u32 = 1;
pub(super) const ACTIVE_MASK: u32 = 2;
const BLOSC: u32 = 4;

/// The byte before a node's values, which says what its inactive ones are. Where there are two, a mask
/// follows whose set bits choose the second.
pub(super) mod inactive {
    pub(in crate::vdb) const BACKGROUND: u8 = 0;
    pub(super) const MINUS_BACKGROUND: u8 = 1;
    pub(super) const ONE_VALUE: u8 = 2;
    pub(in crate::vdb) const BOTH_BACKGROUNDS: u8 = 3;
    pub(super) const VALUE_AND_BACKGROUND: u8 = 4;
    pub(super) const TWO_VALUES: u8 = 5;
    pub(super) const ALL_STORED: u8 = 6;
}

/// The type of a grid's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueType {
    Half,
    Float,
    Double,
    Int32,
    Uint32,
    Int64,
    Bool,
    /// No values: only which voxels are active.
    Mask,
    /// Three numbers of this many bytes each. They can be skipped, but not imported.
    Vector {
        width: usize,
        is_real: bool,
    },
}

impl ValueType {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            "int32" => Self::Int32,
            "uint32" => Self::Uint32,
            "int64" => Self::Int64,
            "bool" => Self::Bool,
            "mask" => Self::Mask,
            "vec3s" => Self::Vector { width: 4, is_real: true },
            "vec3d" => Self::Vector { width: 8, is_real: true },
            "vec3i" => Self::Vector { width: 4, is_real: false },
            _ => return None,
        })
    }

    pub(super) fn is_real(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub(super) fn is_integer(self) -> bool {
        matches!(self, Self::Int32 | Self::Uint32 | Self::Int64)
    }

    /// Reads a value that stands alone, which is never cut to a half.
    pub(super) fn read(self, cursor: &mut Cursor) -> Result<f32> {
        let mut value = [0.0];
        self.convert(cursor.take(self.width())?, &mut value);
        Ok(value[0])
    }

    /// The type of the arrays in a grid that is saved with half floats, if that is another.
    fn halved(self) -> Option<Self> {
        match self {
            Self::Float | Self::Double => Some(Self::Half),
            Self::Vector { is_real: true, .. } => Some(Self::Vector { width: 2, is_real: true }),
            _ => None,
        }
    }

    fn width(self) -> usize {
        match self {
            Self::Bool | Self::Mask => 1,
            Self::Half => 2,
            Self::Float | Self::Int32 | Self::Uint32 => 4,
            Self::Double | Self::Int64 => 8,
            Self::Vector { width, .. } => 3 * width,
        }
    }

    fn convert(self, bytes: &[u8], values: &mut [f32]) {
        fn each<const N: usize>(bytes: &[u8], values: &mut [f32], of: impl Fn([u8; N]) -> f32) {
            values.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &it)| *value = of(it));
        }
        match self {
            Self::Half => {
                // Whole slices are converted by the processor's own instruction.
                let halves = bytes.as_chunks().0.iter().map(|&it| f16::from_le_bytes(it));
                Vec::from_iter(halves).convert_to_f32_slice(values);
            }
            Self::Float => each(bytes, values, f32::from_le_bytes),
            Self::Double => each(bytes, values, |it| narrow(f64::from_le_bytes(it))),
            Self::Int32 => each(bytes, values, |it| i32::from_le_bytes(it) as f32),
            Self::Uint32 => each(bytes, values, |it| u32::from_le_bytes(it) as f32),
            Self::Int64 => each(bytes, values, |it| i64::from_le_bytes(it) as f32),
            Self::Bool => each(bytes, values, |[it]| f32::from(it != 0)),
            Self::Mask | Self::Vector { .. } => values.fill(1.0),
        }
    }
}

/// A double that is too small for a float must stay on its side of zero.
fn narrow(value: f64) -> f32 {
    match value as f32 {
        0.0 if value != 0.0 => f32::MIN_POSITIVE.copysign(value as f32),
        narrowed => narrowed,
    }
}

/// How one tree's values are stored.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    pub(super) value_type: ValueType,
    pub(super) is_saved_as_half: bool,
    pub(super) compression: u32,
    /// The value of all that is not in the tree.
    pub(super) background: f32,
    /// Whether inactive values mean anything, as in a level set. If not, they are read as NaN.
    pub(super) keeps_inactive: bool,
}

/// A node's values as they lie in the file.
pub(super) struct Packed<'a> {
    active: &'a [u8],
    /// The two inactive values, and the mask that chooses the second, if any does.
    inactive: [f32; 2],
    selection: &'a [u8],
    /// The number of stored values: either all, or the active ones.
    count: usize,
    payload: &'a [u8],
    is_compressed: bool,
    /// Where the payload starts in the file.
    offset: usize,
}

/// What decoding needs, kept from one node to the next.
#[derive(Default)]
pub(super) struct Scratch {
    bytes: Vec<u8>,
    planes: Vec<u8>,
    stored: Vec<f32>,
    inflater: Option<Decompress>,
}

impl Codec {
    /// What a tile or a voxel is read as.
    #[inline]
    pub(super) fn shown(&self, value: f32, is_active: bool) -> f32 {
        if is_active || self.keeps_inactive { value } else { f32::NAN }
    }

    /// Steps over the values of a node with this mask of active slots, and decompresses nothing.
    pub(super) fn parse<'a>(
        &self,
        cursor: &mut Cursor<'a>,
        active: &'a [u8],
    ) -> Result<Packed<'a>> {
        use self::inactive::*;

        let kind = cursor.u8()?;
        let background = self.background;
        let mut value = || self.value_type.read(cursor);
        let inactive = match kind {
            BACKGROUND | ALL_STORED => [background; 2],
            MINUS_BACKGROUND | BOTH_BACKGROUNDS => [-background, background],
            ONE_VALUE | VALUE_AND_BACKGROUND => [value()?, background],
            TWO_VALUES => [value()?, value()?],
            _ => return Err(cursor.fault(format!("a node has the unknown layout {kind}"))),
        };
        let has_selection = (BOTH_BACKGROUNDS..=TWO_VALUES).contains(&kind);
        let selection = cursor.take(if has_selection { active.len() } else { 0 })?;
        let count = match self.compression & ACTIVE_MASK != 0 && kind != ALL_STORED {
            true => words(active).map(|word| word.count_ones() as usize).sum(),
            false => 8 * active.len(),
        };

        let length = count * self.stored_type().width();
        // An empty array of halves is left out altogether, but any other keeps its length.
        let is_left_out = count == 0 && self.stored_type() != self.value_type;
        let claimed = match self.compression & (ZIP | BLOSC) != 0 && !is_left_out {
            true => cursor.i64()?,
            false => -(length as i64),
        };
        // A length that is not positive marks bytes that did not compress.
        let is_compressed = claimed > 0;
        let claimed = claimed.unsigned_abs() as usize;
        if !is_compressed && claimed != length {
            return Err(cursor.fault(format!("a node has {claimed} bytes, and needs {length}")));
        }
        let offset = cursor.offset();
        let payload = cursor.take(claimed)?;
        Ok(Packed { active, inactive, selection, count, payload, is_compressed, offset })
    }

    /// Fills `values`, which has room for all of the node's slots.
    pub(super) fn unpack(
        &self,
        packed: &Packed,
        values: &mut [f32],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut bytes = packed.payload;
        if packed.is_compressed {
            self.decompress(packed, scratch)?;
            bytes = &scratch.bytes;
        }
        if packed.count == values.len() {
            self.stored_type().convert(bytes, values);
            if !self.keeps_inactive {
                scatter(words(packed.active).map(|word| !word), values, || f32::NAN);
            }
            return Ok(());
        }
        scratch.stored.resize(packed.count, 0.0);
        self.stored_type().convert(bytes, &mut scratch.stored);
        let [first, second] = packed.inactive.map(|value| self.shown(value, false));
        if packed.selection.is_empty() {
            values.fill(first);
        }
        for (&byte, row) in packed.selection.iter().zip(values.as_chunks_mut::<8>().0) {
            let choose = |bit: usize| if u32::from(byte) & 1 << bit == 0 { first } else { second };
            *row = std::array::from_fn(choose);
        }
        let mut stored = &scratch.stored[..];
        for (word, slab) in words(packed.active).zip(values.as_chunks_mut::<64>().0) {
            let (own, rest) = stored.split_at(word.count_ones() as usize);
            set_bits(word).zip(own).for_each(|(bit, &value)| slab[bit as usize % 64] = value);
            stored = rest;
        }
        Ok(())
    }

    fn stored_type(&self) -> ValueType {
        self.value_type.halved().filter(|_| self.is_saved_as_half).unwrap_or(self.value_type)
    }

    /// The node says how long the result is, so no stream can ask for more memory.
    fn decompress(&self, packed: &Packed, scratch: &mut Scratch) -> Result<()> {
        let Scratch { bytes, planes, inflater, .. } = scratch;
        let damaged = |problem: &str| {
            Problem::malformed(packed.offset, format!("a node's values are damaged: {problem}"))
        };
        bytes.resize(packed.count * self.stored_type().width(), 0);
        if self.compression & BLOSC != 0 {
            return blosc::decompress(packed.payload, bytes, planes).map_err(|cause| match cause {
                Problem::Malformed { problem, .. } => damaged(&problem),
                cause => cause,
            });
        }
        let inflater = inflater.get_or_insert_with(|| Decompress::new(true));
        inflater.reset(true);
        match inflater.decompress(packed.payload, bytes, FlushDecompress::Finish) {
            Ok(Status::StreamEnd) if inflater.total_out() == bytes.len() as u64 => Ok(()),
            Ok(_) => Err(damaged("their zlib stream has another length")),
            Err(error) => Err(damaged(&error.to_string())),
        }
    }
}

/// A mask, 64 slots at a time.
#[inline]
pub(super) fn words(mask: &[u8]) -> impl Iterator<Item = u64> {
    mask.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}

/// Sets the values that a mask has bits for, in order.
#[inline]
pub(super) fn scatter<T>(
    mask: impl Iterator<Item = u64>,
    values: &mut [T],
    mut next: impl FnMut() -> T,
) {
    for (word, values) in mask.zip(values.as_chunks_mut::<64>().0) {
        set_bits(word).for_each(|bit| values[bit as usize % 64] = next());
    }
}
