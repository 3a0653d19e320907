//! What a `.vox` file holds, checked chunk by chunk.

use std::collections::HashMap;

use budwood_world::{Color, Material};

use super::chunks::{self, VoxChunk};
use super::material;
use super::model::VoxModel;
use super::scene::SceneGraph;
use crate::error::Result;

/// A parsed file. Voxels are borrowed from its bytes.
pub(super) struct VoxFile<'a> {
    pub(super) version: u32,
    pub(super) models: Vec<VoxModel<'a>>,
    pub(super) scene: SceneGraph<'a>,
    /// The RGBA chunk, whose first entry is colour 1.
    colors: Option<VoxChunk<'a>>,
    /// The MATL chunks, by colour.
    materials: HashMap<u32, VoxChunk<'a>>,
}

impl<'a> VoxFile<'a> {
    /// Its scene is taken at `frame`.
    pub(super) fn parse(bytes: &'a [u8], frame: u32) -> Result<Self> {
        let (version, chunks) = chunks::split(bytes)?;
        let mut models = Vec::new();
        let mut scene = SceneGraph::at(frame);
        let mut colors = None;
        let mut materials = HashMap::new();

        let mut chunks = chunks.into_iter();
        while let Some(chunk) = chunks.next() {
            match chunk.id {
                b"SIZE" => models.push(VoxModel::parse(chunk, chunks.next())?),
                b"XYZI" => return Err(chunk.fault("follows no SIZE chunk")),
                b"nTRN" | b"nGRP" | b"nSHP" => scene.add_node(chunk)?,
                b"LAYR" => scene.add_layer(chunk)?,
                b"RGBA" => colors = Some(chunk),
                b"MATL" => _ = materials.insert(chunk.number(0)?, chunk),
                // Cameras, notes, render settings, and IMAP, the order of the editor's swatches.
                _ => {}
            }
        }
        Ok(Self { version, models, scene, colors, materials })
    }

    /// The material of the colour with this number, which must not be 0.
    pub(super) fn material(&self, number: u8) -> Result<Material> {
        let index = usize::from(number) - 1;
        let [red, green, blue, _] = match &self.colors {
            None => dot_vox::DEFAULT_PALETTE[index].into(),
            Some(chunk) => *chunk.content.as_chunks::<4>().0.get(index).ok_or_else(|| {
                chunk.fault(format!("ends before colour {number}, which a voxel has"))
            })?,
        };
        let plain = Material::new(Color::from_srgb([red, green, blue]));
        let hint = self.materials.get(&number.into()).map(material::read).transpose()?.flatten();
        Ok(match hint {
            Some(hint) => plain.with_hint(hint),
            None => plain,
        })
    }
}
