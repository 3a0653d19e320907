//! From voxels to polygons. All methods start from the same four-sided faces, one for each crossing.

mod blocks;
mod downsample;
mod marching_cubes;
mod patch_list;
mod quads;

pub(crate) use blocks::merged_blocks;
pub(crate) use downsample::Downsampled;
pub(crate) use marching_cubes::marching_cubes;
pub(crate) use patch_list::{PatchList, Scope};
pub(crate) use quads::{MAX_FACES, Quads, VertexKey};
