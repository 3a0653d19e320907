//! Moving a world to another version of its generator.

use std::sync::Arc;

use budwood_octree::{Region, Snapshot, Voxel};
use hashbrown::HashSet;

use super::World;
use crate::command::Origin;
use crate::document::Content;
use crate::error::{Error, Result};
use crate::generate::{Gaps, Generator, Shard};
use crate::id::LayerId;
use crate::storage::trees::{restricted, stencil_of_boxes};

/// What becomes of the old version's ground when a generator is updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OldGround {
    /// The new version makes all that is not stored.
    Replace,
    /// The chunks within this many voxels of anything that is stored are baked first, so that no
    /// house is buried or left in the air. The world must have its old generator.
    KeepWithin(u32),
}

impl World {
    /// Hands the world another version of its generator, with the same name and seed. Every edit stays,
    /// what was dug included, and so does the history.
    ///
    /// Roles are matched by their ids, and new ones get new slots. The update cannot be undone, and
    /// each peer has to make it for itself.
    pub fn update_generator(
        &mut self,
        generator: impl Generator + 'static,
        old_ground: OldGround,
    ) -> Result<()> {
        let new = generator.recipe();
        let old = self.recipe();
        if old.as_ref() == Some(&new) {
            return self.attach_generator(generator);
        }
        if old.as_ref().is_none_or(|old| old.name != new.name || old.seed != new.seed) {
            let this = old.map_or("nothing".into(), |it| it.to_string());
            return Err(Error::OtherGenerator { this, other: new.to_string() });
        }
        let kept = match old_ground {
            OldGround::Replace => None,
            OldGround::KeepWithin(margin) => self.ground_around_edits(margin.into())?,
        };
        self.switch_generator(Arc::new(generator), kept)
    }

    /// Gives slots to the roles that the generator has gained since the world was saved.
    pub(super) fn admit_new_roles(&mut self) -> Result<()> {
        let outgrown = self.state.generation().and_then(|it| it.outgrown());
        outgrown.map_or(Ok(()), |generator| self.switch_generator(generator, None))
    }

    fn switch_generator(
        &mut self,
        generator: Arc<dyn Generator>,
        kept: Option<Snapshot>,
    ) -> Result<()> {
        let Some(old) = self.state.generation().cloned() else { return Ok(()) };
        let mut edit = self.edit_as(Origin::Simulation)?;
        let new =
            edit.change_catalog(|catalog| old.succeeded_by(generator, &mut catalog.palette))?;
        kept.map_or(Ok(()), |ground| edit.underlay(&ground))?;
        edit.finish()?;
        self.state.replace_generation(&mut self.store, new)
    }

    /// What the generator makes in the chunks within `margin` of the stored voxels.
    fn ground_around_edits(&mut self, margin: i64) -> Result<Option<Snapshot>> {
        let Some(generation) = self.state.generation() else { return Ok(None) };
        let store = &mut self.store;
        let Content { catalog, trees } = self.state.content();
        let mut boxes = HashSet::new();
        for tree in trees.values() {
            for change in store.empty(tree.background()).diff(tree, Region::ALL).changes() {
                let region = change?.region;
                let near = Region::clamped(region.min() - margin, region.max() + margin);
                boxes.insert(near.rounded_to_chunks());
            }
        }
        let unset = store.empty(Voxel::UNSET);
        let stencil = stencil_of_boxes(store, boxes)?;
        let is_wanted = |region| !matches!(unset.diff(&stencil, region).is_empty(), Ok(true));
        let known = &trees[&LayerId::BASE];
        let gaps = Gaps { known, lod: 0, region: Region::ALL, is_wanted: &is_wanted };
        let chunks = generation.fill_gaps(store, &catalog.sites, &gaps, Some(Shard::ALL))?;
        // Sky and bedrock come in boxes that may reach far past the wanted chunks.
        chunks.map(|chunks| restricted(store, &chunks, &stencil)).transpose()
    }
}
