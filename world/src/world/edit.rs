//! Changing a world.

use std::fmt;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Chunk, MaterialId, Point, Region, Snapshot, Transaction, Voxel};
use glam::I64Vec3;

use super::World;
use super::state::State;
use crate::command::{Claim, Command, Origin};
use crate::document::{Asset, Catalog, Content, Journal};
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::item::Datum;
use crate::palette::{Material, Palette, run};
use crate::storage::lazy::or_log;
use crate::storage::trees::is_same;

/// Changes that take effect together, as one undo step, when [`Edit::finish`] is called.
///
/// Dropping an edit changes nothing, and an operation that fails leaves the edit as it was.
///
/// ```
/// use budwood_octree::{MaterialId, Shape};
/// use budwood_world::{Color, Material, World};
///
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// let jade = edit.add_material(Material::new(Color::from_srgb([60, 160, 120])))?;
/// edit.fill(&Shape::sphere([0, 0, 0], 20.0), jade)?;
/// edit.fill(&Shape::capsule([-30, 0, 0], [30, 0, 0], 5.0), MaterialId::AIR)?;
/// edit.finish()?;
/// assert_eq!((world.get([0, 10, 0])?, world.get([0, 0, 0])?), (jade, MaterialId::AIR));
///
/// world.undo()?;
/// assert_eq!(world.get([0, 10, 0])?, MaterialId::AIR);
/// # Ok::<(), budwood_world::Error>(())
/// ```
pub struct Edit<'w> {
    pub(super) transaction: Transaction<'w>,
    pub(super) state: &'w mut State,
    /// All as the edit has left it, but for what the transaction has written since it was `settled`.
    pub(super) content: Content,
    /// The layer that the transaction works on, at the world's coordinates.
    pub(super) layer: LayerId,
    /// What the transaction held when `content` last had all of it.
    pub(super) settled: Snapshot,
    pub(super) origin: Origin,
    label: String,
    /// Whether all has been replaced, so that the ids in the history may mean something else.
    pub(super) is_loaded: bool,
    /// Whether it changes no voxel, and is to be part of the step before it.
    pub(super) joins_latest_step: bool,
    /// Whether all the assets that it adds are reclaimable.
    is_importing: bool,
    /// What observers will be told. Nothing is gathered while there are none.
    pub(super) commands: Vec<Command>,
}

impl World {
    /// Starts a local edit.
    pub fn edit(&mut self) -> Result<Edit<'_>> {
        self.edit_as(Origin::Local)
    }

    /// Starts an edit from any origin. Only a local one enters the history.
    pub fn edit_as(&mut self, origin: Origin) -> Result<Edit<'_>> {
        if origin.is_outgoing() {
            self.reclaim_if_crowded()?;
        }
        let content = self.state.content().clone();
        let settled = content.trees[&LayerId::BASE].clone();
        let transaction = self.store.edit(&settled)?;
        Ok(Edit {
            layer: LayerId::BASE,
            settled,
            transaction,
            state: &mut self.state,
            content,
            origin,
            label: "edit".into(),
            is_loaded: false,
            joins_latest_step: false,
            is_importing: false,
            commands: Vec::new(),
        })
    }
}

