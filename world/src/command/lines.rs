//! Reading and writing JSON Lines.

use std::io::{BufRead, Read};

use super::table::Command;
use crate::error::{Error, Result};
use crate::text::{decode_text, transcode};

/// The longest line, in bytes. Only a patch comes anywhere near it.
const MAX_LINE_BYTES: u64 = 1 << 28;

/// Reads one command a line, each with its line's number from 1, and ends after the first error.
///
/// Blank lines, CRLF and a byte-order mark of UTF-8 or UTF-16 are fine. A line may be up to 256 MiB
/// long.
pub fn commands(input: impl BufRead) -> impl Iterator<Item = Result<(u64, Command)>> {
    let mut input = transcode(input);
    let mut line = 0;
    let mut bytes = Vec::new();
    let mut has_failed = false;
    std::iter::from_fn(move || {
        while !has_failed {
            line += 1;
            bytes.clear();
            let parsed = match input.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes)
            {
                Ok(0) => break,
                Ok(_) => parse(&bytes),
                Err(error) => Err(error.into()),
            };
            has_failed = parsed.is_err();
            if let Some(parsed) = parsed.transpose() {
                return Some(
                    parsed
                        .map(|command| (line, command))
                        .map_err(|cause| Error::AtLine { line, cause: cause.into() }),
                );
            }
        }
        None
    })
}

fn parse(bytes: &[u8]) -> Result<Option<Command>> {
    let invalid = |problem: String| Error::InvalidCommand(problem);
    if bytes.len() as u64 > MAX_LINE_BYTES {
        return Err(invalid(format!(
            "the line is longer than the limit of {MAX_LINE_BYTES} bytes"
        )));
    }
    // Files that were joined end to end have a mark at the start of each.
    let text = decode_text(bytes).map_err(|error| invalid(error.to_string()))?;
    if text.trim().is_empty() { Ok(None) } else { text.parse().map(Some) }
}
