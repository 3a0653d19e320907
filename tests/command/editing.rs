//! `new`, `apply`, `get`, `info` and `generate`.

use serde_json::json;

use crate::folder::{Folder, fill_box, set};

const END: i64 = 1 << 60;

fn sphere(radius: f64) -> serde_json::Value {
    let shape = json!({"sphere": {"radius": radius, "center": [0.5, 0.5, 0.5]}});
    json!({"op": "fill", "at": [5, -4, 5], "shape": shape, "material": 2})
}

#[test]
fn a_new_world_is_empty_and_overwrites_nothing() {
    let folder = Folder::new();
    folder.run("new w.bud");
    let info = folder.json("info w.bud");
    assert_eq!((&info["voxels"], &info["bounds"]), (&json!(0), &json!(null)));
    assert_eq!((&info["root_level"], &info["materials"]), (&json!(6), &json!([])));
    folder.refuses("new w.bud --generator terrain", 1, &["w.bud", "exists"]);
    folder.refuses("new w.vox", 1, &["w.vox", ".bud"]);
    folder.refuses("new missing/w.bud", 1, &["missing/w.bud"]);
}

#[test]
fn info_counts_pieces_when_asked() {
    let bar = fill_box([0, 0, 0], [1 << 40, 3, 3], 1);
    let folder = Folder::with_world(&[bar, set([-1, 0, 0], 2), set([-2, 1, 0], 2)]);
    assert_eq!(folder.json("info w.bud --pieces")["pieces"], 2);
    assert!(folder.run("info w.bud --pieces").contains("pieces          2"));
    assert!(folder.json("info w.bud").get("pieces").is_none());
}

#[test]
fn info_describes_what_is_stored() {
    let folder = Folder::with_world(&[fill_box([-3, 0, 0], [5, 2, 9], 1), set([0, 0, 0], 4)]);
    let info = folder.json("info w.bud");
    assert_eq!(info["format_version"], 2);
    assert_eq!(info["root_level"], 8);
    assert_eq!(info["bounds"], json!({"min": [-3, 0, 0], "max": [5, 2, 9]}));
    assert_eq!(info["voxels"], 144);
    assert_eq!(info["crossings"], 0);
    assert_eq!(info["file_bytes"], folder.read("w.bud").len());
    assert!(info["distinct_nodes"].as_u64().unwrap() > 0);

    let is_hex =
        |text: &str, length| text.len() == length && text.bytes().all(|b| b.is_ascii_hexdigit());
    let digest = info["digest"].as_str().unwrap();
    assert!(is_hex(digest, 64));
    let materials = info["materials"].as_array().unwrap();
    let counts: Vec<_> = materials.iter().map(|entry| [&entry["id"], &entry["voxels"]]).collect();
    assert_eq!(counts, [[1, 143], [4, 1]]);
    assert!(is_hex(materials[0]["color"].as_str().unwrap().strip_prefix('#').unwrap(), 6));

    let text = folder.run("info w.bud");
    assert!(["144", "-3,0,0,5,2,9", digest].iter().all(|word| text.contains(word)), "{text}");
}

#[test]
fn both_ends_of_the_range_hold_voxels_and_beyond_is_an_error() {
    let low = -END;
    let high = END - 1;
    let folder = Folder::with_world(&[set([low; 3], 3), set([high; 3], 5), set([-5, 0, 3], 7)]);
    let points = format!("{low},{low},{low} -5,0,3 -5,0,4 {high},{high},{high}");
    assert_eq!(folder.run(&format!("get w.bud {points} --threads 1")), "3\n7\n0\n5\n");
    assert_eq!(folder.json("info w.bud")["root_level"], 62);

    for beyond in [END, -END - 1, i64::MAX, -i64::MAX] {
        let words = [&beyond.to_string(), "2^60"];
        folder.refuses(&format!("get w.bud 0,0,0 0,{beyond},0"), 1, &words);
        folder.write_edits(&[set([1, 1, 1], 1), set([0, 0, beyond], 1)]);
        folder.refuses(
            "apply w.bud edits.jsonl",
            1,
            &["edits.jsonl", "line 2", words[0], words[1]],
        );
    }
    folder.refuses(&format!("export w.bud a.npy --box 0,0,0,1,1,{}", END + 1), 1, &["2^60"]);
}

