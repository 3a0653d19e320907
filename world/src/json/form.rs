//! What the reader and the writer agree on.

use crate::error::Error;

pub(super) const FORMAT: &str = "budwood";

/// The version that is written.
pub(super) const VERSION: u32 = 2;

/// The key of each list and the `op` of its items, in an order in which they can be applied.
pub(super) const LISTS: [(&str, &str); 9] = [
    ("materials", "material"),
    ("ranges", "allocate"),
    ("blocksets", "blockset"),
    ("entities", "entity"),
    ("instances", "instance"),
    ("sites", "site"),
    ("object_layers", "object_layer"),
    ("objects", "object"),
    ("templates", "template"),
];

pub(super) fn invalid(place: impl Into<String>, problem: impl ToString) -> Error {
    Error::InvalidDocument { place: place.into(), problem: problem.to_string() }
}
