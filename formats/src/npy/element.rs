//! Turning an array's elements into numbers and material ids.

use budwood_octree::MaterialId;
use glam::I64Vec3;
use npyz::{DType, Endianness, TypeChar};

use crate::error::Problem;
use crate::scalar::{ByteOrder, Scalar};

/// A type of element.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementType {
    scalar: Scalar,
    order: ByteOrder,
}

/// The index and the value of an element that is no material id.
type NotAnId = (usize, i128);

impl ElementType {
    /// The type that `dtype` describes, if it is a real number or a boolean.
    pub(super) fn new(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let scalar = match (plain.type_char(), plain.num_bytes()?) {
            (TypeChar::Bool, 1) => Scalar::Bool,
            (TypeChar::Int, 1) => Scalar::I8,
            (TypeChar::Int, 2) => Scalar::I16,
            (TypeChar::Int, 4) => Scalar::I32,
            (TypeChar::Int, 8) => Scalar::I64,
            (TypeChar::Uint, 1) => Scalar::U8,
            (TypeChar::Uint, 2) => Scalar::U16,
            (TypeChar::Uint, 4) => Scalar::U32,
            (TypeChar::Uint, 8) => Scalar::U64,
            (TypeChar::Float, 2) => Scalar::F16,
            (TypeChar::Float, 4) => Scalar::F32,
            (TypeChar::Float, 8) => Scalar::F64,
            _ => return None,
        };
        let is_big = plain.endianness() == Endianness::Big;
        Some(Self { scalar, order: if is_big { ByteOrder::Big } else { ByteOrder::Little } })
    }

    /// The size of one element, in bytes.
    pub(super) fn width(self) -> usize {
        self.scalar.width()
    }

    pub(crate) fn is_float(self) -> bool {
        self.scalar.is_float()
    }

    #[inline]
    pub(super) fn number(self, bytes: &[u8]) -> f64 {
        self.scalar.decode(bytes, self.order)
    }

    /// The element's exact value, if that is a whole number that an `i64` holds.
    #[inline]
    pub(super) fn integer(self, bytes: &[u8]) -> Option<i64> {
        let bits = self.scalar.bits(bytes, self.order);
        let number = self.number(bytes);
        match self.scalar {
            Scalar::I64 => Some(bits as i64),
            Scalar::U64 => bits.try_into().ok(),
            _ => Some(number as i64).filter(|&whole| whole as f64 == number),
        }
    }

    /// Refuses a type that holds no material ids.
    pub(super) fn require_ids(self) -> Result<Self, Problem> {
        if !self.is_float() {
            return Ok(self);
        }
        let order = if self.order == ByteOrder::Big { '>' } else { '<' };
        Err(Problem::Unsupported(format!(
            "the array's type is '{order}f{}', but material ids must be integers or booleans; \
             distances go in a .npz file, as the array sdf",
            self.width()
        )))
    }

    /// Appends the elements in `bytes`, which are no floats, to `ids`.
    pub(super) fn decode_ids(self, bytes: &[u8], ids: &mut Vec<u16>) -> Result<(), NotAnId> {
        match self.scalar {
            Scalar::Bool => self.convert(bytes, ids, |[byte]| byte != 0),
            Scalar::U8 => self.convert(bytes, ids, u8::from_le_bytes),
            Scalar::U16 => self.convert(bytes, ids, u16::from_le_bytes),
            Scalar::U32 => self.convert(bytes, ids, u32::from_le_bytes),
            Scalar::U64 => self.convert(bytes, ids, u64::from_le_bytes),
            Scalar::I8 => self.convert(bytes, ids, i8::from_le_bytes),
            Scalar::I16 | Scalar::F16 => self.convert(bytes, ids, i16::from_le_bytes),
            Scalar::I32 | Scalar::F32 => self.convert(bytes, ids, i32::from_le_bytes),
            Scalar::I64 | Scalar::F64 => self.convert(bytes, ids, i64::from_le_bytes),
        }
    }

    fn convert<const WIDTH: usize, T: Into<i128>>(
        self,
        bytes: &[u8],
        ids: &mut Vec<u16>,
        from_le_bytes: impl Fn([u8; WIDTH]) -> T,
    ) -> Result<(), NotAnId> {
        let values = bytes.as_chunks::<WIDTH>().0.iter().map(|&element| {
            let mut element = element;
            if self.order == ByteOrder::Big {
                element.reverse();
            }
            from_le_bytes(element).into()
        });
        let range = 0..=i128::from(MaterialId::MAX.get());
        if let Some(stray) = values.clone().enumerate().find(|(_, value)| !range.contains(value)) {
            return Err(stray);
        }
        ids.extend(values.map(|value| value as u16));
        Ok(())
    }
}

/// The error for an element that is no material id.
pub(super) fn not_an_id(I64Vec3 { x, y, z }: I64Vec3, value: i128) -> Problem {
    let most = MaterialId::MAX.get();
    Problem::Unsupported(format!(
        "element [{x}][{y}][{z}] is {value}, but material ids run from 0 to {most}"
    ))
}
