//! The flags that choose a new world.

use std::path::PathBuf;

use budwood::world::{Megastructure, Smooth, Terrain, World};

use crate::failure::Result;
use crate::sites;

/// The command that takes them gives the defaults.
#[derive(clap::Args, Default)]
pub(crate) struct GeneratorFlags {
    /// What the world holds wherever nothing was written
    #[arg(long, value_enum)]
    pub(crate) generator: Option<Generator>,
    /// Which of the generator's worlds this is
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Sites to start with, as `site import` reads them
    #[arg(long, value_name = "FILE")]
    pub(crate) sites: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Generator {
    /// Air
    Empty,
    /// An endless landscape of blocks, made as it is needed
    Terrain,
    /// An endless smooth landscape, with cliffs, overhangs and caves
    Smooth,
    /// An endless interior of towers, shafts and bridges, in which sites carve pockets
    Megastructure,
}

impl GeneratorFlags {
    /// A new world in memory, with this generator and seed unless the flags name others.
    pub(crate) fn world(&self, generator: Generator, seed: u64) -> Result<World> {
        let seed = self.seed.unwrap_or(seed);
        let mut world = match self.generator.unwrap_or(generator) {
            Generator::Empty => World::new(),
            Generator::Terrain => World::generated(Terrain::new(seed))?,
            Generator::Smooth => World::generated(Smooth::new(seed))?,
            Generator::Megastructure => World::generated(Megastructure::new(seed))?,
        };
        if let Some(file) = &self.sites {
            sites::import(&mut world, file)?;
            // They are part of the new world, and no step to undo.
            world.clear_history();
        }
        Ok(world)
    }
}
