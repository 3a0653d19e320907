//! Nodes as they are stored: the same words in memory and in the file.
//!
//! A new node starts in a [`Draft`], is hashed and summarised in a [`PreparedDraft`], and is interned in
//! the [`Arena`]. [`Nodes`] reads it back by its [`Id`].

mod arena;
mod brick;
mod copy;
mod crossings;
mod draft;
mod id;
mod mask;
mod nodes;
mod packed;
mod prepared;
mod side;
mod small;
mod summary;
mod table;
mod upscaling;
mod visited;

pub(crate) use arena::Arena;
pub(crate) use brick::Brick;
pub(crate) use copy::{ForwardingTable, NodeSink, copy};
pub(crate) use draft::{Draft, DraftChildren, Part};
pub(crate) use id::{Id, UNIT_WORDS};
pub use mask::set_bits;
pub(crate) use mask::{
    brick_mask, brick_offset, mask_bounds, mirrored_mask, octant_mask, swap_x_and_z, with_neighbor,
};
pub(crate) use nodes::{BRANCH_WORDS, Nodes, branch_words};
pub(crate) use packed::PackedBrick;
pub(crate) use prepared::PreparedDraft;
pub use side::Shown;
pub(crate) use small::SmallBrick;
pub use summary::Summary;
pub(crate) use table::Hash;
pub(crate) use visited::VisitedSet;
