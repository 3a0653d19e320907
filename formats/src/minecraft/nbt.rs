//! Reading NBT within limits.
//!
//! `fastnbt` recurses as deep as its input nests, and panics at one kind of bad list. So the bytes are
//! first skimmed here, with a stack on the heap.

use std::io::{self, Read};

use fastnbt::{DeOpts, Tag};
use flate2::bufread::MultiGzDecoder;
use serde::Deserialize;

use crate::error::{Problem, Result, check_limit};

/// The game's own limit.
const MAX_DEPTH: u64 = 512;
const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// How much one document may hold.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Its length, once it is decompressed.
    pub(super) bytes: u64,
    /// Its values, where an array is one.
    pub(super) values: u64,
}

/// The content of a file, which may be gzipped.
pub(super) fn unzip_file(bytes: Vec<u8>, limits: Limits) -> Result<Vec<u8>> {
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(bytes);
    }
    // Measuring first takes the time twice, but a file that is too long then costs no memory.
    let length = copy_up_to(MultiGzDecoder::new(&bytes[..]), &mut io::sink(), limits)?;
    let mut content = Vec::new();
    content.try_reserve_exact(length as usize).map_err(io::Error::from)?;
    copy_up_to(MultiGzDecoder::new(&bytes[..]), &mut content, limits)?;
    Ok(content)
}

/// Copies what a decompressor gives, and tells how much that was.
pub(super) fn copy_up_to(
    source: impl Read,
    out: &mut impl io::Write,
    limits: Limits,
) -> Result<u64> {
    let length = io::copy(&mut source.take(limits.bytes + 1), out).map_err(|error| {
        Problem::Invalid(format!("its compressed data are truncated or damaged: {error}"))
    })?;
    check_length(length, limits).map(|()| length)
}

pub(super) fn check_length(length: u64, limits: Limits) -> Result<()> {
    match length > limits.bytes {
        true => Err(Problem::Unsupported(format!(
            "it decompresses to more than the limit of {} bytes",
            limits.bytes
        ))),
        false => Ok(()),
    }
}

/// A document that is whole, and within its limits.
#[derive(Clone, Copy)]
pub(super) struct Nbt<'a>(&'a [u8]);

/// A value whose children are being skimmed.
enum Parent {
    Compound,
    List { element: Tag, left: u32 },
}

impl<'a> Nbt<'a> {
    pub(super) fn check(bytes: &'a [u8], limits: Limits) -> Result<Self> {
        let mut skimmer = Skimmer(bytes);
        if skimmer.tag().ok() != Some(Tag::Compound) {
            return Err(damaged("it does not start with a compound"));
        }
        skimmer.string()?;
        let mut parents = vec![Parent::Compound];
        let mut values = 0;
        while let Some(parent) = parents.last_mut() {
            let tag = match parent {
                Parent::Compound => skimmer.named_tag()?,
                Parent::List { left: 0, .. } => Tag::End,
                Parent::List { element, left } => {
                    *left -= 1;
                    *element
                }
            };
            if tag == Tag::End {
                parents.pop();
                continue;
            }
            values += 1;
            check_limit("NBT values", values, limits.values)?;
            parents.extend(skimmer.value(tag)?);
            check_limit("levels of nesting in NBT", parents.len() as u128, MAX_DEPTH)?;
        }
        Ok(Self(bytes))
    }

    /// The parts of it that `T` names.
    pub(super) fn parse<T: Deserialize<'a>>(self) -> Result<T> {
        // No length is trusted with memory: the check has seen that all the elements are there.
        fastnbt::from_bytes_with_opts(self.0, DeOpts::new().max_seq_len(usize::MAX)).map_err(
            |error| {
                let reason = String::from_iter(
                    error.to_string().chars().take(200).flat_map(char::escape_debug),
                );
                Problem::Invalid(format!("its NBT is not what the format has: {reason}"))
            },
        )
    }
}

/// The bytes that are left.
struct Skimmer<'a>(&'a [u8]);

impl Skimmer<'_> {
    #[inline]
    fn skip(&mut self, count: usize) -> Result<()> {
        self.0 = self.0.get(count..).ok_or_else(|| damaged("it is truncated"))?;
        Ok(())
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let first = self.0.first_chunk().copied();
        self.skip(N).map(|()| first.unwrap_or([0; N]))
    }

    #[inline]
    fn tag(&mut self) -> Result<Tag> {
        let [byte] = self.array()?;
        Tag::try_from(byte).map_err(|()| damaged(&format!("it has the unknown tag {byte}")))
    }

    #[inline]
    fn named_tag(&mut self) -> Result<Tag> {
        match self.tag()? {
            Tag::End => Ok(Tag::End),
            tag => self.string().map(|()| tag),
        }
    }

    #[inline]
    fn string(&mut self) -> Result<()> {
        let length = u16::from_be_bytes(self.array()?);
        self.skip(length.into())
    }

    fn length(&mut self) -> Result<u32> {
        u32::try_from(i32::from_be_bytes(self.array()?))
            .map_err(|_| damaged("a length is negative"))
    }

    /// Steps over a value, or into one that has children.
    #[inline]
    fn value(&mut self, tag: Tag) -> Result<Option<Parent>> {
        let bytes = match tag {
            Tag::End => 0,
            Tag::Byte => 1,
            Tag::Short => 2,
            Tag::Int | Tag::Float => 4,
            Tag::Long | Tag::Double => 8,
            Tag::ByteArray => self.length()? as usize,
            Tag::IntArray => 4 * self.length()? as usize,
            Tag::LongArray => 8 * self.length()? as usize,
            Tag::String => return self.string().map(|()| None),
            Tag::Compound => return Ok(Some(Parent::Compound)),
            Tag::List => {
                return match (self.tag()?, self.length()?) {
                    (Tag::End, 1..) => Err(damaged("a list has elements of no type")),
                    (element, left) => Ok(Some(Parent::List { element, left })),
                };
            }
        };
        self.skip(bytes).map(|()| None)
    }
}

#[cold]
fn damaged(problem: &str) -> Problem {
    Problem::Invalid(format!("its NBT is damaged: {problem}"))
}
