//! Objects and templates.

use budwood_generators::Terrain;
use budwood_octree::{Point, Region, Shape};
use budwood_world::{Command, Error, Object, ObjectLayer, Orientation, Origin, World};
use glam::{DQuat, DVec3, I64Vec3};

use crate::{at, change, cube, digest, fill, id, places};

fn door() -> Object {
    let mut door = Object::new("trigger", Point::new([1 << 59, 2, -3], [0.25, 0.0, 0.5]));
    door.size = DVec3::new(1.0, 2.0, 0.1);
    door.rotation = DQuat::from_rotation_y(0.3);
    door.properties.insert("leads to".into(), "la cave\n=1+1".into());
    door
}

fn names(world: &World) -> Vec<String> {
    let in_layer =
        |(layer, _)| world.objects(layer).map(move |(name, _)| format!("{layer}/{name}"));
    world.object_layers().flat_map(in_layer).collect()
}

fn furnished() -> World {
    let mut world = World::new();
    change(&mut world, |edit| {
        for layer in ["logic", "logic 2"] {
            edit.set_object_layer(layer, ObjectLayer::default())?;
            edit.set_object(layer, "start", Object::new("spawn", [0, 0, 0]))?;
        }
        edit.set_object("logic", "дверь", door())?;
        edit.set([0, 0, 0], id(1))?;
        edit.save_template("stone", cube(0, 1), None)
    });
    world
}

#[test]
fn objects_and_templates_are_saved_packed_and_undone() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = furnished();
    change(&mut world, |edit| {
        edit.remove_object_layer("logic").and_then(|()| edit.remove_template("stone"))
    });
    assert_eq!((names(&world), world.templates().len()), (vec!["logic 2/start".into()], 0));
    world.save_as(folder.path().join("w.bud")).unwrap();

    let mut world = World::open_read_only(folder.path().join("w.bud")).unwrap();
    world.undo().unwrap();
    let copy = World::from_pack(&world.pack(Region::ALL).unwrap()).unwrap();
    for world in [&world, &copy] {
        assert_eq!(names(world), ["logic/start", "logic/дверь", "logic 2/start"]);
        assert_eq!((world.object("logic", "дверь"), world.templates().len()), (Some(&door()), 1));
    }
    let near = World::from_pack(&world.pack(cube(-9, 9)).unwrap()).unwrap();
    assert_eq!(names(&near), ["logic/start", "logic 2/start"]);
    world.undo().unwrap();
    assert_eq!((world.object_layers().len(), world.templates().len()), (0, 0));
}

#[test]
fn merging_adds_no_object_twice_and_pasting_renames_those_that_moved() {
    let mut world = furnished();
    assert!(!change(&mut world, |edit| edit.merge(&furnished())));
    change(&mut world, |edit| edit.paste(&furnished(), [5, 0, 0]));
    assert_eq!((names(&world).len(), world.templates().len()), (6, 1));
    assert_eq!(world.object("logic", "start~2").unwrap().position, [5, 0, 0].into());
}

#[test]
fn undo_spares_an_object_layer_that_a_peer_has_used() {
    let mut world = furnished();
    let mut edit = world.edit_as(Origin::Remote).unwrap();
    edit.set_object("logic", "theirs", door()).and_then(|()| edit.finish()).unwrap();
    world.undo().unwrap();
    assert_eq!((names(&world), world.object_layers().len()), (vec!["logic/theirs".into()], 1));
}

