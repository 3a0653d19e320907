//! Packs: a document or a difference in the form in which it travels.

mod body;
mod difference;
mod envelope;
mod parts;
mod payload;
mod version1;

pub(crate) use difference::{Delta, Difference};
pub use envelope::Pack;
pub(crate) use payload::{Payload, Unpacked};
