//! A palette, as kernels see it.

use std::sync::Arc;

use budwood_octree::MaterialId;
use budwood_render::backend::{LampFinder, PaletteExt, generated_details};
use budwood_shaders::Binding;
use budwood_shaders::layout::{self, KIND_GLASS, KIND_OPAQUE, KIND_WATER, MATERIAL_AIMED};
use budwood_world::{Detail, Hint, Material, Palette, Scene};
use bytemuck::cast_slice;

use super::{bindings::Bindings, blocks};
use crate::Stats;
use crate::device::Transfers;
use crate::error::Result;

/// What a dielectric with `specular` at 1 reflects head on.
const MAX_REFLECTANCE: f32 = 0.08;
const WATER_IOR: f32 = 1.33;
/// Glass and water are smooth, but not so smooth that the sun's glint falls between pixels.
const GLASS_ROUGHNESS: f32 = 0.2;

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
    flags: 0,
};

/// The palette that the device has, if any.
#[derive(Default)]
pub(super) struct MaterialBuffers(Option<Uploaded>);

struct Uploaded {
    palette: Palette,
    details: Arc<[(MaterialId, Detail)]>,
    /// Whether the device has its atlases too.
    has_tiles: bool,
    last_material: u32,
    has_hints: bool,
}

impl MaterialBuffers {
    pub(super) fn has_hints(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.has_hints)
    }

    /// Gives the device the palette unless it has it, and returns the index of the last material.
    pub(super) fn upload(
        &mut self,
        bindings: &mut Bindings,
        transfers: &mut Transfers,
        stats: &mut Stats,
        scene: &Scene,
    ) -> Result<u32> {
        let palette = &scene.palette;
        let details = generated_details(scene);
        let mut write = |binding, bytes: &[u8]| {
            stats.uploaded_bytes += bytes.len() as u64;
            bindings.write(transfers, binding, bytes)
        };
        let known = self.0.take();
        if let Some(same) = known
            .as_ref()
            .filter(|it| it.palette.revision() == palette.revision() && it.details == *details)
        {
            let last_material = same.last_material;
            self.0 = known;
            return Ok(last_material);
        }
        let mut table = table(palette);
        for &(id, detail) in
            details.iter().filter(|it| palette.get(it.0).is_some_and(|it| it.detail().is_none()))
        {
            table[usize::from(id.get())].flags |= number_of(Some(detail));
        }
        let has_tiles = palette.looks().next().is_some();
        let last_material = table.len() as u32 - 1;
        let has_hints =
            has_tiles || palette.hints().is_some() || table.iter().any(|it| it.flags != 0);
        if has_tiles {
            let mut extras = Vec::new();
            write(Binding::Blocks, cast_slice(&blocks::table(palette, table.len(), &mut extras)))?;
            table.extend(extras.iter().map(convert));
            if !known.is_some_and(|it| it.has_tiles && it.palette.has_same_atlases(palette)) {
                write(Binding::Atlas, cast_slice(&blocks::tiles(palette)))?;
            }
        }
        let albedos: Vec<_> =
            table.iter().map(|it| glam::Vec3::from(it.albedo).extend(0.0).to_array()).collect();
        match has_hints {
            true => write(Binding::Materials, cast_slice(&table))?,
            false => write(Binding::Materials, cast_slice(&albedos))?,
        }
        self.0 = Some(Uploaded {
            palette: palette.clone(),
            details: Arc::clone(details),
            has_tiles,
            last_material,
            has_hints,
        });
        Ok(last_material)
    }
}

/// The material of each id up to the palette's highest, and then that of all the ids above.
fn table(palette: &Palette) -> Vec<layout::Material> {
    let mut table = Vec::new();
    for (id, material) in palette.iter() {
        table.resize(usize::from(id.get()), UNKNOWN);
        // A pixel is sorted by this, so it must be metal if either block of a pair is.
        let parts = palette.look(id).into_iter().flat_map(|look| &look.parts);
        let metals =
            parts.filter_map(|it| Some(convert(&it.definition.as_ref()?.material()).metalness));
        let own = convert(material);
        let flags = own.flags | if LampFinder::aims_at(palette, id) { MATERIAL_AIMED } else { 0 };
        table.push(layout::Material {
            metalness: metals.fold(own.metalness, f32::max),
            flags,
            ..own
        });
    }
    table.push(UNKNOWN);
    table
}

fn convert(material: &Material) -> layout::Material {
    let matt = layout::Material {
        albedo: material.color().linear().to_array(),
        flags: number_of(material.detail()),
        ..UNKNOWN
    };
    let see_through = |kind, opacity, ior: f32, attenuation| {
        let reflectance = ((ior - 1.0) / (ior + 1.0)).powi(2);
        layout::Material {
            kind,
            roughness: GLASS_ROUGHNESS,
            reflectance,
            opacity,
            attenuation,
            ..matt
        }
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

fn number_of(detail: Option<Detail>) -> u32 {
    match detail {
        Some(Detail::Flat) => layout::DETAIL_FLAT,
        Some(Detail::Grain) => layout::DETAIL_GRAIN,
        Some(Detail::Rock) => layout::DETAIL_ROCK,
        Some(Detail::Strata) => layout::DETAIL_STRATA,
        Some(Detail::Turf) => layout::DETAIL_TURF,
        Some(Detail::Fibres) => layout::DETAIL_FIBRES,
        _ => 0,
    }
}
