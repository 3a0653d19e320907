//! Random commands of every kind against a plain model, and the world sent by every route.

mod plain;
mod random;

use std::collections::BTreeSet;
use std::sync::mpsc;

use budwood_generators::Smooth;
use budwood_octree::{Digest, Region};
use budwood_world::{Command, Origin, Pack, Shard, Site, World, decode_commands, encode_commands};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use self::plain::{Ground, Plain, area};
use self::random::CommandSampler;
use crate::files::saved;
use crate::{at, change, cube, places};

/// The keys of the JSON form that [`Plain`] stands for.
const KEYS: &str = "blocksets chunk_size entities format generator instances layers materials object_layers objects ranges sites templates units version";

/// Every `op` that there is, as the parser lists them.
fn every_op() -> Vec<String> {
    let error = r#"{"op": "?"}"#.parse::<Command>().unwrap_err().to_string();
    error.split('`').skip(3).step_by(2).map(String::from).collect()
}

/// The model knows no crossings, so copies are also compared with the world that they came from.
fn digests(world: &World) -> Vec<Digest> {
    let layers = world.layers().into_iter().map(|(id, _)| world.layer_voxels(id).unwrap());
    layers.chain([world.stored()]).map(|tree| tree.digest().unwrap()).collect()
}

fn sent(pack: Pack) -> Pack {
    Pack::from_bytes(pack.as_bytes().into()).unwrap()
}

/// Copies of a world, each with the name of its route.
fn copies(world: &mut World, blank: &dyn Fn() -> World) -> Vec<(&'static str, World)> {
    let pack = sent(world.pack(Region::ALL).unwrap());
    let text = world.to_json().unwrap();
    let keys: serde_json::Map<_, _> = serde_json::from_str(&text).unwrap();
    assert!(
        BTreeSet::from_iter(
            keys.keys().filter(|it| !["data", "map", "metre"].contains(&it.as_str()))
        )
        .into_iter()
        .eq(KEYS.split(' ')),
        "the model lacks a kind of content"
    );

    let taken = |take: &dyn Fn(&mut budwood_world::Edit<'_>) -> budwood_world::Result<()>| {
        let mut copy = blank();
        change(&mut copy, take);
        assert!(!change(&mut copy, take), "taking it in again changes something");
        copy
    };
    let mut loaded = blank();
    change(&mut loaded, |edit| edit.apply(&Command::Loaded(text.as_str().into())));
    vec![
        ("from_pack", World::from_pack(&pack).unwrap()),
        ("from_json", World::from_json(&text).unwrap()),
        ("load_json", loaded),
        ("merge", taken(&|edit| edit.merge(world))),
        ("merge_pack", taken(&|edit| edit.merge_pack(&pack))),
        ("paste", taken(&|edit| edit.paste(world, [0; 3]))),
    ]
}

