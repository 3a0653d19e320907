//! A palette, as kernels see it.

use budwood_shaders::Binding;
use budwood_shaders::layout::{self, KIND_GLASS, KIND_OPAQUE, KIND_WATER};
use budwood_world::{Hint, Material, Palette};

use super::Passes;
use crate::error::Result;

/// What a dielectric with `specular` at 1 reflects head on.
const MAX_REFLECTANCE: f32 = 0.08;
const WATER_IOR: f32 = 1.33;
/// Glass and water are smooth, but not so smooth that the sun's glint falls between pixels.
const POLISH: f32 = 0.2;

/// Matt magenta, for ids that the palette lacks.
const UNKNOWN: layout::Material = layout::Material {
    albedo: [1.0, 0.0, 1.0],
    kind: KIND_OPAQUE,
    emission: 0.0,
    roughness: 1.0,
    reflectance: 0.0,
    metalness: 0.0,
    opacity: 1.0,
    attenuation: 0.0,
    period: 0.0,
    padding: 0,
};

/// The palette that the device has.
#[derive(Clone, Copy)]
pub(super) struct Uploaded {
    revision: u64,
    last_material: u32,
    pub(super) has_hints: bool,
}

impl Passes {
    /// Gives the device the palette unless it has it, and returns the index of the last material.
    pub(super) fn upload_palette(&mut self, palette: &Palette) -> Result<u32> {
        let revision = palette.revision();
        if let Some(known) = self.palette.filter(|known| known.revision == revision) {
            return Ok(known.last_material);
        }
        let (table, has_hints) = (table(palette), palette.hints().is_some());
        let albedos: Vec<_> =
            table.iter().map(|it| glam::Vec3::from(it.albedo).extend(0.0).to_array()).collect();
        let (binding, bytes): (_, &[u8]) = match has_hints {
            true => (Binding::Materials, bytemuck::cast_slice(&table)),
            false => (Binding::Albedos, bytemuck::cast_slice(&albedos)),
        };
        self.bindings.write(binding, bytes)?;
        self.stats.uploaded_bytes += bytes.len() as u64;
        let last_material = table.len() as u32 - 1;
        self.palette = Some(Uploaded { revision, last_material, has_hints });
        Ok(last_material)
    }
}

/// The material of each id up to the palette's highest, and then that of all the ids above.
fn table(palette: &Palette) -> Vec<layout::Material> {
    let mut table = Vec::new();
    for (id, material) in palette.iter() {
        let id = usize::from(id.get());
        table.resize(table.len().max(id + 1), UNKNOWN);
        table[id] = convert(material);
    }
    table.push(UNKNOWN);
    table
}

fn convert(material: &Material) -> layout::Material {
    let matt = layout::Material { albedo: material.color().linear().to_array(), ..UNKNOWN };
    let see_through = |kind, opacity, ior: f32, attenuation| {
        let reflectance = ((ior - 1.0) / (ior + 1.0)).powi(2);
        layout::Material { kind, roughness: POLISH, reflectance, opacity, attenuation, ..matt }
    };
    match material.hint() {
        Some(Hint::Diffuse { roughness, specular }) => {
            layout::Material { roughness, reflectance: MAX_REFLECTANCE * specular, ..matt }
        }
        Some(Hint::Metal { metalness, roughness }) => {
            layout::Material { metalness, roughness, ..matt }
        }
        Some(Hint::Emissive { strength }) => layout::Material { emission: strength, ..matt },
        Some(Hint::Pulsing { strength, period }) => {
            layout::Material { emission: strength, period, ..matt }
        }
        Some(Hint::Glass { alpha, ior, attenuation }) => {
            see_through(KIND_GLASS, alpha, ior, attenuation)
        }
        Some(Hint::Water { alpha, attenuation }) => {
            see_through(KIND_WATER, alpha, WATER_IOR, attenuation)
        }
        _ => matt,
    }
}
