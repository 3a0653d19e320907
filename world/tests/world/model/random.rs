//! Random commands that a document accepts.

use budwood_octree::Region;
use budwood_world::{Atlas, Block, BlockShape, Blockset, Command, Entity, Model, World};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use serde_json::{Value, json};

use super::plain::{Ground, Plain};
use crate::models::arm;
use crate::{change, id};

/// Never restyled, so that it means the same in every world.
const PLASTER: u16 = 14;

pub(super) struct CommandSampler<'a> {
    pub(super) random: &'a mut SmallRng,
    pub(super) plain: &'a Plain,
    pub(super) ground: &'a Ground,
    /// Makes an empty world with the same generator.
    pub(super) blank: &'a dyn Fn() -> World,
}

impl CommandSampler<'_> {
    /// `None` if the document has nothing for this `op` to work on.
    pub(super) fn command(&mut self, op: &str) -> Option<Command> {
        let plain = self.plain;
        let is_generated = (self.blank)().recipe().is_some();
        let number = self.random.random_range(0..4);
        let name = format!("né {number}");
        let at = self.triple(0..5);
        let ball = json!({"sphere": {"center": self.triple(0..5).map(|it| it as f64 + 0.3), "radius": 2.1}});
        let color = format!("#{:06x}", self.random.random_range(0..1 << 24));
        let properties = json!({"key": color});
        let layer = self.pick(plain.layers.keys())?;
        let upper = self.pick(plain.layers.keys().filter(|&&id| id != 0));
        let set = self.pick(plain.blocksets.keys());
        let object_layer = self.pick(plain.object_layers.keys());
        // What a generator has written is not stored, so `replace` would not find it.
        let is_plain = |(&id, it): (&u16, &budwood_world::Material)| {
            (it.is_ground() && !(16..100).contains(&id)).then_some(id)
        };
        let solid = self.pick(plain.materials.iter().filter_map(is_plain))?;
        let any = [0, 0, 9, solid, solid][self.random.random_range(0..5)];
        let free = (100..).step_by(2).filter(|id| !plain.materials.contains_key(id)).nth(number)?;

        let mut line = match op {
            "set" if number == 0 => {
                let block = self.pick(plain.blocksets[set?].blocks.keys())?;
                json!({"at": at, "block": format!("{}:{block}", set?)})
            }
            "set" => json!({"at": at, "material": any}),
            "fill" => json!({"shape": ball, "material": any, "smooth": number < 2}),
            "paint" => json!({"shape": ball, "material": solid}),
            "smooth" => json!({"at": at, "radius": 2.1}),
            "material" => json!({"id": free, "color": color}),
            "restyle" => {
                let is_free_to = |&(&id, it): &(&u16, &budwood_world::Material)| {
                    id != PLASTER
                        && it.is_ground()
                        && (id <= 16 && is_generated || !(16..100).contains(&id))
                };
                json!({"id": self.pick(plain.materials.iter().filter(is_free_to))?.0, "color": color, "detail": (number > 1).then_some("strata")})
            }
            "replace" => json!({"from": solid, "to": 1 + number}),
            "allocate" => {
                let key =
                    Some(format!("range {number}")).filter(|it| !plain.ranges.contains_key(it))?;
                json!({"key": key, "base": free, "roles": [{"id": "role.1", "color": color}, {"id": "b", "color": "#010203"}]})
            }
            "blockset" => {
                let shade = self.random.random();
                let atlas = Atlas::paint(2, 4, |tile, _| [tile as u8, shade, 0, 255]).unwrap();
                let mut set = Blockset::new(format!("set {}", number % 2), atlas).unwrap();
                set.set_block("wall", Block::new(BlockShape::Cube, number as u32)).unwrap();
                return Some(Command::Blockset(set.into()));
            }
            "remove_blockset" => json!({"name": set?}),
            "block" => {
                let group = self.pick(plain.blocksets[set?].groups.keys());
                json!({"blockset": set?, "block": {"id": name, "tiles": at[0] % 4, "group": group}})
            }
            "remove_block" => {
                json!({"blockset": set?, "id": self.pick(plain.blocksets[set?].blocks.keys())?})
            }
            "group" => json!({"blockset": set?, "name": name, "group": {"passable": at[0] < 2}}),
            "remove_group" => {
                let own = &plain.blocksets[set?];
                let is_unused =
                    |name: &&String| own.blocks.values().all(|it| it.group.as_ref() != Some(name));
                json!({"blockset": set?, "name": self.pick(own.groups.keys().filter(is_unused))?})
            }
            "entity" => {
                let mut entity = arm();
                entity.id = Some(name).filter(|it| !plain.entities.contains_key(it))?;
                return Some(Command::Entity(entity.into()));
            }
            "instance" => {
                let base = self.pick(plain.ranges.values().copied().chain([3]))?;
                json!({"id": number, "entity": self.pick(plain.entities.keys())?, "at": at, "base": base, "scale": 0.5})
            }
            "remove_entity" => {
                let is_unused = |id: &&String| plain.instances.values().all(|it| it.entity != **id);
                json!({"id": self.pick(plain.entities.keys().filter(is_unused))?})
            }
            "data" => {
                json!({"at": at.map(|it| 1 + it % 3), "key": name, "value": [number % 2, null]})
            }
            "remove_data" => {
                let (at, key) = self.pick(plain.data.keys())?;
                json!({"at": at, "key": key})
            }
            "with_materials" => {
                let set = json!({"op": "set", "at": at, "material": free});
                let material = json!({"id": free, "color": color});
                json!({"claims": [{"material": material}], "command": set})
            }
            "remove_instance" => json!({"id": self.pick(plain.instances.keys())?}),
            "site" => json!({"id": number, "cell": at.map(|it| it + 99), "label": color}),
            "remove_site" => json!({"id": self.pick(plain.sites.keys())?}),
            "layer" => {
                let is_fixed = number == 0 && is_generated;
                let offset = if is_fixed { [0; 3] } else { self.triple(-1..2) };
                let visible = is_fixed || self.random.random_bool(0.7);
                json!({"id": number, "name": name, "order": at[0] / 2, "visible": visible, "offset": offset, "properties": properties})
            }
            "remove_layer" => json!({"id": upper?}),
            "clone_layer" => json!({"from": upper?, "name": color}),
            "merge_layer" => json!({"from": upper.filter(|&it| it != layer)?, "into": layer}),
            "on_layer" => {
                let inner = self.command(["set", "fill", "paint", "place_template"][number])?;
                json!({"layer": layer, "command": serde_json::from_str::<Value>(&inner.to_string()).unwrap()})
            }
            "object_layer" => json!({"name": name, "visible": at[0] < 3, "properties": properties}),
            "remove_object_layer" => json!({"name": object_layer?}),
            "object" => {
                json!({"layer": object_layer?, "name": name, "at": at, "properties": properties})
            }
            "remove_object" => {
                json!({"layer": object_layer?, "name": self.pick(plain.object_layers[object_layer?].1.keys())?})
            }
            "template" => {
                let other = self.with_plaster(at);
                let model = Model::from_snapshot(&other.stored(), other.palette()).unwrap();
                return Some(Command::Template(Entity::new(name, "template", model).into()));
            }
            "save_template" => {
                Some(plain.shown(self.ground, at)).filter(|&it| it != 0)?;
                json!({"name": name, "min": at.map(|it| it - 1), "max": at.map(|it| it + 2), "pivot": at})
            }
            "place_template" => {
                let (name, cells) = self.pick(plain.templates.iter())?;
                // A block that is turned is another material, which the model does not work out.
                let has_blocks = cells.values().any(|id| (16..100).contains(id));
                json!({"name": name, "at": at, "turn": if has_blocks { 0 } else { self.random.random_range(0..8) }})
            }
            "remove_template" => json!({"name": self.pick(plain.templates.keys())?}),
            "units" => {
                json!({"units": (number > 0).then(|| json!({"at": at, "origin": [0.1, 2e6, 3], "voxel_size": [0.5, 1, number]}))})
            }
            "map" => {
                let frame = json!({"system": "EPSG:32632", "at": at, "origin": [6e5, 5.2e6, 0.1], "steps": [[number, 0], [0, -0.1]], "rise": 2});
                json!({"frame": (number > 0).then_some(frame)})
            }
            "metre" => json!({"voxels": (number > 0).then_some(3 * number)}),
            "patch" => {
                Some(&plain.layers[&0].0).filter(|base| base.is_visible)?;
                return Some(Command::Patch(self.with_plaster(at).pack(Region::ALL).unwrap()));
            }
            "loaded" => return None,
            _ => panic!("the model has no commands of the new kind {op:?}"),
        };
        line["op"] = op.into();
        Some(line.to_string().parse().unwrap())
    }

    fn with_plaster(&self, at: [i64; 3]) -> World {
        let mut world = (self.blank)();
        change(&mut world, |edit| edit.set(at, id(PLASTER)));
        world
    }

    fn triple(&mut self, range: std::ops::Range<i64>) -> [i64; 3] {
        [(); 3].map(|()| self.random.random_range(range.clone()))
    }

    fn pick<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        items.choose(self.random)
    }
}
