//! Worlds that are made on demand: the [`Generator`] trait, and what runs one.

mod blueprint;
mod chunk;
mod chunk_source;
mod generation;
mod generator;
mod plan;
mod registry;

pub use blueprint::{Blueprint, Cut, Stencil};
pub use chunk::Chunk;
pub(crate) use chunk_source::ChunkSource;
pub(crate) use generation::{Gaps, Generation, Provenance};
pub(crate) use generator::STREAM_RADIUS;
pub use generator::{Generator, Recipe};
pub use plan::Shard;
pub use registry::Registration;
