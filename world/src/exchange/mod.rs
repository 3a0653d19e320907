//! How content leaves one world and enters another: as JSON or a pack, and then by a merge.

pub(crate) mod json;
pub(crate) mod merge;
pub(crate) mod packing;
