//! The one way in which a world takes in another's content, be it from a world, a pack or JSON.
//!
//! A whole document is taken in as the difference from nothing. Its palette is united with this one,
//! and its items are renumbered to fit and then added as swaps, under another name where theirs is
//! taken. Each choice is the first of a fixed sequence that is free *or is that very item*, so taking
//! the same content in again finds it all there, and changes nothing.

mod difference;
mod ground;
mod items;
mod layers;

use budwood_octree::{Snapshot, Store};
use glam::I64Vec3;

use self::ground::GeneratedGround;
use self::items::Renumbering;
use crate::command::{Command, Swap};
use crate::document::{Catalog, Content};
use crate::error::Result;
use crate::generate::{Generation, Provenance};
use crate::id::LayerId;
use crate::palette::{PaletteRelation, Remapping};
use crate::storage::trees::edited;

/// A world's content while it takes in another's. If that fails, it is to be dropped.
pub(crate) struct Merge<'a> {
    pub(crate) store: &'a mut Store,
    pub(crate) content: &'a mut Content,
    pub(crate) generation: Option<&'a Generation>,
    /// The layer that the other's base goes to.
    pub(crate) layer: LayerId,
}

/// Whether the other world is this one's equal, or a piece to be put in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// It must have the same generator, and its materials keep their ids where they can.
    Merge,
    /// It is moved by this offset, and equal materials are reused.
    Paste(I64Vec3),
}

impl Merge<'_> {
    /// Lays a whole document over this one.
    pub(crate) fn document(
        &mut self,
        other: &Content,
        generation: Option<&Generation>,
        placement: Placement,
    ) -> Result<()> {
        let generators = [self.generation, generation].map(|it| it.map(Generation::provenance));
        let same_generator = Provenance::require_same(generators[0], generators[1]);
        let shares_generator = same_generator.is_ok();
        let offset = match placement {
            Placement::Merge => same_generator.map(|()| I64Vec3::ZERO)?,
            Placement::Paste(offset) => offset,
        };
        if let Some(generator) = generators[1].filter(|_| !shares_generator) {
            log::warn!(
                "only what the other world stores is added, and not the ground that {} generates",
                generator.recipe()
            );
        }

        // A pack or a file names its generator, but only a world that a program has opened can run it.
        let generation = generation.map(|it| it.sharing_generator_of(self.generation));
        let generation = generation.as_ref();

        let before = self.content.clone();
        let relation = PaletteRelation::Document {
            shares_generator,
            reuses: placement != Placement::Merge,
            own_usage: &mut || before.shown_materials(),
            other_usage: &mut || other.shown_materials(),
        };
        let swaps = other.catalog.swaps_since(&Catalog::empty())?;
        let own = &mut self.content.catalog;
        let materials = Remapping::begin(&mut own.palette, &other.catalog.palette)?;
        let renumbering = Renumbering::new(own, &other.catalog, materials, &swaps, relation)?;
        let renumbering = renumbering.moved(&other.catalog, offset)?;
        swaps.iter().try_for_each(|swap| renumbering.repeat(&mut self.content.catalog, swap))?;

        for (id, own) in self.match_layers(&other.catalog.layers)? {
            let mut tree = other.trees[&id].clone();
            let ground =
                GeneratedGround { generation: self.generation, sites: &before.catalog.sites };
            let theirs = GeneratedGround { sites: &other.catalog.sites, ..ground };
            let is_same_ground = shares_generator && offset == I64Vec3::ZERO;
            if !is_same_ground {
                // Its sky is not this world's, and would carve hills away.
                let is_dug_too = self.generation.is_some() && own == LayerId::BASE;
                tree = GeneratedGround { generation, ..theirs }
                    .without_sky(self.store, &tree, is_dug_too)?;
            }
            let tree = renumbered(self.store, &tree, renumbering.materials(), offset)?;
            let old = self.content.trees[&own].clone();
            let new = ground.merged(self.store, [&old, &tree], is_same_ground.then_some(theirs))?;
            self.content.require_in_range(own, [&old, &new])?;
            self.content.trees.insert(own, new);
        }
        self.take_data(&before, &swaps, offset)
    }

    /// Drops the data that the other's voxels have made stale, and then takes in the other's.
    fn take_data(&mut self, earlier: &Content, swaps: &[Swap], offset: I64Vec3) -> Result<()> {
        self.content.drop_stale_data(earlier)?;
        for [_, after] in swaps.iter().filter(|[_, after]| after.is_of_data()) {
            let mut command = after.clone();
            if let Command::Data { at, .. } | Command::RemoveData { at, .. } = &mut command {
                *at = at.saturating_add(offset);
            }
            self.content.catalog.perform(&command)?;
        }
        Ok(())
    }
}

/// Another world's tree with this one's materials, and moved.
fn renumbered(
    store: &mut Store,
    tree: &Snapshot,
    materials: &Remapping,
    offset: I64Vec3,
) -> Result<Snapshot> {
    edited(store, tree, |edit| {
        if !materials.is_identity() {
            edit.remap(|voxel| materials.voxel(voxel))?;
        }
        edit.translate(offset)
    })
}
