//! From voxels to polygons. All methods start from the same four-sided faces, one for each crossing.

mod blocks;
mod coarse;
mod cubes;
mod quads;
mod survey;

pub(crate) use blocks::merged_blocks;
pub(crate) use coarse::Coarse;
pub(crate) use cubes::marching_cubes;
pub(crate) use quads::Quads;
pub(crate) use survey::{Scope, Survey};
