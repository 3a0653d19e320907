//! What each material id looks like.

mod color;
mod forms;
mod material;
mod ranges;
mod role;
mod slots;
mod stored;

pub use color::Color;
pub(crate) use forms::{ColorForm, HintLine, RoleForm};
pub use material::{Hint, Material};
pub(crate) use ranges::{Range, run};
pub use role::{Role, RoleDef};
pub use slots::Palette;
pub(crate) use slots::Remapping;
pub(crate) use stored::{MATERIAL_BYTES, decode_materials, encode_materials};
