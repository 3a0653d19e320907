//! Worlds that are made on demand.

mod chunk;
mod generator;
mod maker;
mod memory;
mod noise;
mod plan;
mod smooth;
mod source;
mod terrain;

pub use chunk::Chunk;
pub use generator::{Generator, Recipe};
pub(crate) use maker::Maker;
pub use plan::Shard;
pub use smooth::Smooth;
pub(crate) use source::{Generation, Provenance};
pub use terrain::Terrain;