#[test]
fn a_template_is_placed_by_its_pivot_turned_as_one_step_and_is_not_linked() {
    let mut world = World::new();
    let size = I64Vec3::new(3, 2, 5);
    let corner = I64Vec3::new(10, 0, -20);
    let pivot = I64Vec3::new(2, 0, 1);
    let cells =
        || places(Region::new([0; 3], size).unwrap()).zip((0..).map(|number| 1 + number % 8));
    change(&mut world, |edit| {
        let layer = edit.add_layer("hut")?;
        edit.select_layer(layer)?;
        cells().try_for_each(|(cell, material)| edit.set(corner + cell, id(material)))?;
        edit.set(corner - 1, id(1))?;
        edit.save_template("hut", Region::new(corner, corner + 30)?, Some(corner + pivot))
    });
    let before = digest(&world);
    for turn in Orientation::ALL {
        change(&mut world, |edit| edit.place_template("hut", [100, 0, 0], turn));
        for (cell, material) in cells() {
            let place = I64Vec3::X * 100 + turn.cell(cell, size) - turn.cell(pivot, size);
            assert_eq!(at(&mut world, place.into()), material);
        }
        world.undo().unwrap();
        assert_eq!(digest(&world), before);
    }
    change(&mut world, |edit| edit.place_template("hut", [100, 0, 0], Orientation::ALL[0]));
    let placed = digest(&world);
    assert!(change(&mut world, |edit| edit.remove_template("hut")) && digest(&world) == placed);
}

#[test]
fn a_template_takes_generated_ground_and_its_pivot_is_the_bottom_centre() {
    let mut world = World::generated(Terrain::new(1)).unwrap();
    change(&mut world, |edit| {
        edit.fill(&Shape::cuboid(cube(-900, -899)), id(0))?;
        edit.save_template("core", cube(-900, -895), None)
    });
    let model = &world.templates().next().unwrap().model;
    assert_eq!((model.voxel_count().unwrap(), model.anchor()), (124, I64Vec3::new(2, 0, 2)));
}

#[test]
fn their_commands_read_back_from_their_text_and_bad_ones_are_refused() {
    let mut world = furnished();
    fill(&mut world, cube(0, 3), 2);
    for (line, cause) in [
        (r#"{"op": "object_layer", "name": "é", "visible": false, "properties": {"a": "b"}}"#, ""),
        (
            r#"{"op": "object", "layer": "é", "name": "x", "at": [0.5, 1, 2], "size": [1, 2, 3]}"#,
            "",
        ),
        (r#"{"op": "remove_object", "layer": "é", "name": "x"}"#, ""),
        (r#"{"op": "remove_object_layer", "name": "é"}"#, ""),
        (
            r#"{"op": "save_template", "name": "t", "min": [0, 0, 0], "max": [2, 2, 2], "pivot": [0, 0, 0]}"#,
            "",
        ),
        (r#"{"op": "place_template", "name": "t", "at": [9, 9, 9], "turn": 5}"#, ""),
        (r#"{"op": "remove_template", "name": "t"}"#, ""),
        (r#"{"op": "clone_layer", "from": 0, "name": "copy"}"#, ""),
        (r#"{"op": "layer", "id": 4, "name": "four", "order": -2}"#, ""),
        (r#"{"op": "merge_layer", "from": 4, "into": 0}"#, ""),
        (r#"{"op": "object", "layer": "é", "name": "x"}"#, "no object layer"),
        (r#"{"op": "object", "layer": "logic", "name": "x", "size": [-1, 0, 0]}"#, "size"),
        (
            r#"{"op": "object", "layer": "logic", "name": "x", "rotation": [0, 0, 0, 0]}"#,
            "rotation",
        ),
        (
            r#"{"op": "save_template", "name": "t", "min": [50, 0, 0], "max": [52, 2, 2]}"#,
            "holds nothing",
        ),
        (r#"{"op": "place_template", "name": "t"}"#, "no template \"t\""),
    ] {
        let command: Command = line.parse().unwrap();
        assert_eq!(command.to_string().parse::<Command>().unwrap(), command);
        let mut edit = world.edit().unwrap();
        let error = edit.apply(&command).err().as_ref().map_or(String::new(), Error::to_string);
        assert!(error.contains(cause) && error.is_empty() == cause.is_empty(), "{line}: {error}");
        assert_eq!(edit.finish().unwrap(), cause.is_empty(), "{line}");
    }
}
