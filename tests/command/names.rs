//! Names and paths that users choose, however odd.

use std::fs;

use budwood::world::World;
use serde_json::json;

use crate::folder::{Folder, fill_box};

/// It would end a string, a line or a command in any of the formats, if it were not escaped.
const ODD: &str =
    "é \"}]\\ \n{\"op\": \"remove_layer\", \"id\": 1}\r\nusemtl \u{1b}[2J \u{2028} 樹";

#[test]
fn paths_may_have_spaces_and_accents() {
    let folder = Folder::with_world(&[fill_box([0; 3], [4, 4, 4], 8)]);
    fs::create_dir(folder.path("mes données")).unwrap();
    let run = |words: &[&str]| drop(folder.command("").args(words).assert().success().stderr(""));
    for kind in "vox npy npz glb gltf obj stl ply json budpack".split(' ') {
        let [file, world] =
            [kind, &format!("{kind}.bud")].map(|it| format!("mes données/île 樹.{it}"));
        run(&["export", "w.bud", &file]);
        run(&["import", &world, &file]);
        run(&["compact", &world]);
        assert_ne!(World::open(folder.path(&world)).unwrap().get([1, 1, 1]).unwrap().get(), 0);
    }
    let [picture, depths] = ["mes données/vue d’en haut.png", "mes données/été 2.npy"];
    run(&[
        "render",
        "w.bud",
        "--backend",
        "cpu",
        "--size",
        "8x8",
        "-o",
        picture,
        "--depth",
        depths,
    ]);
    assert_eq!((folder.picture(picture).0, folder.array::<f32>(depths).0), ([8, 8], vec![8, 8]));
}

#[test]
fn a_name_stays_text_in_every_file_that_holds_it() {
    let folder = Folder::with_world(&[
        fill_box([0; 3], [2, 2, 2], 8),
        json!({"op": "layer", "id": 1, "name": ODD, "properties": {ODD: ODD}}),
        json!({"op": "object_layer", "name": ODD}),
        json!({"op": "object", "layer": ODD, "name": ODD, "kind": ODD}),
        json!({"op": "save_template", "name": ODD, "min": [0, 0, 0], "max": [1, 1, 1]}),
        json!({"op": "site", "id": 0, "cell": [0, 0, 0], "radius": [1, 1, 1], "label": ODD}),
        json!({"op": "allocate", "key": ODD, "base": 90, "roles": [{"id": ODD, "name": ODD, "color": "#102030"}]}),
    ]);
    for kind in ["json", "budpack"] {
        folder.run(&format!("export w.bud w.{kind}"));
        folder.run(&format!("import {kind}.bud w.{kind}"));
    }
    for name in ["w.bud", "json.bud", "budpack.bud"] {
        let world = World::open_read_only(folder.path(name)).unwrap();
        assert_eq!(world.layer(world.layer_named(ODD).unwrap()).unwrap().properties[ODD], ODD);
        assert_eq!(world.object(ODD, ODD).unwrap().kind, ODD);
        assert_eq!(world.templates().next().unwrap().id, ODD);
        assert_eq!(world.sites().get(0).unwrap().label, ODD);
        assert_eq!(world.palette().slot_of(ODD, ODD).unwrap().get(), 90);
        assert_eq!(folder.json(&format!("info {name}"))["layers"][1]["name"], ODD);
    }
}

#[cfg(unix)]
#[test]
fn a_files_name_adds_no_line_to_it() {
    let folder = Folder::with_world(&[fill_box([0; 3], [2, 2, 2], 8)]);
    folder.command("export w.bud").arg("a\nv 9 9 9\n.obj").assert().success();
    let text = String::from_utf8(folder.read("a\nv 9 9 9\n.obj")).unwrap();
    assert!(!text.lines().any(|line| line == "v 9 9 9"), "{text}");
}
