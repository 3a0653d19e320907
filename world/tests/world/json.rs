//! The JSON form.

use budwood_generators::{Species, Terrain};
use budwood_octree::{Region, Shape};
use budwood_world::{
    Command, Object, ObjectLayer, Orientation, Origin, Placing, Shard, Site, SourceUnits, Stance,
    Stroke, World,
};
use serde_json::{Value, json};

use crate::{at, change, color, cube, digest, fill, id, places};

/// A world with some of every part.
fn furnished(mut world: World) -> World {
    world.bake(Region::new([60, -10, 0], [70, 0, 9]).unwrap(), Shard::ALL).unwrap();
    change(&mut world, |edit| {
        edit.fill_smooth(&Shape::sphere([0, 2000, 0], 12.3), id(4))?;
        edit.fill(&Shape::cuboid(cube(1 << 59, (1 << 59) + 128)), id(9))?;
        edit.add_material(color(7))?;
        edit.build("basic:roof_ramp", Stance::UPRIGHT, Stroke::Set([1, 1990, 30].into()))?;
        edit.build("basic:torch", Stance::UPRIGHT, Stroke::Merge([1, 1990, 30].into()))?;
        edit.save_template("屋根", Region::new([0, 1990, 28], [4, 1992, 32])?, None)?;
        edit.place(
            &Species::Rock.grow(1, 4)?,
            &[([9; 3].into(), Orientation::ALL[5])],
            Placing::Instance,
        )?;
        edit.add_site(Site::new(3, [4, 0, 4]))?;
        edit.set_object_layer("λογική", ObjectLayer::default())?;
        edit.set_object("λογική", "\"start\"\n", Object::new("spawn", [1, 2, 3]))?;
        let upper = edit.add_layer("étage")?;
        edit.select_layer(upper)?;
        edit.fill_smooth(&Shape::sphere([0, 2010, 0], 5.0), id(8))?;
        edit.change_layer(upper, |layer| layer.offset.x = -7)
    });
    world.set_source_units(SourceUnits::new([1, 2, 3], [0.1; 3], [2.5; 3]).unwrap()).unwrap();
    world
}

/// A document of one layer, with chunks of 2.
fn small(chunks: Value) -> Value {
    let base = json!({"id": 0, "name": "base", "palette": [0, 4], "chunks": chunks});
    json!({"format": "budwood", "version": 1, "chunk_size": 2, "layers": [base]})
}

