//! Two worlds that have each gone their own way, merged or brought up to date.

use budwood_generators::{Smooth, Terrain};
use budwood_octree::{MaterialId, Region, Shape};
use budwood_world::{
    Atlas, Block, BlockShape, Blockset, Command, Error, LayerId, Orientation, Origin, Placing,
    Shard, SourceUnits, Stance, Stroke, World,
};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::generation::Stripes;
use crate::models::arm;
use crate::{at, change, color, cube, digest, fill, id, places};

pub(crate) fn apply(world: &mut World, lines: &str) -> bool {
    change(world, |edit| lines.lines().try_for_each(|line| edit.apply(&line.parse()?)))
}

fn world_of(lines: &str) -> World {
    let mut world = World::new();
    apply(&mut world, lines);
    world
}

fn red_at(world: &mut World, position: [i64; 3]) -> u8 {
    let id = world.get(position).unwrap();
    world.palette().get(id).unwrap().color().to_srgb()[0]
}

/// Merges twice, of which the second must change nothing.
fn merge(world: &mut World, other: &World) {
    change(world, |edit| edit.merge(other));
    assert!(!change(world, |edit| edit.merge(other)));
}

#[test]
fn whatever_clashes_both_keep_all_that_they_had() {
    let made = |red: u8| {
        let x = i64::from(red);
        let mut world = world_of(&format!(
            r##"{{"op": "material", "id": 100, "color": "#{red:02x}0102"}}
            {{"op": "material", "id": 101, "color": "#{red:02x}0909"}}
            {{"op": "restyle", "id": 3, "color": "#{red:02x}0505"}}
            {{"op": "allocate", "key": "k", "base": 200, "roles": [{{"id": "{red}", "color": "#{red:02x}0707"}}]}}
            {{"op": "set", "at": [{x}, 0, 0], "material": 100}}
            {{"op": "set", "at": [{x}, 1, 0], "material": 3}}
            {{"op": "layer", "id": 1, "name": "roofs", "visible": {}}}
            {{"op": "on_layer", "layer": 1, "command": {{"op": "set", "at": [{x}, 2, 0], "material": 8}}}}
            {{"op": "save_template", "name": "t", "min": [{x}, 0, 0], "max": [{}, 1, 1]}}
            {{"op": "site", "id": 0, "cell": [{x}, 99, 0]}}
            {{"op": "object_layer", "name": "logic", "properties": {{"{red}": ""}}}}
            {{"op": "object", "layer": "logic", "name": "start", "at": [{x}, 0, 0]}}
            {{"op": "units", "units": {{"voxel_size": [{x}, 1, 1]}}}}"##,
            red == 10,
            x + 1
        ));
        let mut entity = arm();
        entity.metadata.insert("by".into(), red.to_string());
        change(&mut world, |edit| edit.add_entity(entity));
        apply(
            &mut world,
            &format!(
                r#"{{"op": "instance", "id": 5, "entity": "arm", "base": 100, "at": [{x}, 0, 0]}}"#
            ),
        );
        world
    };
    let mut world = made(10);
    merge(&mut world, &made(20));

    assert_eq!(
        [[10, 0, 0], [10, 1, 0], [20, 0, 0], [20, 1, 0]].map(|it| red_at(&mut world, it)),
        [10, 10, 20, 20]
    );
    assert_eq!([[10, 2, 0], [20, 2, 0]].map(|it| at(&mut world, it)), [8, 0]);
    let hidden = world.layer_voxels(world.layer_named("roofs~2").unwrap()).unwrap();
    assert_eq!(hidden.get([20, 2, 0]).unwrap().material(), Some(id(8)));
    for (_, instance) in world.instances() {
        let by = &world.entity(&instance.entity).unwrap().metadata["by"];
        let looks = [0, 1].map(|role| {
            world.palette().get(id(instance.base.get() + role)).unwrap().color().to_srgb()
        });
        assert_eq!(looks, [[by.parse().unwrap(), 1, 2], [by.parse().unwrap(), 9, 9]]);
    }
    assert_eq!(
        [world.instances().len(), world.sites().len(), world.objects("logic").count()],
        [2; 3]
    );
    assert_eq!(world.object_layers().next().unwrap().1.properties.len(), 2);
    assert!(
        world.palette().slot_of("k", "10").is_ok() && world.palette().slot_of("k~2", "20").is_ok()
    );
    assert_eq!(world.source_units().unwrap().unwrap().voxel_size().x, 10.0);
    change(&mut world, |edit| edit.place_template("t~2", [0, 9, 0], Orientation::default()));
    assert_eq!(at(&mut world, [0, 9, 0]), at(&mut world, [20, 0, 0]));

    // Merging back and forth comes to rest.
    let mut other = made(20);
    merge(&mut other, &world);
    merge(&mut world, &other);
    for it in [&world, &other] {
        let counts = [
            it.instances().len(),
            it.sites().len(),
            it.objects("logic").count(),
            it.templates().len(),
            it.entities().len(),
            it.layers().len() - 1,
        ];
        assert_eq!(counts, [2; 6]);
    }
}

