//! What the catalog costs in the file, what it gives back, and what its commands mean.

use std::fs;

use budwood_generators::Terrain;
use budwood_octree::{Region, Shape};
use budwood_world::{Entity, Model, Object, ObjectLayer, Orientation, Placing, Role, Stamp, World};

use crate::files::saved;
use crate::merging::apply;
use crate::models::arm;
use crate::{at, change, color, cube, digest, fill, id, roles};

fn crowd(count: i64) -> World {
    let mut world = World::new();
    change(&mut world, |edit| {
        edit.set_object_layer("logic", ObjectLayer::default())?;
        (0..count).try_for_each(|x| {
            edit.set_object("logic", &format!("n{x}"), Object::new("mark", [x, 0, 0]))
        })?;
        let sites = Vec::from_iter((0..count).map(|x| ([x, 0, 0].into(), Orientation::default())));
        edit.place(&arm(), &sites, Placing::Instance)
    });
    world
}

#[test]
fn one_edit_among_many_appends_a_few_pages() {
    let (_folder, path, world) = saved(crowd(20_000));
    drop(world);
    let mut world = World::open(&path).unwrap();
    let before = world.file_bytes().unwrap().unwrap();
    change(&mut world, |edit| edit.set_object("logic", "n777", Object::new("moved", [0; 3])));
    world.save().unwrap();
    assert!(world.file_bytes().unwrap().unwrap() - before <= 16 << 10);
    let copy = World::open_read_only(&path).unwrap();
    assert_eq!(
        (copy.objects("logic").count(), &*copy.object("logic", "n777").unwrap().kind),
        (20_000, "moved")
    );
}

#[test]
fn damage_to_an_unread_page_is_reported_by_all_that_needs_it_and_by_nothing_else() {
    let mut world = crowd(2000);
    world.clear_history();
    let (_folder, path, world) = saved(world);
    drop(world);
    let mut bytes = fs::read(&path).unwrap();
    let place = bytes.windows(7).position(|it| it == br#""n1500""#).unwrap();
    bytes[place] ^= 1;
    fs::write(&path, bytes).unwrap();

    let mut world = World::open(&path).unwrap();
    fill(&mut world, cube(0, 2), 1);
    world.save().unwrap();
    assert!(world.object("logic", "n999").is_some());
    let errors = [
        world.read_catalog().unwrap_err(),
        world.to_json().unwrap_err(),
        world.pack(Region::ALL).unwrap_err(),
        world.check().unwrap_err(),
        world.compact().unwrap_err(),
        World::new().edit().unwrap().merge(&world).unwrap_err(),
        world.edit().unwrap().remove_object("logic", "n1500").unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("damaged")), "{errors:?}");
}

#[test]
fn only_what_nothing_uses_and_nobody_asked_for_is_given_back() {
    let (_folder, path, mut world) = saved(World::new());
    let counts = |world: &World| [world.palette().used() - 15, world.entities().len()];
    change(&mut world, |edit| edit.add_material(color(50)).map(drop));
    change(&mut world, |edit| {
        edit.place(&arm(), &[([0; 3].into(), Orientation::default())], Placing::Instance)
    });
    let instance = world.instances().next().unwrap().0;
    change(&mut world, |edit| edit.remove_instance(instance));
    change(&mut world, |edit| edit.allocate("key", &roles(3)).map(drop));
    world.undo().unwrap();
    world.close().unwrap();

    // Undo and redo still need them all.
    let mut world = World::open(&path).unwrap();
    assert_eq!((world.reclaim().unwrap(), counts(&world)), (0, [6, 1]));
    fill(&mut world, cube(0, 1), 1);
    assert_eq!((world.reclaim().unwrap(), counts(&world)), (4, [3, 1]));
    world.clear_history();
    world.compact().unwrap();
    world.check().unwrap();
    assert_eq!((counts(&world), world.palette().get(id(16))), ([1, 0], Some(&color(50))));
    assert_eq!(counts(&World::open_read_only(&path).unwrap()), [1, 0]);
}

#[test]
fn imports_that_are_undone_never_fill_the_palette() {
    let mut world = World::new();
    for turn in 0..40 {
        change(&mut world, |edit| {
            edit.mark_as_import();
            (0..1000).try_for_each(|x| {
                let material = budwood_world::Color::from_srgb([turn, (x / 256) as u8, x as u8]);
                edit.add_material(budwood_world::Material::new(material))
                    .and_then(|it| edit.set([x, turn.into(), 0], it))
            })
        });
        if turn > 0 {
            world.undo().unwrap();
        }
    }
    world.redo().unwrap();
    for turn in [0, 39] {
        let material = world.get([999, turn.into(), 0]).unwrap();
        assert_eq!(world.palette().get(material).unwrap().color().to_srgb(), [turn, 3, 231]);
    }
}