impl Edit<'_> {
    /// Names the step in the history.
    pub fn set_label(&mut self, label: impl Into<String>) {
        self.label = label.into();
    }

    /// Lets the materials and entities that this edit adds be [given back](World::reclaim) once nothing
    /// uses them. It is for an importer, whose caller does not know their ids. Otherwise they stay for
    /// good, unless the step is undone.
    pub fn mark_as_import(&mut self) {
        self.is_importing = true;
    }

    /// The palette, with what this edit has added.
    pub fn palette(&self) -> &Palette {
        &self.content.catalog.palette
    }

    /// What is stored in the layer that is written to, as this edit has left it.
    pub fn stored(&mut self) -> Result<Snapshot> {
        Ok(self.transaction.snapshot()?)
    }

    /// The id of this material: an equal one's if there is one, or else the first that is free.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let revision = self.palette().revision();
        let id = self.content.catalog.palette.add(material)?;
        self.keep([id.into()])?;
        self.announce_material(id, revision);
        Ok(id)
    }

    /// Makes `id` usable: if it has no material yet, it gets opaque ground of a colour of its own.
    pub fn ensure_material(&mut self, id: MaterialId) {
        let revision = self.palette().revision();
        self.content.catalog.palette.ensure(id);
        or_log(self.keep([id.into()]));
        self.announce_material(id, revision);
    }

    /// Sets one voxel.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, material: MaterialId) -> Result<()> {
        let at = position.into();
        let voxel = self.palette().voxel(material)?;
        let has_data = self.has_data_at(at);
        if !has_data && !self.state.is_observed() {
            return Ok(self.transaction.set(at, voxel)?);
        }
        let command = Command::Set { at, material };
        // In a voxel that stays the same, only the crossings can change.
        if has_data || self.transaction.get(at)? == voxel {
            return self.change(Some(command), |this| Ok(this.transaction.set(at, voxel)?));
        }
        self.transaction.set(at, voxel)?;
        self.commands.push(command.on_layer(self.layer));
        Ok(())
    }

    /// Writes a dense array of material ids, in `[x][y][z]` order, to a box.
    pub fn write<T: Copy + PartialEq + Into<u16> + Sync>(
        &mut self,
        region: Region,
        ids: &[T],
    ) -> Result<()> {
        self.write_if(region, ids, |_| true)
    }

    /// Like [`Edit::write`], but air in the array erases nothing.
    pub fn write_solid<T: Copy + PartialEq + Into<u16> + Sync>(
        &mut self,
        region: Region,
        ids: &[T],
    ) -> Result<()> {
        self.write_if(region, ids, Voxel::is_visible)
    }

    /// Writes a smooth solid from its signed distances, sampled at the centres of a box's voxels in
    /// `[x][y][z]` order. Voxels whose distance is not negative stay as they are. Fails if one is NaN.
    pub fn write_distances(
        &mut self,
        region: Region,
        distances: &[f32],
        material: MaterialId,
    ) -> Result<()> {
        let voxel = self.palette().voxel(material)?;
        self.change(None, |this| Ok(this.transaction.write_distances(region, distances, voxel)?))
    }

    /// Writes the chunks that hold `positions`, with their crossings, in parallel and in bounded
    /// memory. `produce` fills each chunk, whose air erases nothing.
    pub fn write_chunks<E: From<Error> + Send>(
        &mut self,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<MaterialId>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.change(None, |this| this.write_chunks_quietly(&mut positions.into_iter(), &produce))
    }

    /// Carries out a command.
    pub fn apply(&mut self, command: &Command) -> Result<()> {
        match *command {
            Command::Set { at, material } => self.set(at, material),
            Command::Fill { ref shape, material } => self.fill(shape, material),
            Command::FillSmooth { ref shape, material } => self.fill_smooth(shape, material),
            Command::Paint { ref shape, material } => self.paint(shape, material),
            Command::Build { ref block, stance, ref stroke } => {
                self.build(block, stance, stroke.clone())
            }
            Command::FillExtrusion { ref solid, material, is_smooth: true } => {
                self.fill_smooth_as(Some(command.clone()), &solid.field()?, material)
            }
            Command::FillExtrusion { ref solid, material, is_smooth: false } => {
                let voxel = self.palette().voxel(material)?;
                self.change(Some(command.clone()), |this| {
                    Ok(this.transaction.fill_blocks(&solid.field()?, voxel)?)
                })
            }
            Command::PaintExtrusion { ref solid, material } => {
                self.paint_as(Some(command.clone()), &solid.field()?, material)
            }
            Command::Smooth { center, radius, is_on_map: false } => self.smooth(center, radius),
            Command::Smooth { center, radius, is_on_map: true } => self.apply(&self.off_map(
                center,
                &Command::Smooth { center: Point::default(), radius, is_on_map: false },
            )?),
            Command::OnMap { at, ref command } => self.apply(&self.off_map(at, command)?),
            Command::Blockset(_)
            | Command::RemoveBlockset { .. }
            | Command::Block { .. }
            | Command::RemoveBlock { .. }
            | Command::Group { .. }
            | Command::RemoveGroup { .. } => self.redefine(command),
            // A peer's slot changes its kind when a difference claims it, or that is undone.
            Command::Restyle { id, material }
                if !self.origin.is_outgoing()
                    && self.palette().get(id).is_some_and(|it| !it.can_become(material)) =>
            {
                self.perform_on_layers(command)
            }
            Command::Material { id, material } if !self.origin.is_outgoing() => {
                self.admit(Claim::new(id, material)).map(drop)
            }
            Command::WithMaterials { ref claims, ref command } => {
                self.apply_with_claims(claims, command)
            }
            Command::Data { at, ref key, ref value } => self.put_data(at, key, value.clone()),
            Command::Loaded(ref text) => self.load_json(text),
            Command::Replace { from, to } => self.replace(from, to),
            Command::Patch(ref pack) => self.merge_pack(pack),
            Command::Layer { id, ref layer } => self.set_layer(id, layer.clone()),
            Command::RemoveLayer { id } => self.remove_layer(id),
            Command::CloneLayer { from, ref name } => self.clone_layer(from, name).map(drop),
            Command::MergeLayer { from, into } => self.merge_layer(from, into),
            Command::OnLayer { layer, ref command } => match **command {
                Command::Replace { from, to } => self.replace_in(Some(layer), from, to),
                _ => self.on_layer(layer, |this| this.apply(command)),
            },
            Command::SaveTemplate { ref name, region, pivot } => {
                self.save_template(name, region, pivot)
            }
            Command::PlaceTemplate { ref name, at, turn } => self.place_template(name, at, turn),
            _ => self.perform(command),
        }
    }

    /// Makes the changes take effect, and tells whether there were any.
    pub fn finish(mut self) -> Result<bool> {
        self.settle()?;
        if !self.is_loaded {
            self.transaction
                .with_store(|store| self.state.settle_unstored_data(store, &mut self.content))?;
        }
        let before = self.state.content().clone();
        if self.is_importing {
            self.make_reclaimable_since(&before.catalog)?;
        }
        // Only a local edit that is a step needs the journal, but it also tells whether anything changed.
        let mut journal =
            if self.is_loaded { Journal::default() } else { self.journal_since(&before.catalog)? };
        let mut is_idle = !self.is_loaded && journal.is_empty();
        for (old, new) in before.trees.values().zip(self.content.trees.values()) {
            is_idle = is_idle && is_same(old, new)?;
        }
        if is_idle {
            let notes = |it: &Catalog| (it.reclaimable.len(), it.tickets.len());
            if notes(&self.content.catalog) != notes(&before.catalog) {
                self.state.replace_catalog(self.content.catalog, false);
            }
            return Ok(false);
        }
        if !self.is_loaded && self.origin == Origin::Local {
            journal.swaps.extend(self.content.reasserted_since(&before)?);
        }
        if !self.is_loaded {
            // Asking again for what an undone step left is as good as adding it.
            let flags =
                self.content.catalog.reclaimable.changes_since(&before.catalog.reclaimable)?;
            journal
                .added
                .extend(flags.into_iter().filter_map(|[old, _]| Some((old?.clone(), false))));
        }
        self.transaction.with_store(|store| {
            let mut next = self.state.prepare(store, self.content, self.commands)?;
            let may_join = self.joins_latest_step && !self.state.undo_log().has_open_group();
            if self.is_loaded {
                self.state.start_afresh(store, &mut next);
            } else if may_join && let Some(latest) = self.state.history(store)?.latest() {
                self.state.history(store)?.extend_step(store, latest, &journal)?;
            } else if self.origin == Origin::Local {
                self.state.record(store, &self.label, &next, &journal)?;
            }
            self.state.advance(next, self.origin);
            Ok(true)
        })
    }

    fn journal_since(&self, earlier: &Catalog) -> Result<Journal> {
        let catalog = &self.content.catalog;
        let flagged = |(asset, _)| {
            catalog.is_reclaimable(&asset).map(|is_reclaimable| (asset, is_reclaimable))
        };
        let added =
            catalog.additions_since(earlier)?.into_iter().map(flagged).collect::<Result<_>>()?;
        Ok(Journal { added, swaps: catalog.swaps_since(earlier)? })
    }

    /// Fills what is unset from `voxels`, which use this world's materials.
    pub(super) fn underlay(&mut self, voxels: &Snapshot) -> Result<()> {
        let data = self.content.catalog.data.clone();
        self.change(None, |this| Ok::<_, Error>(this.transaction.overlay(voxels, Blend::Under)?))?;
        // A document from elsewhere may have data on voxels that are only now stored.
        for [lost, _] in self.content.catalog.data.clone().changes_since(&data)? {
            if let Some(Datum { at, key, value }) = lost.cloned() {
                self.perform(&Command::Data { at, key, value })?;
            }
        }
        Ok(())
    }

    fn write_if<T: Copy + PartialEq + Into<u16> + Sync>(
        &mut self,
        region: Region,
        ids: &[T],
        is_written: fn(Voxel) -> bool,
    ) -> Result<()> {
        self.change(None, |Self { transaction, content, .. }| {
            let palette = &content.catalog.palette;
            transaction.write_with(region, ids, |id| {
                Ok(Some(palette.voxel(MaterialId::new(id.into())?)?)
                    .filter(|&voxel| is_written(voxel)))
            })
        })
    }

    /// [`Edit::write_chunks`], for an operation that tells observers itself.
    pub(super) fn write_chunks_quietly<E: From<Error> + Send>(
        &mut self,
        positions: &mut dyn Iterator<Item = I64Vec3>,
        produce: &(dyn Fn(&mut Chunk<MaterialId>) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let convert = |id| match self.content.catalog.palette.voxel(id) {
            Ok(voxel) => Ok(voxel.is_visible().then_some(voxel)),
            Err(error) => Err(CallerError(E::from(error))),
        };
        let produce = |chunk: &mut _| produce(chunk).map_err(CallerError);
        self.transaction
            .write_chunks(positions, produce, convert)
            .map_err(|CallerError(error)| error)
    }

    /// Carries out a command that writes no voxel.
    pub(super) fn perform(&mut self, command: &Command) -> Result<()> {
        let is_news = self.state.is_observed() && !self.content.catalog.holds(command)?;
        if is_news && matches!(command, Command::Site(_)) && self.content.catalog.sites.is_empty() {
            // Observers must learn which slots the anchors get.
            return self.change_catalog(|catalog| catalog.perform(command));
        }
        if let Command::Restyle { id, .. } = *command {
            self.state.undo_log().note_restyle(&self.content.catalog, id);
        }
        self.content.catalog.perform(command)?;
        self.commands.extend(is_news.then(|| command.clone()));
        match command {
            &Command::Material { id, .. } | &Command::Restyle { id, .. } => self.keep([id.into()]),
            Command::Allocate { key, base, roles } => self.keep_range(key, *base, roles.len()),
            Command::Entity(entity) => self.keep([Asset::Entity(entity.id.clone())]),
            _ => Ok(()),
        }
    }

    /// Keeps assets for good, since the caller has asked for them by name or has been given their ids.
    pub(super) fn keep(&mut self, assets: impl IntoIterator<Item = Asset>) -> Result<()> {
        let mut assets = assets.into_iter().filter(|_| !self.is_importing);
        assets.try_for_each(|asset| self.content.catalog.set_reclaimable(asset, false))
    }

    pub(super) fn keep_range(&mut self, key: &str, base: MaterialId, count: usize) -> Result<()> {
        self.keep(run(base, count)?.map(Asset::from).chain([Asset::Range(key.into())]))
    }

    /// Lets the assets that have been added since `earlier` be given back once nothing uses them.
    pub(super) fn make_reclaimable_since(&mut self, earlier: &Catalog) -> Result<()> {
        let catalog = &mut self.content.catalog;
        catalog
            .additions_since(earlier)?
            .into_iter()
            .try_for_each(|(asset, _)| catalog.set_reclaimable(asset, true))
    }

    /// Does an operation on the catalog that changes nothing if it fails.
    pub(super) fn change_catalog<T>(
        &mut self,
        operation: impl FnOnce(&mut Catalog) -> Result<T>,
    ) -> Result<T> {
        let before = self.state.is_observed().then(|| self.content.catalog.clone());
        let result = operation(&mut self.content.catalog)?;
        if let Some(before) = before {
            self.commands.extend(self.content.catalog.commands_since(&before)?);
        }
        Ok(result)
    }

    /// Does an operation wholly or not at all, and notes it for observers if it changed anything:
    /// as `command`, or else as a patch.
    pub(super) fn change<T, E: From<Error>>(
        &mut self,
        command: Option<Command>,
        operation: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let before = self.transaction.snapshot().map_err(Error::from)?;
        let catalog = self.content.catalog.clone();
        let result = operation(self).and_then(|result| {
            let notifications = self.notifications(command, &catalog, &before)?;
            self.drop_data_written_over(&before)?;
            self.commands.extend(notifications);
            Ok(result)
        });
        if result.is_err() {
            self.content.catalog = catalog;
            self.transaction.reset(&before).map_err(Error::from)?;
        }
        result
    }

    fn notifications(
        &mut self,
        command: Option<Command>,
        catalog: &Catalog,
        before: &Snapshot,
    ) -> Result<Vec<Command>> {
        if !self.state.is_observed() {
            return Ok(Vec::new());
        }
        let after = self.transaction.snapshot()?;
        let command = match command {
            Some(command) => (!before.diff(&after, Region::ALL).is_empty()?).then_some(command),
            None => self.transaction.with_store(|store| {
                self.state.patch(store, &self.content.catalog.palette, [before, &after])
            })?,
        };
        let command = command.map(|command| command.on_layer(self.layer));
        Ok(self.content.catalog.commands_since(catalog)?.into_iter().chain(command).collect())
    }

    fn announce_material(&mut self, id: MaterialId, old_revision: u64) {
        if self.state.is_observed() && self.palette().revision() != old_revision {
            self.commands.extend(
                self.content
                    .catalog
                    .palette
                    .get(id)
                    .map(|&material| Command::Material { id, material }),
            );
        }
    }
}

/// A caller's error, which can hold the octree's by way of the world's.
struct CallerError<E>(E);

impl<E: From<Error>> From<budwood_octree::Error> for CallerError<E> {
    fn from(error: budwood_octree::Error) -> Self {
        Self(Error::from(error).into())
    }
}

impl fmt::Debug for Edit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edit")
            .field("label", &self.label)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}
