//! The data structures that a document is kept in. They know nothing of what they hold.

pub(crate) mod lazy;
pub(crate) mod table;
pub(crate) mod trees;
