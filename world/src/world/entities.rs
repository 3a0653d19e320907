//! Edits with models: their slots in the palette, stamps, and instances.

use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, MaterialId, Region};
use glam::I64Vec3;
use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Edit, World};
use crate::command::Command;
use crate::entity::{Entity, Model, Stamp};
use crate::error::{Error, Result};
use crate::id::{InstanceId, LayerId};
use crate::instance::{Figure, Figures, Instance};
use crate::palette::{Material, RoleDef};
use crate::place::{Orientation, Transform};
use crate::storage::lazy::or_log;
use crate::storage::trees::{edited, is_same};

/// A model with a longer side than this is stamped node by node. Chunks are quicker for many small ones,
/// which share them and are written in parallel, but they cost a large solid one its volume.
const MAX_CHUNKED_SIDE: i64 = 256;

/// How [`Edit::place`] puts an entity in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "PlacementMode")]
pub enum Placing {
    /// Its voxels are written, and are then like any others.
    Stamp,
    /// It is drawn by reference, and can be moved and removed.
    Instance,
}

impl Edit<'_> {
    /// Gives `roles` a run of slots, as [`Palette::allocate`](crate::Palette::allocate) does.
    pub fn allocate(&mut self, key: &str, roles: &[RoleDef]) -> Result<MaterialId> {
        self.allocate_from(MaterialId::AIR, key, roles)
    }

    /// The same, but leaves the slots below `first` to the caller.
    pub fn allocate_from(
        &mut self,
        first: MaterialId,
        key: &str,
        roles: &[RoleDef],
    ) -> Result<MaterialId> {
        let base =
            self.change_catalog(|catalog| catalog.palette.allocate_from(first, key, roles))?;
        self.keep_range(key, base, roles.len()).map(|()| base)
    }

    /// Gives an entity's roles the run of slots that its kind shares.
    pub fn allocate_for(&mut self, entity: &Entity) -> Result<MaterialId> {
        self.allocate(&entity.kind, entity.model.roles())
    }

    /// Gives a material another look. No voxel changes, and nothing is uploaded but the palette.
    ///
    /// To find a role's material, see [`Palette::slot_of`](crate::Palette::slot_of). Ground cannot
    /// become water or glass this way, nor they ground: for that there is [`Edit::replace`].
    pub fn restyle(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.perform(&Command::Restyle { id, material })
    }

    /// Rewrites every stored voxel of one material, which is not air, as another: in every layer.
    pub fn replace(&mut self, from: MaterialId, to: MaterialId) -> Result<()> {
        self.replace_in(None, from, to)
    }

    /// The same in one layer, or with `None` in all.
    pub(super) fn replace_in(
        &mut self,
        layer: Option<LayerId>,
        from: MaterialId,
        to: MaterialId,
    ) -> Result<()> {
        self.palette().get(from).ok_or(Error::UnknownMaterial(from))?;
        layer.map(|id| self.content.tree(id)).transpose()?;
        let old = self.palette().voxel(from)?;
        let new = self.palette().voxel(to)?;
        self.with_layers(|this| {
            let earlier = this.content.clone();
            let mut is_changed = false;
            for (_, tree) in
                this.content.trees.iter_mut().filter(|(id, _)| layer.is_none_or(|it| it == **id))
            {
                let replaced = this.transaction.with_store(|store| {
                    edited(store, tree, |edit| {
                        edit.remap(|voxel| if voxel == old { new } else { voxel })
                    })
                })?;
                is_changed = is_changed || !is_same(tree, &replaced)?;
                *tree = replaced;
            }
            this.content.drop_stale_data(&earlier)?;
            let command = Command::Replace { from, to };
            let command = layer
                .into_iter()
                .fold(command, |it, layer| Command::OnLayer { layer, command: it.into() });
            this.commands.extend((is_changed && this.state.is_observed()).then_some(command));
            Ok(())
        })
    }

    /// Writes a model, and gives the tight box that it touched. It costs the model, not the world.
    /// Roles that are blocks keep their stances: [`Edit::place`] turns those too.
    ///
    /// ```
    /// use budwood_octree::Shape;
    /// use budwood_world::{Color, Material, Model, Orientation, Role, RoleDef, Stamp, World};
    ///
    /// let roles = [RoleDef::new("stone", "Stone", Material::new(Color::from_srgb([150; 3])))];
    /// let wall = Model::sketch(&roles, |sketch| (0..9).try_for_each(|x| sketch.set([x, 0, 0], Role(1))))?;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// let base = edit.allocate("wall", wall.roles())?;
    /// let stamp = Stamp::new(&wall, [5, 0, 5]).with_base(base.get()).turned(Orientation::new(1)?);
    /// assert_eq!(edit.stamp(&stamp)?.map(|touched| touched.max().to_array()), Some([6, 1, 14]));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn stamp(&mut self, stamp: &Stamp<'_>) -> Result<Option<Region>> {
        self.stamp_all(std::slice::from_ref(stamp))
    }

    /// Writes many models, in order and in parallel, which is several times faster than one by one.
    pub fn stamp_all(&mut self, stamps: &[Stamp<'_>]) -> Result<Option<Region>> {
        for stamp in stamps {
            self.palette().materials_from(stamp.checked_base()?, stamp.model().roles().len())?;
        }
        let id = |number| MaterialId::new(number).unwrap_or_default();
        self.change(None, |this| this.write_stamps(stamps, id))
    }

    /// Puts copies of an entity with their anchors at `sites`, and sees to their materials: those that
    /// the world has already are reused. For instances it keeps the entity too, as `id~2` or so if
    /// another has its id.
    pub fn place(
        &mut self,
        entity: &Entity,
        sites: &[(I64Vec3, Orientation)],
        placing: Placing,
    ) -> Result<()> {
        if sites.is_empty() {
            return Ok(());
        }
        let roles = entity.model.roles().iter();
        let materials: Vec<_> = roles.map(|role| role.material).collect();
        self.with_reclaimable_assets(|this| {
            if placing == Placing::Stamp {
                return this.stamp_copies(&entity.model, sites, |_| None);
            }
            let catalog = &mut this.content.catalog;
            let base = catalog.palette.add_run(&materials)?;
            let name = catalog.adopt(entity)?;
            sites.iter().try_for_each(|&(at, turn)| {
                let instance = Instance::new(&name, Transform::of_stamp(at, turn), base);
                catalog.perform(&Command::Instance { id: catalog.new_id(&instance)?, instance })
            })
        })
    }

    /// Keeps an entity in the world, for instances to draw. Fails if another has its id.
    ///
    /// Like a material, it stays if the step is undone, until it is [given back](World::reclaim).
    pub fn add_entity(&mut self, entity: Entity) -> Result<()> {
        self.perform(&Command::Entity(Arc::new(entity)))
    }

    /// Removes an entity, if it is there. Fails while an instance or a site shows it.
    pub fn remove_entity(&mut self, id: &str) -> Result<()> {
        self.perform(&Command::RemoveEntity { id: id.into() })
    }

    /// Adds an instance of one of the world's entities. The materials from its base on must be
    /// defined, and be ground just where the entity's roles are.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        instance.transform.validate()?;
        let id = self.content.catalog.new_id(&instance)?;
        self.set_instance(id, instance).map(|()| id)
    }

    /// Adds or replaces the instance with this id. That ends any live pose that it had.
    pub fn set_instance(&mut self, id: InstanceId, instance: Instance) -> Result<()> {
        self.perform(&Command::Instance { id, instance })
    }

    /// Removes an instance, if it is there.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.perform(&Command::RemoveInstance { id })
    }

    /// Does an operation wholly or not at all, whose caller does not learn the assets that it adds.
    pub(super) fn with_reclaimable_assets(
        &mut self,
        operation: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.change(None, |this| {
            let before = this.content.catalog.clone();
            operation(this).and_then(|()| this.make_reclaimable_since(&before))
        })
    }

    /// Writes each role as the material that `slot_of` gives, or else as one of its look. Blocks turn with
    /// their copy, so each turn of a model that has any gets materials of its own.
    pub(super) fn stamp_copies(
        &mut self,
        model: &Model,
        sites: &[(I64Vec3, Orientation)],
        slot_of: fn(&RoleDef) -> Option<MaterialId>,
    ) -> Result<()> {
        let has_blocks = model.roles().iter().any(|role| role.material.blocks().is_some());
        for alike in sites.chunk_by(|a, b| !has_blocks || a.1 == b.1) {
            let palette = &mut self.content.catalog.palette;
            let add = |role: &RoleDef| {
                let material = palette.current(role.material.turned(alike[0].1));
                let fits =
                    |&id: &MaterialId| palette.get(id).is_some_and(|it| it.can_become(material));
                slot_of(role).filter(fits).map_or_else(|| palette.add(material), Ok)
            };
            let ids = model.roles().iter().map(add).collect::<Result<Vec<_>>>()?;
            let stamps: Vec<_> =
                alike.iter().map(|&(at, turn)| Stamp::new(model, at).turned(turn)).collect();
            self.write_stamps(&stamps, |role| ids[usize::from(role) - 1])?;
        }
        Ok(())
    }

    /// `id` gives the material for the number that a stamp writes.
    fn write_stamps(
        &mut self,
        stamps: &[Stamp<'_>],
        id: impl Fn(u16) -> MaterialId + Sync,
    ) -> Result<Option<Region>> {
        let touched = Mutex::new(None);
        let mut by_chunk = HashMap::<_, Vec<_>>::new();
        let is_large = |stamp: &Stamp<'_>| stamp.model().size().max_element() > MAX_CHUNKED_SIDE;
        for (number, stamp) in stamps.iter().enumerate() {
            stamp.checked_base()?;
            if is_large(stamp) {
                let part = self.write_nodes(stamp, &id)?;
                let mut touched = touched.lock();
                *touched = touched.iter().copied().chain(part).reduce(Region::union);
                continue;
            }
            for corner in stamp.chunks()? {
                by_chunk.entry(corner).or_default().push(stamp);
            }
            // Within one chunk, a later stamp could not take an earlier one's crossings away.
            let is_smooth = stamp.model().snapshot().reader().root().summary()?.has_crossings();
            if !is_smooth && stamps.get(number + 1).is_some_and(|next| !is_large(next)) {
                continue;
            }
            self.write_chunks_quietly(&mut by_chunk.keys().copied(), &|chunk| {
                by_chunk[&chunk.region().min()].iter().try_for_each(|stamp| {
                    let part = stamp.write_chunk(chunk, &id)?;
                    let mut touched = touched.lock();
                    *touched = touched.iter().copied().chain(part).reduce(Region::union);
                    Ok::<_, Error>(())
                })
            })?;
            by_chunk.clear();
        }
        Ok(touched.into_inner())
    }

    fn write_nodes(
        &mut self,
        stamp: &Stamp<'_>,
        id: &dyn Fn(u16) -> MaterialId,
    ) -> Result<Option<Region>> {
        let palette = &self.content.catalog.palette;
        let voxel = |number| palette.voxel(id(number)).unwrap_or_default();
        let tree = self.transaction.with_store(|store| stamp.to_tree(store, voxel))?;
        self.transaction.overlay(&tree, Blend::Solid)?;
        Ok(tree.bounds()?)
    }
}

