//! Views that follow a world through random commands, against views that are new.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use budwood::glam::{I64Vec3, UVec2};
use budwood::mesh::rapier3d::prelude::{ColliderHandle, PhysicsWorld};
use budwood::mesh::{ChunkChange, ChunkMesh, Colliders, MeshView, ViewOptions};
use budwood::octree::{Point, Region};
use budwood::vk::Renderer;
use budwood::world::render::{Camera, Options, Quality};
use budwood::world::{BlockLight, Blockset, Command, Entity, Model, Species, World};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::validated;

const BLOCKS: [&str; 8] =
    ["stone", "grass", "sand", "brick_slab", "roof_ramp", "torch", "crystal", "window"];

/// The views that need no device.
struct Views {
    meshes: (MeshView, BTreeMap<[i64; 3], Box<ChunkMesh>>),
    light: BlockLight,
    colliders: (Colliders, PhysicsWorld),
}

impl Views {
    fn new() -> Self {
        let mut options = ViewOptions::default();
        options.range = 64;
        Self {
            meshes: (MeshView::new(options).unwrap(), BTreeMap::new()),
            light: BlockLight::new(),
            colliders: (Colliders::new([0; 3], options).unwrap(), PhysicsWorld::new()),
        }
    }

    fn follow(&mut self, world: &World, focus: I64Vec3, waits: bool) {
        let (view, meshes) = &mut self.meshes;
        let (colliders, physics) = &mut self.colliders;
        let changes = if waits {
            colliders.flush(world, focus, physics).and_then(|()| view.flush(world, focus))
        } else {
            colliders
                .tick(world, focus, Duration::MAX, physics)
                .and_then(|()| view.tick(world, focus, Duration::MAX))
        };
        for change in changes.unwrap() {
            match change {
                ChunkChange::Meshed(mesh) => drop(meshes.insert(mesh.origin.to_array(), mesh)),
                ChunkChange::Removed(origin) => drop(meshes.remove(&origin.to_array()).unwrap()),
            }
        }
        self.light
            .update(&world.snapshot(), world.palette(), BlockLight::range_around(focus))
            .unwrap();
    }

    fn levels(&self) -> Vec<[u8; 3]> {
        (0..1 << 15)
            .map(|it| self.light.get(I64Vec3::new(it & 31, it >> 5 & 31, it >> 10) - 16))
            .collect()
    }

    fn triangles(&self) -> BTreeMap<[i64; 3], Vec<[[f32; 3]; 3]>> {
        let (colliders, physics) = &self.colliders;
        assert_eq!(physics.colliders.len(), colliders.iter().len());
        let corners = |handle: ColliderHandle| {
            let mesh = physics.colliders[handle].shape().as_trimesh().unwrap();
            mesh.triangles().map(|it| [it.a, it.b, it.c].map(|it| it.to_array())).collect()
        };
        colliders.iter().map(|(origin, handle)| (origin.to_array(), corners(handle))).collect()
    }
}

/// A command near the origin, where eight chunks meet. It may well be refused.
fn any_command(random: &mut SmallRng, world: &mut World) -> Command {
    let [at, offset] = [7, 3].map(|most| [0; 3].map(|_| random.random_range(-most..most)));
    let block = *BLOCKS.choose(random).unwrap();
    let layer = random.random_range(0..3);
    let name = format!("basic:{block}");
    let material = *[0, 0, 1, 2, 9, 10, 12].choose(random).unwrap();
    let ball = json!({"sphere": {"radius": random.random_range(1.0..4.0)}});
    let turn = random.random_range(0..8);
    let glass = json!({"glass": {"alpha": 0.2, "ior": 1.5, "attenuation": 0}});
    let flip = random.random_bool(0.5);
    let line = match random.random_range(0..36) {
        0 => json!({"op": "set", "at": at, "material": material}),
        1..5 => json!({"op": "set", "at": offset, "block": name, "turn": turn, "merge": flip}),
        5..8 => {
            json!({"op": "fill", "at": at, "shape": ball, "block": name, "turn": turn, "smooth": flip})
        }
        8..10 => {
            json!({"op": "fill", "at": at, "shape": ball, "material": material, "smooth": flip})
        }
        10 => json!({"op": "paint", "at": at, "shape": ball, "block": name}),
        11 => json!({"op": "replace", "from": random.random_range(1..24), "to": material}),
        12 => {
            json!({"op": "restyle", "id": 1, "color": [0.1 * f64::from(turn), 0.5, 0.5], "passable": flip})
        }
        13 => json!({"op": "material", "id": 900 + u16::from(turn), "color": "#102030"}),
        14..17 => {
            let shape = ["cube", "slab", "ramp_outer", "stair"].choose(random);
            let light = [turn, 12 * u8::from(flip), 0];
            let blend = random.random_bool(0.4).then_some("earth");
            json!({"op": "block", "blockset": "basic", "block": {"id": block, "shape": shape, "tiles": turn, "light": light, "blend": blend}})
        }
        17 => {
            json!({"op": "group", "blockset": "basic", "name": "glass", "group": {"hint": flip.then_some(glass), "passable": turn < 3}})
        }
        18 if flip => json!({"op": "remove_blockset", "name": "basic"}),
        18 => json!({"op": "remove_block", "blockset": "basic", "id": block}),
        19 => return Command::Blockset(Blockset::basic()),
        20..23 => {
            json!({"op": "layer", "id": layer, "name": layer.to_string(), "order": turn, "visible": turn > 0, "offset": offset})
        }
        23 => json!({"op": "clone_layer", "from": layer, "name": block}),
        24 if flip => json!({"op": "remove_layer", "id": layer}),
        24 => json!({"op": "merge_layer", "from": layer, "into": 0}),
        25 if turn < 2 => return Command::Template(pebble().into()),
        25 => json!({"op": "save_template", "name": "t", "min": [-4, -4, -4], "max": [2, 2, 2]}),
        26 if turn == 0 => json!({"op": "remove_template", "name": "t"}),
        26 => json!({"op": "place_template", "name": "t", "at": at, "turn": turn}),
        27 if flip => json!({"op": "object_layer", "name": "o"}),
        27 => json!({"op": "object", "layer": "o", "name": block, "at": at}),
        28 if flip => json!({"op": "remove_object", "layer": "o", "name": block}),
        28 => json!({"op": "remove_object_layer", "name": "o"}),
        29 if flip => {
            json!({"op": "allocate", "key": "k", "base": 700, "roles": [{"id": "r", "color": "#405060"}]})
        }
        29 => return Command::Entity(pebble().into()),
        30 | 31 => json!({"op": "instance", "id": layer, "entity": "pebble", "base": 1, "at": at}),
        32 => json!({"op": "remove_instance", "id": layer}),
        33 if flip => json!({"op": "site", "id": layer, "cell": [-9, 0, 0]}),
        33 => json!({"op": "remove_site", "id": layer}),
        34 => return Command::Patch(world.pack(Region::new([-3; 3], [5; 3]).unwrap()).unwrap()),
        _ => return Command::Loaded(world.to_json().unwrap().into()),
    };
    let is_stroke = ["set", "fill", "paint"].iter().any(|op| line["op"] == *op);
    let line = if is_stroke && layer > 0 && turn < 4 {
        json!({"op": "on_layer", "layer": layer, "command": line})
    } else {
        line
    };
    line.to_string().parse().unwrap()
}

