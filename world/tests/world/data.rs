//! Data on voxels, reads within an edit, and the removal of entities.

use std::collections::BTreeMap;

use budwood_generators::Smooth;
use budwood_octree::{Region, Shape};
use budwood_world::{Command, Entity, Error, Json, Orientation, Origin, Placing, Shard, World};
use glam::I64Vec3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::files::saved;
use crate::models::arm;
use crate::peers::{Log, observed, receive};
use crate::{at, change, cube, fill, id, places};

fn listed(world: &World, region: Region) -> Vec<([i64; 3], String)> {
    let data = world.data_in(region).map(Result::unwrap);
    data.map(|datum| (datum.at.into(), format!("{}={}", datum.key, datum.value))).collect()
}

fn with_chest() -> World {
    let mut world = World::new();
    fill(&mut world, cube(0, 4), 1);
    change(&mut world, |edit| edit.set_data([1; 3], "chest", &7));
    world
}

#[test]
fn a_box_has_the_data_that_a_plain_map_has_there_and_digging_drops_just_that() {
    let random = &mut SmallRng::seed_from_u64(1);
    for centre in [0, 1 << 58] {
        let place = |random: &mut SmallRng| [(); 3].map(|()| random.random_range(-9..9) - centre);
        let mut plain = BTreeMap::new();
        let mut world = World::new();
        fill(&mut world, cube(-9 - centre, 9 - centre), 1);
        let mut scatter = |world: &mut World| {
            change(world, |edit| {
                (0..900).try_for_each(|number| {
                    let at = place(random);
                    plain.insert(at, format!("k={number}"));
                    edit.set_data(at, "k", &number)
                })
            })
        };
        // Half of the rows are in the file, and half are over them in memory.
        scatter(&mut world);
        let (_folder, path, world) = saved(world);
        world.close().unwrap();
        let mut world = World::open(path).unwrap();
        scatter(&mut world);
        for _ in 0..20 {
            let [a, b] = [(); 2].map(|()| I64Vec3::from(place(random)));
            let region = Region::new(a.min(b), a.max(b)).unwrap();
            let inside = plain.clone().into_iter().filter(|(at, _)| region.contains(*at));
            assert_eq!(listed(&world, region), Vec::from_iter(inside));

            change(&mut world, |edit| edit.fill(&Shape::sphere(a, 3.5), id(0)));
            plain.retain(|&position, _| at(&mut world, position) != 0);
            assert_eq!(listed(&world, Region::ALL), Vec::from_iter(plain.clone()));
        }
    }
}

#[test]
fn a_voxel_that_is_dug_and_filled_in_one_edit_loses_its_data() {
    let mut world = with_chest();
    fill(&mut world, cube(0, 5), 1);
    assert_eq!(world.data([1; 3], "chest").unwrap(), Some(7));
    change(&mut world, |edit| edit.set([1; 3], id(0)).and_then(|()| edit.set([1; 3], id(1))));
    assert_eq!(listed(&world, Region::ALL), []);
    world.undo().unwrap();
    assert_eq!(world.data([1; 3], "chest").unwrap(), Some(7));
}

#[test]
fn a_value_that_is_set_again_on_another_voxel_outlives_every_route() {
    let mut world = with_chest();
    let mut behind = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    let mut peer = with_chest();
    let log = observed(&mut world);
    let revision = world.revision().unwrap();
    change(&mut world, |edit| {
        edit.set([1; 3], id(2))?;
        edit.set_data([1; 3], "chest", &7)
    });
    let difference = world.pack_since(revision).unwrap();
    change(&mut behind, |edit| edit.merge_pack(&difference));
    world.undo().unwrap();
    world.redo().unwrap();
    log.lock().iter().for_each(|(command, _)| receive(&mut peer, Origin::Remote, [command]));
    for copy in [&mut world, &mut behind, &mut peer] {
        assert_eq!((at(copy, [1; 3]), copy.data([1; 3], "chest").unwrap()), (2, Some(7)));
    }
}

#[test]
fn undo_puts_no_data_on_a_voxel_that_a_peer_has_built() {
    let mut world = with_chest();
    fill(&mut world, cube(0, 4), 0);
    receive(&mut world, Origin::Remote, [&Command::Set { at: [1; 3].into(), material: id(3) }]);
    world.undo().unwrap();
    assert_eq!([[1; 3], [2; 3]].map(|it| at(&mut world, it)), [3, 1]);
    assert_eq!(listed(&world, Region::ALL), []);
}