#[test]
fn an_unaligned_box_2_to_the_50_wide_fills_counts_and_renders() {
    let min = [-123_456_789_012_345, -77, 1_000_003];
    let side = 1 << 50;
    let max = min.map(|low| low + side);
    let folder = Folder::with_world(&[fill_box(min, max, 2)]);

    // The count is read as text, since a parser would round it.
    assert!(folder.run("info w.bud --json").contains(&format!(r#""voxels":{}"#, u128::MAX)));
    assert_eq!(folder.json("info w.bud")["bounds"], json!({"min": min, "max": max}));
    assert!(folder.read("w.bud").len() < 1 << 20);

    let [x, y, z] = [min[0] + side / 3, max[1], min[2] + side / 5];
    let above = format!("--eye {x},{},{z} --target {x},{y},{z}", y + 10);
    for backend in ["vulkan", "cpu"] {
        let render =
            format!("render w.bud -o a.png --depth a.npy --size 33x21 --backend {backend}");
        folder.run(&render);
        let (_, depths) = folder.array::<f32>("a.npy");
        assert!(depths[depths.len() / 2].is_finite() && depths[0].is_infinite(), "{backend}");

        folder.run(&format!("{render} {above}"));
        let (_, depths) = folder.array::<f32>("a.npy");
        assert!((depths[depths.len() / 2] - 10.0).abs() < 1e-3, "{backend}");
    }
    folder.refuses("export w.bud a.vox", 1, &["a.vox", "at least 2^128 - 1", "limit"]);
    folder.refuses("export w.bud a.npy", 1, &["a.npy", "at least 2^128 - 1", "limit"]);
}

#[test]
fn counts_past_64_bits_are_exact() {
    let side = (1 << 40) + 1;
    let folder = Folder::with_world(&[fill_box([-1; 3], [side - 1; 3], 1)]);
    let count = format!(r#""voxels":{}"#, (side as u128).pow(3));
    assert_eq!(folder.run("info w.bud --json").matches(&count).count(), 2);
}

#[test]
fn a_fill_past_its_budget_is_refused() {
    let folder = Folder::with_world(&[]);
    folder.write_edits(&[set([0, 0, 0], 1), sphere(1e6)]);
    folder.refuses("apply w.bud edits.jsonl", 1, &["line 2", "budget", "268435456"]);

    folder.write_edits(&[sphere(20.0)]);
    folder.refuses("apply w.bud edits.jsonl --budget 1000", 1, &["line 1", "budget", "1000"]);
    folder.run("apply w.bud edits.jsonl --budget 100000");
    let offsets =
        (0..41 * 41 * 41).map(|n: i32| [n % 41, n / 41 % 41, n / 41 / 41].map(|n| n - 20));
    let inside = offsets.filter(|[x, y, z]| x * x + y * y + z * z <= 400).count();
    assert_eq!(folder.json("info w.bud")["voxels"], inside);
}

#[test]
fn apply_reads_standard_input_as_editors_save_it() {
    let folder = Folder::with_world(&[]);
    let text = format!("\u{feff}{}\r\n\r\n{}", set([1, 0, 0], 1), set([2, 0, 0], 2));
    folder.command("apply w.bud -").write_stdin(text).assert().success();
    assert_eq!(folder.run("get w.bud 1,0,0 2,0,0"), "1\n2\n");
}

#[test]
fn the_manuals_lines_apply() {
    let manual = include_str!("../../docs/command.md").lines();
    let lines: Vec<_> = manual
        .filter(|line| line.starts_with(r#"{"op""#))
        .map(|line| line.parse().unwrap())
        .collect();
    let folder = Folder::with_world(&lines);
    assert_eq!(folder.run("get w.bud 1,-9,3 -8,0,-8 5,3,7 39,3,9 0,40,0"), "4\n1\n0\n6\n100\n");
}

#[test]
fn a_bad_line_fails_the_whole_file() {
    let folder = Folder::with_world(&[set([9, 9, 9], 9)]);
    for (line, word) in [
        (set([0, 0, 0], 999), "999"),
        (json!({"op": "set", "at": [0, 0, 0], "material": 1, "colour": 2}), "colour"),
        (json!({"op": "smudge"}), "smudge"),
    ] {
        folder.write_edits(&[set([1, 1, 1], 1), line]);
        folder.refuses("apply w.bud edits.jsonl", 1, &["edits.jsonl", "line 2", word]);
    }
    folder.refuses("apply w.bud missing.jsonl", 1, &["missing.jsonl"]);
    folder.refuses("apply missing.bud edits.jsonl", 1, &["missing.bud"]);
}

#[test]
fn a_command_that_changes_nothing_writes_nothing() {
    let folder = Folder::with_world(&[set([1, 2, 3], 4)]);
    let before = folder.read("w.bud");
    folder.apply(&[set([1, 2, 3], 4), set([7, 7, 7], 0)]);
    assert!(folder.read("w.bud") == before);
}

#[test]
fn terrain_is_generated_on_demand_and_baked_under_edits() {
    let folder = Folder::new();
    folder.run("new w.bud --generator terrain --seed 7");
    folder.run("new other.bud --generator terrain --seed 8");
    let column: Vec<String> = (-256..256).map(|y| format!("5,{y},-5")).collect();
    let column = |world| folder.run(&format!("get {world} {}", column.join(" ")));
    let generated = column("w.bud");
    assert!(!generated.starts_with("0\n") && generated.ends_with("\n0\n"));
    let row: Vec<String> = (0..40).map(|n| format!("{},20,0", n * 300)).collect();
    let row = |world| folder.run(&format!("get {world} {}", row.join(" ")));
    assert_ne!(row("w.bud"), row("other.bud"));
    assert_eq!(folder.json("info w.bud")["voxels"], 0);

    folder.apply(&[set([6, -250, -5], 0)]);
    folder.run("generate w.bud --box 5,-256,-5,6,256,-4");
    assert_eq!(column("w.bud"), generated);
    assert_eq!(folder.run("get w.bud 6,-250,-5"), "0\n");
    let bounds = &folder.json("info w.bud")["bounds"];
    assert_eq!(bounds["min"], json!([0, -256, -64]));
    assert_eq!([&bounds["max"][0], &bounds["max"][2]], [64, 0]);
}

#[test]
fn threads_change_no_result() {
    let bake = |threads| {
        let folder = Folder::new();
        folder.run(&format!("--threads {threads} new w.bud --generator terrain"));
        folder.run(&format!("generate w.bud --box -70,-70,-70,70,70,70 --threads {threads}"));
        folder.run(&format!("export w.bud a.vox --box -9,-70,-9,9,70,9 --threads {threads}"));
        (folder.digest("w.bud"), folder.read("a.vox"))
    };
    assert!(bake(1) == bake(5));
}

#[test]
fn the_manuals_lines_for_layers_objects_and_templates_apply_and_undo() {
    let manual = include_str!("../../docs/command.md");
    let (_, section) = manual.split_once("### Layers, objects and templates\n\n```json\n").unwrap();
    let folder = Folder::with_world(&[]);
    folder.write("lines.jsonl", section.split_once("```").unwrap().0);
    folder.run("apply w.bud lines.jsonl");
    assert_eq!(folder.run("get w.bud 0,9,0 4,9,0"), "8\n8\n");
    assert_eq!(folder.json("info w.bud")["layers"][1]["name"], "roofs");

    folder.apply(&[json!({"op": "layer", "id": 1, "name": "roofs", "visible": false})]);
    assert_eq!(folder.run("get w.bud 0,9,0 4,9,0"), "0\n8\n");
    folder.run("undo w.bud");
    folder.run("compact w.bud");
    folder.run("check w.bud");
    assert_eq!(folder.run("get w.bud 0,9,0"), "8\n");
}

#[test]
fn get_prints_the_data_on_a_voxel_until_that_is_dug() {
    let data = |key, value| json!({"op": "data", "at": [1, 2, 3], "key": key, "value": value});
    let chest = data("chest", json!({"rope": 2}));
    let folder = Folder::with_world(&[set([1, 2, 3], 4), chest, data("a \"sign\"", json!(null))]);
    let expected = "{\"a \\\"sign\\\"\":null,\"chest\":{\"rope\":2}}\n{}\n";
    assert_eq!(folder.run("get w.bud 1,2,3 0,0,0 --data"), expected);
    folder.warns("export w.bud w.vox", &["2 values on voxels"]);

    folder.write_edits(&[data("long", json!("x".repeat(70_000)))]);
    folder.refuses("apply w.bud edits.jsonl", 1, &["line 1", "70002 bytes", "65,536"]);
    folder.apply(&[set([1, 2, 3], 0)]);
    assert_eq!(folder.run("get w.bud 1,2,3 --data"), "{}\n");
    folder.run("undo w.bud");
    assert_eq!(folder.run("get w.bud 1,2,3 0,0,0 --data"), expected);
}