#[test]
fn blocksets_of_one_name_are_united_and_every_block_keeps_its_pixels() {
    let made = |side: u32, shade: u8, own: &str| {
        let atlas = Atlas::paint(side, 2, |tile, at| {
            [shade + tile as u8, (at.x * 4 / side) as u8 / 2, 0, 255]
        })
        .unwrap();
        let mut set = Blockset::new("castle", atlas).unwrap();
        set.set_block("wall", Block::new(BlockShape::Stair, 0)).unwrap();
        set.set_block(own, Block::new(BlockShape::Slab, 1)).unwrap();
        let mut world = World::new();
        change(&mut world, |edit| {
            edit.link_blockset(set)?;
            edit.build("castle:wall", Stance::UPRIGHT, Stroke::Set([shade.into(), 0, 0].into()))?;
            edit.build(
                &format!("castle:{own}"),
                Stance::UPRIGHT,
                Stroke::Set([shade.into(), 1, 0].into()),
            )
        });
        world
    };
    let mut world = made(2, 10, "door");
    let other = made(4, 20, "gate");
    let model = budwood_world::Model::from_snapshot(&other.stored(), other.palette()).unwrap();
    let mut placed = made(2, 10, "door");
    change(&mut placed, |edit| {
        let entity =
            edit.adopt_blocks(other.palette(), &budwood_world::Entity::new("e", "e", model))?;
        edit.place(&entity, &[([20, 0, 0].into(), Orientation::default())], Placing::Stamp)
    });
    merge(&mut world, &other);
    let cells = [(10, 0, "wall"), (10, 1, "door"), (20, 0, "wall~2"), (20, 1, "gate")];
    let looks = |world: &mut World| {
        cells.map(|(x, y, _)| {
            world.get([x, y, 0]).map(|id| *world.palette().get(id).unwrap()).unwrap()
        })
    };
    assert_eq!(looks(&mut placed), looks(&mut world));
    for (x, y, name) in cells {
        let material = world.get([x, y, 0]).unwrap();
        let placed = world.palette().blocks(material).next().unwrap();
        let pixel = world
            .palette()
            .blockset("castle")
            .unwrap()
            .atlas()
            .pixel(placed.block.tiles[0], [2, 1]);
        assert_eq!((placed.name, pixel), (&*format!("castle:{name}"), [(x + y) as u8, 1, 0, 255]));
    }
}

#[test]
fn edits_win_over_a_bake_in_either_order_with_their_crossings() {
    let blank = || World::generated(Smooth::new(3)).unwrap();
    let foot = blank().ground_at([40, 600, 40]).unwrap().unwrap();
    let around = Region::new(foot - 20, foot + 20).unwrap();
    for seed in 0..4 {
        let edited = || {
            let random = &mut SmallRng::seed_from_u64(seed);
            let mut world = blank();
            change(&mut world, |edit| {
                (0..6).try_for_each(|_| {
                    let ball = Shape::sphere(
                        foot + I64Vec3::from([(); 3].map(|()| random.random_range(-5..5))),
                        3.4,
                    );
                    let material = id(random.random_range(0..2));
                    if random.random() {
                        edit.fill_smooth(&ball, material)
                    } else {
                        edit.fill(&ball, material)
                    }
                })
            });
            world
        };
        let baked = |mut world: World| world.bake(around, Shard::ALL).map(|_| world).unwrap();
        let expected = digest(&baked(edited()));
        for [mut world, other] in [
            [edited(), baked(blank())],
            [baked(blank()), edited()],
            [baked(blank()), baked(edited())],
            [baked(edited()), baked(blank())],
        ] {
            merge(&mut world, &other);
            assert_eq!(digest(&world), expected, "seed {seed}");
        }
    }
}