/// Gives the kinds of command that changed something.
fn run(seed: u64, blank: &dyn Fn() -> World, ground: &Ground) -> BTreeSet<String> {
    let random = &mut SmallRng::seed_from_u64(seed);
    let ops = every_op();
    let mut world = blank();
    // The first site brings materials that the model does not know.
    change(&mut world, |edit| edit.add_site(Site::new(9, [99; 3])));
    let (_folder, path, mut world) = saved(world);
    let mut plain = Plain::of(&mut world, ground);
    let mut peer = World::from_json(&world.to_json().unwrap()).unwrap();
    let (sender, wire) = mpsc::channel();
    let observe = |world: &mut World| {
        let sender = sender.clone();
        world.observe(move |command, _| sender.send(encode_commands([command]).unwrap()).unwrap());
    };
    observe(&mut world);

    let mut states =
        vec![(world.revision().unwrap(), plain.clone(), world.pack(Region::ALL).unwrap())];
    let mut used = BTreeSet::new();
    for _ in 0..30 {
        let before = world.revision().unwrap();
        world.begin_group("some");
        for _ in 0..random.random_range(1..9) {
            let op = &ops[random.random_range(0..ops.len())];
            let op = if random.random_bool(0.3) {
                ["on_layer", "layer", "fill", "data", "data"][random.random_range(0..5)]
            } else {
                op
            };
            let Some(command) =
                (CommandSampler { random, plain: &plain, ground, blank }).command(op)
            else {
                continue;
            };
            if change(&mut world, |edit| edit.apply(&command)) {
                used.insert(op.to_owned());
            }
            match command {
                // The model has no brush, but each route must carry what the brush has left.
                Command::Smooth { .. } => plain = Plain::of(&mut world, ground),
                _ => plain.step(&command, ground, &world),
            }
        }
        if random.random_bool(0.03) {
            world.bake(cube(0, 1), Shard::ALL).unwrap();
        }
        world.end_group();
        match random.random_range(0..8) {
            0 => world.compact().unwrap(),
            1 | 2 => world.save().unwrap(),
            3 => {
                world.close().unwrap();
                world = World::open(&path).unwrap();
                observe(&mut world);
            }
            _ => {}
        }
        assert_eq!(Plain::of(&mut world, ground), plain, "seed {seed}");
        if world.revision().unwrap() != before {
            states.push((
                world.revision().unwrap(),
                plain.clone(),
                world.pack(Region::ALL).unwrap(),
            ));
        }
    }
    assert!(
        places(cube(-3, 8)).all(|it| at(&mut world, it.into()) == plain.shown(ground, it.into()))
    );

    let hear = |peer: &mut World| {
        let mut edit = peer.edit_as(Origin::Remote).unwrap();
        for command in wire.try_iter().flat_map(|message| decode_commands(&message).unwrap()) {
            edit.apply(&command.to_string().parse().unwrap()).unwrap();
        }
        edit.finish().unwrap();
    };
    hear(&mut peer);
    world.save().unwrap();
    let mut copies = copies(&mut world, blank);
    copies.push(("file", World::open_read_only(&path).unwrap()));
    for (revision, _, pack) in states.iter().step_by(6) {
        let mut copy = World::from_pack(pack).unwrap();
        let difference = sent(world.pack_since(*revision).unwrap());
        change(&mut copy, |edit| edit.merge_pack(&difference));
        copies.push(("difference", copy));
    }
    for (route, copy) in
        copies.iter_mut().map(|(route, copy)| (*route, copy)).chain([("observer", &mut peer)])
    {
        assert_eq!(Plain::of(copy, ground), plain, "seed {seed}, by {route}");
        assert_eq!(digests(copy), digests(&world), "seed {seed}, by {route}");
    }
    world.check().unwrap();

    // All the way back and forth again, with the peer following.
    for (_, state, _) in states.iter().rev().skip(1) {
        world.undo().unwrap();
        assert_eq!(
            Plain::of(&mut world, ground).without_assets(),
            state.clone().without_assets(),
            "seed {seed}"
        );
    }
    hear(&mut peer);
    assert_eq!(Plain::of(&mut peer, ground), Plain::of(&mut world, ground), "seed {seed}");
    world.save().unwrap();
    while world.redo().unwrap().is_some() {}
    hear(&mut peer);
    assert_eq!(
        [&mut world, &mut peer].map(|it| Plain::of(it, ground)),
        [plain.clone(), plain],
        "seed {seed}"
    );
    used
}

fn run_all(seeds: std::ops::Range<u64>, blank: &dyn Fn() -> World) {
    let ground = Ground::of(&mut blank());
    let mut used: BTreeSet<_> = seeds.flat_map(|seed| run(seed, blank, &ground)).collect();
    // It ends the history, so it is a route and not a step.
    used.insert("loaded".into());
    assert_eq!(used, BTreeSet::from_iter(every_op()));
}

#[test]
fn a_world_of_air_is_as_the_model_says_by_every_route() {
    run_all(0..16, &World::new);
}

#[test]
fn so_is_a_generated_one() {
    let is_mixed = |seed: &u64| {
        let mut world = World::generated(Smooth::new(*seed)).unwrap();
        at(&mut world, [2, -1, 2]) != 0 && places(area()).any(|it| at(&mut world, it.into()) == 0)
    };
    let seed = (0..).find(is_mixed).unwrap();
    run_all(100..114, &|| World::generated(Smooth::new(seed)).unwrap());
}
