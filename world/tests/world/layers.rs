//! Voxel layers, against maps of voxels that are laid on each other by hand.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use budwood_generators::Terrain;
use budwood_octree::{Digest, Point, Ray, Region, Shape};
use budwood_world::{Command, Edit, Error, Layer, LayerId, Origin, Random, Result, World};
use glam::I64Vec3;

use crate::{at, change, cube, digest, id, places};

const BASE: LayerId = LayerId::BASE;

/// Each layer with its voxels, at the world's coordinates.
#[derive(Clone)]
struct Model(BTreeMap<LayerId, (Layer, HashMap<I64Vec3, u16>)>);

impl Model {
    fn bottom_up(&self) -> Vec<LayerId> {
        let mut ids: Vec<_> = self.0.keys().copied().collect();
        ids.sort_by_key(|id| (*id != BASE, self.0[id].0.order, *id));
        ids
    }

    /// Makes a random change to both, and tells whether it was allowed.
    fn stir(&mut self, edit: &mut Edit<'_>, random: &mut Random) -> bool {
        let ids = self.bottom_up();
        let [one, other] = [0; 2].map(|_| ids[random.below(ids.len())]);
        let name = ["a", "b", "c", "屋根", "e"][random.below(5)];
        let holder = self.0.iter().find(|(_, (layer, _))| layer.name == name).map(|(&id, _)| id);
        let near = I64Vec3::from([0; 3].map(|_| random.below(13) as i64 - 6));
        let top = self.0.values().map(|(layer, _)| layer.order).max().unwrap() + 1;
        let (result, is_allowed) = match random.below(12) {
            0 => {
                let empty = (Layer::new(name), HashMap::new());
                (edit.add_layer(name).map(|new| self.add(new, empty, name, top)), holder.is_none())
            }
            1 => {
                let copy = self.0[&one].clone();
                (
                    edit.clone_layer(one, name).map(|new| self.add(new, copy, name, top)),
                    holder.is_none(),
                )
            }
            2 => (edit.remove_layer(one).map(|()| drop(self.0.remove(&one))), one != BASE),
            3 => {
                let is_over =
                    ids.iter().position(|&id| id == one) > ids.iter().position(|&id| id == other);
                let merged = edit.merge_layer(one, other).map(|()| {
                    let (_, voxels) = self.0.remove(&one).unwrap();
                    let into = &mut self.0.get_mut(&other).unwrap().1;
                    let kept: Vec<_> = voxels
                        .into_iter()
                        .filter(|(at, _)| is_over || !into.contains_key(at))
                        .collect();
                    into.extend(kept);
                });
                (merged, one != other && one != BASE)
            }
            kind @ 4..8 => {
                let (old, voxels) = self.0.get_mut(&one).unwrap();
                let mut new = old.clone();
                match kind {
                    4 => new.name = name.into(),
                    5 => new.order = near.x,
                    6 => new.is_visible = near.x > -3,
                    _ => new.offset = near,
                }
                let changed = edit.change_layer(one, |layer| *layer = new.clone()).map(|()| {
                    *voxels =
                        voxels.drain().map(|(at, it)| (at - old.offset + new.offset, it)).collect();
                    *old = new;
                });
                (changed, kind != 4 || holder.is_none_or(|holder| holder == one))
            }
            _ => {
                let region = Region::new(near, near + 5).unwrap();
                let material = random.below(11) as u16 % 10;
                let voxels = &mut self.0.get_mut(&one).unwrap().1;
                voxels.extend(places(region).map(|at| (at, material)).chain([(-near, 3)]));
                voxels.retain(|_, material| *material != 0);
                edit.select_layer(one)
                    .and_then(|()| edit.fill(&Shape::cuboid(region), id(material)))
                    .unwrap();
                (edit.set(-near, id(3)), true)
            }
        };
        assert_eq!(result.is_ok(), is_allowed, "{result:?}");
        is_allowed
    }

    fn add(
        &mut self,
        id: LayerId,
        mut added: (Layer, HashMap<I64Vec3, u16>),
        name: &str,
        order: i64,
    ) {
        added.0.name = name.into();
        added.0.order = order;
        self.0.insert(id, added);
    }

