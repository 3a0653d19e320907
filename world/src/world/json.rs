//! Worlds to and from their JSON form.

use budwood_octree::Store;
use budwood_octree::backend::TransactionExt;

use super::{Edit, World};
use crate::command::Command;
use crate::document::{Document, LayerStack};
use crate::error::{Error, Result};
use crate::exchange::json;
use crate::generate::{Generation, Provenance};

impl World {
    /// All that the world saves but its history, as JSON. The same content gives the same text.
    ///
    /// Fails if that would take more than 2^18 cubes, and chunks of 32 voxels a side.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Shape};
    /// use budwood_world::World;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.fill_smooth(&Shape::sphere([0, 0, 0], 9.5), MaterialId::new(1)?)?;
    /// edit.finish()?;
    /// let copy = World::from_json(&world.to_json()?)?;
    /// assert_eq!(copy.stored().digest()?, world.stored().digest()?);
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn to_json(&mut self) -> Result<String> {
        json::write(&mut self.store, self.state.content(), self.state.provenance())
    }

    /// A world in memory, with no history. Its chunks may be of any size up to 128, and hold up to 2^33
    /// voxels in all.
    pub fn from_json(text: &str) -> Result<Self> {
        let mut store = Store::new();
        let (content, generator) = json::read(text, &mut store)?;
        let at = |place: &str| {
            let place = place.to_owned();
            |error: Error| Error::InvalidDocument { place, problem: error.to_string() }
        };
        let restore = |provenance| Generation::restore(provenance, &content.catalog.palette);
        let generation = generator.map(restore).transpose().map_err(at("generator"))?;
        let document =
            Document::new(&mut store, content, &LayerStack::default()).map_err(at("layers"))?;
        Self::unsaved(store, document, generation)
    }
}

impl Edit<'_> {
    /// Replaces the whole document by one in JSON, which is checked first and must have this world's
    /// generator. Observers get [`Command::Loaded`].
    ///
    /// Material ids may then mean something else, so finishing the edit clears the history.
    pub fn load_json(&mut self, text: &str) -> Result<()> {
        let other = World::from_json(text)?;
        let [own, theirs] = [&*self.state, &other.state].map(|state| state.provenance());
        Provenance::require_same(own, theirs)?;
        let same_voxel = |id| self.palette().voxel(id).ok() == other.palette().voxel(id).ok();
        if own != theirs || !own.iter().flat_map(|it| it.materials()).all(same_voxel) {
            let problem = "its materials are not those of this world's generator".into();
            return Err(Error::InvalidDocument { place: "generator".into(), problem });
        }
        let mut content = other.state.content().clone();
        self.with_layers(|this| {
            for tree in content.trees.values_mut() {
                *tree = this.transaction.with_store(|store| store.adopt(tree))?;
            }
            this.content = content;
            this.is_loaded = true;
            this.commands.extend(this.state.is_observed().then(|| Command::Loaded(text.into())));
            Ok(())
        })
    }
}
