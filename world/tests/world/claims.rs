//! A peer's commands reach the slots that it meant, whatever other slots look like.

use budwood_octree::{MaterialId, Region};
use budwood_world::{
    Command, Edit, Material, Orientation, Origin, Placing, Result, Stamp, Stance, Stroke, World,
    decode_commands, encode_commands,
};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};

use crate::peers::{Peer, observed, receive};
use crate::rival_materials::{look_at, lose_the_slot, prop};
use crate::{at, change, color, digest, id};

/// The looks of the two slots from `base` on.
fn pair(world: &World, base: MaterialId) -> [Material; 2] {
    [0, 1].map(|role| *world.palette().get(id(base.get() + role)).unwrap())
}

#[test]
fn a_restyle_finds_its_own_slot_among_equal_ones() {
    for role in 0..2 {
        let mut peer = Peer::new(0, World::new());
        let sites = [(I64Vec3::ZERO, Orientation::default())];
        change(&mut peer.world, |edit| {
            edit.allocate_for(&prop("oak", [2, 9].map(color)))?;
            edit.place(&prop("post", [2, 3].map(color)), &sites, Placing::Instance)
        });
        change(&mut peer.world, |edit| edit.restyle(id(18 + role), color(7)));

        lose_the_slot(&mut peer);
        let world = &mut peer.world;
        let post = world.instances().next().unwrap().1.base;
        let oak = world.palette().slot_of("oak", "a").unwrap();
        let restyled = if role == 0 { [7, 3] } else { [2, 7] };
        assert_eq!(
            [oak, post].map(|it| pair(world, it)),
            [[2, 9], restyled].map(|it| it.map(color))
        );
        assert_eq!(world.palette().used(), 20);
        world.undo().unwrap();
        assert_eq!(pair(world, post), [2, 3].map(color));
    }
}