    #[track_caller]
    fn assert_is(&self, world: &World) {
        let layers: Vec<_> = self.bottom_up().into_iter().map(|id| (id, &self.0[&id].0)).collect();
        assert_eq!(world.layers(), layers);
        let visible = layers.iter().filter(|(_, layer)| layer.is_visible);
        let shown: HashMap<_, _> = visible.flat_map(|(id, _)| &self.0[id].1).collect();
        let stored = world.stored();
        let mut reader = world.snapshot().reader();
        assert_eq!(stored.census().unwrap().voxels(), shown.len() as u128);
        assert!(
            shown.into_iter().all(|(&at, &it)| reader.get(at).unwrap().material() == Some(id(it)))
        );
    }
}

/// The list of layers, and the digests of each one and of the whole.
fn state(world: &mut World) -> (Vec<(LayerId, Layer)>, Vec<Digest>) {
    let layers: Vec<_> =
        world.layers().into_iter().map(|(id, layer)| (id, layer.clone())).collect();
    let whole = digest(world);
    let digests = layers.iter().map(|&(id, _)| world.layer_voxels(id).unwrap().digest().unwrap());
    let digests = digests.chain([whole]).collect();
    (layers, digests)
}

type Log = Arc<Mutex<Vec<String>>>;

fn listen(world: &mut World, log: &Log) {
    let log = log.clone();
    world.observe(move |command, _| log.lock().unwrap().push(command.to_string()));
}

fn replay(log: &Log, peer: &mut World) {
    for line in log.lock().unwrap().drain(..) {
        let mut edit = peer.edit_as(Origin::Remote).unwrap();
        edit.apply(&line.parse().unwrap()).and_then(|()| edit.finish()).unwrap();
    }
}

fn with_layer(
    world: &mut World,
    name: &str,
    write: impl FnOnce(&mut Edit<'_>) -> Result<()>,
) -> LayerId {
    change(world, |edit| {
        edit.add_layer(name).and_then(|id| edit.select_layer(id)).and_then(|()| write(edit))
    });
    world.layer_named(name).unwrap()
}

#[test]
fn any_sequence_of_changes_undo_and_reopening_shows_the_topmost_voxels_here_and_at_a_peer() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..6 {
        let path = folder.path().join(format!("{seed}.bud"));
        let random = &mut Random::new(seed);
        let mut world = World::new();
        let mut peer = World::new();
        let log = Log::default();
        world.save_as(&path).unwrap();
        listen(&mut world, &log);
        let mut past = vec![Model([(BASE, (Layer::new("base"), HashMap::new()))].into())];
        let mut now = 0;
        for _ in 0..120 {
            match random.below(10) {
                0 | 1 => now -= usize::from(world.undo().unwrap().is_some()),
                2 => now += usize::from(world.redo().unwrap().is_some()),
                3 => {
                    world.close().unwrap();
                    world = World::open(&path).unwrap();
                    listen(&mut world, &log);
                }
                _ => {
                    let mut model = past[now].clone();
                    let mut has_changed = false;
                    world.begin_group("stir");
                    for _ in 0..=random.below(2) {
                        let mut edit = world.edit().unwrap();
                        (0..=random.below(3)).for_each(|_| _ = model.stir(&mut edit, random));
                        has_changed |= edit.finish().unwrap();
                    }
                    world.end_group();
                    if has_changed {
                        now += 1;
                        past.splice(now.., [model]);
                    }
                }
            }
            past[now].assert_is(&world);
            replay(&log, &mut peer);
            assert_eq!(state(&mut peer), state(&mut world));
        }
        world.save().and_then(|()| world.check()).unwrap();
    }
}

