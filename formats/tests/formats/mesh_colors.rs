//! The colours that meshes bring.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use budwood_formats::{Fill, Import};
use budwood_world::World;
use glam::DVec3;
use serde_json::json;

use crate::mesh_builder::{Solid, floats, png, words};
use crate::warnings::with_warnings;
use crate::{materials, try_import};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const OCHRE: [u8; 3] = [204, 153, 51];
/// 8 x 8 pixels of (200, 40, 90).
const JPEG: &str = "\
    /9j/4AAQSkZJRgABAQAAAQABAAD/2wBDAAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB\
    AQEBAQEBAQEBAQEBAQEBAQEBAQH/2wBDAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB\
    AQEBAQEBAQEBAQEBAQEBAQEBAQH/wAARCAAIAAgDAREAAhEBAxEB/8QAFAABAAAAAAAAAAAAAAAAAAAACf/EABQQAQAA\
    AAAAAAAAAAAAAAAAAAD/xAAVAQEBAAAAAAAAAAAAAAAAAAAFCv/EABQRAQAAAAAAAAAAAAAAAAAAAAD/2gAMAwEAAhED\
    EQA/ADvHqYH/2Q==";

fn cube() -> Solid {
    Solid::cuboid([0.0; 3], [1.0; 3])
}

/// The colour of each voxel of the first of `files`.
fn colors(files: &[(&str, &[u8])], resolution: u32) -> BTreeMap<[i64; 3], [u8; 3]> {
    let mut world = World::new();
    try_import(&mut world, files, |import| import.resolution(resolution)).unwrap();
    materials(&world).into_iter().map(|(at, material)| (at, material.color().to_srgb())).collect()
}

/// Red and green above, and blue and ochre below.
fn quarters() -> Vec<u8> {
    png(2, 2, png::ColorType::Rgb, [RED, GREEN, BLUE, OCHRE].as_flattened())
}

/// Checks the face at z = 0 of a cube of 8, over which `quarters` lies upright.
#[track_caller]
fn assert_quarters(found: &BTreeMap<[i64; 3], [u8; 3]>) {
    let corners = [[1, 6, 0], [6, 6, 0], [1, 1, 0], [6, 1, 0]];
    assert_eq!(corners.map(|at| found[&at]), [RED, GREEN, BLUE, OCHRE]);
}

#[test]
fn each_face_has_its_material_and_each_shell_is_filled_with_its_commonest() {
    let both = cube().with(Solid::cuboid([2.0, 0.0, 0.0], [3.0, 1.0, 1.0])).obj();
    let text = both
        .replace("f 1 5", "usemtl red\nf 1 5")
        .replace("f 3 7", "usemtl old gold\nf 3 7")
        .replace("f 1 3 4", "usemtl red\nf 1 3 4")
        .replace("f 9 13", "usemtl blue\nf 9 13");
    let library =
        b"newmtl red\r\nKd 1 0 0\r\nnewmtl old gold\nKd 0.8 0.6 0.2\nnewmtl blue\nKd 0 0 1";
    let found =
        colors(&[("a.obj", (text + "mtllib my a.mtl").as_bytes()), ("my a.mtl", library)], 30);
    assert_eq!(found.len(), 2000);
    for ([x, y, _], color) in found {
        assert_eq!(
            color,
            if x >= 20 {
                BLUE
            } else if y == 9 {
                OCHRE
            } else {
                RED
            }
        );
    }
}

