//! Blocksets and the JSON form.

use serde_json::json;

use crate::folder::{Folder, fill_box};

fn castle() -> Folder {
    let folder = Folder::new();
    folder.run("new w.bud");
    folder.write_tiles("atlas.png", &[[0, 0, 0], [200, 0, 0]]);
    folder.write_tiles("toit é.png", &[[0, 0, 200]]);
    let blocks =
        json!([{"id": "marche", "shape": "slab", "tiles": {"all": 1, "top": "toit é.png"}}]);
    let set = json!({"name": "château", "tile_size": 4, "atlas": "atlas.png", "blocks": blocks});
    folder.write("set.json", format!("\u{FEFF}{set:#}").replace('\n', "\r\n"));
    folder
}

#[test]
fn a_linked_block_is_drawn_with_its_tiles_and_goes_with_a_placed_copy() {
    let folder = castle();
    assert_eq!(folder.run("blockset w.bud set.json"), "château:marche\n");
    folder.apply(&[json!({"op": "set", "at": [0, 0, 0], "block": "château:marche"})]);
    folder.run("new other.bud");
    folder.run("place other.bud w.bud --at 0,0,0 --turn 1");
    for (world, eye, channel) in
        [("w", "0.5,2,0.5", 2), ("w", "0.5,0.25,2", 0), ("other", "0.5,0.25,2", 0)]
    {
        folder.run(&format!(
            "render {world}.bud -o p.png --size 9x9 --eye {eye} --target 0.5,0.25,0.5 --backend cpu"
        ));
        let pixel = folder.picture("p.png").1[40];
        assert!(pixel[channel] > 100 && pixel[2 - channel] < 20, "{pixel:?}");
    }
    assert!(folder.run("blockset w.bud").contains("basic:torch\n"));
    assert_eq!(folder.json("info w.bud")["blocksets"], json!(["basic", "château"]));
    folder.run("undo w.bud");
    assert_eq!(folder.json("info w.bud")["blocksets"], json!(["château"]));
}

#[test]
fn a_faulty_blockset_is_refused_by_its_block_or_picture() {
    let folder = castle();
    for (blocks, words) in [
        (json!([{"id": "a", "tiles": 2}]), ["\"a\"", "only 2"]),
        (json!([{"id": "a", "tiles": "gone.png"}]), ["gone.png", "No such file"]),
        (json!([{"id": "a", "tiles": "../atlas.png"}]), ["../atlas.png", "own folder"]),
        (json!([{"id": "a", "tiles": "atlas.png"}]), ["8 x 4", "tile_size"]),
        (json!([{"id": "a", "tiles": 0, "shap": "slab"}]), ["\"a\"", "shap"]),
        (json!([{"id": "a", "tiles": 0}, {"id": "a", "tiles": 1}]), ["\"a\"", "same id"]),
    ] {
        folder.write(
            "bad.json",
            json!({"name": "b", "tile_size": 4, "atlas": "atlas.png", "blocks": blocks})
                .to_string(),
        );
        folder.refuses("blockset w.bud bad.json", 1, &["bad.json", words[0], words[1]]);
    }
}

#[test]
fn a_world_goes_to_json_and_back_whole_or_by_the_box() {
    let folder = Folder::with_world(&[
        fill_box([-9, 0, 0], [40, 3, 3], 4),
        json!({"op": "layer", "id": 1, "name": "верх", "order": 1}),
        json!({"op": "on_layer", "layer": 1, "command": {"op": "set", "at": [1, 9, 1], "block": "basic:torch"}}),
    ]);
    folder.run("export w.bud a.json");
    folder.run("import copy.bud a.json");
    folder.run("export copy.bud b.JSON");
    assert!(folder.read("a.json") == folder.read("b.JSON"));
    assert_eq!(folder.digest("a.json"), folder.digest("w.bud"));
    assert_eq!(folder.json("info copy.bud")["layers"][1]["name"], "верх");

    folder.run("export w.bud part.json --box 0,0,0,2,20,2");
    folder.run("import copy.bud part.json --at 0,100,0");
    assert_eq!(folder.run("get copy.bud 1,109,1 1,100,1 2,100,1"), "16\n4\n0\n");
    let text = String::from_utf8(folder.read("a.json")).unwrap();
    folder.write("bad.json", text.replacen("\"runs\":[", "\"runs\":[0,1,", 1));
    folder.refuses("import copy.bud bad.json", 1, &["bad.json", "layers[0].chunks[0]", "32769"]);
}