#[test]
fn data_on_generated_ground_changes_no_surface_and_outlives_a_bake() {
    let mut world = World::generated(Smooth::new(3)).unwrap();
    let around = Region::new([-32, -128, -32], [32, 128, 32]).unwrap();
    let top = (-128..128).rev().find(|&y| at(&mut world, [0, y, 0]) != 0).unwrap();
    world.generate(around).unwrap();
    let pristine = world.snapshot();
    for y in [top, top + 1] {
        change(&mut world, |edit| edit.set_data([0, y, 0], "mark", &y));
    }
    assert!(pristine.diff(&world.snapshot(), around).is_empty().unwrap());
    world.bake(around, Shard::ALL).unwrap();
    assert_eq!(listed(&world, around).len(), 2);
    change(&mut world, |edit| edit.set([0, top, 0], id(0)));
    assert_eq!(listed(&world, around), [([0, top + 1, 0], format!("mark={}", top + 1))]);
}

#[test]
fn a_peers_data_on_generated_ground_outlives_the_undo_of_what_stored_its_voxel() {
    let fresh = || World::generated(Smooth::new(3)).unwrap();
    let mut probe = fresh();
    let top = (-128..128).rev().find(|&y| at(&mut probe, [0, y, 0]) != 0).unwrap();
    let place = [0, top, 0];
    let around = Region::new([-4, top - 4, -4], [4, top + 4, 4]).unwrap();
    let sign = Command::Data { at: place.into(), key: "sign".into(), value: Json::of(&1).unwrap() };
    type Step<'a> = &'a dyn Fn(&mut World);
    let steps: [(Step, bool); 3] = [
        (&|world| assert!(change(world, |edit| edit.set_data(place, "mine", &2))), true),
        (&|world| _ = world.bake(around, Shard::ALL).unwrap(), true),
        // This voxel is another one once the step is undone.
        (&|world| assert!(change(world, |edit| edit.set(place, id(5)))), false),
    ];
    for (step, is_kept) in steps {
        let expected = Vec::from_iter(is_kept.then_some((place, "sign=1".to_owned())));
        let mut world = fresh();
        let log = observed(&mut world);
        step(&mut world);
        // One copy hears of the sign before the undo. Its sign is unknown to another, who sends it an undo too.
        let mut unaware = fresh();
        let unaware_log = observed(&mut unaware);
        step(&mut unaware);
        let mut host = fresh();
        let drained = |log: &Log| Vec::from_iter(log.lock().drain(..).map(|it| it.0));
        receive(&mut host, Origin::Remote, &drained(&unaware_log));
        receive(&mut host, Origin::Remote, [&sign]);
        unaware.undo().unwrap().unwrap();
        receive(&mut host, Origin::Remote, &drained(&unaware_log));

        receive(&mut world, Origin::Remote, [&sign]);
        world.undo().unwrap().unwrap();
        let mut peer = fresh();
        receive(&mut peer, Origin::Remote, &drained(&log));
        assert_eq!(peer.stored().digest().unwrap(), world.stored().digest().unwrap());
        for copy in [&mut world, &mut peer, &mut host] {
            assert_eq!(at(copy, place), at(&mut probe, place));
            assert_eq!(listed(copy, around), expected);
            copy.bake(around, Shard::ALL).unwrap();
            assert_eq!(listed(copy, around), expected);
            change(copy, |edit| edit.set(place, id(0)));
            assert_eq!(listed(copy, around), []);
        }
    }
}

#[test]
fn a_paste_moves_the_data_and_a_pack_of_a_box_leaves_out_the_rest() {
    let mut other = with_chest();
    change(&mut other, |edit| edit.set_data([3; 3], "sign", "here"));
    let part = World::from_pack(&other.pack(cube(0, 2)).unwrap()).unwrap();
    let mut world = World::new();
    change(&mut world, |edit| edit.set_data([10, 0, 0], "air", &true));
    change(&mut world, |edit| edit.paste(&part, [10, 0, 0]));
    assert_eq!(listed(&world, Region::ALL), [([11, 1, 1], "chest=7".into())]);
}