#[test]
fn a_texture_lies_upright_in_every_format() {
    let uvs: String = cube().points.iter().map(|at| format!("vt {} {}\n", at.x, at.y)).collect();
    let faces = cube().obj().replace("f 1 3 4 2", "f 1/1 3/3 4/4 2/2");
    let obj = format!("mtllib a.mtl\nusemtl m\n{uvs}{faces}");
    for map in ["t.png", "-bm 0.5 -clamp off -o 3 -2 0 C:\\maps\\t.png"] {
        let library = format!("newmtl m\nKd 0.5 0.5 0.5\nmap_Kd {map}");
        let files =
            [("a.obj", obj.as_bytes()), ("a.mtl", library.as_bytes()), ("t.png", &quarters())];
        assert_quarters(&colors(&files, 8));
    }

    let ply = "ply\nformat ascii 1.0\ncomment TextureFile t.png\nelement face 1\n\
        property list uchar int vertex_index\nproperty list uchar float texcoord\nelement vertex 4\n\
        property float x\nproperty float y\nproperty float z\nend_header\n\
        4 0 1 2 3 8 0 0 1 0 1 1 0 1\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
    assert_quarters(&colors(&[("a.ply", ply.as_bytes()), ("t.png", &quarters())], 8));

    let mut gltf = cube().gltf();
    let uvs = cube().points.into_iter().map(|at| DVec3::new(at.x, 1.0 - at.y, 0.0) / 2.0);
    let uvs = gltf.accessor(floats(uvs), 5126, "VEC3", 8);
    let image = gltf.view(quarters());
    let texture = json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}});
    let gltf = gltf
        .set("meshes/0/primitives/0/attributes/TEXCOORD_1", uvs.into())
        .set("meshes/0/primitives/0/material", 0.into())
        .set("materials", json!([{"pbrMetallicRoughness": {"baseColorTexture": texture}}]))
        .set("textures", json!([{"source": 0}]))
        .set("images", json!([{"bufferView": image, "mimeType": "image/png"}]));
    assert_quarters(&colors(&[("a.glb", &gltf.glb())], 8));

    let jpeg = base64::engine::general_purpose::STANDARD.decode(JPEG).unwrap();
    let gltf = gltf.set("images", json!([{"uri": "my%20photo.jpg"}])).glb();
    let found = colors(&[("a.glb", &gltf), ("my photo.jpg", &jpeg)], 2)[&[0; 3]];
    assert!(found.iter().zip([200, 40, 90]).all(|(found, wanted)| found.abs_diff(wanted) <= 2));
    assert_eq!(colors(&[("a.glb", &gltf)], 2).len(), 8, "a missing texture costs only colours");
}

#[test]
fn plain_colours_are_exact_in_every_format() {
    let only = |name, bytes: &[u8]| {
        Vec::from_iter(colors(&[(name, bytes)], 4).into_values().collect::<BTreeSet<_>>())
    };
    let tinted = |color: &str| -> String {
        let tint =
            |line: &str| format!("{line} {}\n", if line.starts_with('v') { color } else { "" });
        cube().obj().lines().map(tint).collect()
    };
    assert_eq!(only("a.obj", tinted("0.8 0.6 0.2").as_bytes()), [OCHRE]);
    assert_eq!(only("a.obj", tinted("204 153 51").as_bytes()), [OCHRE]);
    assert_eq!(only("a.stl", &cube().binary_stl(b"", 0xFC00)), [RED]);
    assert_eq!(only("a.stl", &cube().binary_stl(b"COLOR=\xcc\x99\x33\xff", 0x7C00)), [BLUE]);
    assert_eq!(only("a.stl", &cube().binary_stl(b"COLOR=\xcc\x99\x33\xff", 0x8000)), [OCHRE]);

    // glTF's factors and vertex colours are linear, and multiply: a quarter is 137 in sRGB.
    let mut gltf = cube().gltf();
    let tints = gltf.accessor([255, 255, 0, 255].repeat(8), 5121, "VEC4", 8);
    let gltf = gltf
        .set("meshes/0/primitives/0/material", 0.into())
        .set("materials", json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.25, 1, 1]}}]));
    assert_eq!(only("a.glb", &gltf.glb()), [[255, 137, 255]]);
    let gltf = gltf
        .set("meshes/0/primitives/0/attributes/COLOR_0", tints.into())
        .set(&format!("accessors/{tints}/normalized"), true.into());
    assert_eq!(only("a.glb", &gltf.glb()), [[255, 137, 0]]);
}