#[test]
fn out_and_in_keeps_every_part_and_gives_the_same_text_however_it_is_spaced() {
    for mut world in [World::new(), World::generated(Terrain::new(3)).unwrap()].map(furnished) {
        let text = world.to_json().unwrap();
        let sorted = serde_json::to_string_pretty(&text.parse::<Value>().unwrap()).unwrap();
        for variant in [text.clone(), format!("\u{FEFF}{}", sorted.replace('\n', "\r\n\t"))] {
            let mut copy = World::from_json(&variant).unwrap();
            assert_eq!(
                (digest(&copy), copy.recipe(), copy.layers()),
                (digest(&world), world.recipe(), world.layers())
            );
            assert!(
                copy.instances().eq(world.instances()) && copy.templates().eq(world.templates())
            );
            assert!(
                copy.objects("λογική").eq(world.objects("λογική")) && copy.sites() == world.sites()
            );
            assert!(copy.palette().blocksets().eq(world.palette().blocksets()));
            assert_eq!(copy.source_units().unwrap(), world.source_units().unwrap());
            assert!(copy.to_json().unwrap() == text && copy.history().unwrap().is_empty());
        }
        assert!(text.contains(r#""block":"basic:torch""#) && text.contains("étage"));
    }
}

#[test]
fn the_text_does_not_depend_on_the_order_of_edits() {
    let [mut a, mut b] = [[(0, 40), (30, 70)], [(30, 70), (0, 40)]].map(|boxes| {
        let mut world = World::new();
        fill(&mut world, cube(-900, -800), 2);
        world.undo().unwrap();
        boxes.into_iter().for_each(|(min, max)| _ = fill(&mut world, cube(min, max), 1));
        world
    });
    assert!(a.to_json().unwrap() == b.to_json().unwrap());
}

#[test]
fn chunks_of_any_size_are_cut_anew() {
    for size in [1i64, 5, 16, 100] {
        let region =
            Region::new([-size, 0, 60 / size * size], [0, size, 60 / size * size + size]).unwrap();
        let value = |at: glam::I64Vec3| i64::from((at.x + 2 * at.y + at.z / 3) % 4 != 0);
        let runs: Vec<_> = places(region).flat_map(|at| [value(at), 1]).collect();
        let mut document = small(json!([{"at": region.min().to_array(), "runs": runs}]));
        document["chunk_size"] = size.into();
        let mut expected = World::new();
        let ids: Vec<_> = places(region).map(|at| 4 * value(at) as u8).collect();
        change(&mut expected, |edit| edit.write(region, &ids));
        assert_eq!(digest(&World::from_json(&document.to_string()).unwrap()), digest(&expected));
    }
}

#[test]
fn loading_replaces_all_tells_observers_once_and_ends_the_history() {
    let text = furnished(World::new()).to_json().unwrap();
    let mut world = World::new();
    let (sender, receiver) = std::sync::mpsc::channel();
    world.observe(move |command, _| sender.send(command.clone()).unwrap());
    change(&mut world, |edit| edit.build("basic:log", Stance::UPRIGHT, Stroke::Set([5; 3].into())));
    change(&mut world, |edit| edit.load_json(&text));
    let log = Vec::from_iter(receiver.try_iter());
    assert!(matches!(log[..], [Command::Build { .. }, Command::Loaded(_)]));
    assert_eq!(
        (
            at(&mut world, [5; 3]),
            world.undo().unwrap(),
            world.scene().figures.get(world.instances().next().unwrap().0).is_some()
        ),
        (0, None, true)
    );

    let mut copy = World::new();
    let mut edit = copy.edit_as(Origin::Replay).unwrap();
    log.iter().for_each(|command| edit.apply(&command.to_string().parse().unwrap()).unwrap());
    edit.finish().unwrap();
    assert!(copy.to_json().unwrap() == world.to_json().unwrap());
    assert_eq!(digest(&copy), digest(&World::from_json(&text).unwrap()));
}

#[test]
fn invalid_input_changes_nothing_and_names_the_place() {
    let chunk = |runs: Value| {
        small(json!([{"at": [0, 0, 0], "runs": [1, 8]}, {"at": [2, 0, 0], "runs": runs}]))
    };
    let with = |key: &str, value: Value| {
        let mut document = small(json!([]));
        document[key] = value;
        document
    };
    let mut vast =
        small((0..5000).map(|x| json!({"at": [128 * x, 0, 0], "runs": [1, 1 << 21]})).collect());
    vast["chunk_size"] = 128.into();
    let generated = World::generated(Terrain::new(1)).unwrap().to_json().unwrap().parse().unwrap();
    let mut world = World::new();
    for (document, words) in [
        (chunk(json!([1, 7])), ["layers[0].chunks[1]", "7 voxels"]),
        (chunk(json!([1, u64::MAX, 1, 9])), ["layers[0].chunks[1]", "18446744073709551624"]),
        (chunk(json!([2, 8])), ["chunks[1]", "value 2"]),
        (chunk(json!([1, 8, 0])), ["chunks[1]", "no count"]),
        (small(json!([{"at": [1, 0, 0], "runs": [1, 8]}])), ["chunks[0]", "multiple of 2"]),
        (small(json!([{"at": [1i64 << 60, 0, 0], "runs": [1, 8]}])), ["chunks[0]", "range"]),
        (vast, ["layers[0]", "2^33"]),
        (with("version", 3.into()), ["version", "versions 1 and 2"]),
        (with("chunk_size", 0.into()), ["chunk_size", "128"]),
        (with("colour", 0.into()), ["colour", "no such key"]),
        (with("layers", json!([])), ["layers", "base"]),
        (with("materials", json!([])), ["layers[0]", "material 4"]),
        (
            with("instances", json!([{"id": 1, "entity": "gone", "base": 1}])),
            ["instances[0]", "\"gone\""],
        ),
        (generated, ["generated by nothing", "terrain"]),
        (json!([1]), ["the document", "line 1"]),
    ] {
        let mut edit = world.edit().unwrap();
        let error = edit
            .load_json(&serde_json::to_string_pretty(&document).unwrap())
            .unwrap_err()
            .to_string();
        assert!(
            words.iter().all(|word| error.contains(word)) && !edit.finish().unwrap(),
            "{words:?}: {error}"
        );
    }
    let text = small(json!([])).to_string().replace("\"version\":1", "\n\n\"version\":true");
    assert!(World::from_json(&text).unwrap_err().to_string().starts_with("line 3, version"));

    fill(&mut world, cube(1, 1 << 40), 1);
    assert!(world.to_json().unwrap_err().to_string().contains("2^18"));
}