#[test]
fn without_the_generator_a_merge_that_needs_it_is_refused_and_any_other_goes_ahead() {
    let blank = || World::generated(Stripes(1)).unwrap();
    let detached = |mut world: World| World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    let filled = |material| {
        let mut world = blank();
        fill(&mut world, cube(0, 4), material);
        detached(world)
    };
    let baked = || {
        let mut world = blank();
        world.bake(cube(0, 4), Shard::ALL).unwrap();
        detached(world)
    };
    for [mut world, other] in [[filled(0), baked()], [baked(), filled(0)]] {
        let before = digest(&world);
        let mut edit = world.edit().unwrap();
        assert!(matches!(edit.merge(&other), Err(Error::MissingGenerator(_))));
        edit.finish().unwrap();
        assert_eq!(digest(&world), before);

        world.attach_generator(Stripes(1)).unwrap();
        merge(&mut world, &other);
        assert!(places(cube(0, 4)).all(|it| at(&mut world, it.into()) == 0));
    }

    let mut world = baked();
    merge(&mut world, &filled(3));
    assert!(places(cube(0, 4)).all(|it| at(&mut world, it.into()) == 3));

    // A pasted world borrows this one's generator, to tell its holes from its sky.
    let mut world = blank();
    change(&mut world, |edit| edit.paste(&filled(0), [1, 0, 0]));
    assert_eq!([[1, 0, 0], [3, 0, 0]].map(|it| at(&mut world, it)), [0, 16]);
}

#[test]
fn a_huge_merge_needs_no_generating_unless_either_side_may_be_baked() {
    let filled = |material| {
        let mut world = World::generated(Stripes(1)).unwrap();
        fill(&mut world, cube(0, 1 << 40), material);
        world
    };
    for (own, other, expected) in [(0, 3, 3), (3, 0, 3), (16, 4, 4), (16, 16, 16)] {
        let mut world = filled(own);
        merge(&mut world, &filled(other));
        assert_eq!(digest(&world), digest(&filled(expected)));
    }
    let refusal = filled(0).edit().unwrap().merge(&filled(16));
    assert!(matches!(refusal, Err(Error::TooMuchToMerge { .. })));
}

#[test]
fn a_paste_moves_what_was_dug_and_the_units_but_not_the_sky() {
    let mut other = World::generated(Terrain::new(5)).unwrap();
    let foot = other.ground_at([9, 600, 9]).unwrap().unwrap();
    let hole = Region::new(foot - 9, foot - 7).unwrap();
    assert!(
        places(hole).all(|it| at(&mut other, it.into()) != 0)
            && at(&mut other, (foot + 40).into()) == 0
    );
    fill(&mut other, hole, 0);
    other.bake(Region::voxel(foot + 40).unwrap(), Shard::ALL).unwrap();
    other.set_source_units(SourceUnits::new([0; 3], [5.0; 3], [2.0; 3]).unwrap()).unwrap();

    let mut world = World::generated(Terrain::new(6)).unwrap();
    let offset = I64Vec3::new(3, -3000, 0);
    change(&mut world, |edit| edit.paste(&other, offset));
    assert!(places(hole).all(|it| at(&mut world, (it + offset).into()) == 0));
    assert_eq!(world.stored().get(foot + 40 + offset).unwrap().material(), None);
    assert_eq!(world.source_units().unwrap().unwrap().position_of(offset), [5.0; 3].into());
}

