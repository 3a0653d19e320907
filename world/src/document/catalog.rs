//! All of a document but its voxels, and the commands that change it.

use std::collections::BTreeSet;
use std::sync::Arc;

use budwood_octree::{MaterialId, Region};

use super::asset::Asset;
use super::data::{data_key, validate_datum};
use super::layers::LayerList;
use super::rows::ObjectRow;
use super::ticket::Ticket;
use crate::command::{Claim, Command};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::instance::Instance;
use crate::item::name::{Occupant, find_name, require_name};
use crate::item::{Datum, MapFrame, SourceUnits};
use crate::item::{Object, ObjectLayer};
use crate::noise::random::mix;
use crate::palette::{Palette, Range, RoleDef, run};
use crate::site::{DEFAULT_ANCHOR_KEY, DefaultAnchor, Sites, model_key};
use crate::storage::table::{Row, Table, nested_key, number_key};

/// All of a document but its voxels. Its revisions are cheap clones that share all that did not change between them.
///
/// Whatever compares or saves catalogs names every field, so that a new one does not compile until it
/// travels.
#[derive(Clone, Debug)]
pub(crate) struct Catalog {
    pub(crate) palette: Palette,
    pub(crate) entities: Table<Arc<Entity>>,
    pub(crate) instances: Table<(InstanceId, Instance)>,
    pub(crate) sites: Sites,
    pub(crate) layers: LayerList,
    pub(crate) object_layers: Table<(String, ObjectLayer)>,
    pub(crate) objects: Table<ObjectRow>,
    pub(crate) templates: Table<Arc<Entity>>,
    pub(crate) data: Table<Datum>,
    pub(crate) units: Option<SourceUnits>,
    pub(crate) map: Option<MapFrame>,
    /// How many voxels make a metre, if the world has been told.
    pub(crate) metre: Option<f64>,
    /// The assets that are given back once nothing uses them. Like the history it stays with the file.
    ///
    /// An entity that was removed is here too, as a tombstone. See [`Catalog::has_tombstone`].
    pub(crate) reclaimable: Table<Asset>,
    /// How many of those were in use when that was last worked out.
    pub(crate) retained: usize,
    /// Where the materials that peers have claimed were put.
    pub(crate) tickets: Table<Ticket>,
}

impl Catalog {
    pub(crate) fn of(palette: Palette) -> Self {
        Self {
            palette,
            entities: Table::default(),
            instances: Table::default(),
            sites: Sites::default(),
            layers: LayerList::default(),
            object_layers: Table::default(),
            objects: Table::default(),
            templates: Table::default(),
            data: Table::default(),
            units: None,
            map: None,
            metre: None,
            reclaimable: Table::default(),
            retained: 0,
            tickets: Table::default(),
        }
    }

    /// A catalog with not even a material.
    pub(crate) fn empty() -> Self {
        Self::of(Palette::from_materials([]))
    }

