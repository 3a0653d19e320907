//! The GLB container: a header of three words, then chunks that each start with a length and a kind.

use std::io::{self, Write};

use crate::error::{Problem, Result, check_limit};

const MAGIC: &[u8; 4] = b"glTF";
const VERSION: u32 = 2;
const HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";

/// A file's document and its binary chunk. A file that is no GLB is all document.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(MAGIC) {
        return Ok((file, None));
    }
    let span = |offset: usize, length: u32| {
        file.get(offset..).and_then(|rest| rest.get(..length as usize)).ok_or_else(|| {
            let present = file.len().saturating_sub(offset);
            let problem =
                format!("the file is truncated: {length} bytes are due, and {present} follow");
            Problem::malformed(offset, problem)
        })
    };
    let word = |offset| Ok::<_, Problem>(u32::from_le_bytes(span(offset, 4)?.as_chunks().0[0]));
    let version = word(4)?;
    if version != VERSION {
        return Err(Problem::Unsupported(format!(
            "glTF {version} is not supported: only version 2 is"
        )));
    }

    let end = span(0, word(8)?)?.len();
    let mut offset = HEADER;
    let mut document = None;
    let mut binary = None;
    while offset < end {
        let kind = span(offset + 4, 4)?;
        let content = span(offset + CHUNK_HEADER, word(offset)?)?;
        document = document.or((kind == JSON).then_some(content));
        binary = binary.or((kind == BINARY).then_some(content));
        offset += CHUNK_HEADER + content.len();
    }
    Ok((document.ok_or_else(|| Problem::malformed(HEADER, "there is no JSON chunk"))?, binary))
}

/// Writes all of a GLB but the content of its binary chunk, which is `binary` bytes of whole words.
pub(super) fn write_start(document: &str, binary: usize, out: &mut impl Write) -> Result<()> {
    let padded = document.len().next_multiple_of(4);
    let chunks = if binary == 0 { 1 } else { 2 };
    let total = HEADER + chunks * CHUNK_HEADER + padded + binary;
    check_limit("bytes of GLB", total as u128, u32::MAX.into())?;
    let words = |out: &mut dyn Write, words: &[[u8; 4]]| -> io::Result<()> {
        out.write_all(words.as_flattened())
    };
    let length = |bytes: usize| (bytes as u32).to_le_bytes();

    words(out, &[*MAGIC, VERSION.to_le_bytes(), length(total), length(padded), *JSON])?;
    out.write_all(document.as_bytes())?;
    out.write_all(&b"   "[..padded - document.len()])?;
    if binary != 0 {
        words(out, &[length(binary), *BINARY])?;
    }
    Ok(())
}
