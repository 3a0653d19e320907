//! The trait that a world's generator implements.

use std::fmt;
use std::sync::Arc;

use budwood_octree::{Point, Region};
use glam::I64Vec2;

use super::chunk::Chunk;
use crate::error::Result;
use crate::palette::{Blockset, Detail, Role, RoleDef};
use crate::render::Options;

pub(crate) const STREAM_RADIUS: f64 = 256.0;

/// All that decides a generator's output. A world saves it, and accepts another
/// generator only by [`World::update_generator`](crate::World::update_generator).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "GeneratorConfig")]
pub struct Recipe {
    /// The generator's name, such as `terrain`.
    pub name: String,
    /// Raised whenever the output changes, so that old worlds do not get seams.
    pub version: u32,
    /// The seed.
    pub seed: u64,
    /// Any other settings, in a form of the generator's choosing. Empty by default.
    pub settings: String,
}

impl Recipe {
    /// A recipe with no further settings.
    pub fn new(name: impl Into<String>, version: u32, seed: u64) -> Self {
        Self { name: name.into(), version, seed, settings: String::new() }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} (version {}, seed {}", self.name, self.version, self.seed)?;
        if self.settings.is_empty() {
            f.write_str(")")
        } else {
            write!(f, ", settings {:?})", self.settings)
        }
    }
}

/// Makes a world's voxels on demand.
///
/// The output must be a pure function of the recipe and the place, with the same bits on every
/// platform: chunks are made in any order, on any thread, and again whenever they are needed.
///
/// ```
/// use budwood_octree::{Point, Region};
/// use budwood_world::{Chunk, Color, Generator, Material, Recipe, Result, Role, RoleDef, World};
///
/// struct Plain;
///
/// impl Generator for Plain {
///     fn recipe(&self) -> Recipe {
///         Recipe::new("plain", 1, 0)
///     }
///     fn roles(&self) -> Vec<RoleDef> {
///         vec![RoleDef::new("grass", "Grass", Material::new(Color::from_srgb([90, 140, 60])))]
///     }
///     fn fill(&self, chunk: &mut Chunk) -> Result<()> {
///         chunk.fill(Region::clamped([i64::MIN; 3], [i64::MAX, 5, i64::MAX]), Role(1));
///         Ok(())
///     }
/// }
///
/// let mut world = World::generated(Plain)?;
/// assert_eq!(world.get([1 << 50, 4, 0])?.get(), 16);
/// assert_eq!(world.get([1 << 50, 5, 0])?.get(), 0);
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub trait Generator: Send + Sync {
    /// What decides the output.
    fn recipe(&self) -> Recipe;

    /// Every role that the generator writes, from role 1. A world gives them a run of slots under the
    /// key `generator`. Roles that are added at the end later get slots of their own.
    fn roles(&self) -> Vec<RoleDef>;

    /// The sets of the roles that are [blocks](RoleDef::block). A world links those that it lacks.
    /// By default that is the basic set, if any role is a block.
    fn blocksets(&self) -> Vec<Arc<Blockset>> {
        let has_blocks = self.roles().iter().any(|role| role.material.blocks().is_some());
        Vec::from_iter(has_blocks.then(Blockset::basic))
    }

    /// Writes one chunk. An error of the generator's own goes in [`Error::Generator`](crate::Error::Generator).
    fn fill(&self, chunk: &mut Chunk<'_>) -> Result<()>;

    /// The coarsest [level of detail](budwood_octree::Chunk::lod), up to 7, at which it can fill a chunk
    /// in about the time of a fine one. Such chunks stand in for distant ground in pictures, and each
    /// level doubles how far those reach. By default there are none.
    fn coarsest_lod(&self) -> u8 {
        0
    }

    /// The role that fills all of `region`, if that can be told at a glance. It must agree with
    /// [`Generator::fill`], and lets any amount of sky or bedrock cost nothing.
    fn uniform(&self, region: Region) -> Option<Role> {
        let _ = region;
        None
    }

    /// The lowest voxel above the bare ground at this x and z, if plants or the like may stand on that.
    /// Things that are put on the ground then go there, and not on top of a tree.
    fn ground_height(&self, column: I64Vec2) -> Option<i64> {
        let _ = column;
        None
    }

    /// Where a visitor starts: the eye, in the open, and a point to look at.
    fn spawn(&self) -> (Point, Point) {
        ([0, 64, 0].into(), [0, 32, -128].into())
    }

    /// The radius of full detail that two cores keep up with, for
    /// [`Streamer::focus`](crate::Streamer::focus). By default it is 256.
    fn stream_radius(&self) -> f64 {
        STREAM_RADIUS
    }

    /// The view distance, haze and light in which the world looks best from `eye`. It is asked for every
    /// frame, and is no part of the recipe.
    fn render_options(&self, eye: Point) -> Options {
        let _ = eye;
        Options::default()
    }

    /// The texture of a role whose material has none. It is no part of the recipe, and is not saved.
    fn detail(&self, role: &RoleDef) -> Option<Detail> {
        let _ = role;
        None
    }

    /// How many voxels make a metre, if the world is made to a scale.
    fn voxels_per_metre(&self) -> Option<f64> {
        None
    }
}

impl<G: Generator + ?Sized> Generator for Box<G> {
    fn recipe(&self) -> Recipe {
        G::recipe(self)
    }

    fn roles(&self) -> Vec<RoleDef> {
        G::roles(self)
    }

    fn blocksets(&self) -> Vec<Arc<Blockset>> {
        G::blocksets(self)
    }

    fn fill(&self, chunk: &mut Chunk<'_>) -> Result<()> {
        G::fill(self, chunk)
    }

    fn coarsest_lod(&self) -> u8 {
        G::coarsest_lod(self)
    }

    fn uniform(&self, region: Region) -> Option<Role> {
        G::uniform(self, region)
    }

    fn ground_height(&self, column: I64Vec2) -> Option<i64> {
        G::ground_height(self, column)
    }

    fn spawn(&self) -> (Point, Point) {
        G::spawn(self)
    }

    fn stream_radius(&self) -> f64 {
        G::stream_radius(self)
    }

    fn render_options(&self, eye: Point) -> Options {
        G::render_options(self, eye)
    }

    fn detail(&self, role: &RoleDef) -> Option<Detail> {
        G::detail(self, role)
    }

    fn voxels_per_metre(&self) -> Option<f64> {
        G::voxels_per_metre(self)
    }
}
