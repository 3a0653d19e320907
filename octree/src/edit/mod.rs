//! The ways of changing a tree, all by path copying (Driscoll, Sarnak, Sleator and Tarjan, "Making
//! Data Structures Persistent", 1989).
//!
//! Each reads old nodes and writes a [draft](crate::node::Draft). None touches the store, so many
//! can run at once.

mod brush;
mod cuboid;
mod dense;
mod distances;
mod fill;
mod neighborhood;
mod overlay;
mod prune;
mod queue;
mod rules;
mod symmetry;
mod translation;
mod write_index;
mod writes;
mod zip;

pub(crate) use brush::{Brush, GraftBrush, cubes_to_edit, repaint};
pub(crate) use cuboid::fill_cuboid;
pub(crate) use dense::DenseBrush;
pub(crate) use distances::DistanceArray;
pub(crate) use fill::{BlockBrush, ShellBrush, SmoothBrush};
pub(crate) use overlay::update_overlay;
pub(crate) use prune::prune;
pub use rules::{Blend, Conflict};
pub(crate) use rules::{CopyBackdrop, Paint, Remap, RemapChanges, Restrict};
pub(crate) use symmetry::{Symmetry, SymmetryWalk};
pub(crate) use translation::translate;
pub(crate) use writes::WriteBuffer;
pub(crate) use zip::{CombineRule, Zip};
