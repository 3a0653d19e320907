//! Worlds that are made on demand.

mod chunk;
mod generator;
mod noise;
mod plan;
mod source;
mod terrain;

pub use chunk::{Chunk, Role};
pub use generator::{Generator, Recipe};
pub use plan::Shard;
pub(crate) use source::{Generation, Provenance};
pub use terrain::Terrain;
