//! A tokeniser for text formats that are lines of words: OBJ, MTL, STL, PLY and binvox.

use std::str::FromStr;

use budwood_world::backend::decode_text_lossy;
use glam::DVec3;

use crate::error::{Problem, Result};

/// Messages quote at most this many characters of a word.
const MAX_QUOTE_CHARS: usize = 80;

/// The lines that have any words. A line ends in LF, CRLF or CR.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    rest: &'a [u8],
    /// The number of the latest line, from 1.
    number: u64,
    /// Whether CRLF is one ending: it is, unless the first line ends in CR alone.
    joins_crlf: Option<bool>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        Self { rest: text, number: 0, joins_crlf: None }
    }

    /// All that follows the latest line, such as the binary data after a header.
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The error for a text that ends where `wanted` should be.
    pub(crate) fn truncated(&self, wanted: impl std::fmt::Display) -> Problem {
        let problem = format!("the file is truncated: it ends before {wanted}");
        Problem::AtLine { line: self.number.max(1), problem }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while !self.rest.is_empty() {
            let end = self.rest.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            // After a header whose lines end in CR, an LF is the first byte of the data.
            let is_crlf = rest.starts_with(b"\r\n");
            let takes_two = *self.joins_crlf.get_or_insert(is_crlf || rest.starts_with(b"\n"));
            self.rest = rest.get(1 + usize::from(is_crlf && takes_two)..).unwrap_or_default();
            self.number += 1;
            if !text.trim_ascii().is_empty() {
                return Some(Line { text, number: self.number });
            }
        }
        None
    }
}

/// The words of a line that have not been read yet. A word that starts with `#` ends them.
#[derive(Clone)]
pub(crate) struct Line<'a> {
    text: &'a [u8],
    number: u64,
}

impl<'a> Iterator for Line<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.text.trim_ascii_start();
        let end = text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len());
        let word = text.get(..end).filter(|word| word.first().is_some_and(|&byte| byte != b'#'))?;
        self.text = &text[end..];
        Some(word)
    }
}

impl Line<'_> {
    /// The rest of the line as one name, which may hold spaces.
    pub(crate) fn name(&self) -> String {
        decode_text_lossy(self.text.trim_ascii()).into_owned()
    }

    pub(crate) fn is_done(&self) -> bool {
        self.clone().next().is_none()
    }

    /// Reads the next word, which should be `wanted`.
    pub(crate) fn parse<T: FromStr>(&mut self, wanted: &str) -> Result<T> {
        let word = self.next();
        word.and_then(parse).ok_or_else(|| self.unexpected(word, wanted))
    }

    /// Reads a finite number.
    pub(crate) fn number(&mut self) -> Result<f64> {
        let word = self.next();
        let number = word.and_then(parse).filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.unexpected(word, "a finite number"))
    }

    /// Reads a number that need not be finite. C libraries spell those in many ways, such as
    /// `-nan(ind)` and `1.#QNAN`.
    #[inline]
    pub(crate) fn any_number(&mut self) -> Result<f64> {
        let word = self.next();
        let is_nan = |word: &&[u8]| {
            word.windows(3).any(|part| part.eq_ignore_ascii_case(b"nan") || part == b"1.#")
        };
        let number = word.and_then(parse).or_else(|| word.filter(is_nan).map(|_| f64::NAN));
        number.ok_or_else(|| self.unexpected(word, "a number"))
    }

    pub(crate) fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    pub(crate) fn unexpected(&self, word: Option<&[u8]>, wanted: &str) -> Problem {
        let found = word.map_or("the end of the line".into(), quote);
        self.error(format!("expected {wanted}, and found {found}"))
    }

    pub(crate) fn error(&self, problem: impl Into<String>) -> Problem {
        Problem::AtLine { line: self.number, problem: problem.into() }
    }
}

pub(crate) fn parse<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// A word of the file, as a message shows it.
pub(crate) fn quote(word: &[u8]) -> String {
    let word = decode_text_lossy(word);
    format!("{:?}", word.chars().take(MAX_QUOTE_CHARS).collect::<String>())
}
