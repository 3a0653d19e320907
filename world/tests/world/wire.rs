//! What a game sends: binary messages, the simulation's edits, and materials that are added at once.

use budwood_octree::{Point, Region, Shape};
use budwood_world::{
    Claim, Command, Error, LayerId, Origin, Stance, Stroke, World, decode_commands, encode_commands,
};
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::files::saved;
use crate::peers::{Log, observed, receive};
use crate::{at, change, color, cube, digest, fill, id, places};

fn outgoing(log: &Log) -> Vec<Command> {
    log.lock().drain(..).filter(|(_, origin)| origin.is_outgoing()).map(|it| it.0).collect()
}

fn assorted(random: &mut SmallRng) -> Vec<Command> {
    let mut world = World::new();
    fill(&mut world, cube(0, 3), 2);
    let mut commands = vec![Command::Patch(world.pack(Region::ALL).unwrap())];
    for stance in Stance::all() {
        let at = I64Vec3::from([(); 3].map(|()| random.random_range(-1 << 59..1 << 59)));
        let material = id(random.random_range(0..32767));
        let centre = Point::new(at, DVec3::from([(); 3].map(|()| random.random())));
        let shape = Shape::sphere(centre, random.random_range(0.0..99.0));
        let set = Command::Set { at, material };
        let layered = Command::OnLayer { layer: LayerId(random.random()), command: set.into() };
        let mut claim = Claim::new(id(16), color(random.random_range(0..3)));
        claim.ticket = random.random_bool(0.5).then(|| random.random());
        claim.is_distinct = random.random();
        commands.extend([
            Command::Build { block: "basic:brick".into(), stance, stroke: Stroke::Set(at) },
            Command::Fill { shape, material },
            Command::FillSmooth { shape, material },
            Command::Paint { shape, material },
            Command::Fill { shape: Shape::cuboid(cube(-2, 5)), material },
            Command::WithMaterials { claims: [claim].into(), command: layered.into() },
        ]);
    }
    commands
}

#[test]
fn a_message_gives_back_its_commands_exactly() {
    let commands = assorted(&mut SmallRng::seed_from_u64(1));
    for count in [0, 1, 2, 7, commands.len()] {
        let message = encode_commands(&commands[..count]).unwrap();
        assert_eq!(decode_commands(&message).unwrap(), commands[..count]);
    }
}

#[test]
fn scattered_voxels_take_five_bytes_each_and_rows_less_than_one() {
    let random = &mut SmallRng::seed_from_u64(2);
    let set = |at| Command::Set { at: at + (1 << 50), material: id(3) };
    let place = |_| I64Vec3::from([(); 3].map(|()| random.random_range(0..64)));
    let scattered = Vec::from_iter((0..1000).map(place).map(set));
    assert!(encode_commands(&scattered).unwrap().len() < 5 * 1000 + 32);
    let rows = Vec::from_iter(places(cube(0, 10)).map(set));
    assert!(encode_commands(&rows).unwrap().len() < 1000);
}

#[test]
fn a_damaged_message_is_refused_and_a_forged_one_causes_no_panic() {
    let random = &mut SmallRng::seed_from_u64(3);
    let message = encode_commands(&assorted(random)[1..8]).unwrap();
    let mut refused = 0;
    for place in 0..message.len() {
        let mut damaged = message.clone();
        damaged[place] ^= 1 << random.random_range(0..8);
        for bytes in [&damaged, &message[..place]] {
            let error = decode_commands(bytes).unwrap_err();
            assert!(error.to_string().contains("truncated or damaged"), "{error}");
        }
        damaged.truncate(message.len() - 4);
        damaged.extend((xxhash_rust::xxh3::xxh3_64(&damaged) as u32).to_le_bytes());
        refused += usize::from(matches!(decode_commands(&damaged), Err(Error::InvalidMessage(_))));
    }
    assert!(refused > 0);
}

#[test]
fn the_simulation_is_sent_to_peers_and_leaves_no_step() {
    let (_folder, _, mut world) = saved(World::new());
    let mut peer = World::new();
    let log = observed(&mut world);
    fill(&mut world, cube(-4, -1), 1);
    for tick in 0..200 {
        let mut edit = world.edit_as(Origin::Simulation).unwrap();
        edit.set([tick, 0, 0], id(0)).unwrap();
        edit.set([tick + 1, 0, 0], id(9)).unwrap();
        edit.finish().unwrap();
    }
    assert_eq!(world.history().unwrap().len(), 1);
    world.undo().unwrap();
    assert_eq!([[200, 0, 0], [-2; 3]].map(|it| at(&mut world, it)), [9, 0]);
    receive(&mut peer, Origin::Remote, &outgoing(&log));
    assert_eq!(digest(&peer), digest(&world));
}

/// Two worlds, each of which has added a material in the same slot and has built with it.
fn rivals() -> [(World, Log); 2] {
    [1, 2].map(|number| {
        let mut world = World::new();
        let log = observed(&mut world);
        change(&mut world, |edit| {
            edit.add_material(color(number)).map(|it| assert_eq!(it, id(16)))
        });
        change(&mut world, |edit| edit.set([number.into(), 0, 0], id(16)));
        change(&mut world, |edit| edit.restyle(id(16), color(10 * number)));
        change(&mut world, |edit| {
            edit.write(cube(4 * i64::from(number), 4 * i64::from(number) + 1), &[16u16])
        });
        change(&mut world, |edit| {
            edit.fill(&Shape::sphere([0, 9 * i64::from(number), 0], 2.0), id(16))
        });
        (world, log)
    })
}

fn assert_has_both(world: &mut World) {
    for number in [1, 2] {
        for position in [[number, 0, 0], [4 * number; 3], [0, 9 * number, 0]] {
            let material = world.get(position).unwrap();
            assert_eq!(world.palette().get(material), Some(&color(10 * number as u8)));
        }
    }
}

#[test]
fn peers_who_add_a_material_at_once_both_succeed() {
    let mut peers = rivals();
    let mut messages = peers.each_ref().map(|(_, log)| outgoing(log));
    messages.reverse();
    for ((world, _), commands) in peers.iter_mut().zip(messages) {
        commands.iter().for_each(|command| receive(world, Origin::Remote, [command]));
        assert_has_both(world);
    }
}

#[test]
fn a_hosts_order_gives_those_materials_one_slot_everywhere() {
    let order = Vec::from_iter(rivals().iter().flat_map(|(_, log)| outgoing(log)));
    let mut host = World::new();
    receive(
        &mut host,
        Origin::Remote,
        &decode_commands(&encode_commands(&order).unwrap()).unwrap(),
    );
    assert_has_both(&mut host);

    let mut world = World::new();
    let log = observed(&mut world);
    let confirmed = world.checkpoint();
    change(&mut world, |edit| edit.add_material(color(2)).map(drop));
    world.roll_back(&confirmed).unwrap();
    order.iter().for_each(|command| receive(&mut world, Origin::Remote, [command]));
    assert_eq!(digest(&world), digest(&host));

    // Once the host has confirmed a slot, its id says enough.
    outgoing(&log);
    change(&mut world, |edit| edit.set([0; 3], id(16)));
    assert_eq!(outgoing(&log), [Command::Set { at: I64Vec3::ZERO, material: id(16) }]);
}
