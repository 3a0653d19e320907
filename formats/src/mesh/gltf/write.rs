//! Writing a document: a node for the voxels, and one for each instance.
//!
//! ```text
//! root          the voxels' mesh, and the translation of a far one
//! └ instances   scales voxels to the file's units
//!   └ ...       each turns, scales and moves the mesh of its model and palette base
//! ```
//!
//! The units have a node of their own because they may differ between axes, which would shear a
//! turned instance, and one node cannot hold a shear.
//!
//! Each material has a primitive, and those of a mesh share one list of vertices, so it stays closed
//! by index. There are no normals: viewers then shade each triangle flat, which keeps creases sharp.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use budwood_mesh::Mesh;
use budwood_octree::{MaterialId, Point};
use budwood_world::{Hint, Material, Palette};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::container;
use crate::error::{Result, check_limit};
use crate::instances::material_of;
use crate::mesh::coincident::Precision;
use crate::mesh::export_mesh::{self, ExportMesh, material_name, vector_bytes};
use crate::mesh::frame::FileFrame;
use crate::mesh::instance_meshes::{InstanceMeshes, MeshInstance};

// The specification's codes for an accessor's components, and for what a buffer view holds.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The size of a vertex, and of a triangle.
const TRIPLE_BYTES: usize = 12;
const DATA_URI: &str = "data:application/octet-stream;base64,";
/// The most nodes of instances. Each takes up to 200 bytes besides its name.
const MAX_INSTANCES: u64 = 1 << 22;
/// The base under which roles are their own materials.
const OWN_BASE: MaterialId = MaterialId::from_u8(1);

/// All that a file holds.
pub(in crate::mesh) struct GltfWriter {
    /// The buffer has the vertices of them all, and then their triangles.
    surfaces: Vec<ExportMesh>,
    /// All but the nodes and the buffer.
    json: Value,
    /// The nodes as text, since a million of them would take gigabytes as values.
    nodes: String,
}

/// The lists of a document, as they grow.
#[derive(Default)]
struct DocumentArrays {
    accessors: Vec<Value>,
    meshes: Vec<Value>,
    materials: Vec<Value>,
    material_numbers: HashMap<MaterialId, usize>,
    vertex_bytes: usize,
    triangle_bytes: usize,
}

impl GltfWriter {
    /// `voxels` counts from the frame's anchor.
    pub(in crate::mesh) fn new(
        voxels: Mesh,
        instancing: InstanceMeshes,
        frame: &FileFrame,
        palette: &Palette,
    ) -> Result<Self> {
        let InstanceMeshes { meshes, copies, .. } = instancing;
        check_limit("instances in glTF", copies.len() as u128, MAX_INSTANCES)?;
        let mut lists = DocumentArrays::default();
        let mut root = json!({});
        let mut surfaces = Vec::new();
        if !voxels.triangles.is_empty() {
            let surface = ExportMesh::new(voxels, Precision::Single, |at| frame.place(at));
            let accessor = lists.add_surface(&surface);
            root["mesh"] = lists.add_mesh(&surface, accessor, OWN_BASE, palette)?.into();
            surfaces.push(surface);
        }
        if frame.translation != DVec3::ZERO {
            root["translation"] = json!(frame.translation.to_array());
        }

        let first_model = surfaces.len();
        let model = |mesh| ExportMesh::new(mesh, Precision::Single, |at| frame.turn(at));
        surfaces.extend(meshes.into_iter().map(model));
        let models = &surfaces[first_model..];
        let accessors: Vec<_> = models.iter().map(|model| lists.add_surface(model)).collect();

        if !copies.is_empty() {
            root["children"] = json!([1]);
        }
        let mut nodes = root.to_string();
        if !copies.is_empty() {
            let group = json!({
                "name": "instances",
                "translation": frame.base.to_array(),
                "scale": frame.scale().to_array(),
                "children": Vec::from_iter(2..copies.len() + 2),
            });
            nodes.extend([",", &group.to_string()]);
        }
        let mut numbers = HashMap::new();
        for copy in &copies {
            let key = (copy.mesh, copy.placed.base);
            let mesh = match numbers.get(&key) {
                Some(&mesh) => mesh,
                None => lists.add_mesh(&models[copy.mesh], accessors[copy.mesh], key.1, palette)?,
            };
            numbers.insert(key, mesh);
            nodes.extend([",", &node(copy, mesh, frame).to_string()]);
        }
        Ok(Self { surfaces, json: lists.into_json(), nodes })
    }

    pub(in crate::mesh) fn write_glb(&self, out: &mut impl Write) -> Result<()> {
        container::write_start(&self.text(json!({})), self.buffer_length(), out)?;
        Ok(self.write_buffer(out)?)
    }

    /// Writes one file, with the buffer in a data URI.
    pub(in crate::mesh) fn write_gltf(&self, out: &mut impl Write) -> io::Result<()> {
        let text = self.text(json!({ "uri": DATA_URI }));
        let split = text.find(DATA_URI).map_or(text.len(), |start| start + DATA_URI.len());
        out.write_all(&text.as_bytes()[..split])?;
        let mut encoder = EncoderWriter::new(out, &STANDARD);
        self.write_buffer(&mut encoder)?;
        writeln!(encoder.finish()?, "{}", &text[split..])
    }

    fn text(&self, mut buffer: Value) -> String {
        let mut json = self.json.clone();
        if !self.surfaces.is_empty() {
            buffer["byteLength"] = self.buffer_length().into();
            json["buffers"] = json!([buffer]);
        }
        // The nodes come last, so that no entity's name is taken for the buffer's URI.
        let json = json.to_string();
        format!("{},\"nodes\":[{}]}}", &json[..json.len() - 1], self.nodes)
    }