#[test]
fn a_whole_number_may_be_written_as_a_float() {
    let lines = r#"{"op": "layer", "id": 1.0, "name": "a", "order": -2.0}
        {"op": "on_layer", "layer": 1e0, "command": {"op": "set", "at": [0, 0, 0], "block": "basic:brick_stair", "turn": 3.0}}
        {"op": "block", "blockset": "basic", "block": {"id": "b", "tiles": {"all": 1.0}, "light": [15.0, 0, 0]}}
        {"op": "clone_layer", "from": 1.0, "name": "b"}
        {"op": "merge_layer", "from": 1.0, "into": 0.0}
        {"op": "remove_instance", "id": 4.0}"#;
    let [mut floats, mut integers] = [World::new(), World::new()];
    apply(&mut floats, lines);
    apply(&mut integers, &lines.replace(".0", "").replace("e0", ""));
    let text = integers.to_json().unwrap();
    assert_eq!(floats.to_json().unwrap(), text);
    let loose = text
        .replace("\"id\": 0", "\"id\": 0.0")
        .replace("\"chunk_size\": 32", "\"chunk_size\": 32.0")
        .replace("\"runs\":[0,", "\"runs\":[0.0,");
    assert_eq!(World::from_json(&loose).unwrap().to_json().unwrap(), text);
    for id in ["1.5", "-1.0", "9007199254740993.0"] {
        assert!(
            format!(r#"{{"op": "remove_layer", "id": {id}}}"#)
                .parse::<budwood_world::Command>()
                .is_err()
        );
    }
}

#[test]
fn replace_reaches_every_layer_unless_it_is_on_one() {
    let mut world = World::new();
    apply(
        &mut world,
        r#"{"op": "set", "at": [0, 0, 0], "material": 8}
        {"op": "layer", "id": 1, "name": "a"}
        {"op": "on_layer", "layer": 1, "command": {"op": "set", "at": [1, 0, 0], "material": 8}}
        {"op": "replace", "from": 8, "to": 2}
        {"op": "on_layer", "layer": 1, "command": {"op": "replace", "from": 2, "to": 3}}"#,
    );
    assert_eq!([0, 1].map(|x| at(&mut world, [x, 0, 0])), [2, 3]);
}

#[test]
fn the_largest_solid_template_is_placed_and_a_larger_is_refused_before_generating() {
    let mut world = World::new();
    fill(&mut world, cube(1, 8193), 4);
    change(&mut world, |edit| {
        edit.save_template("t", cube(1, 8193), Some([1; 3].into()))?;
        edit.fill(&Shape::cuboid(cube(1, 8193)), id(0))?;
        edit.place_template("t", [7, 3, 5], Orientation::new(1)?)
    });
    let placed = Region::new([7 - 8191, 3, 5], [8, 3 + 8192, 5 + 8192]).unwrap();
    assert_eq!(
        (world.stored().bounds().unwrap(), world.stored().census().unwrap().voxels()),
        (Some(placed), 1 << 39)
    );

    let mut world = World::generated(Terrain::new(1)).unwrap();
    let error = world
        .edit()
        .unwrap()
        .save_template("t", Region::new([0; 3], [8193, 64, 64]).unwrap(), None)
        .unwrap_err();
    assert!(error.to_string().contains("8192") && world.snapshot().bounds().unwrap().is_none());
}

#[test]
fn a_large_model_is_stamped_as_its_chunks_would_be() {
    let mut source = World::new();
    change(&mut source, |edit| {
        edit.fill_smooth(&Shape::capsule([0, 0, 0], [300, 21, -40], 5.3), id(1))?;
        edit.fill(&Shape::sphere([280, 20, -30], 9.0), id(10))
    });
    let model = Model::from_snapshot(&source.stored(), source.palette()).unwrap();
    for turn in Orientation::ALL {
        // `Model::turned` goes chunk by chunk, and unturned this is only a move.
        let stamped = |model: &Model, turn| {
            let mut world = World::new();
            change(&mut world, |edit| {
                edit.place(
                    &Entity::new("a", "a", model.clone()),
                    &[([5, -3, 1 << 50].into(), turn)],
                    Placing::Stamp,
                )
            });
            digest(&world)
        };
        assert_eq!(
            stamped(&model, turn),
            stamped(&model.turned(turn).unwrap(), Orientation::default())
        );

        let clip = cube(-20, 31);
        let stamp = Stamp::new(&model, [5, -3, 2]).turned(turn).clipped(clip);
        let mut expected = vec![0; clip.volume() as usize];
        let touched = stamp.write_dense(clip, &mut expected).unwrap();
        let mut world = World::new();
        change(&mut world, |edit| edit.stamp(&stamp).map(|found| assert_eq!(found, touched)));
        assert!(
            crate::places(clip)
                .map(|it| Role(at(&mut world, it.into())))
                .eq(expected.into_iter().map(Role))
        );
    }
}
