//! Changing a world.

use std::fmt;

use budwood_octree::{Blend, Chunk, MaterialId, Region, Snapshot, Transaction, Voxel};
use glam::I64Vec3;

use super::World;
use super::ledger::{Ledger, is_same};
use crate::command::{Command, Origin};
use crate::document::{Catalog, Document, Trees};
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::palette::{Material, Palette};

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
    pub(super) ledger: &'w mut Ledger,
    pub(super) catalog: Catalog,
    /// The layer that the transaction works on, at the world's coordinates.
    pub(super) layer: LayerId,
    /// What the transaction held when `trees` last had all of it.
    pub(super) settled: Snapshot,
    pub(super) trees: Trees,
    origin: Origin,
    label: String,
    /// Whether all has been replaced, so that the ids in the history may mean something else.
    pub(super) is_loaded: bool,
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
        let settled = self.layer_voxels(LayerId::BASE)?;
        let transaction = self.store.edit(&settled)?;
        let Document { catalog, trees, .. } = self.ledger.document.clone();
        Ok(Edit {
            layer: LayerId::BASE,
            settled,
            trees,
            transaction,
            ledger: &mut self.ledger,
            catalog,
            origin,
            label: "edit".into(),
            is_loaded: false,
            commands: Vec::new(),
        })
    }
}

