//! The worlds that come with Budwood: [`Terrain`], [`Smooth`] and the [`Megastructure`], and the
//! [`Species`] of plant that grow in them.
//!
//! They use nothing but the public API of `budwood-world`, so each is an example for a generator of
//! your own. Linking this crate [registers](budwood_world::Registration) them, which is how
//! [`World::open`](budwood_world::World::open) and the `budwood` command find them.
//!
//! ```
//! use budwood_generators::Terrain;
//! use budwood_world::World;
//!
//! let mut world = World::generated(Terrain::new(7))?;
//! assert!(world.ground_at([0, 2000, 0])?.is_some());
//! # Ok::<(), budwood_world::Error>(())
//! ```

#[cfg(test)]
mod coarse_tests;
mod landscape;
mod megastructure;
mod octahedron;
mod smooth;
mod terrain;
mod vegetation;

use budwood_world::{Registration, register};

pub use megastructure::{Biome, District, Megastructure};
pub use smooth::Smooth;
pub use terrain::Terrain;
pub use vegetation::Species;

register!(Registration::new(
    "terrain",
    "An endless landscape of blocks, made as it is needed",
    |recipe| Box::new(Terrain::new(recipe.seed)),
));

register!(Registration::new(
    "smooth",
    "An endless smooth landscape, with cliffs, overhangs and caves",
    |recipe| Box::new(Smooth::new(recipe.seed)),
));

register!(Registration::new(
    "megastructure",
    "An endless interior of towers, shafts and bridges, in which sites carve pockets",
    |recipe| Box::new(
        Megastructure::from_recipe(recipe).unwrap_or(Megastructure::new(recipe.seed))
    ),
));

register!(Megastructure::LATTICE);
