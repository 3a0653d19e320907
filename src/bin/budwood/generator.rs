//! The flags that choose a new world.

use std::path::PathBuf;

use budwood::world::{Registration, World};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::failure::Result;
use crate::sites;

/// The command that takes them gives the defaults.
#[derive(clap::Args, Default)]
pub(crate) struct GeneratorFlags {
    /// What the world holds wherever nothing was written
    #[arg(long, value_parser = GeneratorArg::parser())]
    pub(crate) generator: Option<GeneratorArg>,
    /// Which of the generator's worlds this is
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
    /// Sites to start with, as `site import` reads them
    #[arg(long, value_name = "FILE")]
    pub(crate) sites: Option<PathBuf>,
}

/// The value of `--generator`: a registered one, or none for a world of air.
#[derive(Clone, Copy)]
pub(crate) struct GeneratorArg(Option<&'static Registration>);

impl GeneratorArg {
    pub(crate) const EMPTY: Self = Self(None);

    pub(crate) fn named(name: &str) -> Self {
        Self(Registration::all().into_iter().find(|it| it.name() == name))
    }

    fn parser() -> impl TypedValueParser<Value = Self> {
        let registered = Registration::all().into_iter().map(|it| (it.name(), it.summary()));
        let choices = [("empty", "Air")].into_iter().chain(registered);
        let values = choices.map(|(name, summary)| PossibleValue::new(name).help(summary));
        PossibleValuesParser::new(values).map(|name| Self::named(&name))
    }
}

impl GeneratorFlags {
    /// A new world in memory, with this generator and seed unless the flags name others.
    pub(crate) fn world(&self, generator: GeneratorArg, seed: u64) -> Result<World> {
        let seed = self.seed.unwrap_or(seed);
        let mut world = match self.generator.unwrap_or(generator).0 {
            Some(registered) => World::generated(registered.generator(seed))?,
            None => World::new(),
        };
        if let Some(file) = &self.sites {
            sites::import(&mut world, file)?;
            // They are part of the new world, and no step to undo.
            world.clear_history();
        }
        Ok(world)
    }
}
