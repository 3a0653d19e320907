//! Nodes as they are stored: the same words in memory and in the file.

mod arena;
mod brick;
mod copy;
mod crossings;
mod draft;
mod enlarge;
mod id;
mod nodes;
mod packed;
mod seen;
mod summary;

pub(crate) use arena::{Arena, content_hash};
pub(crate) use brick::{
    Brick, bits_of, brick_mask, brick_offset, looking, mask_bounds, mask_of, octant_mask,
    swap_x_and_z,
};
pub(crate) use copy::{Moves, Sink, copy};
pub(crate) use draft::{Draft, Part};
pub(crate) use id::{Id, UNIT_WORDS};
pub(crate) use nodes::{BRANCH_WORDS, Nodes, branch_words};
pub(crate) use packed::PackedBrick;
pub(crate) use seen::Seen;
pub use summary::Summary;
