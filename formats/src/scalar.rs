//! Numbers as binary files hold them.

/// Which end of a number comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// The size of one, in bytes.
    #[inline]
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The bits of the number at the start of `bytes`, which must hold one.
    #[inline]
    pub(crate) fn bits(self, bytes: &[u8], order: ByteOrder) -> u64 {
        let bytes = bytes[..self.width()].iter();
        let append = |bits, &byte| bits << 8 | u64::from(byte);
        match order {
            ByteOrder::Little => bytes.rfold(0, append),
            ByteOrder::Big => bytes.fold(0, append),
        }
    }

    /// The number at the start of `bytes`, which must hold one.
    #[inline]
    pub(crate) fn decode(self, bytes: &[u8], order: ByteOrder) -> f64 {
        let bits = self.bits(bytes, order);
        match self {
            Self::Bool => (bits != 0).into(),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => bits as f64,
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::I32 => (bits as i32).into(),
            Self::I64 => bits as i64 as f64,
            Self::F16 => half::f16::from_bits(bits as u16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }
}

/// The next of 1, 2 and 5 times a power of ten; or 1 for a size of zero.
pub(crate) fn round_up(size: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(size).floor());
    let sizes = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * power);
    sizes.into_iter().find(|&it| it >= size && it.is_normal()).unwrap_or(1.0)
}
