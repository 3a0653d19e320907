//! The file's head, which is a double-buffered superblock: two slots, each of which names one whole
//! commit.

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::disk::BackingFile;
use crate::error::{FileProblem, IoContext, Result};
use crate::mapped_blocks::{BLOCK_BYTES, BODY_OFFSET};

/// The version of the file format that this release writes.
pub(crate) const FORMAT_VERSION: u32 = 2;

/// The magic number. Like PNG's, it shows a transfer that dropped the high bit or changed line
/// ends.
const SIGNATURE: [u8; 8] = *b"\x89BUD\r\n\x1a\n";

/// The most sections that a slot has room for.
pub(super) const MAX_SECTIONS: usize = 252;

/// A slot as it is stored: exactly one block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    signature: [u8; 8],
    version: u32,
    section_count: u32,
    required_features: u64,
    optional_features: u64,
    sequence: u64,
    blocks: u64,
    live_blocks: u64,
    /// For each section: its kind, and the word of the body at which its record starts.
    sections: [[u64; 2]; MAX_SECTIONS],
    checksum: u64,
}

const _: () = assert!(size_of::<Slot>() == BLOCK_BYTES as usize);

impl Slot {
    fn expected_checksum(&self) -> u64 {
        xxh3_64(&bytemuck::bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }

    fn is_intact(&self) -> bool {
        self.signature == SIGNATURE && self.checksum == self.expected_checksum()
    }
}

/// One commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Head {
    /// The slot that holds this commit: 0 or 1.
    pub(super) slot: usize,
    pub(super) sequence: u64,
    /// How many blocks of the body the commit may refer to.
    pub(super) blocks: usize,
    /// How many blocks were in use when that was last measured.
    pub(super) live_blocks: usize,
    /// Each section's kind, and the word of the body at which its record starts.
    pub(super) sections: Vec<(u32, usize)>,
}

/// The newest intact commit, and what else reading the slots found.
pub(super) struct NewestHead {
    pub(super) head: Head,
    pub(super) version: u32,
    pub(super) optional_features: u64,
    /// The byte offset of the other slot, if it failed its checksum.
    pub(super) damaged_slot: Option<u64>,
    pub(super) file_length: u64,
}

impl Head {
    /// Finds the newest intact commit.
    pub(super) fn read(disk: &dyn BackingFile, path: &Path) -> Result<NewestHead> {
        let mut slots = read_slots(disk, path)?;
        // A read that overlaps a write can see a slot half written. Damage stays as it is, so the
        // slots are read until they are intact or stop changing.
        while !slots.iter().all(Slot::is_intact) {
            std::thread::yield_now();
            let earlier = std::mem::replace(&mut slots, read_slots(disk, path)?);
            if bytemuck::bytes_of(&earlier) == bytemuck::bytes_of(&slots) {
                break;
            }
        }
        let intact = slots.each_ref().map(Slot::is_intact);
        let newest = (0..2).filter(|&slot| intact[slot]).max_by_key(|&slot| slots[slot].sequence);
        let newest = newest.ok_or_else(|| FileProblem::DamagedHead.at(path))?;
        // The length is read after the head: a writer lengthens the file before it names the blocks.
        let file_length = disk.length().context("read the file's length", path)?;
        Ok(NewestHead {
            head: Self::decode(&slots[newest], newest, file_length)
                .map_err(|problem| problem.at(path))?,
            version: slots[newest].version,
            optional_features: slots[newest].optional_features,
            damaged_slot: (!intact[1 - newest]).then_some((1 - newest) as u64 * BLOCK_BYTES),
            file_length,
        })
    }

    fn decode(slot: &Slot, number: usize, length: u64) -> Result<Self, FileProblem> {
        let malformed =
            |reason| FileProblem::Malformed { offset: number as u64 * BLOCK_BYTES, reason };
        if slot.version > FORMAT_VERSION {
            return Err(FileProblem::NewerVersion {
                found: slot.version,
                supported: FORMAT_VERSION,
            });
        }
        if slot.version == 0 || slot.sequence == u64::MAX {
            return Err(malformed("the head's version or sequence number is impossible"));
        }
        if slot.required_features != 0 {
            return Err(FileProblem::UnknownFeatures {
                action: "reading",
                bits: slot.required_features,
            });
        }
        let needed = slot.blocks.saturating_mul(BLOCK_BYTES).saturating_add(BODY_OFFSET);
        if length < needed {
            return Err(FileProblem::Truncated { length, needed });
        }
        let section =
            |&[kind, word]: &[u64; 2]| u32::try_from(kind).ok().zip(usize::try_from(word).ok());
        let sections = slot.sections.get(..slot.section_count as usize);
        let sections: Option<Vec<_>> =
            sections.and_then(|sections| sections.iter().map(section).collect());
        let sections = sections.filter(|sections| sections.is_sorted_by(|a, b| a.0 < b.0));
        Ok(Self {
            slot: number,
            sequence: slot.sequence,
            blocks: usize::try_from(slot.blocks).map_err(|_| FileProblem::Full)?,
            live_blocks: slot.live_blocks.min(slot.blocks) as usize,
            sections: sections
                .ok_or(malformed("the table of sections is too long or out of order"))?,
        })
    }

    /// Overwrites this head's slot.
    pub(super) fn write(&self, disk: &dyn BackingFile) -> std::io::Result<()> {
        let mut slot = Slot {
            signature: SIGNATURE,
            version: FORMAT_VERSION,
            section_count: self.sections.len() as u32,
            sequence: self.sequence,
            blocks: self.blocks as u64,
            live_blocks: self.live_blocks as u64,
            ..Slot::zeroed()
        };
        for (entry, &(kind, word)) in slot.sections.iter_mut().zip(&self.sections) {
            *entry = [kind.into(), word as u64];
        }
        slot.checksum = slot.expected_checksum();
        disk.write(self.slot as u64 * BLOCK_BYTES, bytemuck::bytes_of(&slot))
    }
}

fn read_slots(disk: &dyn BackingFile, path: &Path) -> Result<[Slot; 2]> {
    let length = disk.length().context("read the file's length", path)?;
    let mut slots = [Slot::zeroed(); 2];
    let bytes = &mut bytemuck::bytes_of_mut(&mut slots)[..length.min(BODY_OFFSET) as usize];
    disk.read(0, bytes).context("read the file's head", path)?;
    if !SIGNATURE.starts_with(bytes) && slots.iter().all(|slot| slot.signature != SIGNATURE) {
        return Err(FileProblem::NotAWorld.at(path));
    }
    if length < BODY_OFFSET {
        return Err(FileProblem::Truncated { length, needed: BODY_OFFSET }.at(path));
    }
    Ok(slots)
}