#[test]
fn the_vertex_colours_of_a_gltf_are_interpolated_in_linear_rgb() {
    let card = Solid { faces: vec![vec![0, 1, 3, 2]], ..cube() };
    let mut gltf = card.gltf();
    let greys = floats(card.points.iter().map(|at| DVec3::splat(at.x)));
    let greys = gltf.accessor(greys, 5126, "VEC3", 8);
    let gltf = gltf.set("meshes/0/primitives/0/attributes/COLOR_0", greys.into());
    let found = colors(&[("a.glb", &gltf.glb())], 9);
    assert_eq!(found.len(), 81);
    for ([x, _, _], [grey, _, _]) in found {
        let wanted = 255.0 * (1.055 * ((x as f64 + 0.5) / 9.0).powf(1.0 / 2.4) - 0.055);
        assert!((f64::from(grey) - wanted).abs() < 2.5, "{grey} at {x} is not {wanted}");
    }
}

#[test]
fn a_gradient_takes_few_materials_and_stays_close() {
    let vertices =
        cube().points.into_iter().map(|at| format!("{0} {1} {2} {0} {1} {2}\n", at.x, at.y, at.z));
    let faces = cube().faces.into_iter().map(|face| format!("4 {}\n", words(face)));
    let properties =
        ["x", "y", "z", "red", "green", "blue"].map(|name| format!("property float {name}\n"));
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 8\n{}element face 6\n\
         property list uchar int vertex_indices\nend_header\n{}",
        properties.concat(),
        vertices.chain(faces).collect::<String>()
    );
    let found = colors(&[("a.ply", ply.as_bytes())], 40);
    assert_eq!(found.values().collect::<BTreeSet<_>>().len(), 128);

    let (skin, core): (Vec<_>, Vec<_>) =
        found.iter().partition(|(at, _)| at.contains(&0) || at.contains(&39));
    for (at, color) in skin {
        let wanted = at.map(|coordinate| (coordinate as f64 + 0.5) / 40.0 * 255.0);
        assert!(
            DVec3::from(color.map(f64::from)).distance(wanted.into()) < 60.0,
            "{at:?}: {color:?}"
        );
    }
    assert!(core.iter().all(|(_, color)| *color == core[0].1));
}

#[test]
fn a_surface_voxel_has_the_colour_of_the_nearest_triangle() {
    let turn = glam::DQuat::from_xyzw(0.1, 0.2, 0.3, 0.9).normalize();
    let ring = Solid::torus(12, 8).mapped(|point| turn * point * 5.0);
    let triangles = ring.triangles();
    let color = |nth: usize| [nth as u8, 7, 7];
    let library = String::from_iter(
        (0..triangles.len())
            .map(|nth| format!("newmtl {nth}\nKd {} 0.0275 0.0275\n", nth as f64 / 255.0)),
    );
    let faces = triangles
        .iter()
        .enumerate()
        .map(|(nth, [a, b, c])| format!("usemtl {nth}\nf {} {} {}\n", a + 1, b + 1, c + 1));
    let text = Solid { faces: Vec::new(), ..ring.clone() }.obj()
        + "mtllib a.mtl\n"
        + &String::from_iter(faces);

    // The least distance to a fine grid of points on a triangle.
    let distance = |triangle: &[usize; 3], center: DVec3| {
        let [a, b, c] = triangle.map(|vertex| ring.points[vertex]);
        if center.distance(a) > 10.0 {
            return f64::MAX;
        }
        let steps =
            (0..=40).flat_map(|u| (0..=40 - u).map(move |v| [u, v].map(|it| f64::from(it) / 40.0)));
        steps.map(|[u, v]| center.distance(a + (b - a) * u + (c - a) * v)).fold(f64::MAX, f64::min)
    };
    for fill in [Fill::Solid, Fill::Surface] {
        let mut world = World::new();
        let files = [("a.obj", text.as_bytes()), ("a.mtl", library.as_bytes())];
        try_import(&mut world, &files, |import| import.voxel_size(1.0).fill(fill)).unwrap();
        let found = materials(&world);
        let is_exposed = |&[x, y, z]: &[i64; 3]| {
            [[x + 1, y, z], [x, y - 1, z], [x, y, z + 1]].iter().any(|it| !found.contains_key(it))
        };
        for (at, material) in found.iter().filter(|(at, _)| is_exposed(at)).step_by(3) {
            let center = DVec3::from(at.map(|it| it as f64 + 0.5));
            let own =
                (0..triangles.len()).find(|&nth| color(nth) == material.color().to_srgb()).unwrap();
            let least = triangles.iter().map(|it| distance(it, center)).fold(f64::MAX, f64::min);
            assert!(distance(&triangles[own], center) < least + 0.12, "{at:?}");
        }
    }
}

