//! A document's materials, as shadings of the model.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::buffers::{Buffers, load};
use super::document::{JsonUint, Material, TextureInfo};
use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::mesh::model::SourceModel;
use crate::mesh::shading::{
    AlphaMode, BASE_MAP, EMISSION_MAP, MAP_COUNT, METAL_MAP, Shading, TRANSMISSION_MAP,
};
use crate::mesh::texture::{Texture, Wrap};

const DEFAULT_CUTOFF: f32 = 0.5;
const DEFAULT_IOR: f32 = 1.5;
const CLAMP_TO_EDGE: JsonUint = JsonUint(33071);
const MIRRORED_REPEAT: JsonUint = JsonUint(33648);

/// What a primitive needs of its material.
#[derive(Clone, Copy)]
pub(super) struct MaterialBinding {
    /// The model's number for the shading.
    pub(super) shading: u32,
    /// The base colour in linear RGB, and alpha.
    pub(super) factor: Vec4,
    pub(super) mappings: [Option<UvMapping>; MAP_COUNT],
}

/// How a texture lies on triangles.
#[derive(Clone, Copy)]
pub(super) struct UvMapping {
    /// Which of a primitive's sets of coordinates it takes.
    pub(super) set: JsonUint,
    pub(super) transform: Affine2,
}

impl UvMapping {
    fn of(info: &TextureInfo) -> Self {
        let moved = &info.extensions.transform;
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        Self {
            set: moved.tex_coord.unwrap_or(info.tex_coord),
            transform: Affine2::from_scale_angle_translation(
                scale,
                -moved.rotation,
                moved.offset.into(),
            ),
        }
    }
}

pub(super) struct MaterialCache<'a> {
    data: &'a Buffers<'a>,
    folder: &'a mut Folder,
    /// The bindings so far, by material and by which of its textures the primitive has coordinates
    /// for.
    known: HashMap<(JsonUint, [bool; MAP_COUNT]), MaterialBinding>,
}

impl<'a> MaterialCache<'a> {
    pub(super) fn new(data: &'a Buffers<'a>, folder: &'a mut Folder) -> Self {
        Self { data, folder, known: HashMap::new() }
    }

    /// Adds a material to `model`, for a primitive that has the sets of coordinates that `has_set` says.
    pub(super) fn bind(
        &mut self,
        index: JsonUint,
        has_set: impl Fn(JsonUint) -> bool,
        model: &mut SourceModel,
    ) -> Result<MaterialBinding> {
        let material = index.of(&self.data.document.materials, "material")?;
        let ParsedMaterial { factor, mut shading, infos } = describe(material);
        let mut mappings = infos.map(|info| info.map(UvMapping::of).filter(|it| has_set(it.set)));
        let key = (index, mappings.map(|mapping| mapping.is_some()));
        if let Some(&binding) = self.known.get(&key) {
            return Ok(binding);
        }
        for (map, info) in infos.into_iter().enumerate() {
            let Some(info) = info else { continue };
            if mappings[map].is_some() {
                shading.maps[map] = self.texture(info.index)?;
            }
            if shading.maps[map].is_none() {
                mappings[map] = None;
                // These factors are 1 only to let their texture through. Alone, they would make
                // all of the model metal, a lamp or glass.
                match map {
                    METAL_MAP => shading.metalness = 0.0,
                    EMISSION_MAP => shading.emission = Vec3::ZERO,
                    TRANSMISSION_MAP => shading.transmission = 0.0,
                    _ => {}
                }
            }
        }
        let binding = MaterialBinding { shading: model.add_shading(shading), factor, mappings };
        self.known.insert(key, binding);
        Ok(binding)
    }

    fn texture(&mut self, index: JsonUint) -> Result<Option<Texture>> {
        let document = self.data.document;
        let texture = index.of(&document.textures, "texture")?;
        let sampler =
            texture.sampler.map(|index| index.of(&document.samplers, "sampler")).transpose()?;
        let wraps = sampler.map(|sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap));

        let number = texture.source.or(texture.extensions.webp.source);
        let source = number.and_then(|number| document.images.get(number.get()));
        let uri = source.and_then(|image| image.uri.as_deref());
        let name = match (uri.filter(|uri| !uri.starts_with("data:")), number) {
            (Some(file), _) => file.to_owned(),
            (None, Some(number)) => format!("image {number}"),
            (None, None) => format!("number {index}"),
        };
        let image = self.folder.image(&name, |folder| {
            match (uri, source.and_then(|image| image.buffer_view)) {
                (Some(uri), _) => load(uri, |name| folder.find(name)),
                (None, Some(view)) => Ok(self.data.view(view)?.to_vec()),
                (None, None) => {
                    Err(Problem::Unsupported("only PNG, JPEG and WebP are supported".into()))
                }
            }
        });
        Ok(image.map(|image| Texture { image, wraps: wraps.unwrap_or_default() }))
    }
}

/// A material whose textures have not been loaded.
struct ParsedMaterial<'a> {
    /// The base colour in linear RGB, and alpha.
    factor: Vec4,
    shading: Shading,
    /// The textures that bear on it.
    infos: [Option<&'a TextureInfo>; MAP_COUNT],
}

fn describe(material: &Material) -> ParsedMaterial<'_> {
    let metallic = &material.pbr_metallic_roughness;
    let more = &material.extensions;
    let (factor, base_texture) = match &more.glossy {
        Some(glossy) => (glossy.diffuse_factor, &glossy.diffuse_texture),
        None => (metallic.base_color_factor, &metallic.base_color_texture),
    };
    let alpha_mode = match material.alpha_mode.as_str() {
        "MASK" => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(DEFAULT_CUTOFF)),
        "BLEND" => AlphaMode::Blend,
        _ => AlphaMode::Opaque,
    };
    let mut shading = Shading { alpha_mode, ..Shading::default() };
    // An unlit material is its base colour and nothing else, as in most scans.
    if more.unlit.is_none() {
        let metalness =
            if more.glossy.is_some() { 0.0 } else { metallic.metallic_factor.unwrap_or(1.0) };
        shading.metalness = metalness.clamp(0.0, 1.0);
        shading.roughness = metallic.roughness_factor.unwrap_or(1.0).clamp(0.0, 1.0);
        shading.emission =
            Vec3::from(material.emissive_factor) * more.emission.emissive_strength.unwrap_or(1.0);
        shading.transmission = more.transmission.transmission_factor;
        shading.ior = more.refraction.ior.unwrap_or(DEFAULT_IOR);
    }

    let mut infos = [None; MAP_COUNT];
    infos[BASE_MAP] = base_texture.as_ref();
    infos[METAL_MAP] =
        metallic.metallic_roughness_texture.as_ref().filter(|_| shading.metalness > 0.0);
    infos[EMISSION_MAP] =
        material.emissive_texture.as_ref().filter(|_| shading.emission != Vec3::ZERO);
    infos[TRANSMISSION_MAP] =
        more.transmission.transmission_texture.as_ref().filter(|_| shading.transmission > 0.0);
    ParsedMaterial { factor: factor.map_or(Vec4::ONE, Vec4::from), shading, infos }
}

fn wrap(mode: JsonUint) -> Wrap {
    match mode {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
