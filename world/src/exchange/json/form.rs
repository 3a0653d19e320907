//! What the reader and the writer agree on.

use crate::command::{OPS, Op};
use crate::error::Error;

pub(super) const FORMAT: &str = "budwood";

/// The version that is written.
pub(super) const VERSION: u32 = 2;

/// The key of each list and the op of its items, in an order in which they can be applied.
pub(super) fn lists() -> impl Iterator<Item = (&'static str, &'static Op)> {
    OPS.iter().filter_map(|op| Some((op.list?, op)))
}

pub(super) fn invalid(place: impl Into<String>, problem: impl ToString) -> Error {
    Error::InvalidDocument { place: place.into(), problem: problem.to_string() }
}