/// A PLY of a box 1 x 1 x 1, with more properties and values for its vertices, and another element.
fn ply(
    comments: &str,
    properties: &str,
    values: impl Fn(usize) -> &'static str,
    element: &str,
    rows: &str,
) -> Vec<u8> {
    let points = cube().points.into_iter().enumerate();
    let points = String::from_iter(
        points.map(|(nth, at)| format!("{} {} {} {}\n", at.x, at.y, at.z, values(nth))),
    );
    let properties = format!("x y z {properties}");
    let properties = String::from_iter(
        properties.split_whitespace().map(|name| format!("property float {name}\n")),
    );
    format!("ply\nformat ascii 1.0\n{comments}element vertex 8\n{properties}element {element}\nend_header\n{points}{rows}").into()
}

#[test]
fn a_ply_may_have_strips_and_float_colours_up_to_255() {
    let strips = "tristrips 1\nproperty list int int vertex_indices";
    let rows = "19 6 7 2 3 1 7 5 6 -1 5 6 4 2 0 1 4 5 5 -1";
    let only = |values: fn(usize) -> &'static str| {
        let found = colors(&[("a.ply", &ply("", "red green blue", values, strips, rows))], 4);
        assert_eq!(found.len(), 64);
        found[&[3; 3]]
    };
    assert_eq!(only(|_| "204 153 51"), OCHRE);
    assert_eq!(only(|_| "0.8 0.6 0.2"), OCHRE);
    assert_eq!(
        only(|nth| if nth == 0 { "9 1 1" } else { "1 1 1" }),
        [1; 3],
        "one value tells the range"
    );
    assert_eq!(only(|_| "-nan(ind) 1.#QNAN nan"), [127; 3]);
}

#[test]
fn each_face_of_a_ply_has_the_texture_of_its_number() {
    let element = "face 6\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber";
    let faces = cube().faces.into_iter().zip([0, 1, -1, 7, 0, 0]);
    let rows = String::from_iter(
        faces.map(|(face, number)| format!("4 {} 8 0 0 1 0 1 1 0 1 {number}\n", words(face))),
    );
    let file =
        ply("comment TextureFile r.png\ncomment TextureFile b.png\n", "", |_| "", element, &rows);
    let [red, blue] = [RED, BLUE].map(|color| png(1, 1, png::ColorType::Rgb, &color));
    let found = colors(&[("a.ply", &file), ("r.png", &red), ("b.png", &blue)], 5);
    assert_eq!(
        [[0, 2, 2], [4, 2, 2], [2, 0, 2], [2, 4, 2]].map(|at| found[&at]),
        [RED, BLUE, [127; 3], [127; 3]]
    );
}

#[test]
fn an_obj_may_have_a_colour_that_is_no_number_and_a_material_that_is_not_defined() {
    let text = cube().obj().replace("v 0 0 0", "v 0 0 0 nan -nan(ind) NaN");
    let text = format!(
        "mtllib a.mtl\nusemtl red\n{}",
        text.replace("f 3 7", "usemtl gone\nusemtl gone\nf 3 7")
    );
    let (found, warnings) = with_warnings(|| {
        colors(&[("a.obj", text.as_bytes()), ("a.mtl", b"newmtl red\nKd 1 0 0")], 5)
    });
    assert_eq!([found[&[0, 1, 1]], found[&[2, 4, 2]]], [RED, [127; 3]]);
    assert!(matches!(&warnings[..], [only] if only.contains("material \"gone\"")), "{warnings:?}");
    let (_, warnings) = with_warnings(|| colors(&[("a.obj", text.as_bytes())], 5));
    assert!(matches!(&warnings[..], [only] if only.contains("a.mtl")), "{warnings:?}");
}

