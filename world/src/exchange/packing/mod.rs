//! What is inside a pack: a document, or a difference.

mod body;
mod difference;
mod parts;
mod payload;
mod version1;

pub(crate) use difference::{Delta, Difference};
pub(crate) use payload::{Payload, Unpacked};