/// Two peers each do their part of `work` at once, and then follow the host.
fn at_once(work: impl Fn(&mut Edit<'_>, usize) -> Result<()>) -> [World; 2] {
    let mut order = Vec::new();
    let peers = [0, 1].map(|number| {
        let mut peer = Peer::new(number, World::new());
        change(&mut peer.world, |edit| work(edit, number));
        peer.send(&mut order);
        peer
    });
    peers.map(|mut peer| {
        peer.follow(&order, |_| ());
        peer.world
    })
}

#[test]
fn equal_materials_that_are_added_at_once_share_a_slot_but_ranges_of_other_keys_do_not() {
    let kinds = ["oak", "elm"];
    for mut world in at_once(|edit, number| {
        let jade = edit.add_material(color(5))?;
        edit.set([0, number as i64, 0], jade)?;
        edit.allocate_for(&prop(kinds[number], [1, 2].map(color))).map(drop)
    }) {
        assert_eq!([0, 1].map(|y| at(&mut world, [0, y, 0])), [16, 16]);
        assert_eq!(kinds.map(|it| world.palette().slot_of(it, "a").unwrap().get()), [17, 19]);
    }
}

#[test]
fn a_stroke_keeps_to_a_material_that_a_rival_restyles_meanwhile() {
    let mut peer = Peer::new(0, World::new());
    change(&mut peer.world, |edit| edit.add_material(color(1)).and_then(|it| edit.set([0; 3], it)));
    let mut order = vec![(9, Command::Material { id: id(16), material: color(99) })];
    peer.send(&mut order);
    order.insert(2, (9, Command::Restyle { id: id(17), material: color(2) }));
    peer.follow(&order, |_| ());
    assert_eq!((at(&mut peer.world, [0; 3]), peer.world.palette().used()), (17, 17));
}

#[test]
fn an_instance_whose_materials_are_parted_gets_copies_that_can_be_restyled() {
    let mut peer = Peer::new(0, World::new());
    let post = prop("post", [1, 2].map(color));
    for placing in [Placing::Stamp, Placing::Instance] {
        let sites = [(I64Vec3::ZERO, Orientation::default())];
        change(&mut peer.world, |edit| edit.place(&post, &sites, placing));
    }
    let base = |world: &World| world.instances().next().unwrap().1.base;
    assert_eq!(base(&peer.world), id(16));
    let rival = |slot, red| (9, Command::Material { id: id(slot), material: color(red) });
    let mut order = vec![rival(17, 98), rival(20, 99)];
    peer.send(&mut order);
    peer.follow(&order[..1], |_| ());

    let copy = base(&peer.world);
    change(&mut peer.world, |edit| edit.restyle(copy, color(7)));
    peer.send(&mut order);
    peer.follow(&order, |_| ());
    let world = &mut peer.world;
    assert_ne!(base(world), copy);
    assert_eq!(pair(world, base(world)), [7, 2].map(color));
    assert_eq!([0, 1].map(|x| look_at(world, [x, 0, 0])), [1, 2].map(|it| Some(color(it))));
}

#[test]
fn commands_that_come_back_without_a_rollback_change_nothing() {
    let mut peer = Peer::new(0, World::new());
    change(&mut peer.world, |edit| {
        edit.apply(&Command::Material {
            id: id(16),
            material: *edit.palette().get(id(1)).unwrap(),
        })?;
        edit.set([0; 3], id(16))
    });
    let mut order = Vec::new();
    peer.send(&mut order);
    receive(&mut peer.world, Origin::Remote, order.iter().map(|(_, it)| it));
    assert_eq!((at(&mut peer.world, [0; 3]), peer.world.palette().used()), (16, 16));
}

#[test]
fn a_later_observer_hears_no_claim_that_has_gone_stale() {
    let mut world = World::new();
    let first = world.observe(|_, _| ());
    change(&mut world, |edit| edit.add_material(color(1)).map(drop));
    world.stop_observing(first);
    change(&mut world, |edit| edit.restyle(id(16), color(2)));

    let mut copy = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    let log = observed(&mut world);
    change(&mut world, |edit| edit.set([0; 3], id(16)));
    receive(&mut copy, Origin::Remote, log.lock().iter().map(|(command, _)| command));
    assert_eq!(look_at(&mut copy, [0; 3]), Some(color(2)));
}

/// One step with looks, keys, blocks and places that all peers use.
fn meddle(edit: &mut Edit<'_>, name: &str, random: &mut SmallRng) -> Result<()> {
    let place = I64Vec3::new(random.random_range(0..6), 0, 0);
    let sites = [(place, Orientation::default())];
    let looks = [(); 2].map(|()| color(random.random_range(0..4)));
    let dyes = edit.palette().iter().filter(|&(_, &it)| (0..4).any(|red| it == color(red)));
    let slot = dyes.map(|(id, _)| id).choose(random).unwrap_or(id(1));
    match random.random_range(0..9) {
        0 => edit.restyle(slot, looks[0]),
        1 => edit.set(place, slot),
        2 => edit.add_material(looks[0]).and_then(|dye| edit.replace(slot, dye)),
        3 => edit.place(&prop(name, looks), &sites, Placing::Instance),
        4 => edit.place(&prop(name, looks), &sites, Placing::Stamp),
        5 => {
            let entity = prop(["oak", "elm"][random.random_range(0..2)], looks);
            let base = edit.allocate_for(&entity)?;
            edit.stamp(&Stamp::new(&entity.model, place).with_base(base.get())).map(drop)
        }
        6 => {
            let block = ["basic:brick", "basic:planks"][random.random_range(0..2)];
            edit.build(block, Stance::default(), Stroke::Set(place))
        }
        7 => edit.write(Region::voxel(place)?, &[slot.get()]),
        _ => edit.add_material(looks[0]).and_then(|dye| edit.set(place, dye)),
    }
}

#[test]
fn peers_who_meddle_with_each_others_materials_converge() {
    for seed in 0..30 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut peers = [0, 1, 2].map(|number| Peer::new(number, World::new()));
        let mut order = Vec::new();
        for round in 0..60 {
            let peer = &mut peers[random.random_range(0..3)];
            match random.random_range(0..6) {
                0 => {
                    peer.follow(&order[..random.random_range(peer.received..=order.len())], |_| ())
                }
                1 => drop(peer.world.undo().unwrap()),
                _ => _ = change(&mut peer.world, |edit| meddle(edit, &round.to_string(), random)),
            }
            peer.send(&mut order);
        }
        // The host gets them as one message and applies them in one edit, where a peer takes them one by one.
        let mut host = World::new();
        let message =
            encode_commands(&Vec::from_iter(order.iter().map(|it| it.1.clone()))).unwrap();
        receive(&mut host, Origin::Remote, &decode_commands(&message).unwrap());
        for peer in &mut peers {
            peer.follow(&order, |_| ());
            assert_eq!(digest(&peer.world), digest(&host), "seed {seed}");
            assert!(peer.world.palette().iter().eq(host.palette().iter()), "seed {seed}");
            assert!(peer.world.instances().eq(host.instances()), "seed {seed}");
            while peer.world.undo().unwrap().is_some() {}
        }
    }
}