impl Edit<'_> {
    /// Names the step in the history.
    pub fn set_label(&mut self, label: impl Into<String>) {
        self.label = label.into();
    }

    /// The palette, with what this edit has added.
    pub fn palette(&self) -> &Palette {
        &self.catalog.palette
    }

    /// The id of this material: an equal one's if there is one, or else the first that is free.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let revision = self.palette().revision();
        let id = self.catalog.palette.add(material)?;
        self.announce_material(id, revision);
        Ok(id)
    }

    /// Makes `id` usable: if it has no material yet, it gets opaque ground of a colour of its own.
    pub fn ensure_material(&mut self, id: MaterialId) {
        let revision = self.palette().revision();
        self.catalog.palette.ensure(id);
        self.announce_material(id, revision);
    }

    /// Sets one voxel.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, material: MaterialId) -> Result<()> {
        let (at, voxel) = (position.into(), self.palette().voxel(material)?);
        if !self.ledger.is_observed() {
            return Ok(self.transaction.set(at, voxel)?);
        }
        let command = Command::Set { at, material };
        if self.transaction.get(at)? == voxel {
            // Only its crossings can change.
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

    /// Writes the chunks that hold `positions`, with their crossings, in parallel and in bounded
    /// memory. `produce` fills each chunk, whose air erases nothing.
    pub fn write_chunks<E: From<Error> + Send>(
        &mut self,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<MaterialId>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.change(None, |this| this.write_chunks_quietly(positions, produce))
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
            Command::Blockset(_)
            | Command::RemoveBlockset { .. }
            | Command::Block { .. }
            | Command::RemoveBlock { .. }
            | Command::Group { .. } => self.redefine(command),
            Command::Loaded(ref text) => self.load_json(text),
            Command::Replace { from, to } => self.replace(from, to),
            Command::Patch(ref pack) => self.merge_pack(pack),
            Command::Layer { id, ref layer } => self.set_layer(id, layer.clone()),
            Command::RemoveLayer { id } => self.remove_layer(id),
            Command::CloneLayer { from, ref name } => self.clone_layer(from, name).map(drop),
            Command::MergeLayer { from, into } => self.merge_layer(from, into),
            Command::OnLayer { layer, ref command } => {
                self.on_layer(layer, |this| this.apply(command))
            }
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
        let old = &self.ledger.document;
        let mut is_idle = !self.is_loaded && self.catalog.commands_since(&old.catalog).is_empty();
        for (before, after) in old.trees.values().zip(self.trees.values()) {
            is_idle = is_idle && is_same(before, after)?;
        }
        if is_idle {
            return Ok(false);
        }
        self.transaction.with_store(|store| {
            let next = self.ledger.prepare(store, (self.catalog, self.trees), self.commands)?;
            if self.is_loaded {
                self.ledger.start_afresh(store);
            } else if self.origin == Origin::Local {
                self.ledger.remember(store, &self.label, &next)?;
            }
            self.ledger.advance(next, self.origin);
            Ok(true)
        })
    }

    /// Fills what is unset from `voxels`, which use this world's materials.
    pub(super) fn underlay(&mut self, voxels: &Snapshot) -> Result<()> {
        self.change(None, |this| Ok(this.transaction.overlay(voxels, Blend::Under)?))
    }

    fn write_if<T: Copy + PartialEq + Into<u16> + Sync>(
        &mut self,
        region: Region,
        ids: &[T],
        is_written: fn(Voxel) -> bool,
    ) -> Result<()> {
        self.change(None, |Self { transaction, catalog: Catalog { palette, .. }, .. }| {
            transaction.write_with(region, ids, |id| {
                Ok(Some(palette.voxel(MaterialId::new(id.into())?)?)
                    .filter(|&voxel| is_written(voxel)))
            })
        })
    }

    /// [`Edit::write_chunks`], for an operation that tells observers itself.
    pub(super) fn write_chunks_quietly<E: From<Error> + Send>(
        &mut self,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<MaterialId>) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let convert = |id| match self.catalog.palette.voxel(id) {
            Ok(voxel) => Ok(voxel.is_visible().then_some(voxel)),
            Err(error) => Err(Foreign(E::from(error))),
        };
        let produce = |chunk: &mut _| produce(chunk).map_err(Foreign);
        self.transaction.write_chunks(positions, produce, convert).map_err(|Foreign(error)| error)
    }

    /// Carries out a command that writes no voxel.
    pub(super) fn perform(&mut self, command: &Command) -> Result<()> {
        let is_news = self.ledger.is_observed() && !self.catalog.holds(command);
        if is_news && matches!(command, Command::Site(_)) && self.catalog.sites.is_empty() {
            // Observers must learn which slots the anchors get.
            return self.change_catalog(|catalog| catalog.perform(command));
        }
        self.catalog.perform(command)?;
        self.commands.extend(is_news.then(|| command.clone()));
        Ok(())
    }

    /// Does an operation on the catalog that changes nothing if it fails.
    pub(super) fn change_catalog<T>(
        &mut self,
        operation: impl FnOnce(&mut Catalog) -> Result<T>,
    ) -> Result<T> {
        let before = self.ledger.is_observed().then(|| self.catalog.clone());
        let result = operation(&mut self.catalog)?;
        self.commands.extend(before.iter().flat_map(|before| self.catalog.commands_since(before)));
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
        let catalog = self.catalog.clone();
        let result = operation(self).and_then(|result| {
            let news = self.news(command, &catalog, &before)?;
            self.commands.extend(news);
            Ok(result)
        });
        if result.is_err() {
            self.catalog = catalog;
            self.transaction.reset(&before).map_err(Error::from)?;
        }
        result
    }

    fn news(
        &mut self,
        command: Option<Command>,
        catalog: &Catalog,
        before: &Snapshot,
    ) -> Result<Vec<Command>> {
        if !self.ledger.is_observed() {
            return Ok(Vec::new());
        }
        let after = self.transaction.snapshot()?;
        let command = match command {
            Some(command) => (!before.diff(&after, Region::ALL).is_empty()?).then_some(command),
            None => self.transaction.with_store(|store| {
                self.ledger.patch(store, &self.catalog.palette, [before, &after])
            })?,
        };
        let command = command.map(|command| command.on_layer(self.layer));
        Ok(self.catalog.commands_since(catalog).into_iter().chain(command).collect())
    }

    fn announce_material(&mut self, id: MaterialId, old_revision: u64) {
        if self.ledger.is_observed() && self.palette().revision() != old_revision {
            self.commands.extend(
                self.catalog.palette.get(id).map(|&material| Command::Material { id, material }),
            );
        }
    }
}

/// A caller's error, which can hold the octree's by way of the world's.
struct Foreign<E>(E);

impl<E: From<Error>> From<budwood_octree::Error> for Foreign<E> {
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
