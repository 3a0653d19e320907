//! `import`, `export`, and other files as a source.

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

fn small_world() -> Folder {
    Folder::with_world(&[fill_box([-300, 2, 5], [20, 4, 8], 1), set([-1, 4, 5], 12)])
}

#[test]
fn a_world_comes_back_whole_from_each_format() {
    let folder = small_world();
    for (file, flags) in
        [("a.VOX", ""), ("a.npy", "--at -300,2,5"), ("a.npz", ""), ("a.budpack", "")]
    {
        let written = folder.json(&format!("export w.bud {file}"));
        assert_eq!(written["bounds"], json!({"min": [-300, 2, 5], "max": [20, 5, 8]}));
        assert_eq!(written["file_bytes"], folder.read(file).len());

        folder.run(&format!("import {file}.bud {file} {flags}"));
        assert_eq!(folder.digest(&format!("{file}.bud")), folder.digest("w.bud"));
        assert_eq!(folder.digest(&format!("{file} {flags}")), folder.digest("w.bud"));
    }
}

#[test]
fn an_array_starts_at_the_box_and_an_import_adds_to_a_world() {
    let folder = small_world();
    folder.run("export w.bud a.npy --box -2,3,5,0,5,6");
    assert_eq!(folder.array::<u16>("a.npy"), (vec![2, 2, 1], vec![1, 0, 1, 12]));
    assert_eq!(folder.run("get a.npy -9,1,0 --at -10,0,0"), "12\n");

    folder.run("import w.bud a.npy --at -10,2,5");
    assert_eq!(folder.run("get w.bud -9,3,5 -10,3,5 -1,4,5"), "12\n1\n12\n");
    folder.refuses("info w.bud --at 1,2,3", 2, &["--at", "w.bud"]);
}

#[test]
fn a_failed_import_creates_no_world_and_changes_none() {
    let folder = small_world();
    for file in ["a.vox", "a.npy", "a.npz", "a.glb", "a.stl", "a.ply", "a.budpack"] {
        folder.command(&format!("export w.bud {file}")).assert().success();
        let whole = folder.read(file);
        for world in ["w.bud", "new.bud"] {
            folder.write(file, &whole);
            let beyond = (1_i64 << 60) - 3;
            folder.refuses(&format!("import {world} {file} --at {beyond},0,0"), 1, &[file, "2^60"]);
            folder.write(file, &whole[..whole.len() - 1]);
            folder.refuses(&format!("import {world} {file}"), 1, &[file, "truncated"]);
        }
    }
    folder.refuses("import new.bud missing.vox", 1, &["missing.vox"]);
    folder.refuses("import new.bud edits.jsonl", 1, &["edits.jsonl", ".vox"]);
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let folder = Folder::with_world(&[set([0, 0, 0], 1), set([1 << 40, 0, 0], 1)]);
    for file in ["a.vox", "a.npy", "a.npz", "a.obj", "a.png", "a.xyz"] {
        folder.write(file, "kept");
        folder.refuses(&format!("export w.bud {file}"), 1, &[file]);
    }
    folder.refuses("export w.bud missing/a.vox --box 0,0,0,1,1,1", 1, &["missing/a.vox"]);
}
