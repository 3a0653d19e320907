//! The generators that a program can find by name.
//!
//! They are gathered when the program is linked, so this crate need not know those that build on it.

use std::sync::Arc;

use super::generator::{Generator, Recipe};

/// A generator that [`World::open`](crate::World::open) can find by the recipe in a file, with no call of
/// [`attach_generator`](crate::World::attach_generator).
///
/// ```
/// use budwood_world::{Chunk, Generator, Recipe, Registration, Result, Role, RoleDef, World, register};
///
/// struct Bedrock(u64);
///
/// impl Generator for Bedrock {
///     fn recipe(&self) -> Recipe {
///         Recipe::new("bedrock", 1, self.0)
///     }
///     fn roles(&self) -> Vec<RoleDef> {
///         vec![RoleDef::plain("rock", [90, 90, 90])]
///     }
///     fn fill(&self, chunk: &mut Chunk) -> Result<()> {
///         chunk.fill(chunk.region(), Role(1));
///         Ok(())
///     }
/// }
///
/// register!(Registration::new("bedrock", "Endless rock", |recipe| Box::new(Bedrock(recipe.seed))));
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("mine.bud");
/// World::generated(Bedrock(7))?.save_as(&path)?;
/// assert_eq!(World::open(&path)?.get([0, 0, 0])?.get(), 16);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Debug)]
pub struct Registration {
    name: &'static str,
    summary: &'static str,
    build: fn(&Recipe) -> Box<dyn Generator>,
}

inventory::collect!(Registration);

impl Registration {
    /// `name` is that of the generator's recipes, and `summary` one line for people.
    ///
    /// `build` makes the generator that comes nearest to a recipe. A world takes it only if its own
    /// recipe is exactly that one, so `build` need not check the version or the settings.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        build: fn(&Recipe) -> Box<dyn Generator>,
    ) -> Self {
        Self { name, summary, build }
    }

    /// Every generator that is registered in this program, in order of name.
    pub fn all() -> Vec<&'static Self> {
        let mut all = Vec::from_iter(inventory::iter::<Self>());
        all.sort_by_key(|it| it.name);
        all
    }

    /// The name in the generator's recipes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the generator makes, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The generator with this seed and its default settings.
    pub fn generator(&self, seed: u64) -> impl Generator + use<> {
        (self.build)(&Recipe::new(self.name, 0, seed))
    }

    /// The registered generator that has exactly this recipe, if any has.
    pub(super) fn find(recipe: &Recipe) -> Option<Arc<dyn Generator>> {
        let namesakes = inventory::iter::<Self>().filter(|it| it.name == recipe.name);
        namesakes.map(|it| (it.build)(recipe)).find(|it| it.recipe() == *recipe).map(Arc::from)
    }
}