fn pebble() -> Entity {
    let model: Model = Species::Rock.grow(1, 3).unwrap().model;
    Entity::new("pebble", "rock", model)
}

#[test]
fn after_any_commands_undo_saving_and_reopening_each_view_equals_a_new_one() {
    let random = &mut SmallRng::seed_from_u64(1);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.bud");
    let mut world = World::new();
    let mut views = Views::new();
    world.save_as(&path).unwrap();
    let mut options = Options::default();
    options.size = UVec2::splat(40);
    options.quality = Quality::Low;
    let camera = Camera::look_at(Point::new([9, 12, 15], [0.3; 3]), [0; 3]).unwrap();
    let draw = |renderer: &mut Renderer, world: &World| {
        renderer.draw(&world.scene(), &camera, &options).unwrap()
    };
    let mut kinds = BTreeSet::new();
    let mut most_triangles = 0;

    validated(|follower| {
        validated(|fresh| {
            for round in 1..=600 {
                match random.random_range(0..20) {
                    0 | 1 => drop(world.undo().unwrap()),
                    2 => drop(world.redo().unwrap()),
                    3 if round % 3 == 0 => {
                        std::mem::take(&mut world).close().unwrap();
                        world = World::open(&path).unwrap();
                    }
                    3 => world.save().unwrap(),
                    _ => {
                        let command = any_command(random, &mut world);
                        assert!(command.to_string().parse::<Command>().unwrap() == command);
                        let mut edit = world.edit().unwrap();
                        let is_taken = edit.apply(&command).is_ok();
                        assert!(!edit.finish().unwrap() || is_taken, "{command}");
                        kinds
                            .extend(is_taken.then(|| {
                                command.to_string().split('"').nth(3).unwrap().to_owned()
                            }));
                    }
                }
                let focus = I64Vec3::X * [0, 0, 0, 70, -130][round / 7 % 5];
                let compares = round % 6 == 0;
                views.follow(&world, focus, compares);
                if !compares {
                    continue;
                }
                let copy = World::from_json(&world.to_json().unwrap()).unwrap();
                let mut new = Views::new();
                new.follow(&copy, focus, true);
                assert_eq!(
                    world.stored().digest().unwrap(),
                    copy.stored().digest().unwrap(),
                    "round {round}"
                );
                assert!(views.meshes.1 == new.meshes.1, "meshes in round {round}");
                assert!(views.levels() == new.levels(), "light in round {round}");
                assert!(views.triangles() == new.triangles(), "colliders in round {round}");
                // Nothing of the copy before it is left: it is in another store, and this has no blocks.
                draw(fresh, &World::new());
                assert!(
                    draw(follower, &world).rgba() == draw(fresh, &copy).rgba(),
                    "pictures in round {round}"
                );
                most_triangles = most_triangles.max(new.triangles().values().map(Vec::len).sum());
            }
        })
    });
    assert!(kinds.len() == 32 && most_triangles > 3000, "{kinds:?}, {most_triangles}");
    world.save().and_then(|()| world.check()).unwrap();
}
