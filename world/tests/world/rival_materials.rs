//! Peers who add materials at once keep their looks, their instances and their undo history.

use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{
    Color, Command, Entity, Material, Model, Orientation, Origin, Placing, Role, RoleDef, Stamp,
    World,
};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};

use crate::files::saved;
use crate::peers::{Peer, receive};
use crate::{at, change, color, cube, digest, fill, id};

const ROW: i64 = 12;

/// The slots of a peer's own row of voxels, and then of its instances.
fn slots(world: &mut World, number: usize) -> Vec<MaterialId> {
    let mut ids = Vec::from_iter((0..ROW).map(|x| at(world, [x, number as i64, 0])));
    let own = world.instances().filter(|(_, it)| it.entity.starts_with(&number.to_string()));
    let mut own = Vec::from_iter(own.map(|(_, it)| (it.entity.clone(), it.base.get())));
    own.sort();
    ids.extend(own.into_iter().flat_map(|(_, base)| [base, base + 1]));
    ids.into_iter().map(id).collect()
}

/// For each of those, its look and the first place that has the same slot: all but the ids.
fn looks(world: &mut World, number: usize) -> Vec<(Option<Material>, Option<usize>)> {
    let slots = slots(world, number);
    let look =
        |&slot| (world.palette().get(slot).copied(), slots.iter().position(|&it| it == slot));
    slots.iter().map(look).collect()
}

pub(crate) fn prop(name: &str, looks: [Material; 2]) -> Entity {
    let roles = [RoleDef::new("a", "", looks[0]), RoleDef::new("b", "", looks[1])];
    let model = Model::from_dense(&roles, [2, 1, 1], &[Role(1), Role(2)], [0; 3]).unwrap();
    Entity::new(name, name, model)
}

/// One step in a peer's own row, with looks that no other peer has. Its own slots often share them.
fn build(world: &mut World, number: usize, round: u8, random: &mut SmallRng) {
    let x = random.random_range(0..ROW - 3);
    let place = I64Vec3::new(x, number as i64, 0);
    let name = format!("{number}.{round}");
    let shown = slots(world, number).into_iter().filter(|it| it.get() > 15);
    let own = shown.choose(random);
    let step = random.random_range(0..9);
    // Second roles have looks of their own, so that no run is found among slots that merely lie side by side.
    let mut look = |role: u8| {
        let shade = if random.random_bool(0.8) { random.random_range(200..203) } else { round };
        Material::new(Color::from_srgb([shade, number as u8, role]))
    };
    let entity = prop(&name, [look(0), look(1)]);
    let mut edit = world.edit().unwrap();
    match (step, own) {
        (0..3, Some(own)) => {
            let old = *edit.palette().get(own).unwrap();
            let role = old.color().to_srgb()[2];
            edit.restyle(own, std::iter::repeat_with(|| look(role)).find(|&it| it != old).unwrap())
        }
        (3, Some(own)) => edit.set(place, own),
        (4, _) => edit.place(&entity, &[(place, Orientation::default())], Placing::Instance),
        (5, _) => edit.allocate_for(&entity).and_then(|base| {
            edit.stamp(&Stamp::new(&entity.model, place).with_base(base.get())).map(drop)
        }),
        (6, _) => {
            let free = (16..).map(id).find(|&it| edit.palette().get(it).is_none()).unwrap();
            edit.apply(&Command::Material { id: free, material: look(0) })
                .and_then(|()| edit.set(place, free))
        }
        (7, _) => edit
            .add_material(look(0))
            .and_then(|dye| edit.write(Region::voxel(place)?, &[dye.get()])),
        _ => edit.add_material(look(0)).and_then(|dye| {
            edit.fill(&Shape::cuboid(Region::new(place, place + I64Vec3::new(3, 1, 1))?), dye)
        }),
    }
    .unwrap();
    // It makes a step even of an edit that has found all as it wanted it.
    edit.set([i64::from(round), number as i64, 1], id(1)).unwrap();
    edit.finish().unwrap();
}

