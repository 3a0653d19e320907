//! All of a document but its voxels, and the commands that change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::{MaterialId, Point, Region};
use glam::I64Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::blocksets::swaps_between;
use super::layers::LayerList;
use super::objects::Objects;
use crate::command::Swap;
use crate::command::{Command, from_lines, to_lines};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::instance::Instance;
use crate::name::{changed_keys, free_name, require_name};
use crate::palette::{Palette, Range, run};
use crate::random::mix;
use crate::site::{OCTAHEDRON_KEY, Sites, octahedron_roles};

/// It is cheap to clone. Like materials, entities are only ever added.
#[derive(Clone, Debug)]
pub(crate) struct Catalog {
    pub(crate) palette: Palette,
    pub(crate) entities: Arc<BTreeMap<String, Arc<Entity>>>,
    pub(crate) instances: Arc<BTreeMap<InstanceId, Instance>>,
    pub(crate) sites: Sites,
    pub(crate) layers: LayerList,
    pub(crate) objects: Objects,
    pub(crate) templates: Arc<BTreeMap<String, Arc<Entity>>>,
}

impl Catalog {
    pub(crate) fn of(palette: Palette) -> Self {
        Self {
            palette,
            entities: Arc::default(),
            instances: Arc::default(),
            sites: Sites::default(),
            layers: LayerList::default(),
            objects: Objects::default(),
            templates: Arc::default(),
        }
    }

    /// A catalog with a palette's materials, and not even its ranges.
    pub(crate) fn bare(palette: &Palette) -> Self {
        Self::of(Palette::from_materials(palette.iter().map(|(id, &material)| (id, material))))
    }

    /// Carries out a command that writes no voxel, wholly or not at all.
    pub(crate) fn perform(&mut self, command: &Command) -> Result<()> {
        match command {
            _ if self.holds(command) => {}
            &Command::Material { id, material } => self.palette.define(id, material)?,
            &Command::Restyle { id, material } => self.palette.restyle(id, material)?,
            Command::Allocate { key, base, roles } => {
                self.palette.define_range(key, &Range { base: *base, roles: roles.clone() })?;
            }
            Command::Blockset(set) => self.palette.link(set.name(), Some(set.clone()))?,
            Command::RemoveBlockset { name } => self.palette.link(name, None)?,
            Command::Block { blockset, id, block } => {
                self.palette.change_blockset(blockset, |set| set.set_block(id, block.clone()))?;
            }
            Command::RemoveBlock { blockset, id } => {
                self.palette.change_blockset(blockset, |set| {
                    set.remove_block(id);
                    Ok(())
                })?
            }
            Command::Group { blockset, name, group } => {
                self.palette.change_blockset(blockset, |set| set.set_group(name, *group))?
            }
            Command::Entity(entity) => {
                entity.clips.iter().try_for_each(|clip| clip.validate())?;
                if self.entities.contains_key(&entity.id) {
                    return Err(Error::EntityTaken(entity.id.clone()));
                }
                Arc::make_mut(&mut self.entities).insert(entity.id.clone(), entity.clone());
            }
            Command::Instance { id, instance } => {
                self.validate(*id, instance)?;
                Arc::make_mut(&mut self.instances).insert(*id, instance.clone());
            }
            Command::RemoveInstance { id } => drop(Arc::make_mut(&mut self.instances).remove(id)),
            Command::Site(site) => {
                site.validate()?;
                if !self.palette.ranges().contains_key(OCTAHEDRON_KEY) {
                    self.palette.allocate(OCTAHEDRON_KEY, &octahedron_roles())?;
                }
                self.sites.put(site.clone())?;
            }
            &Command::RemoveSite { id } => self.sites.remove(id),
            Command::Layer { id, layer } => self.layers.put(*id, layer)?,
            &Command::RemoveLayer { id } => self.layers.remove(id)?,
            Command::ObjectLayer { name, layer } => self.objects.put_layer(name, Some(layer))?,
            Command::RemoveObjectLayer { name } => self.objects.put_layer(name, None)?,
            Command::Object { layer, name, object } => {
                self.objects.put(layer, name, Some(object))?
            }
            Command::RemoveObject { layer, name } => self.objects.put(layer, name, None)?,
            Command::Template(entity) => {
                require_name("a template", &entity.id)?;
                Arc::make_mut(&mut self.templates).insert(entity.id.clone(), entity.clone());
            }
            Command::RemoveTemplate { name } => {
                drop(Arc::make_mut(&mut self.templates).remove(name))
            }
            _ => {
                return Err(Error::InvalidCommand(
                    "a command that writes voxels is out of place".into(),
                ));
            }
        }
        Ok(())
    }

