//! Taking in other worlds and packs. [`merge`](crate::exchange::merge) does the work.

use budwood_octree::backend::TransactionExt;
use glam::I64Vec3;

use super::{Edit, World};
use crate::document::LayerStack;
use crate::error::{Error, Result};
use crate::exchange::merge::{Merge, Placement};
use crate::exchange::packing::{Payload, Unpacked};
use crate::generate::Generation;
use crate::id::LayerId;
use crate::pack::Pack;
use crate::palette::Remapping;

impl Edit<'_> {
    /// Lays all that another world saves over this one: each layer on the layer of its name, and its
    /// base on the selected layer. Merging it again changes nothing.
    ///
    /// Its materials, blocks, entities, instances, objects, templates and sites are added, under other
    /// ids or names where theirs are taken. Its data replaces any of the same voxel and key. Its units are taken if this world has none. Its air erases
    /// only generated ground, be that baked or not. A world with another generator or seed is refused.
    pub fn merge(&mut self, other: &World) -> Result<()> {
        self.take_in_world(other, Placement::Merge)
    }

    /// Like [`Edit::merge`], but moves all of it by `offset`, takes a world of any generator, and reuses
    /// the materials that this world has.
    pub fn paste(&mut self, other: &World, offset: impl Into<I64Vec3>) -> Result<()> {
        self.take_in_world(other, Placement::Paste(offset.into()))
    }

    /// Like [`Edit::merge`], for a pack.
    ///
    /// A difference erases too. One from [`World::pack_since`] repeats its sender's changes layer by
    /// layer, and leaves what this world has added. It is refused unless this world has the digest that
    /// it starts from, and ends at the sender's.
    pub fn merge_pack(&mut self, pack: &Pack) -> Result<()> {
        self.merge_pack_with(pack, Remapping::default())
    }

    /// For a patch from a peer, `claimed` says where this world has put the peer's new materials.
    pub(super) fn merge_pack_with(&mut self, pack: &Pack, claimed: Remapping) -> Result<()> {
        let unpacked = self.transaction.with_store(|store| pack.unpack(store))?;
        self.take_in_pack(&unpacked, claimed)
    }

    pub(super) fn take_in_pack(
        &mut self,
        Unpacked { generator, payload }: &Unpacked,
        claimed: Remapping,
    ) -> Result<()> {
        self.take_in(|merge, stack| match payload {
            Payload::Content(content) => {
                let restore = |it| Generation::restore(it, &content.catalog.palette);
                let generation = generator.clone().map(restore).transpose()?;
                merge.document(content, generation.as_ref(), Placement::Merge)
            }
            Payload::Difference(difference) => {
                merge.difference(difference, generator.as_ref(), stack, claimed)
            }
        })
    }

    fn take_in_world(&mut self, other: &World, placement: Placement) -> Result<()> {
        let generation = other.state.generation();
        self.take_in(|merge, _| merge.document(other.state.content(), generation, placement))
    }

    fn take_in(
        &mut self,
        operation: impl FnOnce(&mut Merge<'_>, &LayerStack) -> Result<()>,
    ) -> Result<()> {
        let layer = self.layer;
        self.with_layers(|this| {
            let Self { transaction, state, content, commands, .. } = this;
            let before = content.clone();
            transaction.with_store(|store| {
                let generation = state.generation();
                operation(
                    &mut Merge { store, content, generation, layer },
                    &state.document().stack,
                )?;
                commands.extend(state.commands_between(store, [&before, content])?);
                Ok::<_, Error>(())
            })?;
            // Data that came without a voxel is on this world's generated one.
            let data = this.content.catalog.data.clone();
            this.open(if this.content.trees.contains_key(&layer) { layer } else { LayerId::BASE })?;
            let changes = data.changes_since(&before.catalog.data)?;
            changes.into_iter().filter_map(|[_, new]| new).try_for_each(|datum| this.pin(datum.at))
        })
    }
}
