//! `undo`, `redo`, `log`, `diff` and `compact`.

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

#[test]
fn each_command_that_changes_a_world_is_one_step() {
    let folder = Folder::new();
    folder.run("new w.bud --generator terrain");
    folder.refuses("undo w.bud", 1, &["w.bud", "nothing to undo"]);
    folder.run("export w.bud a.vox --box 0,-200,0,4,-190,4");
    folder.run("new other.bud --generator terrain");
    folder.write_edits(&[set([1, 2, 3], 4), fill_box([-1 << 40; 3], [-5; 3], 0)]);
    folder.run("generate other.bud --box 900,0,0,901,1,1");

    let changes = [
        "apply w.bud edits.jsonl",
        "import w.bud a.vox --at 0,900,0",
        "generate w.bud --box 0,0,0,1,1,1",
        "merge w.bud other.bud other.bud",
    ];
    let mut digests = vec![folder.digest("w.bud")];
    for change in changes {
        // The second time changes nothing, and is no step.
        folder.run(change);
        folder.run(change);
        digests.push(folder.digest("w.bud"));
    }
    folder.refuses("redo w.bud", 1, &["w.bud", "nothing to redo"]);
    for digest in digests.iter().rev().skip(1) {
        assert!(folder.run("undo w.bud").starts_with("undid"));
        assert_eq!(&folder.digest("w.bud"), digest);
    }
    folder.refuses("undo w.bud", 1, &["nothing to undo"]);
    for digest in &digests[1..] {
        assert!(folder.run("redo w.bud").starts_with("redid"));
        assert_eq!(&folder.digest("w.bud"), digest);
    }
}

#[test]
fn the_log_gives_revisions_and_escapes_labels() {
    let folder = Folder::with_world(&[set([0, 0, 0], 1)]);
    let name = "\x1b[2J\u{9b}.jsonl";
    folder.write(name, set([0, 0, 0], 2).to_string());
    folder.run(&format!("apply w.bud ./{name}"));
    folder.run("undo w.bud");

    let steps = [
        json!({"revision": 1, "label": "apply edits.jsonl", "undone": false}),
        json!({"revision": 2, "label": format!("apply {name}"), "undone": true}),
    ];
    assert_eq!(folder.json("log w.bud"), json!({"revision": 1, "steps": steps}));
    assert!(!folder.run("log w.bud --json").trim_end().contains(char::is_control));
    let text = "     1  apply edits.jsonl\n     2  apply \\u{1b}[2J\\u{9b}.jsonl (undone)\n";
    assert_eq!(folder.run("log w.bud"), text);
}

#[test]
fn diff_counts_changes_of_any_size() {
    let far = 1 << 40;
    let folder = Folder::with_world(&[fill_box([-far; 3], [far; 3], 1)]);
    folder.write("old.bud", folder.read("w.bud"));
    assert_eq!(
        folder.json("diff old.bud w.bud"),
        json!({"changed_voxels": 0, "bounds": null, "cut": 0.0, "fill": 0.0})
    );

    folder.apply(&[fill_box([-3, 0, 1], [far + 1, 2, 4], 2)]);
    let bounds = json!({"min": [-3, 0, 1], "max": [far + 1, 2, 4]});
    let expected =
        json!({"changed_voxels": (far + 4) * 6, "bounds": bounds, "cut": 0.0, "fill": 6.0});
    assert_eq!(folder.json("diff old.bud w.bud"), expected);
    assert!(folder.run("diff w.bud old.bud").contains(&((far + 4) * 6).to_string()));
}

#[test]
fn compaction_keeps_the_voxels_and_unless_told_the_history() {
    let folder = Folder::with_world(&[]);
    folder.write_edits(&(0..20).map(|x| set([x, 0, 0], 1)).collect::<Vec<_>>());
    folder.run("apply w.bud edits.jsonl --commit-every 1");
    let digest = folder.digest("w.bud");
    let length = folder.read("w.bud").len();

    folder.run("compact w.bud");
    assert!(folder.read("w.bud").len() < length);
    folder.run("undo w.bud");
    assert_eq!(folder.run("get w.bud 18,0,0 19,0,0"), "1\n0\n");
    folder.run("redo w.bud");

    folder.run("compact w.bud --drop-history");
    assert_eq!(folder.digest("w.bud"), digest);
    folder.refuses("undo w.bud", 1, &["nothing to undo"]);
    folder.run("check w.bud");
}
