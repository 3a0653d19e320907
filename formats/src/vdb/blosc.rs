//! Blosc's frame: a header, and blocks whose bytes are shuffled and then compressed with LZ4.
//!
//! The layout is in `README_CHUNK_FORMAT.rst` of c-blosc 1. Only the frame is read here, since the
//! crates for it wrap or transliterate C. `lz4_flex` does the decompressing.

use super::cursor::Cursor;
use crate::error::{Problem, Result};

const HEADER_BYTES: usize = 16;
const IS_SHUFFLED: u8 = 0x01;
const IS_STORED: u8 = 0x02;
const IS_BIT_SHUFFLED: u8 = 0x04;
const IS_NEVER_SPLIT: u8 = 0x10;
/// The codecs, by the top three bits of the flags. OpenVDB always asks for LZ4.
const CODECS: [&str; 5] = ["BloscLZ", "LZ4", "Snappy", "zlib", "Zstandard"];
/// A block has a stream for each byte of an element if elements are no wider, and no fewer, than these.
const MAX_SPLIT_WIDTH: usize = 16;
const MIN_SPLIT_ELEMENTS: usize = 128;

/// Fills `out` from a frame that must hold exactly that many bytes.
pub(super) fn decompress(frame: &[u8], out: &mut [u8], scratch: &mut Vec<u8>) -> Result<()> {
    let mut header = Cursor::new(frame);
    let [_, _, flags, width] = header.array()?;
    let width = usize::from(width).max(1);
    let length = header.u32()? as usize;
    let block_length = header.u32()? as usize;
    let mut starts = header.at(HEADER_BYTES);
    if length != out.len() {
        return Err(header.fault(format!("it holds {length} bytes, and not {}", out.len())));
    } else if flags & IS_STORED != 0 || length == 0 {
        return starts.take(length).map(|bytes| out.copy_from_slice(bytes));
    } else if block_length == 0 {
        return Err(header.fault("its blocks have no length"));
    }
    let codec = CODECS.get(usize::from(flags >> 5)).copied().unwrap_or("an unknown codec");
    if codec != "LZ4" || flags & IS_BIT_SHUFFLED != 0 {
        let feature = if codec == "LZ4" { "shuffled bits" } else { codec };
        return Err(Problem::Unsupported(format!("Blosc with {feature} is not supported")));
    }

    let is_split = flags & IS_NEVER_SPLIT == 0
        && width <= MAX_SPLIT_WIDTH
        && block_length / width >= MIN_SPLIT_ELEMENTS;
    for block in out.chunks_mut(block_length) {
        let source = header.at(starts.u32()? as usize);
        // A last block that is short is never split.
        let streams = if is_split && block.len() == block_length { width } else { 1 };
        if flags & IS_SHUFFLED != 0 {
            scratch.resize(block.len(), 0);
            read_streams(source, streams, scratch)?;
            unshuffle(scratch, width, block);
        } else {
            read_streams(source, streams, block)?;
        }
    }
    Ok(())
}

fn read_streams(mut source: Cursor, count: usize, block: &mut [u8]) -> Result<()> {
    if !block.len().is_multiple_of(count) {
        return Err(source.fault("a block does not divide into its streams"));
    }
    for stream in block.chunks_mut(block.len() / count) {
        let packed = source.string()?;
        if packed.len() == stream.len() {
            stream.copy_from_slice(packed);
        } else if lz4_flex::block::decompress_into(packed, stream).ok() != Some(stream.len()) {
            return Err(source.fault("an LZ4 stream is damaged"));
        }
    }
    Ok(())
}

/// Interleaves planes of first bytes, second bytes and so on. Bytes past the last element stay.
fn unshuffle(planes: &[u8], width: usize, out: &mut [u8]) {
    let count = planes.len() / width;
    let plane = |nth: usize| &planes[nth * count..][..count];
    if width == 4 {
        // Nearly every file has this width, and this form of the loop vectorises.
        let bytes = plane(0).iter().zip(plane(1)).zip(plane(2).iter().zip(plane(3)));
        for (element, ((&a, &b), (&c, &d))) in out.as_chunks_mut().0.iter_mut().zip(bytes) {
            *element = (u32::from(a) | u32::from(b) << 8 | u32::from(c) << 16 | u32::from(d) << 24)
                .to_le_bytes();
        }
    } else {
        for (index, element) in out.chunks_exact_mut(width).enumerate() {
            element.iter_mut().enumerate().for_each(|(nth, byte)| *byte = plane(nth)[index]);
        }
    }
    out[count * width..].copy_from_slice(&planes[count * width..]);
}
