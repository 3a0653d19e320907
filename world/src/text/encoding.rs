//! Turning the bytes of a file into text.
//!
//! Text is UTF-8, unless a byte-order mark says that it is UTF-16. The mark is dropped.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Bytes that spell no character.
#[derive(Debug, thiserror::Error)]
#[error("the text is not UTF-8 at byte {}: save it as UTF-8", offset + 1)]
pub struct NotText {
    /// How many bytes of text come before the fault.
    offset: usize,
}

/// The text in `bytes`, all of which must spell characters.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match decode(bytes) {
        (text, false) => Ok(text),
        (text, true) => {
            Err(NotText { offset: text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default() })
        }
    }
}

/// The text in `bytes`, with U+FFFD for those that spell no character. This is for formats that
/// name no encoding, where such bytes are in comments and names.
pub fn decode_text_lossy(bytes: &[u8]) -> Cow<'_, str> {
    decode(bytes).0
}

/// The text, and whether any of it was replaced.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, has_errors) = UTF_8.decode(bytes);
    (text, has_errors)
}

/// A stream in which UTF-16 has become UTF-8, so that it can be cut into lines for [`decode_text`].
pub(crate) fn transcode(input: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input))
}
