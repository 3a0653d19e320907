//! What each material id looks like.

mod color;
mod material;
mod slots;
mod stored;

pub use color::Color;
pub use material::{Hint, Material};
pub use slots::Palette;
pub(crate) use slots::Remapping;
pub(crate) use stored::{MATERIAL_BYTES, decode_materials, encode_materials};