#[test]
fn smooth_layers_kept_up_edit_by_edit_equal_those_laid_from_nothing() {
    let mut world = World::new();
    let random = &mut Random::new(7);
    let ids =
        [BASE, with_layer(&mut world, "a", |_| Ok(())), with_layer(&mut world, "b", |_| Ok(()))];
    for _ in 0..60 {
        let layer = ids[random.below(3)];
        let near = [0; 3].map(|_| random.below(17) as i64 - 8);
        let ball = Shape::sphere(near, random.within(2.0..7.0));
        let material = id([0, 1, 2, 9][random.below(4)]);
        change(&mut world, |edit| match random.below(6) {
            0 => edit.change_layer(layer, |layer| layer.offset = near.into()),
            1 => edit.change_layer(layer, |layer| {
                layer.order = near[0];
                layer.is_visible = near[1] > -5;
            }),
            _ => edit.select_layer(layer).and_then(|()| edit.fill_smooth(&ball, material)),
        });
        if random.chance(0.2) {
            world.undo().unwrap();
        }
        let mut fresh = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
        assert_eq!(state(&mut fresh), state(&mut world));
    }
    assert!(world.stored().census().unwrap().crossings() > 100);
}

#[test]
fn layers_can_trade_names_in_one_step() {
    let mut world = World::new();
    let mut peer = World::new();
    let log = Log::default();
    listen(&mut world, &log);
    let [a, b] = ["a", "b"].map(|name| with_layer(&mut world, name, |_| Ok(())));
    let renames = [(a, "c"), (b, "a"), (a, "b")].into_iter();
    change(&mut world, |edit| {
        { renames }.try_for_each(|(id, name)| edit.change_layer(id, |it| it.name = name.into()))
    });
    for (travel, holder) in [World::undo, World::redo].into_iter().zip([a, b]) {
        travel(&mut world).unwrap();
        replay(&log, &mut peer);
        assert_eq!([world.layer_named("a"), peer.layer_named("a")], [Some(holder); 2]);
    }
}

#[test]
fn undo_spares_a_layer_that_a_peer_has_written_to_and_moves_their_voxels_with_it() {
    let mut world = World::new();
    let layer = with_layer(&mut world, "shared", |edit| edit.set([0, 0, 0], id(1)));
    change(&mut world, |edit| edit.change_layer(layer, |layer| layer.offset.x = 1 << 59));
    let mut edit = world.edit_as(Origin::Remote).unwrap();
    edit.select_layer(layer)
        .and_then(|()| edit.set([1 << 59, 1, 0], id(2)))
        .and_then(|()| edit.finish())
        .unwrap();
    world.undo().and_then(|_| world.undo()).unwrap();
    assert_eq!(
        (at(&mut world, [0, 0, 0]), at(&mut world, [0, 1, 0]), world.layers().len()),
        (0, 2, 2)
    );
}

#[test]
fn in_a_generated_world_an_upper_layer_covers_the_ground_and_its_air_hides_nothing() {
    let mut world = World::generated(Terrain::new(1)).unwrap();
    let rock = at(&mut world, [1, -900, 0]);
    let layer = with_layer(&mut world, "ore", |edit| {
        edit.fill(&Shape::sphere([0, -900, 0], 9.0), id(12))?;
        edit.set([1, -900, 0], id(0))
    });
    let mut copy = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    for world in [&mut world, &mut copy] {
        assert_eq!([0, 1, 70].map(|x| at(world, [x, -900, 0])), [12, rock, rock]);
        change(world, |edit| edit.change_layer(layer, |layer| layer.is_visible = false));
        assert_eq!(at(world, [0, -900, 0]), rock);
    }
    let hidden = world.edit().unwrap().change_layer(BASE, |layer| layer.is_visible = false);
    assert!(matches!(hidden, Err(Error::InvalidLayer(_))));
}

#[test]
fn a_merge_puts_the_others_base_on_the_selected_layer_and_keeps_its_other_layers() {
    let mut other = World::new();
    with_layer(&mut other, "a", |edit| edit.fill(&Shape::cuboid(cube(0, 9)), id(1)));
    change(&mut other, |edit| edit.set([20; 3], id(2)));
    let mut world = World::new();
    with_layer(&mut world, "b", |edit| edit.merge_pack(&other.pack(Region::ALL)?));
    let name_at = |at| world.layer(world.layer_at([at; 3]).unwrap()).unwrap().name.clone();
    assert_eq!(
        ([0, 20].map(name_at), digest(&world)),
        (["a", "b"].map(String::from), digest(&other))
    );
}

