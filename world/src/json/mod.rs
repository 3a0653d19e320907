//! A document as JSON that people can read and compare.
//!
//! Each part of the catalog is a list, whose items are the lines of its command without their `op`.
//! So whatever checks a command checks them too.

mod form;
mod read;
mod tree;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
