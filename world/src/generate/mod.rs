//! Worlds that are made on demand.

mod blueprint;
mod chunk;
#[cfg(test)]
mod coarse_tests;
mod footprint;
mod generator;
mod maker;
mod megastructure;
mod memory;
mod noise;
mod octaves;
mod paint;
mod plan;
mod smooth;
mod source;
mod spline;
mod terrain;
mod vegetation;

pub use blueprint::{Blueprint, Cut, Stencil};
pub use chunk::Chunk;
pub(crate) use generator::STREAM_RADIUS;
pub use generator::{Generator, Recipe};
pub(crate) use maker::Maker;
pub use megastructure::{Biome, District, Megastructure};
pub use plan::Shard;
pub use smooth::Smooth;
pub(crate) use source::{Generation, Provenance};
pub use terrain::Terrain;
pub use vegetation::Species;
