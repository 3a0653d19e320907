//! A region file, `r.X.Z.mca`, which holds 32 x 32 columns.
//!
//! ```text
//! sector 0   for each column, x first: its first sector (3 bytes) and its count of sectors (1 byte)
//! sector 1   timestamps
//! a column   its length (4 bytes), its compression (1 byte), and its NBT
//! ```
//!
//! A sector is 4096 bytes, and numbers are big-endian.

use std::collections::HashSet;
use std::path::Path;

use flate2::bufread::{GzDecoder, ZlibDecoder};
use glam::I64Vec2;
use twox_hash::XxHash32;

use super::column::LIMITS;
use super::nbt::{check_length, copy_up_to};
use crate::error::{Problem, Result};
use crate::format::Format;
use crate::input;

/// The columns along a side.
const SIDE: usize = 32;
pub(super) const SLOTS: usize = SIDE * SIDE;
const SECTOR_BYTES: usize = 4096;
const HEADER_SECTORS: usize = 2;
/// In the byte of compression: the column is too large for the region, and has a file `c.X.Z.mcc`.
const IS_EXTERNAL: u8 = 128;

pub(super) struct RegionFile<'a> {
    path: &'a Path,
    bytes: Vec<u8>,
    /// Its x and z, in regions, if its name gives them.
    position: Option<I64Vec2>,
    /// The slots that point to an earlier one's sector.
    repeats: HashSet<usize>,
}

/// The x and z that a region's name gives.
pub(super) fn position_in_name(path: &Path) -> Option<I64Vec2> {
    let (x, z) = path.file_stem()?.to_str()?.strip_prefix("r.")?.split_once('.')?;
    Some(I64Vec2::new(x.parse::<i32>().ok()?.into(), z.parse::<i32>().ok()?.into()))
}

impl<'a> RegionFile<'a> {
    pub(super) fn read(path: &'a Path) -> Result<Self> {
        let bytes = input::read(path, Format::Anvil)?;
        // The game leaves empty files behind, which hold no columns.
        if (1..HEADER_SECTORS * SECTOR_BYTES).contains(&bytes.len()) {
            return Err(Problem::malformed(bytes.len(), "the file is truncated within its header"));
        }
        let mut region =
            Self { path, bytes, position: position_in_name(path), repeats: HashSet::new() };
        let mut seen = HashSet::new();
        region.repeats = (0..SLOTS)
            .filter(|&slot| region.sector(slot).is_some_and(|it| !seen.insert(it)))
            .collect();
        Ok(region)
    }

    /// The x and z of a slot's column, in sections, if the file's name tells.
    pub(super) fn position_of(&self, slot: usize) -> Option<I64Vec2> {
        self.position.map(|region| region * SIDE as i64 + within_region(slot))
    }

    /// Where a slot's column is, for messages.
    pub(super) fn describe(&self, slot: usize) -> String {
        let I64Vec2 { x, y: z } = self.position_of(slot).unwrap_or(within_region(slot));
        match self.position {
            Some(_) => format!("chunk {x}, {z} (at x = {}, z = {})", 16 * x, 16 * z),
            None => format!("chunk {x}, {z} of the region"),
        }
    }

    /// Puts a column's NBT in `out`, and tells whether the slot has a column.
    pub(super) fn decompress(&self, slot: usize, out: &mut Vec<u8>) -> Result<bool> {
        let damaged = |problem: &str| Problem::Invalid(problem.into());
        let Some(sector) = self.sector(slot) else { return Ok(false) };
        if sector < HEADER_SECTORS || self.repeats.contains(&slot) {
            return Err(damaged("it lies on the header, or on another chunk"));
        }
        let stored = self.bytes.get(sector * SECTOR_BYTES..).and_then(|rest| {
            let (&length, rest) = rest.split_first_chunk()?;
            rest.get(..u32::from_be_bytes(length) as usize)
        });
        let stored = stored.ok_or_else(|| damaged("it runs past the end of the file"))?;
        let (&compression, mut data) =
            stored.split_first().ok_or_else(|| damaged("its length is 0"))?;

        let external;
        if compression & IS_EXTERNAL != 0 {
            let nameless =
                || damaged("it is in a file of its own, which only a region's name can tell");
            let I64Vec2 { x, y: z } = self.position_of(slot).ok_or_else(nameless)?;
            let name = format!("c.{x}.{z}.mcc");
            external = input::read_up_to(&self.path.with_file_name(&name), LIMITS.bytes)
                .map_err(|it| it.within(name))?;
            data = &external;
        }
        out.clear();
        match compression & !IS_EXTERNAL {
            1 => copy_up_to(GzDecoder::new(data), out, LIMITS).map(drop)?,
            2 => copy_up_to(ZlibDecoder::new(data), out, LIMITS).map(drop)?,
            3 => copy_up_to(data, out, LIMITS).map(drop)?,
            4 => read_lz4(data, out)?,
            other => return Err(damaged(&format!("it has the unknown compression {other}"))),
        }
        Ok(true)
    }

    fn sector(&self, slot: usize) -> Option<usize> {
        let entry = u32::from_be_bytes(*self.bytes.as_chunks().0.get(slot)?);
        (entry != 0).then_some(entry as usize >> 8)
    }
}

fn within_region(slot: usize) -> I64Vec2 {
    I64Vec2::new((slot % SIDE) as i64, (slot / SIDE) as i64)
}

/// The framing of lz4-java, which servers can choose. Each block has a magic word, a method, two lengths
/// and a checksum, and an empty block ends the stream.
fn read_lz4(mut data: &[u8], out: &mut Vec<u8>) -> Result<()> {
    const IS_STORED: u8 = 0x10;
    const SEED: u32 = 0x9747_B28C;
    /// Only this much of the hash is written.
    const CHECKSUM_MASK: u32 = 0x0FFF_FFFF;

    let damaged = || Problem::Invalid("its LZ4 data are truncated or damaged".into());
    while !data.is_empty() {
        let header = data.strip_prefix(b"LZ4Block").and_then(<[u8]>::split_first_chunk::<13>);
        let ([method, numbers @ ..], rest) = header.ok_or_else(damaged)?;
        let [packed, length, checksum] =
            [0, 1, 2].map(|nth| u32::from_le_bytes(numbers.as_chunks().0[nth]));
        if length == 0 {
            break;
        }
        let (block, rest) = rest.split_at_checked(packed as usize).ok_or_else(damaged)?;
        let start = out.len();
        check_length(start as u64 + u64::from(length), LIMITS)?;
        if method & 0xF0 == IS_STORED {
            out.extend(block.get(..length as usize).ok_or_else(damaged)?);
        } else {
            out.resize(start + length as usize, 0);
            lz4_flex::block::decompress_into(block, &mut out[start..]).map_err(|_| damaged())?;
        }
        if XxHash32::oneshot(SEED, &out[start..]) & CHECKSUM_MASK != checksum {
            return Err(damaged());
        }
        data = rest;
    }
    Ok(())
}
