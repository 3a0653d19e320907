//! The base colours of a document's materials.

use std::collections::HashMap;

use glam::{Affine2, Vec3, Vec4};
use gltf_json::texture::{Info, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{Index, Material, Root};

use super::data::{Data, load};
use super::get;
use crate::error::{Problem, Result};
use crate::folder::Folder;
use crate::mesh::model::Model;
use crate::mesh::texture::{Texture, Wrap};

/// What a material makes of a triangle's colour.
pub(super) struct BaseColor {
    /// In linear RGB.
    pub(super) factor: Vec3,
    pub(super) mapping: Option<Mapping>,
}

/// How a texture lies on triangles.
pub(super) struct Mapping {
    /// The model's number for it.
    pub(super) texture: u32,
    /// Which of a primitive's sets of coordinates it takes.
    pub(super) set: u32,
    pub(super) transform: Affine2,
}

pub(super) struct Materials<'a> {
    root: &'a Root,
    data: &'a Data<'a>,
    /// The model's texture for each of the document's that has been met.
    textures: HashMap<Index<gltf_json::Texture>, Option<u32>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(root: &'a Root, data: &'a Data<'a>) -> Self {
        Self { root, data, textures: HashMap::new() }
    }

    /// A material's base colour. Its texture is added to `model`.
    pub(super) fn base_color(
        &mut self,
        index: Index<Material>,
        model: &mut Model,
        folder: &mut Folder,
    ) -> Result<BaseColor> {
        let material = get(self.root, index, "material")?;
        let metallic = &material.pbr_metallic_roughness;
        let glossy =
            material.extensions.as_ref().and_then(|more| more.pbr_specular_glossiness.as_ref());
        let (factor, info) = match glossy {
            Some(glossy) => (glossy.diffuse_factor.0, &glossy.diffuse_texture),
            None => (metallic.base_color_factor.0, &metallic.base_color_texture),
        };
        let mapping = info.as_ref().map(|info| self.mapping(info, model, folder)).transpose()?;
        Ok(BaseColor { factor: Vec4::from(factor).truncate(), mapping: mapping.flatten() })
    }

    fn mapping(
        &mut self,
        info: &Info,
        model: &mut Model,
        folder: &mut Folder,
    ) -> Result<Option<Mapping>> {
        let texture = match self.textures.get(&info.index) {
            Some(&known) => known,
            None => self.texture(info.index, folder)?.map(|texture| model.add_texture(texture)),
        };
        self.textures.insert(info.index, texture);
        let moved = info.extensions.as_ref().and_then(|more| more.texture_transform.as_ref());
        let transform = moved.map_or(Affine2::IDENTITY, |moved| {
            let (scale, offset) = (moved.scale.0.into(), moved.offset.0.into());
            Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset)
        });
        let set = moved.and_then(|moved| moved.tex_coord).unwrap_or(info.tex_coord);
        Ok(texture.map(|texture| Mapping { texture, set, transform }))
    }

    fn texture(
        &self,
        index: Index<gltf_json::Texture>,
        folder: &mut Folder,
    ) -> Result<Option<Texture>> {
        let texture = get(self.root, index, "texture")?;
        let sampler = texture.sampler.map(|index| get(self.root, index, "sampler")).transpose()?;
        let wraps = sampler.map(|sampler| [sampler.wrap_s, sampler.wrap_t].map(wrap));

        let source = self.root.get(texture.source);
        let uri = source.and_then(|image| image.uri.as_deref());
        let file = uri.filter(|uri| !uri.starts_with("data:"));
        let name = file.map_or_else(|| format!("image {}", texture.source), str::to_owned);
        let image =
            folder.image(&name, |folder| match (uri, source.and_then(|image| image.buffer_view)) {
                (Some(uri), _) => load(uri, |name| folder.find(name)),
                (None, Some(view)) => Ok(self.data.view(view, folder)?.to_vec()),
                (None, None) => Err(Problem::Unsupported("it has no PNG or JPEG".into())),
            });
        Ok(image.map(|image| Texture { image, wraps: wraps.unwrap_or_default() }))
    }
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
