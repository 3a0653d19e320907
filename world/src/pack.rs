//! Packs as they travel: compressed bytes with a checksum. [`packing`](crate::exchange::packing) knows what is inside.
//!
//! ```text
//! │ signature │ version │ LZ4 frame │ xxh3 of all that │
//! ```

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::sync::Arc;

use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};

const SIGNATURE: &[u8; 8] = b"\x89BUDPACK";

/// The version that is written.
const VERSION: u32 = 2;

/// A world, a region or a difference, compressed: the bytes of a `.budpack` file.
///
/// Make one with [`World::pack`](crate::World::pack) or
/// [`World::pack_since`](crate::World::pack_since), and take it in with
/// [`Edit::merge_pack`](crate::Edit::merge_pack).
#[derive(Clone, PartialEq, Eq)]
pub struct Pack(Arc<Vec<u8>>);

impl Pack {
    /// Takes the bytes of a pack, and verifies its checksum.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        if !bytes.starts_with(SIGNATURE) && !SIGNATURE.starts_with(&bytes) {
            return Err(invalid("it does not start with a pack's signature"));
        }
        let checked = bytes
            .split_last_chunk()
            .filter(|(body, checksum)| xxh3_64(body).to_le_bytes() == **checksum);
        let version = checked.and_then(|(body, _)| body.get(SIGNATURE.len()..)?.first_chunk());
        match version.map(|bytes| u32::from_le_bytes(*bytes)) {
            Some(1..=VERSION) => Ok(Self(Arc::new(bytes))),
            Some(other) => Err(invalid(format!(
                "it has version {other}, and this release reads up to {VERSION}"
            ))),
            None => Err(invalid(format!(
                "it is truncated or damaged: its {} bytes fail their checksum",
                bytes.len()
            ))),
        }
    }

    /// The bytes, to be saved or sent.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Compresses what `write` writes.
    pub(crate) fn seal(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let mut frame = FrameEncoder::new([SIGNATURE.as_slice(), &VERSION.to_le_bytes()].concat());
        write(&mut frame)?;
        let mut bytes = frame.finish().map_err(invalid)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(Self(Arc::new(bytes)))
    }

    pub(crate) fn version(&self) -> u32 {
        bytemuck::pod_read_unaligned(&self.0[SIGNATURE.len()..][..4])
    }

    /// What was sealed. It is decompressed a bounded block at a time, whatever length it claims.
    pub(crate) fn body(&self) -> impl BufRead {
        BufReader::new(FrameDecoder::new(&self.0[SIGNATURE.len() + 4..self.0.len() - 8]))
    }
}

pub(crate) fn invalid(reason: impl ToString) -> Error {
    Error::InvalidPack(reason.to_string())
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pack({} bytes)", self.0.len())
    }
}
