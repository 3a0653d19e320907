//! Nodes as they are stored: the same words in memory and in the file.

mod arena;
mod brick;
mod copy;
mod crossings;
mod draft;
mod enlarge;
mod few;
mod id;
mod mask;
mod nodes;
mod packed;
mod sealed;
mod seen;
mod summary;
mod table;

pub(crate) use arena::Arena;
pub(crate) use brick::Brick;
pub(crate) use copy::{Moves, Sink, copy};
pub(crate) use draft::{Children, Draft, Part};
pub(crate) use id::{Id, UNIT_WORDS};
pub use mask::bits_of;
pub(crate) use mask::{
    brick_mask, brick_offset, looking, mask_bounds, mirrored_mask, octant_mask, swap_x_and_z,
};
pub(crate) use nodes::{BRANCH_WORDS, Nodes, branch_words};
pub(crate) use packed::PackedBrick;
pub(crate) use sealed::Sealed;
pub(crate) use seen::Seen;
pub use summary::Summary;
pub(crate) use table::Hash;