#[test]
fn a_difference_leaves_the_receivers_own_things_and_their_looks() {
    let common = r#"{"op": "object_layer", "name": "logic"}
        {"op": "object", "layer": "logic", "name": "old"}
        {"op": "set", "at": [0, 0, 0], "material": 1}"#;
    let [mut sender, mut receiver] = [common; 2].map(world_of);
    change(&mut receiver, |edit| {
        edit.place(&arm(), &[([0; 3].into(), Orientation::default())], Placing::Instance)
    });
    apply(&mut receiver, r#"{"op": "object", "layer": "logic", "name": "new", "kind": "mine"}"#);
    apply(
        &mut sender,
        r##"{"op": "material", "id": 16, "color": "#630000"}
        {"op": "set", "at": [1, 0, 0], "material": 16}
        {"op": "remove_object", "layer": "logic", "name": "old"}
        {"op": "object", "layer": "logic", "name": "new", "kind": "theirs"}"##,
    );
    change(&mut receiver, |edit| edit.merge_pack(&sender.pack_since(1)?));
    assert_eq!((digest(&receiver), red_at(&mut receiver, [1, 0, 0])), (digest(&sender), 0x63));
    let base = receiver.instances().next().unwrap().1.base;
    assert_eq!(
        [0, 1].map(|role| *receiver.palette().get(id(base.get() + role)).unwrap()),
        [color(1), color(2)]
    );

    // A later change finds the sender's object under the name that it has got here.
    apply(&mut sender, r#"{"op": "object", "layer": "logic", "name": "new", "kind": "changed"}"#);
    change(&mut receiver, |edit| edit.merge_pack(&sender.pack_since(2)?));
    let objects =
        Vec::from_iter(receiver.objects("logic").map(|(name, it)| format!("{name} {}", it.kind)));
    assert_eq!(objects, ["new mine", "new~2 changed"]);
}

#[test]
fn a_difference_that_would_end_at_another_digest_is_refused() {
    let mut sender = world_of(r#"{"op": "set", "at": [0, 0, 0], "material": 8}"#);
    let mut receiver = world_of(
        r#"{"op": "layer", "id": 1, "name": "top"}
        {"op": "on_layer", "layer": 1, "command": {"op": "set", "at": [0, 0, 0], "material": 8}}"#,
    );
    fill(&mut sender, cube(0, 1), 2);
    let mut edit = receiver.edit().unwrap();
    assert!(matches!(edit.merge_pack(&sender.pack_since(1).unwrap()), Err(Error::Diverged(_))));
    assert!(!edit.finish().unwrap());
}

#[test]
fn a_difference_carries_what_peers_have_written_to_any_layer() {
    let common = r#"{"op": "layer", "id": 1, "name": "top"}
        {"op": "on_layer", "layer": 1, "command": {"op": "set", "at": [0, 0, 0], "material": 8}}"#;
    let [mut sender, mut receiver] = [common; 2].map(world_of);
    let mut edit = sender.edit_as(Origin::Remote).unwrap();
    edit.select_layer(LayerId(1)).and_then(|()| edit.set([0; 3], MaterialId::AIR)).unwrap();
    edit.apply(&Command::Set { at: [4, 0, 0].into(), material: id(2) }).unwrap();
    edit.finish().unwrap();
    fill(&mut sender, cube(7, 9), 3);
    change(&mut receiver, |edit| edit.merge_pack(&sender.pack_since(1)?));
    assert_eq!(
        (digest(&receiver), receiver.layer_at([4, 0, 0]).unwrap()),
        (digest(&sender), LayerId(1))
    );
}

#[test]
fn a_merge_shows_what_the_other_showed_however_the_layers_are_stacked() {
    let stacked = |names: &[u16], is_filled: bool| {
        let mut world = World::new();
        for (id, name) in (1..).zip(names) {
            apply(&mut world, &format!(r#"{{"op": "layer", "id": {id}, "name": "{name}"}}"#));
            // Each two layers meet at a place of their own.
            for x in (1..5).filter(|_| is_filled) {
                let at = [x.min(*name), x.max(*name), 0];
                apply(
                    &mut world,
                    &format!(
                        r#"{{"op": "on_layer", "layer": {id}, "command": {{"op": "set", "at": {at:?}, "material": {name}}}}}"#
                    ),
                );
            }
        }
        world
    };
    let random = &mut SmallRng::seed_from_u64(0);
    for _ in 0..60 {
        let [own, theirs] = [(); 2].map(|()| {
            let mut names = vec![1, 2, 3, 4];
            rand::seq::SliceRandom::shuffle(&mut names[..], random);
            names.split_off(random.random_range(0..3))
        });
        let mut world = stacked(&own, false);
        let other = stacked(&theirs, true);
        merge(&mut world, &other);
        assert_eq!(digest(&world), digest(&other), "{theirs:?} into {own:?}");
        let kept = world.layers().into_iter().filter_map(|(_, it)| it.name.parse().ok());
        assert!(kept.filter(|name| own.contains(name)).eq(own.iter().copied()));
    }
}

#[test]
fn a_difference_claims_a_slot_from_any_kind_of_material_and_undo_gives_it_back() {
    let changes = [
        r#"{"op": "set", "at": [0, 0, 0], "block": "basic:stone_slab"}"#,
        r##"{"op": "material", "id": 16, "color": "#630000", "hint": {"water": {"alpha": 1, "attenuation": 0}}}
        {"op": "set", "at": [0, 0, 0], "material": 16}"##,
    ];
    for lines in changes {
        let mut sender = world_of(lines);
        let (_folder, _, mut receiver) = crate::files::saved(world_of(
            r#"{"op": "set", "at": [5, 0, 0], "block": "basic:brick"}"#,
        ));
        fill(&mut receiver, cube(-9, 9), 0);
        change(&mut receiver, |edit| {
            edit.place(&arm(), &[([0; 3].into(), Orientation::default())], Placing::Instance)
        });
        let mut peer = World::from_json(&receiver.to_json().unwrap()).unwrap();
        let (told, wire) = std::sync::mpsc::channel();
        receiver.observe(move |command, _| told.send(command.clone()).unwrap());

        change(&mut receiver, |edit| edit.merge_pack(&sender.pack_since(0)?));
        assert_eq!(
            (digest(&receiver), receiver.palette().get(id(16))),
            (digest(&sender), sender.palette().get(id(16)))
        );
        receiver.save().and_then(|()| receiver.check()).unwrap();
        (0..3).for_each(|_| drop(receiver.undo().unwrap()));
        let material = receiver.get([5, 0, 0]).unwrap();
        assert_eq!(receiver.palette().blocks(material).next().unwrap().name, "basic:brick");
        receiver.save().and_then(|()| receiver.check()).unwrap();

        let mut edit = peer.edit_as(Origin::Remote).unwrap();
        wire.try_iter().for_each(|command| edit.apply(&command).unwrap());
        edit.finish().unwrap();
        assert_eq!(peer.to_json().unwrap(), receiver.to_json().unwrap());
    }
}

#[test]
fn later_differences_find_what_earlier_ones_added_and_nothing_else() {
    let place = |world: &mut World, shade: u8| {
        let role = [budwood_world::RoleDef::plain("a", [shade, 0, 0])];
        let model =
            budwood_world::Model::from_dense(&role, [1; 3], &[budwood_world::Role(1)], [0; 3])
                .unwrap();
        let entity = budwood_world::Entity::new("e", "e", model);
        change(world, |edit| {
            edit.place(&entity, &[([0; 3].into(), Orientation::default())], Placing::Instance)
        });
        apply(
            world,
            &format!(r#"{{"op": "object", "layer": "l", "name": "x", "kind": "{shade}"}}"#),
        );
    };
    let [mut sender, mut receiver] = [r#"{"op": "object_layer", "name": "l"}"#; 2].map(world_of);
    place(&mut receiver, 1);
    let mut send = |receiver: &mut World, edit: &dyn Fn(&mut World)| {
        let revision = sender.revision().unwrap();
        edit(&mut sender);
        change(receiver, |edit| edit.merge_pack(&sender.pack_since(revision)?));
        let reds = receiver
            .instances()
            .map(|(_, it)| receiver.palette().get(it.base).unwrap().color().to_srgb()[0]);
        std::collections::BTreeSet::from_iter(reds)
    };
    assert_eq!(send(&mut receiver, &|it| place(it, 2)), [1, 2].into());
    assert_eq!(
        send(&mut receiver, &|it| _ = change(it, |edit| edit.restyle(id(16), color(3)))),
        [1, 3].into()
    );
    apply(&mut receiver, r#"{"op": "remove_object", "layer": "l", "name": "x~2"}"#);
    let last = |world: &mut World| {
        let instance = world.instances().next().unwrap().0;
        change(world, |edit| edit.remove_instance(instance));
        apply(world, r#"{"op": "object", "layer": "l", "name": "x", "kind": "4"}"#);
    };
    assert_eq!(send(&mut receiver, &last), [1].into());
    assert!(receiver.objects("l").map(|(_, it)| &it.kind).eq(["1", "4"]));
}
