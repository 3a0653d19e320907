//! Meshes and heightmaps through `import`, `export` and `compare`.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::folder::{Folder, fill_box, set};

/// A folder with `box.obj`: a box of 1 x 2 x 4 from (10, 20, 30), of which `faces` are there.
fn with_box(faces: usize) -> Folder {
    let corner = |nth: u32| format!("v {} {} {}\n", 10 + (nth & 1), 20 + (nth & 2), 30 + (nth & 4));
    let all = ["1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"];
    let faces = all[..faces].iter().map(|face| format!("f {face}\n"));
    let folder = Folder::new();
    folder.write("box.obj", (0..8).map(corner).chain(faces).collect::<String>());
    folder
}

fn with_ball() -> Folder {
    let shape = json!({"sphere": {"radius": 20}});
    Folder::with_world(&[json!({"op": "fill", "shape": shape, "material": 2, "smooth": true})])
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}

#[test]
fn a_mesh_goes_in_at_its_resolution_and_comes_out_in_its_own_units() {
    let folder = with_box(6);
    assert_eq!(folder.json("info box.obj")["bounds"]["max"], json!([64, 128, 256]));
    folder.run("import w.bud box.obj --resolution 10 --up Z --at -5,0,3");
    let info = folder.json("info w.bud");
    assert_eq!(info["bounds"], json!({"min": [-5, 0, 3], "max": [-3, 10, 8]}));
    assert_eq!(info["crossings"], 50);
    assert_eq!(folder.json("info box.obj --resolution 10 --blocky")["crossings"], 0);
    folder.run("check w.bud");

    let written = folder.json("export w.bud a.glb --units source --up z");
    assert_eq!(
        (&written["boundary_edges"], &written["offset"]),
        (&json!(0), &json!([0.0, 0.0, 0.0]))
    );
    assert_near(&written["volume"], 8.0, 0.005);
    folder.run("export box.obj b.stl --resolution 10 --up z --units source");
    for copy in ["a.glb", "b.stl"] {
        let distances = folder.json(&format!("compare {copy} box.obj"));
        assert_near(&distances["forward"]["max"], 0.0, 0.001);
        assert_near(&distances["backward"]["max"], 0.0, 0.001);
    }
}

#[test]
fn what_an_import_had_to_guess_or_leave_out_is_a_warning() {
    let folder = with_box(5);
    folder.warns(
        "import w.bud box.obj --resolution 16",
        &["box.obj", "open along 4 edges", "surface"],
    );
    assert_eq!(folder.json("info w.bud")["voxels"], 4 * 8 * 16 - 2 * 6 * 15);
    assert_eq!(folder.digest("box.obj --resolution 16 --fill surface"), folder.digest("w.bud"));
    assert_eq!(folder.json("info box.obj --resolution 16 --fill solid")["voxels"], 4 * 8 * 16);

    let folder = with_box(6);
    folder.warns("info box.obj --resolution 1", &["thinner than a voxel", "--resolution 4 "]);
    folder.write("lost.obj", [b"mtllib gone.mtl\n", &folder.read("box.obj")[..]].concat());
    folder.warns("info lost.obj --resolution 4", &["lost.obj", "gone.mtl"]);
    folder.write("hills.hgt", [1; 18]);
    folder.warns("info hills.hgt", &["hills.hgt", "latitude"]);
}

#[test]
fn a_heightmap_takes_its_flags() {
    let folder = Folder::new();
    folder.write("a.r16", [10_u16, 20, 30, 40, 50, 65].map(u16::to_le_bytes).as_flattened());
    let top = |source: &str| folder.json(&format!("info {source}"))["bounds"]["max"].clone();
    assert_eq!(top("a.r16 --width 3"), json!([3, 256, 2]));
    assert_eq!(top("a.r16 --width 2 --scale 0.2 --at 0,-13,0 --blocky"), json!([2, 0, 3]));
    folder.refuses("import w.bud a.r16", 1, &["a.r16", "width"]);

    folder.write("N00E010.hgt", [[0x1F, 0x40]; 121].as_flattened());
    assert_eq!(top("N00E010.hgt --voxel-size 2000"), json!([61, 4, 61]));

    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("a.png")).unwrap(), 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[128, 26, 0]).unwrap();
    folder.refuses("info a.png", 1, &["a.png", "--encoding"]);
    assert_eq!(top("a.png --encoding terrarium"), json!([1, 26, 1]));
}

