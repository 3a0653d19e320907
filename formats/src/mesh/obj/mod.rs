//! Wavefront OBJ, with its materials in MTL files beside it.

mod library;
mod read;
mod write;

pub(super) use self::read::read;
pub(super) use self::write::{write, write_library};