    /// Carries out a command that writes no voxel, wholly or not at all.
    pub(crate) fn perform(&mut self, command: &Command) -> Result<()> {
        if self.holds(command)? {
            return Ok(());
        }
        let palette = &mut self.palette;
        match command.clone() {
            Command::Material { id, material } => palette.define(id, material),
            Command::Restyle { id, material } => palette.restyle(id, material),
            Command::Allocate { key, base, roles } => {
                palette.define_range(&Range { key, base, roles })
            }
            Command::Blockset(set) => palette.link(set.name(), Some(set.clone())),
            Command::RemoveBlockset { name } => palette.link(&name, None),
            Command::Block { blockset, id, block } => {
                palette.put_block(&blockset, &id, Some(&block))
            }
            Command::RemoveBlock { blockset, id } => palette.put_block(&blockset, &id, None),
            Command::Group { blockset, name, group } => {
                palette.put_group(&blockset, &name, Some(group))
            }
            Command::RemoveGroup { blockset, name } => palette.put_group(&blockset, &name, None),
            Command::Entity(entity) => {
                entity.clips.iter().try_for_each(|clip| clip.validate())?;
                if self.entities.get(&entity.id)?.is_some() {
                    return Err(Error::EntityTaken(entity.id.clone()));
                }
                self.reclaimable.remove(Asset::Entity(entity.id.clone()).key())?;
                self.entities.insert(entity)
            }
            Command::RemoveEntity { id } => self.remove_entity(id),
            Command::Data { at, key, value } => {
                let datum = Datum { at, key, value };
                validate_datum(&datum)?;
                self.data.insert(datum)
            }
            Command::RemoveData { at, key } => self.data.remove(data_key(at, &key)),
            Command::Instance { id, instance } => {
                self.validate_instance(id, &instance)?;
                self.instances.insert((id, instance))
            }
            Command::RemoveInstance { id } => self.instances.remove(number_key(id.0)),
            Command::Site(site) => {
                site.validate()?;
                DefaultAnchor::allocate(palette)?;
                self.sites.put(site)
            }
            Command::RemoveSite { id } => {
                self.sites.remove(id);
                Ok(())
            }
            Command::Layer { id, layer } => self.layers.put(id, &layer),
            Command::RemoveLayer { id } => self.layers.remove(id),
            Command::ObjectLayer { name, layer } => {
                require_name("an object layer", &name)?;
                self.object_layers.insert((name, layer))
            }
            Command::RemoveObjectLayer { name } => self.remove_object_layer(&name),
            Command::Object { layer, name, object } => {
                let row = ObjectRow { layer, name, object };
                self.validate_object(&row)?;
                self.objects.insert(row)
            }
            Command::RemoveObject { layer, name } => self.objects.remove(nested_key(&layer, &name)),
            Command::Template(entity) => {
                require_name("a template", &entity.id)?;
                self.templates.insert(entity)
            }
            Command::RemoveTemplate { name } => self.templates.remove(name),
            Command::Units(units) => {
                self.units = units;
                Ok(())
            }
            Command::Map(frame) => {
                self.map = frame;
                Ok(())
            }
            Command::Metre(voxels) => self.set_metre(voxels),
            _ => Err(Error::InvalidCommand("a command that writes voxels is out of place".into())),
        }
    }

    /// Whether all is already as a command would leave it.
    pub(crate) fn holds(&self, command: &Command) -> Result<bool> {
        let set_of = |name: &str| self.palette.sets().map(|sets| sets.get(name));
        let block_of = |set, id| set_of(set).map(|set| set?.block(id));
        let group_of = |set, name| set_of(set).map(|set| set?.group(name));
        Ok(match command {
            Command::Blockset(set) => set_of(set.name())? == Some(set),
            Command::RemoveBlockset { name } => set_of(name)?.is_none(),
            Command::Block { blockset, id, block } => block_of(blockset, id)? == Some(block),
            Command::RemoveBlock { blockset, id } => block_of(blockset, id)?.is_none(),
            Command::Group { blockset, name, group } => group_of(blockset, name)? == Some(*group),
            Command::RemoveGroup { blockset, name } => group_of(blockset, name)?.is_none(),
            Command::Material { id, material } | Command::Restyle { id, material } => {
                self.palette.get(*id) == Some(material)
            }
            Command::Allocate { key, base, roles } => {
                let range = self.palette.ranges().get(key)?;
                range.is_some_and(|range| (&range.base, &range.roles) == (base, roles))
            }
            Command::Entity(entity) => self.entities.get(&entity.id)? == Some(entity),
            Command::RemoveEntity { id } => self.entities.get(id)?.is_none(),
            Command::Data { at, key, value } => {
                self.data.get(data_key(*at, key))?.is_some_and(|it| it.value == *value)
            }
            Command::RemoveData { at, key } => self.data.get(data_key(*at, key))?.is_none(),
            Command::Instance { id, instance } => self.instance(*id)? == Some(instance),
            Command::RemoveInstance { id } => self.instance(*id)?.is_none(),
            Command::Site(site) => self.sites.get(site.id) == Some(site),
            &Command::RemoveSite { id } => self.sites.get(id).is_none(),
            Command::Layer { id, layer } => self.layers.get(*id) == Some(layer),
            &Command::RemoveLayer { id } => self.layers.get(id).is_none(),
            Command::ObjectLayer { name, layer } => self.object_layer(name)? == Some(layer),
            Command::RemoveObjectLayer { name } => self.object_layer(name)?.is_none(),
            Command::Object { layer, name, object } => self.object(layer, name)? == Some(object),
            Command::RemoveObject { layer, name } => self.object(layer, name)?.is_none(),
            Command::Template(entity) => self.templates.get(&entity.id)? == Some(entity),
            Command::RemoveTemplate { name } => self.templates.get(name)?.is_none(),
            Command::Units(units) => self.units == *units,
            Command::Map(frame) => self.map == *frame,
            Command::Metre(voxels) => self.metre == *voxels,
            _ => false,
        })
    }