    fn buffer_length(&self) -> usize {
        self.surfaces
            .iter()
            .map(|it| (it.positions.len() + it.triangle_count()) * TRIPLE_BYTES)
            .sum()
    }

    fn write_buffer(&self, out: &mut impl Write) -> io::Result<()> {
        for position in self.surfaces.iter().flat_map(|surface| &surface.positions) {
            out.write_all(&vector_bytes(position.as_vec3()))?;
        }
        let parts = self.surfaces.iter().flat_map(|surface| &surface.parts);
        let mut triangles = parts.flat_map(|part| &part.triangles);
        triangles.try_for_each(|it| out.write_all(it.map(u32::to_le_bytes).as_flattened()))
    }
}

impl DocumentArrays {
    /// Adds the accessor of a surface's vertices, whose number it gives, and then one for each part.
    fn add_surface(&mut self, surface: &ExportMesh) -> usize {
        let first = self.accessors.len();
        let corner = |pick| surface.positions.iter().map(|at| at.as_vec3()).reduce(pick);
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| corner(pick).map(<[f32; 3]>::from));
        self.accessors.push(json!({
            "bufferView": 0, "byteOffset": self.vertex_bytes, "componentType": FLOAT,
            "type": "VEC3", "count": surface.positions.len(), "min": min, "max": max,
        }));
        self.vertex_bytes += surface.positions.len() * TRIPLE_BYTES;
        for part in &surface.parts {
            self.accessors.push(json!({
                "bufferView": 1, "byteOffset": self.triangle_bytes, "componentType": UNSIGNED_INT,
                "type": "SCALAR", "count": 3 * part.triangles.len(),
            }));
            self.triangle_bytes += part.triangles.len() * TRIPLE_BYTES;
        }
        first
    }

    /// Adds a mesh that gives a surface's roles the materials from `base` on, and gives its number.
    fn add_mesh(
        &mut self,
        surface: &ExportMesh,
        vertices: usize,
        base: MaterialId,
        palette: &Palette,
    ) -> Result<usize> {
        let mut primitives = Vec::new();
        for (part, indices) in surface.parts.iter().zip(vertices + 1..) {
            let id = material_of(part.id, base);
            let definition = export_mesh::material(palette, id)?;
            let number = *self.material_numbers.entry(id).or_insert_with(|| {
                self.materials.push(material(id, definition));
                self.materials.len() - 1
            });
            primitives.push(json!({
                "attributes": { "POSITION": vertices }, "indices": indices, "material": number,
            }));
        }
        self.meshes.push(json!({ "primitives": primitives }));
        Ok(self.meshes.len() - 1)
    }

    fn into_json(self) -> Value {
        let mut json = json!({
            "asset": { "version": "2.0", "generator": "Budwood" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
        });
        // The format allows no empty list.
        if !self.meshes.is_empty() {
            json["meshes"] = self.meshes.into();
            json["materials"] = self.materials.into();
            json["accessors"] = self.accessors.into();
            json["bufferViews"] = json!([
                {
                    "buffer": 0, "byteLength": self.vertex_bytes, "byteStride": TRIPLE_BYTES,
                    "target": ARRAY_BUFFER,
                },
                {
                    "buffer": 0, "byteOffset": self.vertex_bytes, "byteLength": self.triangle_bytes,
                    "target": ELEMENT_ARRAY_BUFFER,
                },
            ]);
        }
        json
    }
}

/// A mirror is a negative scale, under which glTF itself reverses the winding.
fn node(copy: &MeshInstance, mesh: usize, frame: &FileFrame) -> Value {
    let transform = copy.placed.transform;
    let foot = frame.turn(transform.position - Point::from(frame.anchor));
    let mut node = json!({ "name": copy.name, "mesh": mesh, "translation": foot.to_array() });
    let rotation = transform.rotation.normalize();
    if rotation.xyz() != DVec3::ZERO {
        // The file's axes are the world's turned about x, so only the rotation's own axis changes.
        node["rotation"] = json!(frame.turn(rotation.xyz()).extend(rotation.w).to_array());
    }
    let scale = transform.scale;
    if scale != 1.0 || transform.is_mirrored {
        node["scale"] = json!([if transform.is_mirrored { -scale } else { scale }, scale, scale]);
    }
    node
}

fn material(id: MaterialId, material: &Material) -> Value {
    let color = material.color().linear();
    let hint = material.hint();
    let (opacity, metalness, roughness) = match hint {
        Some(Hint::Diffuse { roughness, .. }) => (1.0, 0.0, roughness),
        Some(Hint::Metal { metalness, roughness }) => (1.0, metalness, roughness),
        Some(Hint::Glass { alpha, .. } | Hint::Water { alpha, .. }) => (alpha, 0.0, 0.1),
        _ => (1.0, 0.0, 1.0),
    };
    let emission = match hint {
        Some(Hint::Emissive { strength } | Hint::Pulsing { strength, .. }) => {
            color * strength.min(1.0)
        }
        _ => Vec3::ZERO,
    };
    json!({
        "name": material_name(id),
        "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
        "emissiveFactor": emission.to_array(),
        "pbrMetallicRoughness": {
            "baseColorFactor": color.extend(opacity).to_array(),
            "metallicFactor": metalness,
            "roughnessFactor": roughness,
        },
    })
}
