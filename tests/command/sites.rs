//! `new --sites`, `site`, and the lines of `apply` for sites.

use std::fs;

use serde_json::{Value, json};

use crate::folder::{Folder, fill_box, set};

fn three() -> Value {
    json!([
        {"id": 0, "cell": [4, 0, 4], "radius": [2, 1, 2], "label": "NEXUS GATE ALPHA", "model": null},
        {"id": 1, "cell": [-6, 1, 2], "radius": [2, 1, 2], "label": "ÉCLAT", "model": "/models/shard.glb"},
        {"id": 2, "cell": [0, -1, -8], "radius": [3, 2, 3], "label": "\u{1b}[2J", "model": null},
    ])
}

/// The distance to what lies at the middle of a cell, from 500 voxels along x.
fn depth_at(folder: &Folder, cell: [i64; 3]) -> f32 {
    let [x, y, z] = cell.map(|it| it * 608 + 256);
    folder.run(&format!(
        "render city.bud -o a.png --depth a.npy --size 1x1 --backend cpu --lod off --view-distance 600 \
         --eye {},{y}.5,{z}.5 --target {x},{y}.5,{z}.5",
        x + 500
    ));
    folder.array::<f32>("a.npy").1[0]
}

#[test]
fn a_new_world_has_its_pockets_with_an_octahedron_or_a_model_in_each() {
    let folder = Folder::with_world(&[fill_box([0; 3], [2, 16, 2], 1)]);
    fs::create_dir_all(folder.path("plans/models")).unwrap();
    folder.run("export w.bud plans/models/shard.glb");
    folder.write("plans/sites.json", format!("\u{FEFF}{:#}", three()).replace('\n', "\r\n"));
    folder.run("new city.bud --generator megastructure --sites plans/sites.json");
    fs::remove_dir_all(folder.path("plans")).unwrap();

    let mut expected = three();
    expected[1]["model"] = json!("shard.glb");
    assert_eq!(folder.json("site list city.bud")["sites"], expected);
    assert!(!folder.run("site list city.bud").contains('\u{1b}'));
    let depths = [[4, 0, 4], [-6, 1, 2], [0, -1, -8]].map(|cell| depth_at(&folder, cell).round());
    assert_eq!(depths, [500.0 - 334.0, 500.0 - 32.0, 500.0 - 334.0]);
    folder.refuses("undo city.bud", 1, &[]);
}

#[test]
fn a_model_that_cannot_be_loaded_is_reported_and_a_bad_site_is_refused() {
    let folder = Folder::new();
    folder.write("sites.json", three().to_string());
    folder.warns(
        "new city.bud --generator megastructure --sites sites.json",
        &["ÉCLAT", "shard.glb"],
    );
    assert_eq!(depth_at(&folder, [-6, 1, 2]).round(), 166.0);
    folder.refuses("site import city.bud sites.json", 1, &["sites.json", "site 0", "taken"]);

    folder.write("bad.json", three().to_string().replace("[3,2,3]", "[3,-2,3]"));
    folder.refuses("new other.bud --sites bad.json", 1, &["bad.json", "site 2", "-2"]);
    folder.refuses("site add city.bud --cell 0,0,0 --radius 1,-1,1", 2, &["from 0"]);
    folder.refuses("site add city.bud --cell 0,0,-9000000000000000", 1, &["site 3", "cells reach"]);
    folder.refuses("site remove city.bud 1 7", 1, &["no site 7"]);
    folder.run("new bare.bud --generator megastructure");
    folder.run("merge bare.bud city.bud");
    assert_eq!(folder.run("site list bare.bud"), folder.run("site list city.bud"));
}

#[test]
fn sites_come_and_go_as_steps_and_spare_edits() {
    let folder = Folder::new();
    folder.run("new w.bud --generator megastructure");
    let cell = (0..).find(|x| folder.run(&format!("get w.bud {},556,256", x * 608 + 256)) != "0\n");
    let (cell, x) = cell.map(|cell| (cell, cell * 608 + 256)).unwrap();
    let voxels = || folder.run(&format!("get w.bud {x},556,256 {x},0,0"));
    folder.apply(&[set([x, 0, 0], 4)]);
    let whole = voxels();

    assert_eq!(folder.run(&format!("site add w.bud --cell {cell},0,0 --label Gate")), "0\n");
    assert_eq!(voxels(), "0\n4\n");
    folder.run("undo w.bud");
    assert_eq!(voxels(), whole);
    folder.apply(&[json!({"op": "site", "id": 5, "cell": [cell, 0, 0], "radius": [0, 0, 0]})]);
    assert_eq!(voxels(), "0\n4\n");
    folder.apply(&[json!({"op": "remove_site", "id": 5})]);
    assert_eq!(voxels(), whole);

    let count = || folder.json("site list w.bud")["sites"].as_array().unwrap().len();
    folder.run("site scatter w.bud --box -48,-48,-48,9680,9680,9680 --spacing 8");
    assert_eq!(count(), 8);
    folder.run("site scatter w.bud --box -48,-48,-48,19408,9680,9680 --spacing 8");
    assert_eq!(count(), 16);
    let id = &folder.json("site list w.bud")["sites"][3]["id"];
    folder.run(&format!("site remove w.bud {id}"));
    assert_eq!(count(), 15);
}