    /// Whether all is already as a command would leave it.
    pub(crate) fn holds(&self, command: &Command) -> bool {
        let block_of = |set: &str, id: &str| self.palette.blockset(set)?.block(id);
        match command {
            Command::Blockset(set) => self.palette.blockset(set.name()) == Some(set),
            Command::RemoveBlockset { name } => self.palette.blockset(name).is_none(),
            Command::Block { blockset, id, block } => block_of(blockset, id) == Some(block),
            Command::RemoveBlock { blockset, id } => block_of(blockset, id).is_none(),
            Command::Group { blockset, name, group } => self
                .palette
                .blockset(blockset)
                .is_some_and(|set| set.groups().any(|it| it == (name.as_str(), *group))),
            Command::Material { id, material } | Command::Restyle { id, material } => {
                self.palette.get(*id) == Some(material)
            }
            Command::Allocate { key, base, roles } => self
                .palette
                .ranges()
                .get(key)
                .is_some_and(|range| (&range.base, &range.roles) == (base, roles)),
            Command::Entity(entity) => self.entities.get(&entity.id) == Some(entity),
            Command::Instance { id, instance } => self.instances.get(id) == Some(instance),
            Command::RemoveInstance { id } => !self.instances.contains_key(id),
            Command::Site(site) => self.sites.get(site.id) == Some(site),
            &Command::RemoveSite { id } => self.sites.get(id).is_none(),
            Command::Layer { id, layer } => self.layers.get(*id) == Some(layer),
            &Command::RemoveLayer { id } => self.layers.get(id).is_none(),
            Command::ObjectLayer { name, layer } => self.objects.layers.get(name) == Some(layer),
            Command::RemoveObjectLayer { name } => !self.objects.layers.contains_key(name),
            Command::Object { layer, name, object } => {
                self.objects.get(layer, name) == Some(object)
            }
            Command::RemoveObject { layer, name } => self.objects.get(layer, name).is_none(),
            Command::Template(entity) => self.templates.get(&entity.id) == Some(entity),
            Command::RemoveTemplate { name } => !self.templates.contains_key(name),
            _ => false,
        }
    }

    pub(crate) fn entity(&self, id: &str) -> Result<&Entity> {
        self.entities.get(id).map(Arc::as_ref).ok_or_else(|| Error::UnknownEntity(id.into()))
    }

    /// A free id that follows from the instance, so that peers who add at once choose different ones.
    pub(crate) fn new_id(&self, instance: &Instance) -> InstanceId {
        let line = Command::Instance { id: InstanceId(0), instance: instance.clone() }.to_string();
        let mut number = xxh3_64(line.as_bytes());
        while self.instances.contains_key(&InstanceId(number % InstanceId::LIMIT)) {
            number = mix(number.wrapping_add(1));
        }
        InstanceId(number % InstanceId::LIMIT)
    }

