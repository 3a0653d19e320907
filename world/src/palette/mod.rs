//! What each material id looks like.

mod atlas;
mod basic;
mod blockset;
mod blockset_form;
mod color;
mod forms;
mod linked;
mod look;
mod material;
mod ranges;
mod role;
mod slots;
mod stored;

pub use atlas::Atlas;
pub use blockset::{Block, Blockset, MaterialGroup, Redefinition};
pub(crate) use blockset_form::{AtlasForm, BlockForm, BlocksetForm, GroupForm};
pub use color::Color;
pub(crate) use forms::{BlocksForm, ColorForm, HintLine, RoleForm};
pub use linked::{AtlasRegion, PlacedBlock};
pub use look::{Definition, Look, Part};
pub use material::{Hint, Material};
pub(crate) use ranges::{Range, run};
pub use role::{Role, RoleDef};
pub use slots::Palette;
pub(crate) use slots::Remapping;
pub(crate) use stored::{MATERIAL_BYTES, decode_materials, encode_materials};
