//! The ways of changing a tree. Each reads old nodes and writes a draft, and touches no store.

mod brush;
mod cuboid;
mod dense;
mod fill;
mod shape;
mod shift;
mod writes;
mod zip;

pub(crate) use brush::{Grafts, Overlap, cubes_to_edit, repaint};
pub(crate) use cuboid::fill_cuboid;
pub(crate) use dense::Dense;
pub(crate) use fill::Fill;
pub use shape::{Shape, Solid};
pub(crate) use shift::shift;
pub(crate) use writes::{SortedWrites, Writes};
pub use zip::{Blend, Conflict};
pub(crate) use zip::{Remap, Rule, zip};
