//! Another world's instances, sites, objects, templates and units, as this one is to have them.

use budwood_octree::Point;
use glam::I64Vec3;
use hashbrown::HashMap;

use crate::command::{Command, Swap};
use crate::document::{Asset, Catalog};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::item::name::{Occupant, find_place};
use crate::palette::{PaletteRelation, Remapping, RoleDef, UnionExtras};
use crate::site::{Cell, Lattice, model_key};

/// From another world's ids, names and coordinates to this one's.
pub(super) struct Renumbering {
    materials: Remapping,
    /// The id here of each of the other's entities, and its number of roles.
    entities: HashMap<String, (String, usize)>,
    offset: I64Vec3,
    /// Whether a material that did not come along has the same id in both worlds.
    is_same_world: bool,
}

impl Renumbering {
    /// Takes in the other's entities, materials and ranges, which `swaps` may refer to. Its blocksets have
    /// been united already, which began the remapping of `materials`.
    pub(super) fn new(
        own: &mut Catalog,
        other: &Catalog,
        mut materials: Remapping,
        swaps: &[Swap],
        relation: PaletteRelation<'_>,
    ) -> Result<Self> {
        let is_same_world = matches!(relation, PaletteRelation::Difference { .. });
        let mut needs = UnionExtras::default();
        let mut entities = HashMap::new();
        for entity in other.entities.iter() {
            let entity = entity?;
            let id = own.adopt(&entity.with_roles(|role| materials.role(role)))?;
            needs.keys.insert(model_key(&entity.id), model_key(&id));
            entities.insert(entity.id.clone(), (id, entity.model.roles().len()));
        }
        for [_, after] in swaps {
            if let Command::Instance { instance, .. } = after {
                needs
                    .runs
                    .insert((instance.base, other.entity(&instance.entity)?.model.roles().len()));
            }
        }
        materials.complete(&mut own.palette, &other.palette, &needs, relation)?;
        // They are the other author's, even if an undone step has left them here already.
        let ranges =
            other.palette.ranges().iter().map(|range| range.map(|it| Asset::Range(it.key.clone())));
        let adopted = entities.values().map(|(id, _)| Asset::Entity(id.clone()));
        for asset in ranges.chain(materials.places().map(Asset::from).chain(adopted).map(Ok)) {
            own.set_reclaimable(asset?, false)?;
        }
        Ok(Self { materials, entities, offset: I64Vec3::ZERO, is_same_world })
    }

    /// Has the items of `other` arrive `offset` voxels from where they were.
    pub(super) fn moved(self, other: &Catalog, offset: I64Vec3) -> Result<Self> {
        let is_lost = offset != I64Vec3::ZERO && !Lattice::is_registered();
        match other.sites.iter().next() {
            Some(site) if is_lost => {
                Err(site.invalid("it cannot be moved, since this program registers no lattice"))
            }
            _ => Ok(Self { offset, ..self }),
        }
    }

    pub(super) fn materials(&self) -> &Remapping {
        &self.materials
    }

    /// Makes one of the other's swaps, and leaves this world's own items as they are. Those of the
    /// palette, the layers and the data are not made here.
    pub(super) fn repeat(&self, own: &mut Catalog, swap: &Swap) -> Result<()> {
        let [before, mut after] = swap.clone().map(|command| self.translated(command));
        match &mut after {
            // A world has one frame, one map and one metre, which only the world that set them changes.
            Command::Units(_) | Command::Map(_) | Command::Metre(_) if own.holds(&before)? => {
                own.perform(&after)
            }
            Command::ObjectLayer { name, layer } => {
                if let Some(known) = own.object_layer(name)?.filter(|_| before.is_removal()) {
                    layer.is_visible = known.is_visible;
                    layer.properties.extend(known.properties.clone());
                }
                own.perform(&after)
            }
            // It stays while this world has a use of its own for it.
            Command::RemoveEntity { .. } if own.holds(&before)? => match own.perform(&after) {
                Err(Error::EntityInUse { .. }) => Ok(()),
                result => result,
            },
            Command::RemoveObjectLayer { name } if own.objects_in(name).next().is_none() => {
                own.perform(&after)
            }
            Command::Object { layer, .. } if own.object_layer(layer)?.is_none() => {
                own.perform(&Command::ObjectLayer {
                    name: layer.clone(),
                    layer: Default::default(),
                })?;
                repeat_under_alias(own, [before, after])
            }
            _ => repeat_under_alias(own, [before, after]),
        }
    }

    fn translated(&self, mut command: Command) -> Command {
        let moved =
            |point: Point| Point::new(point.voxel().saturating_add(self.offset), point.fraction());
        match &mut command {
            Command::Instance { instance, .. } => {
                instance.transform.position = moved(instance.transform.position);
                if let Some((id, roles)) = self.entities.get(&instance.entity) {
                    instance.entity.clone_from(id);
                    instance.base = self.materials.base(instance.base, *roles);
                }
            }
            Command::Site(site) => {
                site.cell = Cell::of(site.cell.center().saturating_add(self.offset));
                if let Some((id, _)) = site.model.as_ref().and_then(|name| self.entities.get(name))
                {
                    site.model = Some(id.clone());
                }
            }
            Command::Object { object, .. } => object.position = moved(object.position),
            Command::Template(template) => *template = self.template(template).into(),
            Command::Units(units) => *units = units.map(|units| units.moved(self.offset)),
            Command::Map(Some(frame)) => *frame = frame.moved(self.offset),
            _ => {}
        }
        command
    }

    fn template(&self, template: &Entity) -> Entity {
        template.with_roles(|role| {
            let role = self.materials.role(role);
            match role.slot().map(|slot| (slot, self.materials.id(slot))) {
                Some((slot, Some(own))) if own != slot => RoleDef::of_slot(own, role.material),
                Some((_, None)) if !self.is_same_world => role.without_slot(),
                _ => role,
            }
        })
    }
}

/// Makes a swap under the name at which this world has its item. If it has none, since the item is new or
/// since this world has changed it too, the other's is added beside whatever is here.
fn repeat_under_alias(own: &mut Catalog, [before, after]: Swap) -> Result<()> {
    if after.aliased(0).is_none() {
        return Ok(());
    } else if before == after {
        return own.perform(&after);
    }
    let occupant = |command: &Command, steps| {
        let Some((command, removal)) =
            command.aliased(steps).and_then(|it| Some((it.clone(), it.removal()?)))
        else {
            return Ok(Occupant::Nobody);
        };
        let is_itself = own.still_holds(&command)?;
        Ok(Occupant::of((!own.holds(&removal)?).then_some(is_itself), |is_itself| is_itself))
    };
    let mut place = None;
    if !before.is_removal() {
        let steps = find_place(|steps| occupant(&before, steps))?;
        place = (occupant(&before, steps)? == Occupant::Itself).then_some(steps);
    }
    if place.is_none() && !after.is_removal() {
        let steps = find_place(|steps| occupant(&after, steps))?;
        place = (occupant(&after, steps)? == Occupant::Nobody).then_some(steps);
    }
    place.and_then(|steps| after.aliased(steps)).map_or(Ok(()), |command| own.perform(&command))
}