#[test]
fn each_peer_can_undo_and_redo_all_its_steps_however_its_materials_have_moved() {
    for seed in 0..40 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (_folder, path, first) = saved(World::new());
        let mut peers = [Peer::new(0, first), Peer::new(1, World::new())];
        // What each peer's own work looked like after each step that is done.
        let mut states = [0, 1].map(|number| vec![looks(&mut World::new(), number)]);
        let mut order = Vec::new();
        // Those who join from a confirmed state, each with how much of the order that holds.
        let mut latecomers = Vec::new();
        for round in 0..50 {
            let number = random.random_range(0..2);
            let peer = &mut peers[number];
            match random.random_range(0..7) {
                0 | 1 => {
                    let arrived = random.random_range(peer.received..=order.len());
                    let is_saved = number == 0 && random.random_bool(0.4);
                    let compacts = random.random_bool(0.5);
                    peer.follow(&order[..arrived], |world| {
                        if is_saved {
                            if compacts { world.compact() } else { world.save() }.unwrap();
                            world.check().unwrap();
                        }
                        let copy = if is_saved {
                            let copy = path.with_extension(round.to_string());
                            std::fs::copy(&path, &copy).unwrap();
                            World::open(copy)
                        } else {
                            World::from_pack(&world.pack(Region::ALL).unwrap())
                        };
                        latecomers.push((copy.unwrap(), arrived));
                    });
                }
                2 if states[number].len() > 1 => {
                    peer.world.undo().unwrap().unwrap();
                    states[number].pop();
                }
                3 => {
                    peer.world.begin_group("a stroke across a rollback");
                    build(&mut peer.world, number, round, random);
                    peer.send(&mut order);
                    peer.follow(&order[..order.len().min(peer.received + 4)], |_| ());
                    build(&mut peer.world, number, 100 + round, random);
                    peer.world.end_group();
                    states[number].push(looks(&mut peer.world, number));
                }
                _ => {
                    build(&mut peer.world, number, round, random);
                    states[number].push(looks(&mut peer.world, number));
                }
            }
            peer.send(&mut order);
            assert_eq!(
                Some(&looks(&mut peer.world, number)),
                states[number].last(),
                "seed {seed}, round {round}"
            );
        }
        peers.iter_mut().for_each(|peer| peer.follow(&order, |_| ()));
        assert_eq!(digest(&peers[0].world), digest(&peers[1].world));
        for (mut world, received) in latecomers {
            receive(&mut world, Origin::Remote, order[received..].iter().map(|(_, it)| it));
            assert_eq!(digest(&world), digest(&peers[0].world), "seed {seed}");
            assert!(world.palette().iter().eq(peers[0].world.palette().iter()), "seed {seed}");
        }
        peers[0].world.save().and_then(|()| peers[0].world.check()).unwrap();
        for (number, Peer { world, .. }) in peers.iter_mut().enumerate() {
            for state in states[number].iter().rev().skip(1) {
                world.undo().unwrap().unwrap();
                assert_eq!(&looks(world, number), state, "seed {seed}");
            }
            assert_eq!(world.undo().unwrap(), None);
            for state in &states[number][1..] {
                world.redo().unwrap().unwrap();
                assert_eq!(&looks(world, number), state, "seed {seed}");
            }
            assert_eq!(Some(&looks(world, 1 - number)), states[1 - number].last(), "seed {seed}");
        }
    }
}

#[test]
fn the_history_follows_a_material_that_a_peer_has_restyled_into_a_file_and_a_template() {
    let (_folder, path, mut world) = saved(World::new());
    let confirmed = world.checkpoint();
    change(&mut world, |edit| edit.add_material(color(1)).and_then(|dye| edit.set([0; 3], dye)));
    change(&mut world, |edit| edit.save_template("dot", cube(0, 1), None));
    world.undo().unwrap();
    world.roll_back(&confirmed).unwrap();
    let order = [
        Command::Material { id: id(16), material: color(2) },
        Command::Material { id: id(16), material: color(1) },
        Command::Set { at: I64Vec3::ZERO, material: id(17) },
        Command::Restyle { id: id(17), material: color(3) },
    ];
    receive(&mut world, Origin::Remote, &order);
    world.save().unwrap();
    drop(world);

    let mut world = World::open(path).unwrap();
    world.undo().unwrap();
    assert_eq!(at(&mut world, [0; 3]), 0);
    world.redo().and_then(|_| world.redo()).unwrap();
    change(&mut world, |edit| edit.place_template("dot", [5; 3], Orientation::default()));
    assert_eq!([0, 5].map(|it| at(&mut world, [it; 3])), [17, 17]);
}

#[test]
fn a_material_that_never_comes_back_costs_only_the_steps_that_were_rolled_back_with_it() {
    let mut world = World::new();
    for place in 0..300 {
        fill(&mut world, cube(place, place + 1), 1);
    }
    let confirmed = world.checkpoint();
    change(&mut world, |edit| edit.add_material(color(1)).and_then(|dye| edit.set([-1; 3], dye)));
    fill(&mut world, cube(-3, -2), 2);
    world.roll_back(&confirmed).unwrap();
    receive(&mut world, Origin::Remote, [&Command::Material { id: id(16), material: color(2) }]);
    assert_eq!(world.undo().unwrap().map(|step| step.revision), Some(300));
    assert_eq!((world.history().unwrap().len(), at(&mut world, [299; 3])), (300, 0));
    assert!(World::new().roll_back(&confirmed).is_err());
}

