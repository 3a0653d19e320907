//! Turning an array's elements into material ids.

use budwood_octree::MaterialId;
use npyz::{DType, Endianness, TypeChar};

/// An integer or boolean type of element.
#[derive(Clone, Copy, Debug)]
pub(super) struct Element {
    kind: TypeChar,
    width: usize,
    big_endian: bool,
}

/// The index and the value of an element that is no material id.
type NotAnId = (usize, i128);

impl Element {
    /// The type that `dtype` describes, if it is an integer or a boolean.
    pub(super) fn new(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        let (kind, width) = (plain.type_char(), plain.num_bytes()?);
        let big_endian = plain.endianness() == Endianness::Big;
        matches!(
            (kind, width),
            (TypeChar::Bool, 1) | (TypeChar::Int | TypeChar::Uint, 1 | 2 | 4 | 8)
        )
        .then_some(Self { kind, width, big_endian })
    }

    /// The size of one element, in bytes.
    pub(super) fn width(self) -> usize {
        self.width
    }

    /// Replaces `ids` with the elements in `bytes`.
    pub(super) fn decode(self, bytes: &[u8], ids: &mut Vec<u16>) -> Result<(), NotAnId> {
        match (self.kind, self.width) {
            (TypeChar::Bool, _) => self.convert(bytes, ids, |[byte]| byte != 0),
            (TypeChar::Uint, 1) => self.convert(bytes, ids, u8::from_le_bytes),
            (TypeChar::Uint, 2) => self.convert(bytes, ids, u16::from_le_bytes),
            (TypeChar::Uint, 4) => self.convert(bytes, ids, u32::from_le_bytes),
            (TypeChar::Uint, _) => self.convert(bytes, ids, u64::from_le_bytes),
            (_, 1) => self.convert(bytes, ids, i8::from_le_bytes),
            (_, 2) => self.convert(bytes, ids, i16::from_le_bytes),
            (_, 4) => self.convert(bytes, ids, i32::from_le_bytes),
            (_, _) => self.convert(bytes, ids, i64::from_le_bytes),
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
            if self.big_endian {
                element.reverse();
            }
            from_le_bytes(element).into()
        });
        let range = 0..=i128::from(MaterialId::MAX.get());
        if let Some(stray) = values.clone().enumerate().find(|(_, value)| !range.contains(value)) {
            return Err(stray);
        }
        ids.clear();
        ids.extend(values.map(|value| value as u16));
        Ok(())
    }
}
