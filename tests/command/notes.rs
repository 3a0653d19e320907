//! What an export says that it has left out or moved.

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

const LOSSY: [&str; 7] = ["a.glb", "a.obj", "a.stl", "a.ply", "a.vox", "a.npy", "a.npz"];

fn floor() -> Folder {
    Folder::with_world(&[fill_box([0; 3], [9, 1, 9], 1)])
}

#[test]
fn a_hidden_layer_is_named_if_it_has_something_in_the_box() {
    let folder = floor();
    folder.apply(&[
        json!({"op": "layer", "id": 1, "name": "roof"}),
        json!({"op": "on_layer", "layer": 1, "command": set([2, 7, 2], 2)}),
        json!({"op": "layer", "id": 1, "name": "roof", "visible": false, "offset": [1, 0, 0]}),
        json!({"op": "layer", "id": 2, "name": "empty", "visible": false}),
    ]);
    for file in LOSSY {
        folder.warns(&format!("export w.bud {file}"), &[file, "1 hidden layer (\"roof\")"]);
    }
    folder.warns("export w.bud a.stl --box 3,0,0,4,8,9", &["roof"]);
    folder.run("export w.bud a.stl --box 0,0,0,3,8,9");
    folder.run("export w.bud a.budpack");
    folder.run("export w.bud a.json");
}

#[test]
fn objects_in_the_box_are_counted() {
    let folder = floor();
    let object = |name, x| json!({"op": "object", "layer": "logic", "name": name, "at": [x, 0, 0]});
    folder.apply(&[
        json!({"op": "object_layer", "name": "logic"}),
        object("a", 1),
        object("b", 50),
    ]);
    folder.warns("export w.bud a.glb", &["leaves out 2 objects"]);
    folder.warns("export w.bud a.vox --box 0,0,0,9,9,9", &["leaves out 1 object:"]);
    folder.run("export w.bud a.npz --box 2,0,0,9,9,9");
}

#[test]
fn crossings_colours_and_blocks_are_told_of_where_they_are_lost() {
    let folder = floor();
    let ball = json!({"sphere": {"radius": 3}});
    folder.apply(&[
        json!({"op": "fill", "at": [40, 0, 0], "shape": ball, "material": 1, "smooth": true}),
        json!({"op": "material", "id": 16, "color": [1, 2, 3]}),
        set([80, 0, 0], 16),
    ]);
    folder.run("blockset w.bud");
    folder.apply(&[json!({"op": "set", "at": [120, 0, 0], "block": "basic:brick_stair"})]);
    for (x, words, losers) in [
        (0, "", &[][..]),
        (40, "the smooth surface", &["a.vox", "a.npy"]),
        (80, "the colours", &["a.npy", "a.stl"]),
        (
            120,
            "shapes and tiles of blocks",
            &["a.glb", "a.obj", "a.ply", "a.vox", "a.npy", "a.npz"],
        ),
    ] {
        // A block in an STL file loses its colours too, and is tried below.
        for file in LOSSY.into_iter().filter(|&file| (x, file) != (120, "a.stl")) {
            let export = format!("export w.bud {file} --box {},-9,-9,{},9,9", x - 9, x + 9);
            if losers.contains(&file) {
                folder.warns(&export, &[file, words]);
            } else {
                folder.run(&export);
            }
        }
    }
}

#[test]
fn stl_tells_of_two_plain_materials_and_of_all_that_a_block_loses() {
    let folder = floor();
    folder.apply(&[set([3, 1, 3], 2)]);
    folder.warns("export w.bud a.stl", &["a.stl leaves out the colours"]);
    folder.run("blockset w.bud");
    folder.apply(&[json!({"op": "set", "at": [0, 5, 0], "block": "basic:brick_stair"})]);
    let done = folder.command("export w.bud a.stl --box 0,5,0,1,6,1").assert().success();
    let message = String::from_utf8_lossy(&done.get_output().stderr);
    assert!(message.contains("the colours") && message.contains("tiles of blocks"), "{message}");
}

#[test]
fn a_pack_of_a_box_counts_the_instances_that_reach_in_from_outside() {
    let folder = floor();
    folder.run("export w.bud slab.vox");
    folder.run("place w.bud slab.vox --at 50,0,0 --instance");
    for file in ["a.budpack", "a.json"] {
        folder.warns(&format!("export w.bud {file} --box 52,0,0,60,9,9"), &[file, "1 instance"]);
        folder.run(&format!("export w.bud {file} --box 50,0,0,60,9,9"));
        folder.run(&format!("export w.bud {file} --box 60,0,0,70,9,9"));
    }
}

#[test]
fn only_stl_is_shifted_at_survey_coordinates_and_it_says_by_how_much() {
    let folder =
        Folder::with_world(&[fill_box([500_000, 300, 5_400_000], [500_002, 302, 5_400_002], 1)]);
    for file in ["a.obj", "a.ply", "a.glb", "a.gltf"] {
        assert_eq!(folder.json(&format!("export w.bud {file}"))["offset"], json!([0, 0, 0]));
    }
    folder.warns("export w.bud a.stl --up z", &["a.stl is shifted", "[500000, -5400000, 300]"]);
}

#[test]
fn a_source_with_no_units_is_written_in_its_own_coordinates() {
    let folder = Folder::with_world(&[fill_box([3, 4, 5], [5, 6, 7], 1)]);
    folder.run("export w.bud a.vox");
    folder.run("export w.bud a.npy --box 0,0,0,8,8,8");
    folder.run("export w.bud a.npz");
    for source in ["a.vox", "a.vox --at 70,-8,9", "a.npy --at 1,2,3", "a.npz"] {
        folder.run(&format!("export {source} o.stl --units source"));
        let mesh = budwood::formats::read_mesh(folder.path("o.stl")).unwrap();
        let lowest = mesh.positions.into_iter().reduce(budwood::glam::DVec3::min);
        assert_eq!(lowest, Some([3.0, 4.0, 5.0].into()), "{source}");
    }
    folder.refuses("export w.bud o.stl --units source", 1, &["no source units"]);
}
