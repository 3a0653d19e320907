//! MagicaVoxel scenes.
//!
//! A file is a list of chunks: models of up to 256 voxels a side, a palette of 255 colours with
//! their materials, and a graph of transforms, groups and shapes that places instances of the
//! models. MagicaVoxel has Z up: its cell `(x, y, z)` is Budwood's `(x, z, -y - 1)`.
//!
//! The chunks are specified at <https://github.com/ephtracy/voxel-model>.

mod cell;
mod chunks;
mod colors;
mod export;
mod file;
mod import;
mod instance_models;
mod keyframes;
mod material;
mod model;
mod resample;
mod scene;
mod tiles;
mod transform;

pub(crate) use self::export::export;
pub(crate) use self::import::import;
