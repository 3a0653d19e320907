//! PLY: a header that declares tables of elements, and then their rows, as text or in binary.

mod header;
mod read;
mod rows;
mod write;

pub(super) use self::read::read;
pub(super) use self::write::write;
