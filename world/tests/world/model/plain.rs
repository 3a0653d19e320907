//! A document as plain maps, and what each command does to one.

use std::collections::BTreeMap;

use budwood_octree::{Region, Voxel};
use budwood_world::{
    Block, Command, Entity, Instance, Layer, Material, MaterialGroup, Object, ObjectLayer, Site,
    SourceUnits, Stroke, World,
};
use glam::I64Vec3;

use crate::{id, places};

type Voxels = BTreeMap<[i64; 3], u16>;

/// Commands write near the middle of this box, which is at the surface of the terrain.
pub(super) fn area() -> Region {
    Region::new([-14; 3], [18; 3]).unwrap()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plain {
    /// The voxels of each are those that differ from the generator's in the base, and from air elsewhere.
    pub(super) layers: BTreeMap<u64, (Layer, Voxels)>,
    pub(super) materials: BTreeMap<u16, Material>,
    pub(super) ranges: BTreeMap<String, u16>,
    pub(super) blocksets: BTreeMap<String, PlainSet>,
    pub(super) entities: BTreeMap<String, Entity>,
    pub(super) instances: BTreeMap<u64, Instance>,
    pub(super) sites: BTreeMap<u64, Site>,
    pub(super) object_layers: BTreeMap<String, (ObjectLayer, BTreeMap<String, Object>)>,
    /// The material of each cell, from the pivot.
    pub(super) templates: BTreeMap<String, Voxels>,
    pub(super) data: BTreeMap<([i64; 3], String), String>,
    pub(super) units: Option<SourceUnits>,
    pub(super) map: Option<budwood_world::MapFrame>,
    pub(super) metre: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PlainSet {
    pixels: Vec<[u8; 4]>,
    pub(super) groups: BTreeMap<String, MaterialGroup>,
    pub(super) blocks: BTreeMap<String, Block>,
}

/// What the generator gives in the area.
pub(super) struct Ground(Vec<u16>);

impl Ground {
    pub(super) fn of(pristine: &mut World) -> Self {
        Self(places(area()).map(|at| pristine.get(at).unwrap().get()).collect())
    }

    fn at(&self, layer: u64, at: [i64; 3]) -> u16 {
        let cell = I64Vec3::from(at) - area().min();
        if layer == 0 && area().contains(at) {
            self.0[((cell.x * 32 + cell.y) * 32 + cell.z) as usize]
        } else {
            0
        }
    }
}

impl Plain {
    /// Reads a world through its accessors.
    pub(super) fn of(world: &mut World, ground: &Ground) -> Self {
        // No default is a multiple of 3, and every metre that the model sets is.
        let metre = Some(world.voxels_per_metre()).filter(|it| it % 3.0 == 0.0);
        let map = world.map_frame().cloned();
        let mut plain =
            Self { units: world.source_units().unwrap(), map, metre, ..Self::default() };
        for (id, layer) in world.layers() {
            let mut stored = vec![Voxel::AIR; area().volume() as usize];
            world.layer_voxels(id).unwrap().reader().read(area(), &mut stored).unwrap();
            let stored = places(area())
                .zip(stored)
                .filter_map(|(at, it)| Some((at.to_array(), it.material()?.get())));
            let voxels = stored.filter(|&(at, material)| material != ground.at(id.0, at)).collect();
            plain.layers.insert(id.0, (layer.clone(), voxels));
        }
        plain.materials =
            world.palette().iter().map(|(id, &material)| (id.get(), material)).collect();
        for key in (0..4).map(|number| format!("range {number}")) {
            plain
                .ranges
                .extend(world.palette().slot_of(&key, "role.1").ok().map(|base| (key, base.get())));
        }
        world.palette().blocksets().for_each(|set| plain.link(set));
        plain.entities = world.entities().map(|it| (it.id.clone(), it.clone())).collect();
        plain.instances = world.instances().map(|(id, it)| (id.0, it.clone())).collect();
        plain.sites = world.sites().iter().map(|it| (it.id, it.clone())).collect();
        for (name, layer) in world.object_layers() {
            let objects =
                world.objects(name).map(|(name, it)| (name.to_owned(), it.clone())).collect();
            plain.object_layers.insert(name.into(), (layer.clone(), objects));
        }
        plain.templates = world.templates().map(|it| (it.id.clone(), cells_of(it))).collect();
        for datum in world.data_in(Region::ALL).map(Result::unwrap) {
            plain.data.insert((datum.at.into(), datum.key.clone()), datum.value.to_string());
        }
        plain
    }

    /// The same but for the assets, which undo leaves.
    pub(super) fn without_assets(self) -> Self {
        Self {
            materials: BTreeMap::new(),
            ranges: BTreeMap::new(),
            entities: BTreeMap::new(),
            ..self
        }
    }

    /// What the layers show together.
    pub(super) fn shown(&self, ground: &Ground, at: [i64; 3]) -> u16 {
        let visible = self.bottom_up().into_iter().rev().filter(|id| self.layers[id].0.is_visible);
        visible.map(|id| self.get(ground, id, at)).find(|&material| material != 0).unwrap_or(0)
    }

    /// `world` has carried out the command already, and is asked only for what the manual leaves open.
    pub(super) fn step(&mut self, command: &Command, ground: &Ground, world: &World) {
        let before = self.clone();
        self.apply(command, 0, ground, world);
        let mut moved = Vec::new();
        for ((at, key), value) in &before.data {
            let (layer, old) = before.holder(ground, *at);
            let (_, new) = self.holder(ground, *at);
            let own = |it: &Self, id| it.layers.get(id).map_or(0, |_| it.get(ground, *id, *at));
            let mut ids = before.layers.keys().chain(self.layers.keys());
            let is_written = ids.any(|id| own(&before, id) != own(self, id));
            let is_other = old != new && before.materials.get(&old) != self.materials.get(&new);
            let offset = before.layers[&layer].0.offset;
            let step = self.layers.get(&layer).map_or(I64Vec3::ZERO, |it| it.0.offset - offset);
            if step != I64Vec3::ZERO {
                moved.push((((I64Vec3::from(*at) + step).into(), key.clone()), value.clone()));
            }
            if is_written && is_other || step != I64Vec3::ZERO {
                self.data.remove(&(*at, key.clone()));
            }
        }
        self.data.extend(moved);
    }

    /// The highest layer with a voxel at a place, hidden or not, and that voxel.
    fn holder(&self, ground: &Ground, at: [i64; 3]) -> (u64, u16) {
        let mut voxels = self.bottom_up().into_iter().map(|id| (id, self.get(ground, id, at)));
        voxels.rfind(|&(_, material)| material != 0).unwrap_or((0, 0))
    }

    fn apply(&mut self, command: &Command, layer: u64, ground: &Ground, world: &World) {
        match command.clone() {
            Command::Set { at, material } => self.set(ground, layer, at.into(), material.get()),
            Command::Fill { shape, material } | Command::FillSmooth { shape, material } => {
                let inside = places(area()).filter(|&at| is_inside(&shape, at));
                inside.for_each(|at| self.set(ground, layer, at.into(), material.get()));
            }
            Command::Paint { shape, material } => {
                for at in places(area()).filter(|&at| is_inside(&shape, at)) {
                    if self
                        .materials
                        .get(&self.get(ground, layer, at.into()))
                        .is_some_and(Material::is_ground)
                    {
                        self.set(ground, layer, at.into(), material.get());
                    }
                }
            }
            Command::Build { block, stance, stroke: Stroke::Set(at) } => {
                let material = world.palette().block_material(&block, stance).unwrap();
                let known =
                    self.materials.iter().find(|(_, it)| **it == material).map(|(&id, _)| id);
                let id = known.or((1..).find(|id| !self.materials.contains_key(id))).unwrap();
                self.materials.insert(id, material);
                self.set(ground, layer, at.into(), id);
            }
            Command::Material { id, material } | Command::Restyle { id, material } => {
                _ = self.materials.insert(id.get(), material)
            }
            Command::Replace { from, to } => {
                for (id, (_, voxels)) in self.layers.clone() {
                    let found = voxels.into_iter().filter(|&(_, material)| material == from.get());
                    found.for_each(|(at, _)| self.set(ground, id, at, to.get()));
                }
            }
            Command::Allocate { key, base, roles } => {
                self.materials.extend((base.get()..).zip(roles.iter().map(|role| role.material)));
                self.ranges.insert(key, base.get());
            }
            Command::Blockset(set) => self.link(&set),
            Command::RemoveBlockset { name } => _ = self.blocksets.remove(&name),
            Command::Block { blockset, id, block } => {
                _ = self.set_of(&blockset).blocks.insert(id, block)
            }
            Command::RemoveBlock { blockset, id } => _ = self.set_of(&blockset).blocks.remove(&id),
            Command::Group { blockset, name, group } => {
                _ = self.set_of(&blockset).groups.insert(name, group)
            }
            Command::RemoveGroup { blockset, name } => {
                _ = self.set_of(&blockset).groups.remove(&name)
            }
            Command::Entity(entity) => {
                _ = self.entities.insert(entity.id.clone(), Entity::clone(&entity))
            }
            Command::RemoveEntity { id } => _ = self.entities.remove(&id),
            Command::Data { at, key, value } => {
                self.data.insert((at.into(), key), value.to_string());
            }
            Command::RemoveData { at, key } => _ = self.data.remove(&(at.into(), key)),
            Command::WithMaterials { claims, command } => {
                self.materials.extend(claims.iter().map(|it| (it.id.get(), it.material)));
                self.apply(&command, layer, ground, world);
            }
            Command::Instance { id, instance } => _ = self.instances.insert(id.0, instance),
            Command::RemoveInstance { id } => _ = self.instances.remove(&id.0),
            Command::Site(site) => _ = self.sites.insert(site.id, site),
            Command::RemoveSite { id } => _ = self.sites.remove(&id),
            Command::Layer { id, layer } => {
                let (old, voxels) =
                    self.layers.remove(&id.0).unwrap_or((layer.clone(), Voxels::new()));
                let moved = |(at, material)| {
                    ((I64Vec3::from(at) + layer.offset - old.offset).into(), material)
                };
                self.layers.insert(id.0, (layer.clone(), voxels.into_iter().map(moved).collect()));
            }
            Command::RemoveLayer { id } => _ = self.layers.remove(&id.0),
            Command::CloneLayer { from, name } => {
                let (mut layer, voxels) = self.layers[&from.0].clone();
                layer.order = self.layers.values().map(|(it, _)| it.order).max().unwrap() + 1;
                layer.name.clone_from(&name);
                self.layers.insert(world.layer_named(&name).unwrap().0, (layer, voxels));
            }
            Command::MergeLayer { from, into } => {
                let place = |id| self.bottom_up().iter().position(|&it| it == id);
                let is_upper = place(from.0) > place(into.0);
                for (at, material) in self.layers.remove(&from.0).unwrap().1 {
                    if is_upper || self.get(ground, into.0, at) == 0 {
                        self.set(ground, into.0, at, material);
                    }
                }
            }
            Command::OnLayer { layer, command } => self.apply(&command, layer.0, ground, world),
            Command::ObjectLayer { name, layer } => {
                self.object_layers.entry(name).or_default().0 = layer
            }
            Command::RemoveObjectLayer { name } => _ = self.object_layers.remove(&name),
            Command::Object { layer, name, object } => {
                _ = self.objects_of(&layer).insert(name, object)
            }
            Command::RemoveObject { layer, name } => _ = self.objects_of(&layer).remove(&name),
            Command::Template(entity) => {
                _ = self.templates.insert(entity.id.clone(), cells_of(&entity))
            }
            Command::SaveTemplate { name, region, pivot } => {
                let cells = places(region)
                    .map(|at| ((at - pivot.unwrap()).into(), self.shown(ground, at.into())));
                self.templates.insert(name, cells.filter(|&(_, material)| material != 0).collect());
            }
            Command::PlaceTemplate { name, at, turn } => {
                for ([x, y, z], material) in self.templates[&name].clone() {
                    let x = if turn.is_mirrored() { -x } else { x };
                    let [x, z] = (0..turn.get() % 4).fold([x, z], |[x, z], _| [-z, x]);
                    self.set(ground, layer, (at + I64Vec3::new(x, y, z)).into(), material);
                }
            }
            Command::RemoveTemplate { name } => _ = self.templates.remove(&name),
            Command::Units(units) => self.units = units,
            Command::Map(frame) => self.map = frame,
            Command::Metre(voxels) => self.metre = voxels,
            Command::Patch(pack) => {
                for (at, material) in
                    Self::of(&mut World::from_pack(&pack).unwrap(), ground).layers[&0].1.clone()
                {
                    self.set(ground, layer, at, material);
                }
            }
            Command::Loaded(text) => {
                *self = Self::of(&mut World::from_json(&text).unwrap(), ground)
            }
            other => panic!("the model lacks {other:?}"),
        }
    }

    fn bottom_up(&self) -> Vec<u64> {
        let mut ids = Vec::from_iter(self.layers.keys().copied());
        ids.sort_by_key(|id| (*id != 0, self.layers[id].0.order, *id));
        ids
    }

    fn get(&self, ground: &Ground, layer: u64, at: [i64; 3]) -> u16 {
        self.layers[&layer].1.get(&at).copied().unwrap_or(ground.at(layer, at))
    }

    fn set(&mut self, ground: &Ground, layer: u64, at: [i64; 3], material: u16) {
        let voxels = &mut self.layers.get_mut(&layer).unwrap().1;
        voxels.remove(&at);
        voxels.extend((material != ground.at(layer, at)).then_some((at, material)));
    }

    fn link(&mut self, set: &budwood_world::Blockset) {
        let groups = set.groups().map(|(name, group)| (name.into(), group)).collect();
        let blocks = set.blocks().map(|(id, block)| (id.into(), block.clone())).collect();
        self.blocksets.insert(
            set.name().into(),
            PlainSet { pixels: set.atlas().rgba().into(), groups, blocks },
        );
    }

    fn set_of(&mut self, name: &str) -> &mut PlainSet {
        self.blocksets.get_mut(name).unwrap()
    }

    fn objects_of(&mut self, layer: &str) -> &mut BTreeMap<String, Object> {
        &mut self.object_layers.get_mut(layer).unwrap().1
    }
}

fn is_inside(shape: &budwood_octree::Shape, at: I64Vec3) -> bool {
    let budwood_octree::Solid::Sphere { center, radius } = shape.solid() else {
        panic!("only balls are made")
    };
    (budwood_octree::Point::center_of(at) - center).length() <= radius
}

fn cells_of(template: &Entity) -> Voxels {
    let model = &template.model;
    let cell = |at: I64Vec3| {
        let role = &model.roles()[usize::from(model.get(at).unwrap().0).checked_sub(1)?];
        let material = id(role.id.strip_prefix("material.").unwrap().parse().unwrap());
        Some(((at - model.anchor()).into(), material.get()))
    };
    places(Region::new([0; 3], model.size()).unwrap()).filter_map(cell).collect()
}