    pub(crate) fn set_metre(&mut self, voxels: Option<f64>) -> Result<()> {
        if let Some(voxels) = voxels.filter(|voxels| !(0.5..=16.0).contains(voxels)) {
            let problem = format!("a metre is {voxels} voxels, but must be from 0.5 to 16");
            return Err(Error::InvalidCommand(problem));
        }
        self.metre = voxels;
        Ok(())
    }

    /// Like [`Catalog::holds`], but an instance or a template may have equal materials under other ids.
    pub(crate) fn still_holds(&self, command: &Command) -> Result<bool> {
        match command {
            Command::Instance { id, instance } => {
                let Some(own) = self.instance(*id)? else { return Ok(false) };
                let looks =
                    |it| self.slots_of(it).map(|slots| slots.map(|id| self.palette.get(id)));
                let is_alike =
                    (&own.entity, own.transform) == (&instance.entity, instance.transform);
                Ok(is_alike && looks(own)?.eq(looks(instance)?))
            }
            Command::Template(template) => {
                let looks = |it: &Entity| it.with_roles(|role| RoleDef::new("", "", role.material));
                Ok(self
                    .templates
                    .get(&template.id)?
                    .is_some_and(|own| looks(own) == looks(template)))
            }
            _ => self.holds(command),
        }
    }

    pub(crate) fn entity(&self, id: &str) -> Result<&Arc<Entity>> {
        self.entities.get(id)?.ok_or_else(|| Error::UnknownEntity(id.into()))
    }

    pub(crate) fn instance(&self, id: InstanceId) -> Result<Option<&Instance>> {
        Ok(self.instances.get(number_key(id.0))?.map(|(_, instance)| instance))
    }

    pub(crate) fn object_layer(&self, name: &str) -> Result<Option<&ObjectLayer>> {
        Ok(self.object_layers.get(name)?.map(|(_, layer)| layer))
    }

    pub(crate) fn object(&self, layer: &str, name: &str) -> Result<Option<&Object>> {
        Ok(self.objects.get(nested_key(layer, name))?.map(|row| &row.object))
    }

