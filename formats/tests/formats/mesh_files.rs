//! The forms that meshes' files take, sound and damaged.

use std::fs;

use budwood_formats::read_mesh;
use budwood_world::World;
use glam::{DQuat, DVec3};
use serde_json::json;

use crate::mesh_builder::{Solid, floats, words};
use crate::{assert_refused, digest, import_with, try_import, voxels};

/// A solid with quads and triangles, whose coordinates are single floats of many digits.
fn solid() -> Solid {
    let solid = Solid::cuboid([-0.5, -0.25, -2.0], [0.25, 0.5, 0.0]).with(Solid::octahedron());
    let turn = DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    solid.mapped(|point| (turn * point).as_vec3().into())
}

fn cube() -> Solid {
    Solid::cuboid([0.0; 3], [1.0; 3])
}

/// One file of each form.
fn files(solid: &Solid) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.obj", solid.obj().into()),
        ("text.stl", solid.text_stl().into()),
        ("binary.STL", solid.binary_stl(b"solid but binary\n facet", 0)),
        ("text.ply", solid.ply("ascii")),
        ("little.PLY", solid.ply("binary_little_endian")),
        ("big.ply", solid.ply("binary_big_endian")),
        ("a.glb", solid.gltf().glb()),
        ("a.glTF", solid.gltf().embedded()),
    ]
}

fn digest_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    digest(&import_with(name, bytes, |import| import.resolution(30)))
}

#[test]
fn every_format_ending_and_encoding_gives_the_same_world() {
    let expected = digest_of("a.obj", solid().obj());
    for (name, bytes) in files(&solid()) {
        assert_eq!(digest_of(name, &bytes), expected, "{name}");
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let forms: [Vec<u8>; 6] = [
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', " \t\n\n").into(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into(),
            utf16,
        ];
        for (nth, form) in forms.into_iter().enumerate() {
            assert_eq!(digest_of(name, form), expected, "form {nth} of {name}");
        }
    }
    assert_eq!(digest_of("a.stl", solid().text_stl().to_uppercase()), expected);

    let mut uncounted = solid().binary_stl(b"", 0);
    uncounted[80..84].fill(0);
    assert_eq!(digest_of("a.stl", uncounted), expected);
    let binary = solid().ply("binary_little_endian");
    let data = binary.windows(11).position(|word| word == b"end_header\n").unwrap() + 11;
    let header = String::from_utf8_lossy(&binary[..data]).replace('\n', "\r\n");
    assert_eq!(digest_of("a.ply", [header.as_bytes(), &binary[data..]].concat()), expected);
}

#[test]
fn an_obj_may_have_comments_negative_indices_slashes_and_continued_lines() {
    let solid = solid();
    let mut text = "# C:\\made\\here\\\no thing\nvt 0 0\nvn 0 1 0\ns off\n".to_owned();
    for (nth, face) in solid.faces.iter().enumerate() {
        for point in face.iter().map(|&index| solid.points[index]) {
            text += &format!("v  {}\t{:+e} \\\n {} 1.0 # a weight\n", point.x, point.y, point.z);
        }
        let suffix = ["", "/1", "//1", "/-1/-1"][nth % 4];
        let indices = (1..=face.len()).rev().map(|back| format!("-{back}{suffix}"));
        text += &format!("g part{nth}\nusemtl unknown\nf {} # a face\nl 1 2\n", words(indices));
    }
    assert_eq!(digest_of("a.OBJ", text), digest_of("a.obj", solid.obj()));
}

#[test]
fn a_scene_is_flattened_through_its_nodes() {
    // A mirrored instance overlaps the other, and would cancel it if it were left inside out.
    let quarter = std::f64::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        {"children": [1, 2], "rotation": [0, 0, quarter, quarter]},
        {"mesh": 0, "scale": [4, 2, 2]},
        {"mesh": 0, "matrix": [-2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]},
        {"mesh": 0, "translation": [100, 0, 0]},
    ]);
    let found = import_with("a.glb", cube().gltf().set("nodes", nodes).glb(), |import| {
        import.resolution(5)
    });
    let body = (0..16).map(|nth| [nth % 2, nth / 4, nth / 2 % 2]);
    assert!(
        voxels(&found)
            .into_keys()
            .eq(body.chain([[1, 4, 0]]).collect::<std::collections::BTreeSet<_>>())
    );
}

