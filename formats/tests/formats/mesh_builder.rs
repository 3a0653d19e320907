//! Simple solids, and their files in every form.

use std::fmt::Write;

use base64::Engine;
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

/// Polygons, wound outward.
#[derive(Clone, Default)]
pub(crate) struct Solid {
    pub(crate) points: Vec<DVec3>,
    pub(crate) faces: Vec<Vec<usize>>,
}

impl Solid {
    /// A box, whose faces are in the order -x, +x, -y, +y, -z, +z.
    pub(crate) fn cuboid(min: [f64; 3], max: [f64; 3]) -> Self {
        let corner = |nth: usize| [0, 1, 2].map(|axis| [min, max][nth >> axis & 1][axis]).into();
        let faces =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self { points: (0..8).map(corner).collect(), faces: faces.map(Vec::from).into() }
    }

    /// The points whose coordinates' sizes sum to at most 1.
    pub(crate) fn octahedron() -> Self {
        let face = |signs: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| 2 * axis + (signs >> axis & 1));
            if signs.count_ones().is_multiple_of(2) { vec![x, y, z] } else { vec![x, z, y] }
        };
        let points = DVec3::AXES.iter().flat_map(|&axis| [axis, -axis]).collect();
        Self { points, faces: (0..8).map(face).collect() }
    }

    /// A ring about the y axis, of radii 2 and 0.75.
    pub(crate) fn torus(around: usize, across: usize) -> Self {
        let turn = |nth: usize, steps: usize| std::f64::consts::TAU * nth as f64 / steps as f64;
        let mut torus = Self::default();
        let index = |a, b| a % around * across + b % across;
        for (a, b) in (0..around).flat_map(|a| (0..across).map(move |b| (a, b))) {
            let tube = DQuat::from_rotation_z(turn(b, across)) * DVec3::X * 0.75;
            torus.points.push(DQuat::from_rotation_y(turn(a, around)) * (2.0 * DVec3::X + tube));
            torus.faces.push(vec![
                index(a, b),
                index(a + 1, b),
                index(a + 1, b + 1),
                index(a, b + 1),
            ]);
        }
        torus
    }

    pub(crate) fn mapped(mut self, map: impl Fn(DVec3) -> DVec3) -> Self {
        self.points.iter_mut().for_each(|point| *point = map(*point));
        self
    }

    pub(crate) fn inside_out(mut self) -> Self {
        self.faces.iter_mut().for_each(|face| face.reverse());
        self
    }

    pub(crate) fn with(mut self, other: Self) -> Self {
        let moved = |face: Vec<usize>| face.iter().map(|index| index + self.points.len()).collect();
        self.faces.extend(other.faces.into_iter().map(moved).collect::<Vec<_>>());
        self.points.extend(other.points);
        self
    }

    pub(crate) fn triangles(&self) -> Vec<[usize; 3]> {
        let fan = |face: &Vec<usize>| -> Vec<_> {
            face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]).collect()
        };
        self.faces.iter().flat_map(fan).collect()
    }

    pub(crate) fn volume(&self) -> f64 {
        let corners = self.triangles().into_iter().map(|face| face.map(|index| self.points[index]));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    pub(crate) fn obj(&self) -> String {
        let vertices = self.points.iter().map(|DVec3 { x, y, z }| format!("v {x} {y} {z}\n"));
        let faces = self
            .faces
            .iter()
            .map(|face| format!("f {}\n", words(face.iter().map(|index| index + 1))));
        vertices.chain(faces).collect()
    }

    pub(crate) fn text_stl(&self) -> String {
        let mut text = "solid a name with vertex in it\n".to_owned();
        for triangle in self.triangles() {
            text += " facet normal nan nan nan\n  outer loop\n";
            for DVec3 { x, y, z } in triangle.map(|index| self.points[index]) {
                writeln!(text, "   vertex {x:e} {y:e} {z:e}").unwrap();
            }
            text += "  endloop\n endfacet\n";
        }
        text + "endsolid\n"
    }

    /// A binary STL, whose triangles all have the same spare bytes.
    pub(crate) fn binary_stl(&self, header: &[u8], spare: u16) -> Vec<u8> {
        let mut bytes = header.to_vec();
        bytes.resize(80, b' ');
        bytes.extend((self.triangles().len() as u32).to_le_bytes());
        for [a, b, c] in self.triangles() {
            bytes.extend(floats([DVec3::ZERO, self.points[a], self.points[b], self.points[c]]));
            bytes.extend(spare.to_le_bytes());
        }
        bytes
    }

    /// A PLY in the format `ascii`, `binary_little_endian` or `binary_big_endian`, with a property
    /// and an element that mean nothing.
    pub(crate) fn ply(&self, format: &str) -> Vec<u8> {
        let mut bytes = format!(
            "ply\nformat {format} 1.0\ncomment a test\nelement vertex {}\nproperty float x\n\
             property short confidence\nproperty float y\nproperty double z\nelement note 1\n\
             property list uchar uchar text\nelement face {}\n\
             property list uchar int vertex_indices\nend_header\n",
            self.points.len(),
            self.faces.len()
        )
        .into_bytes();
        let mut row = |fields: Vec<(String, Vec<u8>)>| match format {
            "ascii" => {
                bytes.extend((words(fields.into_iter().map(|field| field.0)) + "\n").bytes())
            }
            "binary_big_endian" => bytes.extend(fields.into_iter().flat_map(|field| field.1)),
            _ => bytes.extend(fields.into_iter().flat_map(|field| field.1.into_iter().rev())),
        };
        macro_rules! field {
            ($number:expr) => {
                ($number.to_string(), $number.to_be_bytes().to_vec())
            };
        }
        for point in &self.points {
            row(vec![
                field!(point.x as f32),
                field!(-7_i16),
                field!(point.y as f32),
                field!(point.z),
            ]);
        }
        row(vec![field!(2_u8), field!(10_u8), field!(13_u8)]);
        for face in &self.faces {
            let indices = face.iter().map(|&index| field!(index as i32));
            row([field!(face.len() as u8)].into_iter().chain(indices).collect());
        }
        bytes
    }

    pub(crate) fn gltf(&self) -> Gltf {
        let mut gltf = Gltf { document: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() };
        let indices =
            self.triangles().into_iter().flatten().flat_map(|index| (index as u16).to_le_bytes());
        let positions = gltf.accessor(floats(self.points.clone()), 5126, "VEC3", self.points.len());
        let indices = gltf.accessor(indices.collect(), 5123, "SCALAR", 3 * self.triangles().len());
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": indices});
        gltf.document["meshes"] = json!([{"primitives": [primitive]}]);
        gltf.document["nodes"] = json!([{"mesh": 0}]);
        gltf.document["scenes"] = json!([{"nodes": [0]}]);
        gltf
    }
}

