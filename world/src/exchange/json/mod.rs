//! A document as JSON that people can read and compare.
//!
//! Each part of the catalog is a list, whose items have the keys of a command but no `op`. The table of
//! commands says which list holds which, so whatever checks a command checks the items too.

mod form;
mod read;
mod tree;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