#[test]
fn a_value_keeps_its_digits_its_order_and_its_text() {
    let line = r#"{"op": "data", "at": [0, 0, 0], "key": "é", "value": {"b": 123456789012345678901234567890,
        "a": ["x \" y\\", " ", null]}}"#;
    let mut world = World::new();
    change(&mut world, |edit| edit.apply(&line.parse()?));
    let copy = World::from_json(&world.to_json().unwrap()).unwrap();
    let expected = r#"é={"b":123456789012345678901234567890,"a":["x \" y\\"," ",null]}"#;
    assert_eq!(listed(&copy, Region::ALL), [([0; 3], expected.into())]);
    assert!(matches!(copy.data::<u8>([0; 3], "é"), Err(Error::InvalidData(_))));
}

#[test]
fn oversized_data_and_bad_keys_change_nothing() {
    let mut world = World::generated(Smooth::new(3)).unwrap();
    let text = "x".repeat(Json::MAX_BYTES - 1);
    let is_changed = change(&mut world, |edit| {
        let error = edit.set_data([0; 3], "sign", &text).unwrap_err();
        assert!(error.to_string().contains("65537 bytes of JSON, over the limit of 65,536"));
        assert!(matches!(edit.set_data([0; 3], "", &1), Err(Error::InvalidName { .. })));
        assert!(edit.set_data([1 << 61, 0, 0], "far", &1).is_err());
        Ok(())
    });
    assert!(!is_changed);
    assert!(change(&mut world, |edit| edit.set_data([0; 3], "sign", &text[1..])));
}

#[test]
fn an_edit_reads_what_the_world_has_once_it_is_finished() {
    let mut world = World::generated(Smooth::new(3)).unwrap();
    let top = (-128..128).rev().find(|&y| at(&mut world, [0, y, 0]) != 0).unwrap();
    let around = Region::new([-4, top - 4, -4], [4, top + 4, 4]).unwrap();
    let mut world = World::generated(Smooth::new(3)).unwrap();
    let mut edit = world.edit().unwrap();
    edit.fill(&Shape::sphere([0, top, 0], 2.0), id(0)).unwrap();
    for (name, x, is_visible) in [("shown", 1, true), ("hidden", -1, false), ("open", 2, true)] {
        let layer = edit.add_layer(name).unwrap();
        edit.change_layer(layer, |layer| layer.is_visible = is_visible).unwrap();
        edit.select_layer(layer).unwrap();
        edit.set([x, top, 0], id(5)).unwrap();
    }
    let read = Vec::from_iter(places(around).map(|at| edit.get(at).unwrap()));
    let snapshot = edit.snapshot().unwrap();
    edit.finish().unwrap();
    assert_eq!(read, Vec::from_iter(places(around).map(|at| world.get(at).unwrap())));
    assert!(snapshot.diff(&world.snapshot(), around).is_empty().unwrap());
    assert_eq!(read.iter().filter(|&&it| it == id(5)).count(), 2);
}

#[test]
fn an_entity_goes_after_its_instances_and_comes_back_although_another_took_its_id() {
    let first = arm();
    let mut second = arm();
    second.kind = "another kind".into();
    let place = |world: &mut World, entity: &Entity| {
        change(world, |edit| {
            edit.place(entity, &[(I64Vec3::ZERO, Orientation::default())], Placing::Instance)
        })
    };
    let mut world = World::new();
    let mut peer = World::new();
    let log = observed(&mut world);
    place(&mut world, &first);
    let (instance, _) = world.instances().next().unwrap();
    world.begin_group("replace");
    change(&mut world, |edit| {
        assert!(matches!(edit.remove_entity(&first.id), Err(Error::EntityInUse { .. })));
        edit.remove_instance(instance)?;
        edit.remove_entity(&first.id)
    });
    assert_eq!(world.entities().len(), 0);
    place(&mut world, &second);
    world.end_group();

    for expected in [&first, &second, &first] {
        if expected == &first { world.undo() } else { world.redo() }.unwrap();
        receive(&mut peer, Origin::Remote, &Vec::from_iter(log.lock().drain(..).map(|it| it.0)));
        for copy in [&world, &peer] {
            assert_eq!(Vec::from_iter(copy.entities()), [expected]);
            assert_eq!(copy.instances().len(), 1);
        }
    }
}
