//! The ways of changing a tree. Each reads old nodes and writes a draft, and touches no store.

mod around;
mod brush;
mod cuboid;
mod dense;
mod fill;
mod prune;
mod queue;
mod relayer;
mod rules;
mod shift;
mod turn;
mod writes;
mod zip;

pub(crate) use brush::{Brush, Grafts, cubes_to_edit, repaint};
pub(crate) use cuboid::fill_cuboid;
pub(crate) use dense::Dense;
pub(crate) use fill::{Blocks, Shell, Smooth};
pub(crate) use prune::prune;
pub(crate) use relayer::relayer;
pub use rules::{Blend, Conflict};
pub(crate) use rules::{Paint, Remap, Restrict, Reveal};
pub(crate) use shift::shift;
pub(crate) use turn::{Symmetry, Turn};
pub(crate) use writes::{SortedWrites, Writes};
pub(crate) use zip::{Rule, Zip};