    /// The commands that make an `earlier` catalog into this one, but for what that has more.
    pub(crate) fn commands_since(&self, earlier: &Self) -> Vec<Command> {
        let mut commands = Vec::new();
        if self.palette.revision() != earlier.palette.revision() {
            let added = self.palette.iter().filter(|&(id, _)| earlier.palette.get(id).is_none());
            commands.extend(added.map(|(id, &material)| Command::Material { id, material }));
            let ranges = self.palette.ranges().iter().map(|(key, Range { base, roles })| {
                Command::Allocate { key: key.clone(), base: *base, roles: roles.clone() }
            });
            commands.extend(ranges.filter(|command| !earlier.holds(command)));
        }
        if !Arc::ptr_eq(&self.entities, &earlier.entities) {
            let added = self.entities.iter().filter(|(id, _)| !earlier.entities.contains_key(*id));
            commands.extend(added.map(|(_, entity)| Command::Entity(entity.clone())));
        }
        commands.extend(self.swaps_since(earlier).into_iter().map(|[_, after]| after));
        commands
    }

    /// What undo can take back: all but the adding of materials and entities.
    pub(crate) fn swaps_since(&self, earlier: &Self) -> Vec<Swap> {
        let mut swaps = swaps_between([&earlier.palette, &self.palette]);
        if self.palette.revision() != earlier.palette.revision() {
            for (id, &now) in self.palette.iter() {
                if let Some(&then) = earlier.palette.get(id).filter(|then| **then != now) {
                    swaps.push([then, now].map(|material| Command::Restyle { id, material }));
                }
            }
        }
        let state = |catalog: &Self, id| match catalog.instances.get(&id) {
            Some(instance) => Command::Instance { id, instance: instance.clone() },
            None => Command::RemoveInstance { id },
        };
        swaps.extend(
            self.changed_instances(earlier).map(|id| [state(earlier, id), state(self, id)]),
        );
        let state = |catalog: &Self, id| {
            catalog.sites.get(id).cloned().map_or(Command::RemoveSite { id }, Command::Site)
        };
        let sites = self.sites.changed_since(&earlier.sites);
        swaps.extend(sites.map(|id| [state(earlier, id), state(self, id)]));
        swaps.extend(self.layers.swaps_since(&earlier.layers));
        swaps.extend(self.objects.swaps_since(&earlier.objects));
        let state = |catalog: &Self, name: &String| {
            let template = catalog.templates.get(name).cloned();
            template
                .map_or_else(|| Command::RemoveTemplate { name: name.clone() }, Command::Template)
        };
        let templates = changed_keys(&self.templates, &earlier.templates);
        swaps.extend(templates.map(|name| [state(earlier, name), state(self, name)]));
        swaps
    }

    pub(crate) fn changed_instances<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = InstanceId> {
        changed_keys(&self.instances, &earlier.instances).copied()
    }

    /// All but its materials, as JSON Lines.
    pub(crate) fn to_lines(&self) -> Vec<u8> {
        to_lines(&self.commands_since(&Self::bare(&self.palette)))
    }

