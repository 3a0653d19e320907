//! The workloads that every contender is given: voxels, and sets of points among them.
//!
//! All of it is integer arithmetic on one hash, so it is the same on every machine.

mod grid;
pub mod heap;
mod noise;
pub mod stand_ins;
pub mod table;
pub mod work;

pub use grid::Grid;
pub use noise::{height, mix};