#[test]
fn ranges_that_are_allocated_at_once_keep_their_looks() {
    let kinds = [("oak", [1, 2]), ("elm", [3, 4]), ("oak", [1, 2])];
    let mut order = Vec::new();
    let mut peers = [0, 1, 2].map(|number| {
        let mut peer = Peer::new(number, World::new());
        let (kind, reds) = kinds[number];
        change(&mut peer.world, |edit| edit.add_material(color(50 + number as u8)).map(drop));
        change(&mut peer.world, |edit| edit.allocate_for(&prop(kind, reds.map(color))).map(drop));
        peer.send(&mut order);
        peer
    });
    for peer in &mut peers {
        peer.follow(&order, |_| ());
        let palette = peer.world.palette();
        for (kind, reds) in kinds {
            let looks =
                ["a", "b"].map(|role| *palette.get(palette.slot_of(kind, role).unwrap()).unwrap());
            assert_eq!(looks, reds.map(color));
        }
    }
}

/// Has the host put a rival's material in slot 16 before all that `peer` has done.
pub(crate) fn lose_the_slot(peer: &mut Peer) {
    let mut order = vec![(9, Command::Material { id: id(16), material: color(99) })];
    peer.send(&mut order);
    peer.follow(&order[..1], |_| ());
    peer.follow(&order, |_| ());
}

pub(crate) fn look_at(world: &mut World, position: [i64; 3]) -> Option<Material> {
    let id = world.get(position).unwrap();
    world.palette().get(id).copied()
}

#[test]
fn a_look_that_was_added_again_after_a_restyle_is_told_from_the_first() {
    for has_rival in [false, true] {
        let mut peer = Peer::new(0, World::new());
        change(&mut peer.world, |edit| {
            edit.add_material(color(1)).and_then(|it| edit.restyle(it, color(2)))
        });
        change(&mut peer.world, |edit| {
            edit.add_material(color(1)).and_then(|it| edit.set([0; 3], it))
        });
        if has_rival {
            lose_the_slot(&mut peer);
        } else {
            peer.send(&mut Vec::new());
            peer.follow(&[], |_| ());
        }
        assert_eq!(look_at(&mut peer.world, [0; 3]), Some(color(1)));
        peer.world.undo().unwrap();
        assert_eq!(at(&mut peer.world, [0; 3]), 0);
    }
}

#[test]
fn a_save_before_the_replay_does_not_take_an_equal_material_for_the_withdrawn_one() {
    let (_folder, _, mut world) = saved(World::new());
    change(&mut world, |edit| edit.allocate_for(&prop("oak", [1, 2].map(color))).map(drop));
    let mut peer = Peer::new(0, world);
    change(&mut peer.world, |edit| {
        edit.allocate_for(&prop("elm", [1, 2].map(color))).and_then(|it| edit.set([0; 3], it))
    });
    peer.send(&mut Vec::new());
    peer.follow(&[], |world| world.save().unwrap());
    assert_eq!(at(&mut peer.world, [0; 3]), 18);
    peer.world.undo().unwrap();
    assert_eq!(at(&mut peer.world, [0; 3]), 0);
}

#[test]
fn templates_falling_pieces_and_removed_instances_follow_their_materials() {
    let mut peer = Peer::new(0, World::new());
    let world = &mut peer.world;
    change(world, |edit| edit.add_material(color(1)).and_then(|it| edit.set([0; 3], it)));
    change(world, |edit| edit.save_template("dot", cube(0, 1), None));
    let mut edit = world.edit().unwrap();
    let piece = edit.lift([0; 3], 1).unwrap().unwrap();
    edit.finish().unwrap();
    let sites = [(I64Vec3::ZERO, Orientation::default())];
    change(world, |edit| edit.place(&prop("post", [2, 3].map(color)), &sites, Placing::Instance));
    let (post, _) = world.instances().next().unwrap();
    change(world, |edit| edit.remove_instance(post).and_then(|()| edit.remove_entity("post")));

    lose_the_slot(&mut peer);
    let world = &mut peer.world;
    world.undo().unwrap();
    let base = world.instance(post).unwrap().base.get();
    assert_eq!([base, base + 1].map(|it| *world.palette().get(id(it)).unwrap()), [2, 3].map(color));
    change(world, |edit| {
        edit.land(&piece, 0)
            .and_then(|_| edit.place_template("dot", [5; 3], Orientation::default()))
    });
    assert_eq!([0, 5].map(|it| look_at(world, [it; 3])), [Some(color(1)); 2]);
}
