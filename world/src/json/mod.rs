//! A document as JSON that people can read and compare.
//!
//! Each part of the catalog is a list, whose items are the lines of its command without their `op`.
//! So whatever checks a command checks them too.

mod read;
mod tree;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

use crate::error::Error;

const FORMAT: &str = "budwood";
const VERSION: u32 = 1;

/// The key of each list and the `op` of its items, in an order in which they can be applied.
const LISTS: [(&str, &str); 9] = [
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

fn invalid(place: impl Into<String>, problem: impl ToString) -> Error {
    Error::InvalidDocument { place: place.into(), problem: problem.to_string() }
}