    /// The objects of one layer, in order of name.
    pub(crate) fn objects_in(
        &self,
        layer: &str,
    ) -> impl Iterator<Item = Result<&ObjectRow>> + use<'_> {
        self.objects.starting_with(nested_key(layer, ""))
    }

    /// Whether the catalog has an asset.
    pub(crate) fn has(&self, asset: &Asset) -> Result<bool> {
        Ok(match asset {
            Asset::Material(id) => self.palette.get(MaterialId::new(*id)?).is_some(),
            Asset::Range(key) => self.palette.ranges().get(key)?.is_some(),
            Asset::Entity(id) => self.entities.get(id)?.is_some(),
        })
    }

    /// Lets an asset be given back once nothing uses it, or keeps it for good.
    pub(crate) fn set_reclaimable(&mut self, asset: Asset, is_reclaimable: bool) -> Result<()> {
        if matches!(&asset, Asset::Entity(id) if self.has_tombstone(id)?) {
            Ok(())
        } else if is_reclaimable && self.has(&asset)? {
            self.reclaimable.insert(asset)
        } else {
            self.reclaimable.remove(asset.key())
        }
    }

    pub(crate) fn is_reclaimable(&self, asset: &Asset) -> Result<bool> {
        Ok(self.reclaimable.get(asset.key())?.is_some())
    }

    /// Whether an entity of this id was removed by a step that may yet be undone. Another that takes
    /// the id is then added by a swap, so that undo makes room for the first again.
    pub(super) fn has_tombstone(&self, id: &str) -> Result<bool> {
        Ok(self.entities.get(id)?.is_none() && self.is_reclaimable(&Asset::Entity(id.into()))?)
    }

    /// Takes an entity away, whatever shows it.
    pub(super) fn bury_entity(&mut self, id: String) -> Result<()> {
        self.entities.remove(&id)?;
        self.reclaimable.insert(Asset::Entity(id))
    }

    /// Gives back an asset, which nothing may use.
    pub(crate) fn release(&mut self, asset: &Asset) -> Result<()> {
        match asset {
            Asset::Material(id) => self.palette.release(MaterialId::new(*id)?)?,
            Asset::Range(key) => self.palette.release_range(key)?,
            Asset::Entity(id) => self.entities.remove(id)?,
        }
        self.reclaimable.remove(asset.key())
    }

    /// A free id that follows from the instance, so that peers who add at once choose different ones.
    pub(crate) fn new_id(&self, instance: &Instance) -> Result<InstanceId> {
        let mut number = instance.fingerprint();
        while self.instance(InstanceId(number % InstanceId::LIMIT))?.is_some() {
            // With the count in it, equal instances do not all try the same ids in turn.
            number = mix(number.wrapping_add(self.instances.len() as u64));
        }
        Ok(InstanceId(number % InstanceId::LIMIT))
    }

    /// The slots that an instance of one of its entities shows.
    pub(crate) fn slots_of(
        &self,
        instance: &Instance,
    ) -> Result<impl Iterator<Item = MaterialId> + use<>> {
        run(instance.base, self.entity(&instance.entity)?.model.roles().len())
    }

    /// The base and the length of the run of slots that a command gives to a key, or has an instance show.
    pub(crate) fn run_of(&self, command: &Command) -> Result<Option<(MaterialId, usize)>> {
        Ok(match command {
            Command::Allocate { base, roles, .. } => Some((*base, roles.len())),
            Command::Instance { instance, .. } => self
                .entities
                .get(&instance.entity)?
                .map(|it| (instance.base, it.model.roles().len())),
            _ => None,
        })
    }

    /// The slot that a claim's ticket has been given, unless that now holds another kind of material.
    pub(crate) fn redeem(&self, claim: &Claim) -> Result<Option<MaterialId>> {
        let Some(number) = claim.ticket else { return Ok(None) };
        let slot = self.tickets.get(number_key(number))?.map(|ticket| ticket.slot);
        Ok(slot.filter(|&id| self.palette.get(id).is_some_and(|it| it.can_become(claim.material))))
    }

    /// The assets that the item of a command uses. Some may be missing.
    pub(crate) fn assets_of(&self, command: &Command) -> Result<Vec<Asset>> {
        let mut assets = Vec::new();
        match command {
            &Command::Restyle { id, .. } => assets.push(id.into()),
            Command::RemoveEntity { id } => assets.push(Asset::Entity(id.clone())),
            // A rollback may have withdrawn the entity of a step.
            Command::Instance { instance, .. }
                if self.entities.get(&instance.entity)?.is_some() =>
            {
                assets.push(Asset::Entity(instance.entity.clone()));
                assets.extend(self.slots_of(instance)?.map(Asset::from));
            }
            Command::Site(site) => {
                assets.push(Asset::Range(DEFAULT_ANCHOR_KEY.into()));
                assets.extend(site.model.iter().map(|name| Asset::Range(model_key(name))));
                assets.extend(site.model.clone().map(Asset::Entity));
            }
            Command::Template(entity) => {
                assets
                    .extend(entity.model.roles().iter().filter_map(RoleDef::slot).map(Asset::from));
            }
            _ => {}
        }
        Ok(assets)
    }

    /// The slots that any instance or template shows.
    pub(crate) fn shown_slots(&self) -> Result<BTreeSet<MaterialId>> {
        let mut seen = BTreeSet::new();
        let mut slots = BTreeSet::new();
        for template in self.templates.iter() {
            slots.extend(template?.model.roles().iter().filter_map(RoleDef::slot));
        }
        for row in self.instances.iter() {
            let (_, instance) = row?;
            if seen.insert((instance.base, &instance.entity)) {
                slots.extend(self.slots_of(instance)?);
            }
        }
        Ok(slots)
    }

    /// Without the instances, objects and data that lie outside `region`.
    pub(crate) fn within(&self, region: Region) -> Result<Self> {
        if region == Region::ALL {
            return Ok(self.clone());
        }
        let instances =
            self.instances.filtered(|(_, it)| region.contains(it.transform.position.voxel()))?;
        let objects = self.objects.filtered(|row| region.contains(row.object.position.voxel()))?;
        let mut data = Table::default();
        self.data.inside(region).try_for_each(|datum| data.insert(datum?.clone()))?;
        Ok(Self { instances, objects, data, ..self.clone() })
    }

    /// Adds an entity under the first of `id`, `id~2`, `id~3` and so on that is free or is that entity.
    pub(crate) fn adopt(&mut self, entity: &Entity) -> Result<String> {
        let named = |id: &str| Entity { id: id.into(), ..entity.clone() };
        let id = find_name(&entity.id, |id| {
            Ok(Occupant::of(self.entities.get(id)?, |it| **it == named(id)))
        })?;
        self.perform(&Command::Entity(named(&id).into())).map(|()| id)
    }

    /// Reads all that is still in the file, and checks that the parts fit together.
    pub(crate) fn validate(&self) -> Result<()> {
        self.palette.read_blocksets()?;
        self.palette
            .ranges()
            .validate(|range| self.palette.require_roles(range.base, &range.roles))?;
        self.entities
            .validate(|entity| entity.clips.iter().try_for_each(|clip| clip.validate()))?;
        self.instances.validate(|(id, instance)| self.validate_instance(*id, instance))?;
        self.object_layers.validate(|(name, _)| require_name("an object layer", name))?;
        self.objects.validate(|row| self.validate_object(row))?;
        self.templates.validate(|template| require_name("a template", &template.id))?;
        self.data.validate(validate_datum)?;
        self.tickets.validate(|_| Ok(()))?;
        self.reclaimable.validate(|_| Ok(()))
    }

    fn remove_entity(&mut self, id: String) -> Result<()> {
        for row in self.instances.iter() {
            let (instance_id, instance) = row?;
            if instance.entity == id {
                return Err(Error::EntityInUse { id, user: format!("instance {instance_id}") });
            }
        }
        if let Some(site) = self.sites.iter().find(|site| site.model.as_ref() == Some(&id)) {
            return Err(Error::EntityInUse { id, user: format!("site {}", site.id) });
        }
        self.bury_entity(id)
    }

    fn remove_object_layer(&mut self, name: &str) -> Result<()> {
        let mut objects = self.objects.clone();
        self.objects_in(name).try_for_each(|row| objects.remove(row?.key()))?;
        self.object_layers.remove(name)?;
        self.objects = objects;
        Ok(())
    }

    fn validate_instance(&self, id: InstanceId, instance: &Instance) -> Result<()> {
        if id.0 >= InstanceId::LIMIT {
            return Err(Error::InvalidInstance(format!("its id is {id}, but must be below 2^53")));
        }
        instance.transform.validate()?;
        self.palette.require_roles(instance.base, self.entity(&instance.entity)?.model.roles())
    }

    fn validate_object(&self, ObjectRow { layer, name, object }: &ObjectRow) -> Result<()> {
        require_name("an object", name)?;
        object.validate()?;
        let missing = || Error::InvalidObject(format!("there is no object layer {layer:?}"));
        self.object_layer(layer)?.map(drop).ok_or_else(missing)
    }
}