#[test]
fn a_refused_command_names_its_cause_and_leaves_the_edit_as_it_was() {
    let mut world = World::new();
    let layer = with_layer(&mut world, "far", |edit| edit.set([(1 << 60) - 1, 0, 0], id(1)));
    let on = |inner: &str| format!(r#"{{"op": "on_layer", "layer": {layer}, "command": {inner}}}"#);
    for (line, cause) in [
        (
            format!(r#"{{"op": "layer", "id": {layer}, "name": "far", "offset": [1, 0, 0]}}"#),
            "range",
        ),
        (r#"{"op": "layer", "id": 1, "name": "far"}"#.into(), "has the name \"far\""),
        (r#"{"op": "layer", "id": 1, "name": ""}"#.into(), "0 characters"),
        (r#"{"op": "layer", "id": 1, "name": "x", "offset": [0.5, 0, 0]}"#.into(), "\"offset\""),
        (r#"{"op": "remove_layer", "id": 0}"#.into(), "base cannot"),
        (r#"{"op": "clone_layer", "from": 5, "name": "x"}"#.into(), "no layer 5"),
        (format!(r#"{{"op": "merge_layer", "from": {layer}, "into": 5}}"#), "no layer 5"),
        (on(r#"{"op": "set", "material": 999}"#), "999"),
        (on(&on(r#"{"op": "set", "material": 1}"#)), "another"),
    ] {
        let mut edit = world.edit().unwrap();
        let error = line.parse::<Command>().and_then(|command| edit.apply(&command)).unwrap_err();
        assert!(error.to_string().contains(cause), "{line}: {error}");
        assert!(!edit.finish().unwrap(), "{line}");
    }
    let mut edit = world.edit().unwrap();
    assert_eq!(
        (0..300).take_while(|number| edit.add_layer(&number.to_string()).is_ok()).count(),
        254
    );
}

#[test]
fn a_pick_names_the_topmost_layer_that_shows_at_its_offset() {
    let mut world = World::new();
    let [lower, upper] =
        ["a", "b"].map(|name| with_layer(&mut world, name, |edit| edit.set([0; 3], id(1))));
    change(&mut world, |edit| edit.set([0; 3], id(2)));
    let layer_under = |world: &World, x| {
        let ray = Ray::new(Point::new([x, 9, 0], [0.5; 3]), [0.0, -1.0, 0.0]).unwrap();
        world.pick(&ray).unwrap().and_then(|pick| pick.layer)
    };
    assert_eq!([0, 5].map(|x| layer_under(&world, x)), [Some(upper), None]);
    change(&mut world, |edit| edit.change_layer(upper, |layer| layer.offset.x = 5));
    assert_eq!([0, 5].map(|x| layer_under(&world, x)), [Some(lower), Some(upper)]);
    change(&mut world, |edit| edit.change_layer(lower, |layer| layer.is_visible = false));
    assert_eq!(layer_under(&world, 0), Some(BASE));
}

#[test]
fn a_step_that_removes_a_layer_and_adds_it_again_is_undone_and_redone_whole() {
    let mut world = World::new();
    let add = |world: &mut World, offset: i64, material: u16| {
        change(world, |edit| {
            let layer = edit.add_layer("paint")?;
            edit.change_layer(layer, |layer| layer.offset.x = offset)?;
            edit.select_layer(layer)?;
            edit.set([0, 0, 0], id(material))
        });
        world.layer_named("paint").unwrap()
    };
    let state = |world: &mut World, layer| (world.layer(layer).cloned(), digest(world));
    let layer = add(&mut world, 3, 1);
    let before = state(&mut world, layer);

    world.begin_group("start again");
    change(&mut world, |edit| edit.remove_layer(layer));
    assert_eq!(add(&mut world, 5, 2), layer);
    world.end_group();
    let after = state(&mut world, layer);

    world.undo().unwrap();
    assert_eq!(state(&mut world, layer), before);
    world.redo().unwrap();
    assert_eq!(state(&mut world, layer), after);
}