#[test]
fn undo_keeps_up_with_a_material_that_only_for_a_while_equals_a_rivals() {
    let mut peer = Peer::new(0, World::new());
    change(&mut peer.world, |edit| edit.add_material(color(1)).and_then(|it| edit.set([0; 3], it)));
    let mut order = vec![
        (9, Command::Material { id: id(16), material: color(1) }),
        (9, Command::Restyle { id: id(16), material: color(2) }),
    ];
    peer.send(&mut order);
    peer.follow(&order[..1], |_| ());
    let dye = peer.world.get([0; 3]).unwrap();
    change(&mut peer.world, |edit| edit.set([1; 3], dye));
    peer.send(&mut order);
    peer.follow(&order, |_| ());

    let world = &mut peer.world;
    assert_eq!([0, 1].map(|it| look_at(world, [it; 3])), [Some(color(1)); 2]);
    world.undo().and_then(|_| world.undo()).unwrap();
    assert_eq!([0, 1].map(|it| at(world, [it; 3])), [0; 2]);
}

#[test]
fn a_stamp_on_a_layer_finds_its_own_range_among_equal_ones() {
    let mut peer = Peer::new(0, World::new());
    let elm = prop("elm", [1, 2].map(color));
    change(&mut peer.world, |edit| {
        edit.allocate_for(&prop("oak", [1, 2].map(color)))?;
        let base = edit.allocate_for(&elm)?;
        let layer = edit.add_layer("trees")?;
        edit.select_layer(layer)?;
        edit.stamp(&Stamp::new(&elm.model, [0; 3]).with_base(base.get())).map(drop)
    });
    lose_the_slot(&mut peer);
    let slots = ["a", "b"].map(|role| peer.world.palette().slot_of("elm", role).unwrap().get());
    assert_eq!([0, 1].map(|x| at(&mut peer.world, [x, 0, 0])), slots);
}

#[test]
fn a_ticket_follows_a_material_that_a_difference_has_moved() {
    let mut peer = Peer::new(0, World::new());
    change(&mut peer.world, |edit| edit.add_material(color(1)).and_then(|it| edit.set([0; 3], it)));
    let mut order = Vec::new();
    peer.send(&mut order);
    let mut other = World::new();
    change(&mut other, |edit| edit.add_material(color(2)).and_then(|it| edit.set([5; 3], it)));

    let mut world = World::new();
    receive(&mut world, Origin::Remote, [&order[0].1]);
    change(&mut world, |edit| edit.merge_pack(&other.pack_since(0)?));
    receive(&mut world, Origin::Remote, [&order[1].1]);
    assert_eq!([0, 5].map(|it| look_at(&mut world, [it; 3])), [1, 2].map(|it| Some(color(it))));
}
