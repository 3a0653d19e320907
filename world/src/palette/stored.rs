//! Materials as bytes, for files and packs.

use budwood_octree::MaterialId;
use bytemuck::{Pod, Zeroable};

use super::color::Color;
use super::material::{Hint, Material};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stored {
    id: u16,
    /// 0 for none, else the hint's place in [`Hint`], from 1.
    hint: u8,
    /// 1 if it is passable, else 0.
    flags: u8,
    color: [f32; 3],
    parameters: [f32; 3],
}

pub(crate) const MATERIAL_BYTES: usize = size_of::<Stored>();

pub(crate) fn encode_materials(materials: impl Iterator<Item = (MaterialId, Material)>) -> Vec<u8> {
    let stored = |(id, material): (MaterialId, Material)| {
        let (hint, parameters) = match material.hint() {
            None => (0, [0.0; 3]),
            Some(Hint::Diffuse { roughness, specular }) => (1, [roughness, specular, 0.0]),
            Some(Hint::Metal { metalness, roughness }) => (2, [metalness, roughness, 0.0]),
            Some(Hint::Glass { alpha, ior, attenuation }) => (3, [alpha, ior, attenuation]),
            Some(Hint::Emissive { strength }) => (4, [strength, 0.0, 0.0]),
            Some(Hint::Water { alpha, attenuation }) => (5, [alpha, attenuation, 0.0]),
            Some(Hint::Pulsing { strength, period }) => (6, [strength, period, 0.0]),
        };
        Stored {
            id: id.get(),
            hint,
            flags: material.is_passable.into(),
            color: material.color().linear().to_array(),
            parameters,
        }
    };
    materials.map(stored).flat_map(bytemuck::cast::<Stored, [u8; MATERIAL_BYTES]>).collect()
}

/// The materials in order of their ids, or the rule that the bytes break.
pub(crate) fn decode_materials(bytes: &[u8]) -> Result<Vec<(MaterialId, Material)>, &'static str> {
    if !bytes.len().is_multiple_of(MATERIAL_BYTES) {
        return Err("it does not hold a whole number of materials");
    }
    let mut last = MaterialId::AIR;
    let material = |bytes| {
        let Stored { id, hint, flags, color, parameters: [a, b, c] } =
            bytemuck::pod_read_unaligned(bytes);
        last = MaterialId::new(id)
            .ok()
            .filter(|&id| id > last)
            .ok_or("material ids are out of order or range")?;
        let plain = match flags {
            0 => Material::new(Color::from_linear(color)),
            1 => Material::new(Color::from_linear(color)).passable(),
            _ => return Err("a material has unknown flags"),
        };
        let hint = match hint {
            0 => return Ok((last, plain)),
            1 => Hint::Diffuse { roughness: a, specular: b },
            2 => Hint::Metal { metalness: a, roughness: b },
            3 => Hint::Glass { alpha: a, ior: b, attenuation: c },
            4 => Hint::Emissive { strength: a },
            5 => Hint::Water { alpha: a, attenuation: b },
            6 => Hint::Pulsing { strength: a, period: b },
            _ => return Err("a material has an unknown hint"),
        };
        Ok((last, plain.with_hint(hint)))
    };
    bytes.chunks_exact(MATERIAL_BYTES).map(material).collect()
}