#[test]
fn a_flag_that_cannot_apply_is_wrong_usage() {
    let folder = with_box(6);
    folder.run("import w.bud box.obj --resolution 4");
    folder.run("export w.bud a.vox");
    for (arguments, flag) in [
        ("import w.bud box.obj --scale 2", "--scale"),
        ("import w.bud box.obj --resolution 0", "--resolution"),
        ("import w.bud box.obj --fill hollow", "surface"),
        ("import w.bud a.vox --resolution 9", "--resolution"),
        ("import w.bud box.obj --resolution 9 --voxel-size 1", "--voxel-size"),
        ("import w.bud box.obj --encoding mapbox", "--encoding"),
        ("import w.bud a.png --width 9", "--width"),
        ("import w.bud a.png --scale -1", "more than 0"),
        ("export w.bud b.stl --blocky", "--blocky"),
        ("export w.bud b.vox --up z", "--up"),
        ("export w.bud b.npz --lod 1", "--lod"),
        ("export w.bud b.stl --method cubes", "marching-cubes"),
    ] {
        folder.refuses(arguments, 2, &[flag]);
    }
    folder.refuses("export w.bud b.obj --lod 99", 1, &["b.obj", "99"]);
    folder.refuses("import missing/w.bud box.obj", 1, &["missing/w.bud"]);
}

#[test]
fn each_way_of_meshing_is_closed_and_has_the_volume() {
    let folder = with_ball();
    let mut files = BTreeSet::new();
    let full = folder.json("export w.bud a.ply")["triangles"].as_u64().unwrap();
    for (flags, tolerance, most_triangles) in [
        ("--method dual", 0.001, full),
        ("--method surface-nets", 0.01, full),
        ("--method marching-cubes", 0.01, 2 * full),
        ("--method blocks", 0.01, full),
        ("--lod 2", 0.02, full / 8),
        ("--error 0.2", 0.02, full / 4),
    ] {
        let written = folder.json(&format!("export w.bud a.ply {flags}"));
        let volume = 4.0 / 3.0 * PI * 8000.0;
        assert_near(&written["volume"], volume, volume * tolerance);
        assert_eq!(written["boundary_edges"], 0);
        assert!(written["triangles"].as_u64().unwrap() <= most_triangles, "{flags}: {written}");
        assert!(files.insert(folder.read("a.ply")), "{flags} changed nothing");
    }
    folder.run("export w.bud b.ply --error 0.2 --threads 1");
    assert!(folder.read("a.ply") == folder.read("b.ply"));

    let half = "export w.bud a.stl --box -30,0,-30,30,30,30";
    assert_near(&folder.json(half)["volume"], 2.0 / 3.0 * PI * 8000.0, 40.0);
    assert!(folder.json(&format!("{half} --open"))["boundary_edges"].as_u64() > Some(100));
}

#[test]
fn water_can_be_left_out_and_a_far_mesh_gives_its_exact_offset() {
    let far = (1_i64 << 59) + 1;
    let folder =
        Folder::with_world(&[fill_box([far, 0, -2], [far + 2, 3, 0], 9), set([far, 0, -2], 1)]);
    let export = |flags: &str| -> serde_json::Value {
        let done = folder.command(&format!("export w.bud a.obj --json {flags}")).assert().success();
        let output = done.get_output();
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("add [{far}, 0, -2]")));
        serde_json::from_slice(&output.stdout).unwrap()
    };
    let written = export("");
    assert_eq!((&written["volume"], &written["offset"]), (&json!(12.0), &json!([far, 0, -2])));
    assert!(String::from_utf8(folder.read("a.mtl")).unwrap().contains("newmtl material_9"));
    let ground = export("--ground-only");
    assert_eq!(
        [&ground["volume"], &ground["vertices"], &ground["triangles"]],
        [&json!(1.0), &json!(8), &json!(12)]
    );
}

#[test]
fn compare_measures_both_ways() {
    let folder = Folder::with_world(&[fill_box([0; 3], [10; 3], 1)]);
    folder.run("export w.bud small.stl");
    folder.apply(&[fill_box([-1; 3], [11; 3], 1)]);
    folder.run("export w.bud large.gltf");

    let found = folder.json("compare small.stl large.gltf");
    for measure in ["mean", "rms", "max"] {
        assert_near(&found["forward"][measure], 1.0, 1e-9);
    }
    assert_near(&found["backward"]["max"], 3_f64.sqrt(), 1e-9);
    assert_near(&found["volume_error"], 1000.0 / 1728.0 - 1.0, 1e-9);
    assert!(folder.run("compare small.stl large.gltf").contains("-42.1296%"));
    folder.refuses("compare small.stl w.bud", 1, &["w.bud", ".stl"]);
    folder.refuses("compare gone.obj small.stl", 1, &["gone.obj"]);
}
