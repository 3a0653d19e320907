//! Smooth fills and paint through `apply`, and crossings through files and history.

use serde_json::{Value, json};

use crate::folder::Folder;

fn ball(op: &str, radius: f64, material: u16) -> Value {
    json!({"op": op, "shape": {"sphere": {"radius": radius}}, "material": material})
}

fn smooth_ball(radius: f64, material: u16) -> Value {
    let mut line = ball("fill", radius, material);
    line["smooth"] = true.into();
    line
}

#[test]
fn a_smooth_fill_has_a_crossing_on_each_face_and_paint_keeps_them() {
    let folder = Folder::with_world(&[smooth_ball(9.3, 1)]);
    let centers = || (-10..10).map(|at| f64::from(at) + 0.5);
    let lines = centers().flat_map(|x| centers().map(move |y| x * x + y * y + 0.25));
    let faces = 6 * lines.filter(|&nearest| nearest < 9.3 * 9.3).count();
    assert_eq!(folder.json("info w.bud")["crossings"], faces);
    assert!(folder.run("info w.bud").contains(&format!("crossings       {faces}\n")));

    folder.apply(&[ball("paint", 40.0, 3)]);
    assert_eq!(folder.run("get w.bud 0,0,0 0,12,0"), "3\n0\n");
    assert_eq!(folder.json("info w.bud")["crossings"], faces);
}

#[test]
fn undo_merge_packs_and_arrays_keep_the_digest() {
    let folder = Folder::with_world(&[smooth_ball(20.0, 1), smooth_ball(12.5, 0)]);
    let digest = folder.digest("w.bud");
    for file in ["a.npz", "a.budpack"] {
        folder.run(&format!("export w.bud {file}"));
        folder.run(&format!("import {file}.bud {file}"));
        assert_eq!(folder.digest(&format!("{file}.bud")), digest);
    }
    folder.run("new merged.bud");
    folder.run("merge merged.bud w.bud");
    assert_eq!(folder.digest("merged.bud"), digest);

    folder.run("import w.bud a.npz --at 7,-3,1");
    assert_ne!(folder.digest("w.bud"), digest);
    folder.run("undo w.bud");
    assert_eq!(folder.digest("w.bud"), digest);
}

#[test]
fn a_smooth_fill_has_a_lower_budget_unless_one_is_given() {
    let folder = Folder::with_world(&[]);
    folder.write_edits(&[smooth_ball(2000.0, 1)]);
    folder.refuses("apply w.bud edits.jsonl", 1, &["line 1", "16777216"]);
    folder.write_edits(&[smooth_ball(20.0, 1)]);
    folder.refuses("apply w.bud edits.jsonl --budget 999", 1, &["line 1", "999"]);
}
