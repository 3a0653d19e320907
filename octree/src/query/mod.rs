//! Questions about whole trees. Every walk here memoises, so that it costs the distinct nodes.

mod bounds;
mod bricks;
mod census;
mod crossings;
mod diff;
mod digest;
mod read;

pub(crate) use bounds::bounds;
pub use bricks::BrickVisitor;
pub(crate) use bricks::visit_bricks;
pub(crate) use census::distinct_voxels;
pub use census::{Census, Sharing};
pub(crate) use crossings::{for_each_crossing, has_smooth_cell, stored_crossing};
pub(crate) use diff::stays_in_range;
pub use diff::{Change, Changes, Diff, DiffTotals};
pub use digest::Digest;
pub(crate) use read::read_region;