impl World {
    /// The entity with this id.
    pub fn entity(&self, id: &str) -> Option<&Entity> {
        or_log(self.catalog().entities.get(id)).map(Arc::as_ref)
    }

    /// Every entity, in order of id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.catalog().entities.readable().map(Arc::as_ref)
    }

    /// An instance as it is saved, whatever its live pose.
    pub fn instance(&self, id: InstanceId) -> Option<&Instance> {
        or_log(self.catalog().instance(id))
    }

    /// Every instance, in order of id.
    pub fn instances(&self) -> impl ExactSizeIterator<Item = (InstanceId, &Instance)> {
        self.catalog().instances.readable().map(|(id, instance)| (*id, instance))
    }

    /// Moves an instance in the scene, for as long as no command changes it. It is no edit, is not
    /// saved, and can be done every frame; [`Edit::set_instance`] records a place for good.
    pub fn move_instance(&mut self, id: InstanceId, transform: Transform) -> Result<()> {
        let Figure { model, base, .. } = self.figure(id)?;
        self.figures_mut()?.insert(id, model, transform, base)
    }

    /// In the same way, shows it as another model with the same roles, such as [`Entity::posed`] gives.
    pub fn pose_instance(&mut self, id: InstanceId, model: Model) -> Result<()> {
        let Figure { transform, base, .. } = self.figure(id)?;
        self.palette().require_roles(base, model.roles())?;
        self.figures_mut()?.insert(id, model, transform, base)
    }

    fn figure(&self, id: InstanceId) -> Result<Figure> {
        self.figures()?.get(id).cloned().ok_or(Error::UnknownInstance(id))
    }

    fn figures_mut(&mut self) -> Result<&mut Figures> {
        self.state.figures_mut()
    }
}
