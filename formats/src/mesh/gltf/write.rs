//! Writing a document with one mesh.
//!
//! Each material has a primitive, and all share one list of vertices, so the mesh stays closed by
//! index. There are no normals: viewers then shade each triangle flat, which keeps creases sharp.

use std::io::{self, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use budwood_world::Hint;
use glam::Vec3;
use gltf_json::accessor::{FLOAT, UNSIGNED_INT};
use gltf_json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use serde_json::{Value, json};

use super::container;
use crate::error::Result;
use crate::mesh::surface::{Part, Surface, vector_bytes};

/// The size of a vertex, and of a triangle.
const TRIPLE: usize = 12;
const DATA_URI: &str = "data:application/octet-stream;base64,";

pub(in crate::mesh) fn write_glb(surface: &Surface, out: &mut impl Write) -> Result<()> {
    let document = document(surface, json!({}));
    container::write_start(&document, buffer_length(surface), out)?;
    Ok(write_buffer(surface, out)?)
}

/// Writes one file, with the buffer in a data URI.
pub(in crate::mesh) fn write_gltf(surface: &Surface, out: &mut impl Write) -> io::Result<()> {
    let document = document(surface, json!({ "uri": DATA_URI }));
    let split = document.find(DATA_URI).map_or(document.len(), |start| start + DATA_URI.len());
    out.write_all(&document.as_bytes()[..split])?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    write_buffer(surface, &mut encoder)?;
    writeln!(encoder.finish()?, "{}", &document[split..])
}

fn buffer_length(surface: &Surface) -> usize {
    (surface.positions.len() + surface.triangle_count()) * TRIPLE
}

fn write_buffer(surface: &Surface, out: &mut impl Write) -> io::Result<()> {
    surface.positions.iter().try_for_each(|&position| out.write_all(&vector_bytes(position)))?;
    let mut triangles = surface.parts.iter().flat_map(|part| &part.triangles);
    triangles.try_for_each(|triangle| out.write_all(triangle.map(u32::to_le_bytes).as_flattened()))
}

fn document(surface: &Surface, mut buffer: Value) -> String {
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Budwood" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{}],
    });
    // The format allows no empty list.
    if surface.parts.is_empty() {
        return document.to_string();
    }

    let corner = |pick: fn(Vec3, Vec3) -> Vec3| surface.positions.iter().copied().reduce(pick);
    let [min, max] = [Vec3::min, Vec3::max].map(|pick| corner(pick).map(<[f32; 3]>::from));
    let mut accessors = vec![json!({
        "bufferView": 0, "componentType": FLOAT, "type": "VEC3",
        "count": surface.positions.len(), "min": min, "max": max,
    })];
    let (mut primitives, mut offset) = (Vec::new(), 0);
    for (nth, part) in surface.parts.iter().enumerate() {
        primitives
            .push(json!({ "attributes": { "POSITION": 0 }, "indices": nth + 1, "material": nth }));
        accessors.push(json!({
            "bufferView": 1, "byteOffset": offset, "componentType": UNSIGNED_INT, "type": "SCALAR",
            "count": 3 * part.triangles.len(),
        }));
        offset += part.triangles.len() * TRIPLE;
    }

    let vertices = surface.positions.len() * TRIPLE;
    buffer["byteLength"] = buffer_length(surface).into();
    document["nodes"][0]["mesh"] = 0.into();
    document["meshes"] = json!([{ "primitives": primitives }]);
    document["materials"] = surface.parts.iter().map(material).collect();
    document["accessors"] = accessors.into();
    document["buffers"] = json!([buffer]);
    document["bufferViews"] = json!([
        { "buffer": 0, "byteLength": vertices, "byteStride": TRIPLE, "target": ARRAY_BUFFER },
        { "buffer": 0, "byteOffset": vertices, "byteLength": offset, "target": ELEMENT_ARRAY_BUFFER },
    ]);
    document.to_string()
}

fn material(part: &Part) -> Value {
    let (color, hint) = (part.material.color().linear(), part.material.hint());
    let (opacity, metalness, roughness) = match hint {
        Some(Hint::Diffuse { roughness, .. }) => (1.0, 0.0, roughness),
        Some(Hint::Metal { metalness, roughness }) => (1.0, metalness, roughness),
        Some(Hint::Glass { alpha, .. } | Hint::Water { alpha, .. }) => (alpha, 0.0, 0.1),
        _ => (1.0, 0.0, 1.0),
    };
    let glow = match hint {
        Some(Hint::Emissive { strength } | Hint::Pulsing { strength, .. }) => {
            color * strength.min(1.0)
        }
        _ => Vec3::ZERO,
    };
    json!({
        "name": part.name(),
        "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
        "emissiveFactor": glow.to_array(),
        "pbrMetallicRoughness": {
            "baseColorFactor": color.extend(opacity).to_array(),
            "metallicFactor": metalness,
            "roughnessFactor": roughness,
        },
    })
}
