//! glTF 2.0: a JSON document over binary buffers, which a GLB holds in one file.
//!
//! The format is specified at <https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html>.

mod buffers;
mod container;
mod document;
mod draco;
mod extensions;
mod materials;
mod meshopt;
mod nodes;
mod primitive;
mod scene;
mod write;

pub(super) use self::scene::read;
pub(super) use self::write::GltfWriter;
