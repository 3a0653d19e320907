//! The parts of a document that bear on its scene's shape and colours.
//!
//! All else is passed over unread, so nothing in animations, cameras or unknown extensions can get a
//! file refused. Numbers are `f64`, which keeps a model at survey coordinates in its place.

use std::collections::BTreeMap;
use std::fmt;

use budwood_world::backend::decode_text_lossy;
use serde::Deserialize;
use serde_json::Value;

use crate::error::{Problem, Result};

/// An index, a count or a code. JSON has one kind of number, so `8.0` is as whole as `8`.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(try_from = "f64")]
pub(super) struct JsonUint(pub(super) u64);

impl TryFrom<f64> for JsonUint {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let is_whole = number >= 0.0 && number.fract() == 0.0;
        is_whole
            .then_some(Self(number as u64))
            .ok_or_else(|| format!("{number} is no whole number from 0 up"))
    }
}

impl fmt::Display for JsonUint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl JsonUint {
    pub(super) fn get(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }

    /// The item at this index. `what` is its kind, for the message if there is none.
    pub(super) fn of<'a, T>(self, items: &'a [T], what: &str) -> Result<&'a T> {
        items.get(self.get()).ok_or_else(|| Problem::Invalid(format!("{what} {self} is missing")))
    }
}

/// The accessor of each attribute, by name.
pub(super) type Attributes = BTreeMap<String, JsonUint>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Option<Asset>,
    pub(super) extensions_required: Vec<String>,
    pub(super) scene: Option<JsonUint>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) skins: Vec<Skin>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) materials: Vec<Material>,
    pub(super) textures: Vec<Texture>,
    pub(super) samplers: Vec<Sampler>,
    pub(super) images: Vec<Image>,
}

impl Document {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_text_lossy(bytes);
        let document = serde_json::from_str::<Self>(&text).or_else(|error| {
            let invalid = || {
                Problem::Invalid(format!("the document is truncated, or is not glTF 2.0: {error}"))
            };
            // Plain JSON shows another version's number, and lets a key that comes twice pass.
            let value: Value = serde_json::from_str(&text).map_err(|_| invalid())?;
            check_version(&value["asset"]["version"])?;
            Self::deserialize(value).map_err(|_| invalid())
        })?;
        let no_asset =
            || Problem::Invalid("the document is not glTF 2.0: it has no \"asset\"".into());
        check_version(&document.asset.as_ref().ok_or_else(no_asset)?.version)?;
        Ok(document)
    }
}

fn check_version(version: &Value) -> Result<()> {
    match version.as_str() {
        Some(version) if version.split('.').next() != Some("2") => Err(Problem::Unsupported(
            format!("glTF {version:?} is not supported: only version 2 is"),
        )),
        _ => Ok(()),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asset {
    version: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<JsonUint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) children: Vec<JsonUint>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) mesh: Option<JsonUint>,
    pub(super) skin: Option<JsonUint>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct NodeExtensions {
    #[serde(rename = "KHR_node_visibility")]
    pub(super) visibility: Visibility,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Instancing,
}

#[derive(Default, Deserialize)]
pub(super) struct Visibility {
    pub(super) visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Instancing {
    pub(super) attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<JsonUint>,
    pub(super) inverse_bind_matrices: Option<JsonUint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub(super) primitives: Vec<Primitive>,
    pub(super) weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<JsonUint>,
    pub(super) material: Option<JsonUint>,
    pub(super) mode: Option<JsonUint>,
    pub(super) targets: Vec<Attributes>,
    pub(super) extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub(super) buffer_view: JsonUint,
    /// The stream's own id for each attribute.
    pub(super) attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<JsonUint>,
    #[serde(default)]
    pub(super) byte_offset: JsonUint,
    pub(super) component_type: JsonUint,
    #[serde(default)]
    pub(super) normalized: bool,
    pub(super) count: JsonUint,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: JsonUint,
    pub(super) indices: SparseList,
    pub(super) values: SparseList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseList {
    pub(super) buffer_view: JsonUint,
    #[serde(default)]
    pub(super) byte_offset: JsonUint,
    /// Only the indices have one.
    #[serde(default)]
    pub(super) component_type: JsonUint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub(super) buffer: JsonUint,
    #[serde(default)]
    pub(super) byte_offset: JsonUint,
    pub(super) byte_length: JsonUint,
    #[serde(default)]
    pub(super) byte_stride: JsonUint,
    #[serde(default)]
    pub(super) extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub(super) buffer: JsonUint,
    #[serde(default)]
    pub(super) byte_offset: JsonUint,
    pub(super) byte_length: JsonUint,
    pub(super) byte_stride: JsonUint,
    pub(super) count: JsonUint,
    pub(super) mode: String,
    pub(super) filter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub(super) pbr_metallic_roughness: MetallicRoughness,
    pub(super) emissive_factor: [f32; 3],
    pub(super) emissive_texture: Option<TextureInfo>,
    pub(super) alpha_mode: String,
    pub(super) alpha_cutoff: Option<f32>,
    pub(super) extensions: MaterialExtensions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub(super) base_color_factor: Option<[f32; 4]>,
    pub(super) base_color_texture: Option<TextureInfo>,
    pub(super) metallic_factor: Option<f32>,
    pub(super) roughness_factor: Option<f32>,
    pub(super) metallic_roughness_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct MaterialExtensions {
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub(super) glossy: Option<SpecularGlossiness>,
    #[serde(rename = "KHR_materials_unlit")]
    pub(super) unlit: Option<serde::de::IgnoredAny>,
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub(super) emission: EmissiveStrength,
    #[serde(rename = "KHR_materials_transmission")]
    pub(super) transmission: Transmission,
    #[serde(rename = "KHR_materials_ior")]
    pub(super) refraction: Refraction,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    pub(super) diffuse_factor: Option<[f32; 4]>,
    pub(super) diffuse_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EmissiveStrength {
    pub(super) emissive_strength: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Transmission {
    pub(super) transmission_factor: f32,
    pub(super) transmission_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
pub(super) struct Refraction {
    pub(super) ior: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureInfo {
    pub(super) index: JsonUint,
    #[serde(default)]
    pub(super) tex_coord: JsonUint,
    #[serde(default)]
    pub(super) extensions: TextureInfoExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TextureInfoExtensions {
    #[serde(rename = "KHR_texture_transform")]
    pub(super) transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TextureTransform {
    pub(super) offset: [f32; 2],
    pub(super) rotation: f32,
    pub(super) scale: Option<[f32; 2]>,
    pub(super) tex_coord: Option<JsonUint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Texture {
    pub(super) sampler: Option<JsonUint>,
    pub(super) source: Option<JsonUint>,
    pub(super) extensions: TextureExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TextureExtensions {
    #[serde(rename = "EXT_texture_webp")]
    pub(super) webp: ImageSource,
}

#[derive(Default, Deserialize)]
pub(super) struct ImageSource {
    pub(super) source: Option<JsonUint>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Sampler {
    pub(super) wrap_s: JsonUint,
    pub(super) wrap_t: JsonUint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    pub(super) uri: Option<String>,
    pub(super) buffer_view: Option<JsonUint>,
}