/// A document and its one buffer.
#[derive(Clone)]
pub(crate) struct Gltf {
    pub(crate) document: Value,
    pub(crate) buffer: Vec<u8>,
}

impl Gltf {
    pub(crate) fn view(&mut self, bytes: Vec<u8>) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.document["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor(
        &mut self,
        bytes: Vec<u8>,
        component: u32,
        kind: &str,
        count: usize,
    ) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count});
        self.push("accessors", accessor)
    }

    /// Changes the value at a path of keys and indices, as in `nodes/0/scale`.
    pub(crate) fn set(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.document, |parent, key| match key.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[key],
        }) = value;
        self
    }

    pub(crate) fn with_uri(self, uri: &str) -> Vec<u8> {
        self.set("buffers/0/uri", uri.into()).document.to_string().into_bytes()
    }

    pub(crate) fn embedded(self) -> Vec<u8> {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.buffer);
        self.with_uri(&format!("data:application/gltf-buffer;base64,{data}"))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut text = self.document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let start = [
            *b"glTF",
            word(2),
            word(28 + text.len() + self.buffer.len()),
            word(text.len()),
            *b"JSON",
        ];
        [start.as_flattened(), &text, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.document.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        list.as_array_mut().unwrap().push(item);
        list.as_array().unwrap().len() - 1
    }
}

pub(crate) fn floats(points: impl IntoIterator<Item = DVec3>) -> Vec<u8> {
    points
        .into_iter()
        .flat_map(|point| point.as_vec3().to_array())
        .flat_map(f32::to_le_bytes)
        .collect()
}

pub(crate) fn words(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn png(width: u32, height: u32, color: png::ColorType, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    let is_wide = data.len() == 2 * (width * height) as usize * color.samples();
    encoder.set_color(color);
    encoder.set_depth(if is_wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}
