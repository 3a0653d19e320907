//! The RIFF-style chunks of a `.vox` file, read and written.
//!
//! ```text
//! file   "VOX " version chunk                      that chunk is MAIN; the rest are its children
//! chunk  id content_bytes child_bytes content children
//! ```
//!
//! Ids are four letters, and numbers are 32 bits, little-endian.

use std::borrow::Cow;

use dot_vox::DotVoxData;

use crate::error::{Problem, Result};

const MAGIC: &[u8; 4] = b"VOX ";
const MAIN: &[u8; 4] = b"MAIN";
const FILE_HEADER: usize = 8;
const CHUNK_HEADER: usize = 12;
/// The version that is written, which every reader knows.
const VERSION: u32 = 150;

/// A chunk that lies wholly inside its file.
#[derive(Clone, Copy)]
pub(super) struct VoxChunk<'a> {
    pub(super) id: &'a [u8; 4],
    pub(super) offset: usize,
    pub(super) content: &'a [u8],
    /// The offset just past its children.
    end: usize,
}

/// The file's version, and the children of its MAIN chunk.
pub(super) fn split(file: &[u8]) -> Result<(u32, Vec<VoxChunk<'_>>)> {
    if !file.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
        return Err(Problem::malformed(
            0,
            r#"not a MagicaVoxel file: it does not start with "VOX ""#,
        ));
    }
    let main = VoxChunk::at(file, FILE_HEADER)?;
    if main.id != MAIN {
        return Err(main.fault("comes first, where MAIN should"));
    }
    let version = number(file, 1).expect("the file holds a chunk after its header");

    let mut chunks = Vec::new();
    let mut offset = main.offset + CHUNK_HEADER + main.content.len();
    // If MAIN understates its size, stopping there would silently lose the rest of the scene.
    while offset < main.end || file.len() - offset >= CHUNK_HEADER {
        let chunk = VoxChunk::at(file, offset)?;
        offset = chunk.end;
        chunks.push(chunk);
    }
    Ok((version, chunks))
}

impl<'a> VoxChunk<'a> {
    fn at(file: &'a [u8], offset: usize) -> Result<Self> {
        let rest = file.get(offset..).unwrap_or_default();
        let (Some(id), Some(content), Some(children)) =
            (rest.first_chunk::<4>(), number(rest, 1), number(rest, 2))
        else {
            return Err(Problem::malformed(file.len(), "the file is truncated, inside a header"));
        };
        let body = &rest[CHUNK_HEADER..];
        let claimed = u64::from(content) + u64::from(children);
        if claimed > body.len() as u64 {
            let id = id.escape_ascii();
            let left = body.len();
            let problem = format!(
                "the file is truncated or damaged: the {id} chunk claims {claimed} bytes, \
                 and only {left} follow"
            );
            return Err(Problem::malformed(offset, problem));
        }
        let end = offset + CHUNK_HEADER + claimed as usize;
        Ok(Self { id, offset, content: &body[..content as usize], end })
    }

    /// An error about this chunk. `problem` continues "the SIZE chunk".
    pub(super) fn fault(&self, problem: impl std::fmt::Display) -> Problem {
        Problem::malformed(self.offset, format!("the {} chunk {problem}", self.id.escape_ascii()))
    }

    /// The `nth` number of the content.
    pub(super) fn number(&self, nth: usize) -> Result<u32> {
        number(self.content, nth).ok_or_else(|| self.fault("is cut short"))
    }

    /// Parses this chunk with `dot_vox`, and takes the one item that `list` should then hold.
    ///
    /// Given a whole file, that crate skips what it cannot parse and forgets the ids of nodes and
    /// layers, so that every later reference is silently wrong. Hence one chunk at a time.
    pub(super) fn parse<T>(&self, list: impl FnOnce(DotVoxData) -> Vec<T>) -> Result<T> {
        let mut alone = ChunkWriter::new();
        alone.chunk(self.id, |content| content.bytes(&self.with_ascii_names()));
        let parsed = dot_vox::load_bytes(&alone.finish()).ok().and_then(|data| list(data).pop());
        parsed.ok_or_else(|| self.fault("is cut short, or holds text that is not UTF-8"))
    }

    /// The content, with `?` for each byte of a node's or a layer's attributes that is not ASCII.
    /// Editors write names in the system's code page, which `dot_vox` refuses, and no name is used.
    fn with_ascii_names(&self) -> Cow<'a, [u8]> {
        if ![b"nTRN", b"nGRP", b"nSHP", b"LAYR"].contains(&self.id) {
            return self.content.into();
        }
        let mut content = self.content.to_vec();
        // After the id comes the number of pairs, and then each string after its length.
        let strings = 2 * u64::from(number(&content, 1).unwrap_or_default());
        let mut rest = content.get_mut(8..).unwrap_or_default();
        for _ in 0..strings {
            let Some((length, body)) = rest.split_first_chunk_mut() else { break };
            let length = u32::from_le_bytes(*length) as usize;
            let Some((string, after)) = body.split_at_mut_checked(length) else { break };
            string.iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b'?');
            rest = after;
        }
        content.into()
    }
}

fn number(bytes: &[u8], nth: usize) -> Option<u32> {
    bytes.as_chunks().0.get(nth).copied().map(u32::from_le_bytes)
}

/// Builds a file of less than 4 GiB.
///
/// `dot_vox` writes dictionaries in the order of a random hash; here equal scenes give equal bytes.
pub(super) struct ChunkWriter {
    bytes: Vec<u8>,
}

impl ChunkWriter {
    pub(super) fn new() -> Self {
        let mut writer = Self { bytes: MAGIC.to_vec() };
        writer.numbers(&[VERSION]);
        writer.chunk(MAIN, |_| ());
        writer
    }

    /// Adds a chunk with the content that `fill` writes.
    pub(super) fn chunk(&mut self, id: &[u8; 4], fill: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes(id);
        self.numbers(&[0, 0]);
        fill(self);
        self.patch_size(start, 1);
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(super) fn numbers(&mut self, numbers: &[u32]) {
        self.bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }

    pub(super) fn dictionary(&mut self, entries: &[(&str, String)]) {
        self.numbers(&[entries.len() as u32]);
        for text in entries.iter().flat_map(|(key, value)| [key, value.as_str()]) {
            self.numbers(&[text.len() as u32]);
            self.bytes(text.as_bytes());
        }
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.patch_size(FILE_HEADER, 2);
        self.bytes
    }

    /// Sets the `nth` number of the chunk at `start` to the size of all that follows its header.
    fn patch_size(&mut self, start: usize, nth: usize) {
        let size = (self.bytes.len() - start - CHUNK_HEADER) as u32;
        self.bytes[start..].as_chunks_mut().0[nth] = size.to_le_bytes();
    }
}