#[test]
fn strips_fans_strides_and_sparse_accessors_are_read() {
    let expected = digest_of("a.obj", cube().obj());
    let mut gltf = cube().gltf();
    let strip = gltf.accessor(vec![6, 7, 2, 3, 1, 7, 5, 6, 4, 2, 0, 1, 4, 5], 5121, "SCALAR", 14);
    let strip = json!({"attributes": {"POSITION": 0}, "indices": strip, "mode": 5});
    let fans = [vec![0, 1, 5, 4, 6, 2, 3, 1], vec![7, 5, 1, 3, 2, 6, 4, 5]].map(|fan| {
        json!({"attributes": {"POSITION": 0}, "indices": gltf.accessor(fan, 5121, "SCALAR", 8), "mode": 6})
    });
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    for primitives in [json!([strip, lines]), json!(fans)] {
        assert_eq!(
            digest_of("a.glb", gltf.clone().set("meshes/0/primitives", primitives).glb()),
            expected
        );
    }

    let misplaced = cube().mapped(|point| if point == DVec3::ONE { point * 9.0 } else { point });
    let spaced = gltf.view(floats(misplaced.points.iter().flat_map(|&point| [DVec3::NAN, point])));
    let index = gltf.view(vec![7]);
    let value = gltf.view(floats([DVec3::ONE]));
    let accessor = json!({
        "bufferView": spaced, "byteOffset": 12, "componentType": 5126, "type": "VEC3", "count": 8,
        "sparse": {"count": 1, "indices": {"bufferView": index, "componentType": 5121}, "values": {"bufferView": value}},
    });
    let gltf = gltf
        .set("accessors/0", accessor)
        .set(&format!("bufferViews/{spaced}/byteStride"), 24.into());
    assert_eq!(digest_of("a.glb", gltf.glb()), expected);
}

#[test]
fn a_model_names_files_only_beside_or_below_itself() {
    let gltf = cube().gltf();
    let top = tempfile::tempdir().unwrap();
    let model = top.path().join("model/a.gltf");
    let outside = top.path().join("outside.bin");
    fs::create_dir_all(top.path().join("model/the data")).unwrap();
    fs::write(top.path().join("model/the data/a.bin"), &gltf.buffer).unwrap();
    fs::write(&outside, &gltf.buffer).unwrap();
    let read = |uri: &str| {
        fs::write(&model, gltf.clone().with_uri(uri)).unwrap();
        read_mesh(&model).map(|mesh| mesh.triangles.len()).map_err(|error| error.to_string())
    };
    assert_eq!(read("./the%20data/a.bin"), Ok(12));

    let absolute = outside.to_str().unwrap();
    let url = format!("file://{absolute}");
    let mut refused =
        vec!["../outside.bin", "%2E%2E/outside.bin", "..\\outside.bin", absolute, &url];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, top.path().join("model/link.bin")).unwrap();
        refused.push("link.bin");
    }
    for uri in refused {
        assert!(read(uri).unwrap_err().contains("only files in or below its own folder"), "{uri}");
    }
    assert!(read("the%20data").unwrap_err().contains("not a regular file"));
}

#[test]
fn a_vertex_that_is_not_finite_is_named() {
    for bad in [f64::NAN, f64::INFINITY] {
        let mut solid = cube();
        solid.points[5].y = bad;
        for (name, bytes) in files(&solid) {
            assert_refused(name, &bytes, &["finite", &bad.to_string()]);
        }
        assert_refused("a.obj", solid.obj().as_bytes(), &["line 6"]);
    }
}

#[test]
fn an_empty_mesh_is_refused() {
    for (name, bytes) in files(&Solid { faces: Vec::new(), ..cube() }) {
        // A PLY file with no faces is a cloud of points.
        if !name.to_lowercase().ends_with(".ply") {
            assert_refused(name, &bytes, &["empty", "no triangles"]);
        }
    }
    assert_refused(
        "a.ply",
        &Solid { points: Vec::new(), faces: Vec::new() }.ply("ascii"),
        &["empty"],
    );
    for (name, bytes) in files(&cube().mapped(|_| DVec3::ONE)) {
        assert_refused(name, &bytes, &["its extent is 0"]);
    }
}

