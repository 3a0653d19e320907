//! The trait that a world's generator implements.

use std::fmt;

use budwood_octree::{Point, Region};

use super::chunk::{Chunk, Role};
use crate::palette::Material;

/// All that decides a generator's output. A world saves it, and accepts no other generator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
/// use budwood_world::{Chunk, Color, Generator, Material, Recipe, Role, World};
///
/// struct Plain;
///
/// impl Generator for Plain {
///     fn recipe(&self) -> Recipe {
///         Recipe::new("plain", 1, 0)
///     }
///     fn materials(&self) -> Vec<Material> {
///         vec![Material::new(Color::from_srgb([90, 140, 60]))]
///     }
///     fn fill(&self, chunk: &mut Chunk) {
///         chunk.fill(Region::clamped([i64::MIN; 3], [i64::MAX, 5, i64::MAX]), Role(1));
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

    /// Every material that the generator will ever write. The first is role 1.
    fn materials(&self) -> Vec<Material>;

    /// Writes one chunk.
    fn fill(&self, chunk: &mut Chunk);

    /// The role that fills all of `region`, if that can be told at a glance. It must agree with
    /// [`Generator::fill`], and lets any amount of sky or bedrock cost nothing.
    fn uniform(&self, region: Region) -> Option<Role> {
        let _ = region;
        None
    }

    /// Where a visitor starts: the eye, in the open, and a point to look at.
    fn spawn(&self) -> (Point, Point) {
        ([0, 64, 0].into(), [0, 32, -128].into())
    }
}