#[test]
fn each_material_of_an_obj_has_its_own_texture_beside_its_library() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    let faces = cube().faces.into_iter().zip(["a", "b", "c", "d", "d", "d"]).map(|(face, name)| {
        format!("usemtl {name}\nf {}\n", words(face.iter().map(|index| format!("{}/1", index + 1))))
    });
    let text = Solid { faces: Vec::new(), ..cube() }.obj()
        + "vt 0 0\nmtllib maps/a.mtl\n"
        + &String::from_iter(faces);
    let library = "newmtl c\nKd nan nan nan\nnewmtl d\nKd 204 153 51\nnewmtl a\nmap_Kd r.png\nnewmtl b\nmap_Kd maps/b.png";
    let [red, blue] = [RED, BLUE].map(|color| png(1, 1, png::ColorType::Rgb, &color));
    for (name, bytes) in [
        ("a.obj", text.into()),
        ("maps/a.mtl", library.into()),
        ("maps/r.png", red),
        ("maps/b.png", blue),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let found =
        materials(&Import::new(folder.path().join("a.obj")).resolution(5).into_world().unwrap());
    let sides = [[0, 2, 2], [4, 2, 2], [2, 0, 2], [2, 4, 2]].map(|at| found[&at].color().to_srgb());
    assert_eq!(sides, [RED, BLUE, [127; 3], OCHRE]);
}

#[test]
fn a_texture_replaces_the_vertex_colours_of_an_obj_on_the_faces_that_it_covers() {
    let points = cube().points.into_iter();
    let points = points.map(|at| format!("v {} {} {} 0.8 0.6 0.2\n", at.x, at.y, at.z));
    let faces = Solid { points: Vec::new(), ..cube() }.obj();
    let faces = faces.replace("f 1 3 4 2", "f 1/1 3/1 4/1 2/1");
    let text = format!("mtllib a.mtl\nusemtl m\nvt 0 0\n{}{faces}", String::from_iter(points));
    let image = png(1, 1, png::ColorType::Rgb, &[200, 100, 50]);
    let library = b"newmtl m\nmap_Kd t.png";
    let found = colors(&[("a.obj", text.as_bytes()), ("a.mtl", library), ("t.png", &image)], 5);
    assert_eq!([found[&[2, 2, 0]], found[&[2, 2, 4]]], [[200, 100, 50], OCHRE]);
}

#[test]
fn a_textured_shell_is_filled_with_the_colour_of_most_of_its_area() {
    // The pips of this die cover the centroids of all its triangles, and 16/81 of its area.
    let is_pip = |nth: usize| [nth % 9, nth / 9].iter().all(|at| [2, 3, 5, 6].contains(at));
    let pixels = Vec::from_iter((0..81).flat_map(|nth| if is_pip(nth) { BLUE } else { RED }));
    let faces = cube().faces.into_iter().map(|face| {
        let corners = face.iter().zip(1..).map(|(vertex, uv)| format!("{}/{uv}", vertex + 1));
        format!("f {}\n", words(corners))
    });
    let text = Solid { faces: Vec::new(), ..cube() }.obj()
        + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nmtllib a.mtl\nusemtl m\n"
        + &String::from_iter(faces);
    let image = png(9, 9, png::ColorType::Rgb, &pixels);
    let library = b"newmtl m\nmap_Kd t.png";
    let found = colors(&[("a.obj", text.as_bytes()), ("a.mtl", library), ("t.png", &image)], 18);
    assert_eq!(found.values().filter(|&&color| color == BLUE).count(), 6 * 16 * 4);
}
