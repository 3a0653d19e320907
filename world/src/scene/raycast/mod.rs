//! Rays in a scene, which meet shaped blocks and instances as well as the octree's cubes and triangles.

mod blocks;
mod filter;
mod instances;
mod pick;
mod slabs;

pub use blocks::{Materials, RayGoal, cast_all_among_blocks, cast_among_blocks, texel};
pub use pick::Pick;
pub use slabs::exit_distance;
