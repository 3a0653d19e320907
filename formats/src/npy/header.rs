//! The header of a `.npy` file: a magic string, a version, a length, and a Python dictionary.

use std::io::{self, Read, Write};

use glam::I64Vec3;
use npyz::{DType, NpyHeader, Order, WriteOptions, WriterBuilder};

use super::element::ElementType;
use crate::error::{Problem, Result, check_limit};

const MAGIC: &[u8] = b"\x93NUMPY";
/// Where the dictionary's length is, after the magic string and two bytes of version.
const LENGTH_OFFSET: usize = MAGIC.len() + 2;
/// The longest dictionary that NumPy itself reads by default.
const MAX_DICTIONARY_BYTES: usize = 10_000;
const ELEMENTS_WANTED: &str = "only booleans, integers and floats are read";

/// The description of an array of numbers, all of which is in its file.
pub(crate) struct ArrayHeader {
    pub(crate) shape: Vec<i64>,
    pub(crate) element: ElementType,
    pub(super) fortran_order: bool,
    /// The offset of the first element in the file, in bytes.
    pub(super) data_offset: u64,
}

impl ArrayHeader {
    /// Reads up to the data of a file of `length` bytes.
    pub(crate) fn read(file: &mut impl Read, length: u64) -> Result<Self> {
        let (mut start, offset) = read_to_data(file)?;
        drop_long_suffixes(&mut start[offset..]);
        check_dictionary(offset, &start[offset..])?;
        let header = NpyHeader::from_reader(start.as_slice()).map_err(|error| {
            // The parser's later lines draw a pointer into the text.
            let reason = error.to_string();
            let reason = reason.lines().next().unwrap_or_default();
            Problem::malformed(offset, format!("the header is damaged: {reason}"))
        })?;
        let element = ElementType::new(&header.dtype()).ok_or_else(|| {
            let dtype = header.dtype().descr();
            Problem::Unsupported(format!("the array's type is {dtype}, but {ELEMENTS_WANTED}"))
        })?;

        let shape = header.shape();
        let data_offset = start.len() as u64;
        let needed = header.len() * element.width() as u64;
        let present = length.saturating_sub(data_offset);
        if present < needed {
            let problem = format!(
                "the file is truncated: an array of shape {shape:?} needs {needed} bytes, \
                 and only {present} follow the header"
            );
            return Err(Problem::Malformed { offset: length, problem });
        } else if present > needed {
            log::warn!("the {} bytes that follow the array are ignored", present - needed);
        }

        let shape = shape.iter().map(|&side| side as i64).collect();
        Ok(Self { shape, element, fortran_order: header.order() == Order::Fortran, data_offset })
    }

    /// The size of an array of voxels.
    pub(crate) fn size(&self) -> Result<I64Vec3> {
        let size = <[i64; 3]>::try_from(self.shape.as_slice());
        size.map(I64Vec3::from).map_err(|_| self.wrong_shape("voxels need 3 dimensions"))
    }

    pub(crate) fn wrong_shape(&self, rule: &str) -> Problem {
        Problem::Unsupported(format!("the array has the shape {:?}, but {rule}", self.shape))
    }
}

/// All that comes before the data, and where the dictionary starts in that.
fn read_to_data(file: &mut impl Read) -> Result<(Vec<u8>, usize)> {
    let mut start = Vec::new();
    let mut read_to = |start: &mut Vec<u8>, end: usize| {
        file.by_ref().take((end - start.len()) as u64).read_to_end(start)?;
        if !start.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
            Err(Problem::malformed(0, r#"not a NumPy array: it does not start with "\x93NUMPY""#))
        } else if start.len() < end {
            Err(Problem::malformed(start.len(), "the file is truncated, inside its header"))
        } else {
            Ok(())
        }
    };
    read_to(&mut start, LENGTH_OFFSET)?;
    let width = match start[MAGIC.len()] {
        1 => size_of::<u16>(),
        2 | 3 => size_of::<u32>(),
        version => {
            let problem = format!("the format's version is {version}, and only 1 to 3 are known");
            return Err(Problem::malformed(MAGIC.len(), problem));
        }
    };
    let offset = LENGTH_OFFSET + width;
    read_to(&mut start, offset)?;
    let length = start[LENGTH_OFFSET..].iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    check_limit("bytes of header", length as u128, MAX_DICTIONARY_BYTES as u64)?;
    read_to(&mut start, offset + length)?;
    Ok((start, offset))
}

/// Python 2 wrote a shape as `(3L, 4L)`, which NumPy still reads.
fn drop_long_suffixes(dictionary: &mut [u8]) {
    for at in 1..dictionary.len() {
        if dictionary[at] == b'L' && dictionary[at - 1].is_ascii_digit() {
            dictionary[at] = b' ';
        }
    }
}

/// Refuses what `npyz` cannot survive: it recurses on nesting, and multiplies without a check.
fn check_dictionary(offset: usize, text: &[u8]) -> Result<()> {
    // A plain array's header opens the dictionary and the shape, and nothing else.
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err(Problem::Unsupported(format!(
            "the array's type is compound, but {ELEMENTS_WANTED}"
        )));
    }

    // Its only numbers are the element's width and the shape, whose product is the data's size.
    let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let mut size = Some(1_i64);
    for word in words {
        let mut digits = word.iter().skip_while(|byte| !byte.is_ascii_digit());
        let number = digits.try_fold(0_i64, |number, &digit| {
            number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
        });
        size = size.zip(number).and_then(|(size, number)| size.checked_mul(number.max(1)));
    }
    let problem = "the header is damaged: its shape is not decimal, or is over 2^63 bytes";
    size.map(drop).ok_or_else(|| Problem::malformed(offset, problem))
}

/// Writes the header of a C-ordered array whose elements have the NumPy type `element`.
pub(crate) fn write_header(out: &mut impl Write, element: &str, shape: &[u64]) -> io::Result<()> {
    let dtype = DType::Plain(element.parse().map_err(io::Error::other)?);
    WriteOptions::new_header_only().dtype(dtype).shape(shape).writer(out).write_header_only()?;
    Ok(())
}
