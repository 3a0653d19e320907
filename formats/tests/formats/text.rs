//! Every reader of text takes the same encodings.

use std::fs;

use budwood_formats::{read_blockset, read_sites};
use budwood_world::{World, commands};

use crate::mesh_builder::png;
use crate::{assert_refused, edited, export, id, import, voxels};

/// A text in UTF-8 and in UTF-16 of both byte orders, each with its mark.
fn marked(text: &str) -> [Vec<u8>; 3] {
    let text = format!("\u{FEFF}{text}");
    let [little, big] =
        [u16::to_le_bytes, u16::to_be_bytes].map(|it| text.encode_utf16().flat_map(it).collect());
    [text.into(), little, big]
}

#[test]
fn documents_sites_blocksets_and_commands_may_be_utf_16() {
    let mut world = edited(World::new(), |edit| edit.set([1, 2, 3], id(4)).unwrap());
    let document = String::from_utf8(export(&mut world, "a.json", None).unwrap()).unwrap();
    for bytes in marked(&document) {
        assert_eq!(voxels(&import("a.json", &bytes)), voxels(&world));
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    for bytes in marked(r#"[{"id": 1, "cell": [0, 0, 0], "label": "Żółw 🐢"}]"#) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(read_sites(&path).unwrap().iter().next().unwrap().label, "Żółw 🐢");
    }
    fs::write(folder.path().join("é.png"), png(16, 16, png::ColorType::Grayscale, &[9; 256]))
        .unwrap();
    for bytes in marked(r#"{"name": "hut", "blocks": [{"id": "wall", "tiles": "é.png"}]}"#) {
        fs::write(&path, bytes).unwrap();
        assert!(read_blockset(&path).unwrap().block("wall").is_some());
    }

    // In UTF-16, one byte of Ċ is that of a line feed.
    let lines =
        "{\"op\": \"layer\", \"id\": 1, \"name\": \"Ċ\"}\r\n\r\n{\"op\": \"set\", \"material\": 2}";
    let read = |bytes: &[u8]| {
        Vec::from_iter(commands(bytes).map(Result::unwrap).map(|(line, it)| (line, it.to_string())))
    };
    for bytes in marked(lines) {
        assert_eq!(read(&bytes), read(lines.as_bytes()));
    }
}

#[test]
fn bytes_that_are_no_text_are_refused_in_json_and_pass_in_a_meshs_comments() {
    assert_refused("a.json", b"{\"format\": \"caf\xE9\"}", &["not UTF-8 at byte 16"]);
    let obj = b"# caf\xE9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    assert!(!voxels(&import("a.obj", obj)).is_empty());
}

#[test]
fn an_stl_text_may_be_one_line() {
    let facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet";
    let text = format!("solid my facet\n{facet}\nendsolid my facet\n");
    let expected = voxels(&import("a.stl", text.as_bytes()));
    assert!(!expected.is_empty());
    assert_eq!(voxels(&import("a.stl", text.replace('\n', " ").as_bytes())), expected);
}