    /// Whether [`Catalog::to_lines`] surely gives the same for both.
    pub(crate) fn has_same_lines(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.entities, &other.entities)
            && Arc::ptr_eq(&self.instances, &other.instances)
            && self.sites.is_clone_of(&other.sites)
            && self.layers == other.layers
            && self.objects.is_clone_of(&other.objects)
            && Arc::ptr_eq(&self.templates, &other.templates)
            && Arc::ptr_eq(&self.palette.linked, &other.palette.linked)
            && self.palette.ranges() == other.palette.ranges()
    }

    pub(crate) fn from_lines(palette: Palette, lines: &[u8]) -> Result<Self> {
        let mut catalog = Self::of(palette);
        from_lines(lines)?.iter().try_for_each(|command| catalog.perform(command))?;
        Ok(catalog)
    }

    /// The materials that its ranges and instances use.
    pub(crate) fn materials(&self) -> impl Iterator<Item = MaterialId> {
        let ranges = self.palette.ranges().values().map(|range| (range.base, range.roles.len()));
        let count = |instance: &Instance| {
            self.entity(&instance.entity).map_or(0, |it| it.model.roles().len())
        };
        let runs = ranges
            .chain(self.instances.values().map(move |instance| (instance.base, count(instance))));
        runs.filter_map(|(base, count)| run(base, count).ok()).flatten()
    }

    /// Without the instances and objects that stand outside `region`.
    pub(crate) fn within(&self, region: Region) -> Self {
        let mut part = self.clone();
        Arc::make_mut(&mut part.instances)
            .retain(|_, it| region.contains(it.transform.position.voxel()));
        part.objects.keep_within(region);
        part
    }

    /// Adds all of another's but its layers and sites, moved by `offset`. Whatever is here
    /// already is not added twice, and whatever has a name or a slot that is taken gets another.
    /// Of two blocksets with one name, this one stays.
    pub(crate) fn take_in(&mut self, other: &Self, offset: I64Vec3) -> Result<()> {
        for (name, set) in &other.palette.linked.sets {
            if self.palette.blockset(name).is_none() {
                self.palette.link(name, Some(set.clone()))?;
            }
        }
        let mut bases = BTreeMap::new();
        let mut base_for = |palette: &mut Palette, base: MaterialId, count: usize| {
            if let Some(&known) = bases.get(&(base, count)) {
                return Ok(known);
            }
            let own = palette.take_in_run(base, &other.palette.materials_from(base, count)?)?;
            Ok::<_, Error>(*bases.entry((base, count)).or_insert(own))
        };
        for (key, Range { base, roles }) in other.palette.ranges() {
            if !self.palette.ranges().contains_key(key) {
                let base = base_for(&mut self.palette, *base, roles.len())?;
                self.palette.define_range(key, &Range { base, roles: roles.clone() })?;
            }
        }
        let mut names = BTreeMap::new();
        for (id, entity) in other.entities.iter() {
            names.insert(id, self.adopt(Entity::clone(entity))?);
        }
        for (&id, instance) in other.instances.iter() {
            let (roles, mut own) =
                (other.entity(&instance.entity)?.model.roles().len(), instance.clone());
            let foot = own.transform.position;
            own.transform.position =
                Point::new(foot.voxel().saturating_add(offset), foot.fraction());
            own.base = base_for(&mut self.palette, own.base, roles)?;
            own.entity.clone_from(&names[&instance.entity]);
            let is_free = self.instances.get(&id).is_none_or(|known| *known == own);
            let id = if is_free { id } else { self.new_id(&own) };
            self.perform(&Command::Instance { id, instance: own })?;
        }
        for (name, template) in other.templates.iter() {
            let named = |id: &str| Entity { id: id.into(), ..Entity::clone(template) };
            let is_free = |id: &str| self.templates.get(id).is_none_or(|it| **it == named(id));
            self.perform(&Command::Template(named(&free_name(name, is_free)).into()))?;
        }
        self.objects.take_in(&other.objects, offset)
    }

    /// Fails unless both have the same sites, as worlds must whose generated voxels are to meet.
    pub(crate) fn require_same_sites(&self, other: &Self) -> Result<()> {
        self.sites
            .changed_since(&other.sites)
            .next()
            .map_or(Ok(()), |id| Err(Error::OtherSites(id)))
    }

    /// Adds an entity under the first of `id`, `id~2`, `id~3` and so on that is free or is that entity.
    pub(crate) fn adopt(&mut self, entity: Entity) -> Result<String> {
        let named = |id: &str| Entity { id: id.into(), ..entity.clone() };
        let id =
            free_name(&entity.id, |id| self.entities.get(id).is_none_or(|it| **it == named(id)));
        self.perform(&Command::Entity(named(&id).into()))?;
        Ok(id)
    }

    fn validate(&self, id: InstanceId, instance: &Instance) -> Result<()> {
        if id.0 >= InstanceId::LIMIT {
            return Err(Error::InvalidInstance(format!("its id is {id}, but must be below 2^53")));
        }
        instance.transform.validate()?;
        self.palette.require_roles(instance.base, self.entity(&instance.entity)?.model.roles())
    }
}