#[test]
fn an_index_or_a_word_that_is_wrong_is_named() {
    let refused = |name, text: String, words| assert_refused(name, text.as_bytes(), words);
    refused("a.obj", cube().obj() + "f 1 2 9", &["line 15", "is 9", "1 to 8"]);
    refused("a.obj", cube().obj() + "f 1 \\\n 2 3\nf 1 2 0", &["line 17", "is 0"]);
    refused("a.obj", cube().obj() + "f 1 2 -9", &["line 15", "is -9"]);
    refused("a.obj", cube().obj() + "f 1 2", &["line 15", "2 vertices"]);
    refused("a.obj", "v 1,5 2,5 3,5".into(), &["line 1", "\"1,5\""]);
    refused("a.stl", cube().text_stl().replacen("endloop", "endlop", 1), &["line 7", "\"endlop\""]);
    let ply = String::from_utf8(cube().ply("ascii")).unwrap();
    refused("a.ply", ply.replace("4 4 5 7 6", "4 4 5 7 8"), &["line 28", "vertex 8", "only 8"]);
    refused("a.ply", ply.replace("4 4 5 7 6", "3 4 5 7 6"), &["line 28", "no more values"]);
    refused("a.ply", ply.replace("short", "quad"), &["line 6", "\"quad\""]);
    refused("a.ply", ply.replace("float y", "float w"), &["x, y and z", "\"w\""]);
    refused("a.ply", cube().obj(), &["not a PLY"]);

    let refused =
        |path, value, words| assert_refused("a.glb", &cube().gltf().set(path, value).glb(), words);
    refused("accessors/0/count", json!(7), &["an index is 7", "7 vertices"]);
    refused("accessors/0/type", json!("VEC2"), &["accessor 0", "2 components"]);
    refused("accessors/0/componentType", json!(1), &["accessor 0", "component type"]);
    refused("nodes/0/mesh", json!(3), &["mesh 3 is missing"]);
    refused("nodes/0/children", json!([0]), &["node 0", "cycle"]);
}

#[test]
fn an_attribute_may_have_no_data() {
    let mut gltf = cube().gltf();
    let colors = gltf.accessor(Vec::new(), 5126, "VEC3", 8);
    let blank = json!({"componentType": 5126, "type": "VEC3", "count": 8});
    let gltf = gltf.set(&format!("accessors/{colors}"), blank);
    let gltf = gltf.set("meshes/0/primitives/0/attributes/COLOR_0", colors.into());
    assert_eq!(digest_of("a.glb", gltf.glb()), digest_of("a.obj", cube().obj()));
}

#[test]
fn nodes_that_would_take_for_ever_are_refused() {
    let nodes = Vec::from_iter((0..5000).map(|_| json!({"mesh": 0})));
    let gltf = cube().gltf().set("nodes", nodes.into()).set("accessors/0/count", json!(1 << 20));
    let gltf = gltf.set("scenes/0/nodes", Vec::from_iter(0..5000).into());
    assert_refused("a.glb", &gltf.glb(), &["vertices that its primitives claim", "4294967296"]);
}

#[test]
fn a_missing_buffer_is_named() {
    assert_refused("a.gltf", &cube().gltf().with_uri("gone.bin"), &["buffer 0", "gone.bin"]);
    assert_refused(
        "a.gltf",
        cube().gltf().document.to_string().as_bytes(),
        &["buffer 0 is missing"],
    );
    let files = [("a.gltf", &cube().gltf().with_uri("a.bin")[..]), ("a.bin", &[0; 50])];
    let message = try_import(&mut World::new(), &files, |import| import).unwrap_err().to_string();
    assert!(
        message.contains("claims 96 bytes") && message.contains("truncated at 50"),
        "{message}"
    );
}

#[test]
fn a_header_is_not_trusted_with_memory() {
    let mut stl = cube().binary_stl(b"", 0);
    stl[80..84].fill(0xFF);
    assert_refused("a.stl", &stl, &["claims 4294967295 triangles", "holds 12"]);
    let ply = String::from_utf8(cube().ply("ascii")).unwrap();
    assert_refused(
        "a.ply",
        ply.replace("vertex 8", "vertex 9000000000").as_bytes(),
        &["claims 9000000000"],
    );
    assert_refused("a.ply", ply.replace("4 4 5 7 6", "4000000000 4").as_bytes(), &["line 28"]);
    let claim = |path| cube().gltf().set(path, json!(1_u64 << 60)).glb();
    assert_refused("a.glb", &claim("accessors/0/count"), &["vertices", "limit of 4294967296"]);
    let within_limit = cube().gltf().set("accessors/0/count", json!(1_u64 << 31)).glb();
    assert_refused("a.glb", &within_limit, &["claims 2147483648 elements"]);
    assert_refused("a.glb", &claim("accessors/1/count"), &["triangles", "limit of 67108864"]);
    assert_refused(
        "a.glb",
        &claim("bufferViews/0/byteLength"),
        &["claims 1152921504606846976 bytes"],
    );
}

#[test]
fn every_truncation_is_refused_and_no_changed_byte_causes_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files(&cube()) {
        let read = |bytes: &[u8]| {
            fs::write(folder.path().join(name), bytes).unwrap();
            read_mesh(folder.path().join(name))
        };
        // An OBJ marks no end, and text needs no last line ending.
        for length in (0..bytes.len() - 1).filter(|_| name != "a.obj") {
            assert!(read(&bytes[..length]).is_err(), "{length} bytes of {name}");
        }
        for offset in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[offset] = b"\xff9\n-\0"[offset % 5];
            if let Err(error) = read(&damaged) {
                assert_eq!(error.to_string().lines().count(), 1, "{error}");
            }
        }
    }
}
