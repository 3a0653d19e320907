//! The material of every voxel mesh.

use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{MaterialPipeline, MaterialPipelineKey};
use bevy::prelude::*;
use bevy::render::render_resource::{
    AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
};
use bevy::shader::{ShaderDefVal, ShaderRef};
use budwood::mesh::PackedVertex;
use budwood::world::Detail;

use super::textures::{FIRST_TILE, MATERIALS_PER_ROW, TEXELS_PER_MATERIAL, detail_number};
use crate::display::ATTRIBUTE_PACKED;

const SURFACE_SHADER: &str = "embedded://budwood_bevy/render/surface.wgsl";
const PREPASS_SHADER: &str = "embedded://budwood_bevy/render/prepass.wgsl";

/// Draws a world's colours, hints, tiles and light, from its palette. It is lit as a `StandardMaterial` is.
///
/// A material of your own can import `budwood::vertex` to unpack the same meshes.
#[derive(Clone, Debug, Asset, AsBindGroup, TypePath)]
#[bind_group_data(VoxelMaterialKey)]
pub struct VoxelMaterial {
    #[texture(0, sample_type = "float", filterable = false)]
    pub(super) table: Handle<Image>,
    #[texture(1, dimension = "2d_array")]
    pub(super) atlases: Handle<Image>,
    pub(super) is_transparent: bool,
}

/// What the pipeline of a [`VoxelMaterial`] depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VoxelMaterialKey {
    is_transparent: bool,
}

impl From<&VoxelMaterial> for VoxelMaterialKey {
    fn from(material: &VoxelMaterial) -> Self {
        Self { is_transparent: material.is_transparent }
    }
}

impl Material for VoxelMaterial {
    fn vertex_shader() -> ShaderRef {
        SURFACE_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SURFACE_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.is_transparent { AlphaMode::Blend } else { AlphaMode::Opaque }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.vertex.buffers =
            vec![layout.0.get_layout(&[ATTRIBUTE_PACKED.at_shader_location(0)])?];
        let mut defs = constants();
        if key.bind_group_data.is_transparent {
            // The surface of water shows from below too.
            descriptor.primitive.cull_mode = None;
            defs.push("TRANSPARENT".into());
        }
        descriptor.fragment.iter_mut().for_each(|it| it.shader_defs.extend(defs.iter().cloned()));
        descriptor.vertex.shader_defs.extend(defs);
        Ok(())
    }
}

/// The numbers that the shaders share with Rust.
fn constants() -> Vec<ShaderDefVal> {
    let constants = [
        ("TEXELS_PER_MATERIAL", TEXELS_PER_MATERIAL),
        ("MATERIALS_PER_ROW", MATERIALS_PER_ROW),
        ("FIRST_TILE", FIRST_TILE),
        ("DETAIL_FLAT", detail_number(Detail::Flat)),
        ("DETAIL_STRATA", detail_number(Detail::Strata)),
        ("DETAIL_TURF", detail_number(Detail::Turf)),
        ("DETAIL_FIBRES", detail_number(Detail::Fibres)),
    ];
    constants.map(|(name, value)| ShaderDefVal::UInt(name.into(), value)).into()
}

// `vertex.wgsl` serves other materials too, which do not know these, so it spells them out.
const _: () = assert!(
    PackedVertex::STEPS_PER_CELL == 512
        && PackedVertex::BIAS == 32
        && PackedVertex::FULL_BLEND == 12
);
