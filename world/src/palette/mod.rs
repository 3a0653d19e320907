//! What each material id looks like.

mod allocator;
mod atlas;
mod basic;
mod blocks;
mod blockset;
mod blockset_form;
mod blockset_union;
mod color;
mod detail;
mod forms;
mod linked;
mod look;
mod material;
mod paged;
mod range;
mod role;
mod slots;
mod stored;
mod union;

pub use atlas::Atlas;
pub use blocks::{AtlasRegion, PlacedBlock};
pub use blockset::{Block, Blockset, MaterialGroup, Redefinition};
pub(crate) use blockset_form::{AtlasForm, BlockForm, BlocksetForm, GroupForm};
pub use color::Color;
pub use detail::Detail;
pub(crate) use forms::{BlocksForm, ColorForm, HintJson, RoleForm};
pub use look::{BlockDefinition, Look, LookPart};
pub use material::{Hint, Material};
pub(crate) use range::{GENERATOR_KEY, Range, is_run, run};
pub use role::{Role, RoleDef};
pub use slots::Palette;
pub(crate) use stored::{MATERIAL_BYTES, decode_materials, encode_materials};
pub(crate) use union::{PaletteRelation, Remapping, UnionExtras};
