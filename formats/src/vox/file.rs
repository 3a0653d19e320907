//! What a `.vox` file holds, checked chunk by chunk.

use std::collections::HashMap;

use budwood_world::{Color, Material};
use glam::I64Vec3;

use super::chunks::{self, Chunk};
use super::scene::Scene;
use super::{Cell, extent, material};
use crate::error::{Cause, Result};

/// A parsed file. Voxels are borrowed from its bytes.
pub(super) struct VoxFile<'a> {
    pub(super) version: u32,
    pub(super) models: Vec<Model<'a>>,
    pub(super) scene: Scene<'a>,
    /// The RGBA chunk, whose first entry is colour 1.
    colors: Option<Chunk<'a>>,
    /// The MATL chunks, by colour.
    materials: HashMap<u32, Chunk<'a>>,
}

/// A model whose voxels all lie within its size.
pub(super) struct Model<'a> {
    pub(super) size: I64Vec3,
    pub(super) cells: &'a [Cell],
    /// The lowest and the highest position of its voxels, if it has any.
    pub(super) extent: Option<[I64Vec3; 2]>,
}

impl<'a> VoxFile<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let (version, chunks) = chunks::split(bytes)?;
        let (mut models, mut scene) = (Vec::new(), Scene::default());
        let (mut colors, mut materials) = (None, HashMap::new());

        let mut chunks = chunks.into_iter();
        while let Some(chunk) = chunks.next() {
            match chunk.id {
                b"SIZE" => models.push(Model::parse(chunk, chunks.next())?),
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

impl<'a> Model<'a> {
    fn parse(size: Chunk<'a>, next: Option<Chunk<'a>>) -> Result<Self> {
        let voxels = match next {
            Some(chunk) if chunk.id == b"XYZI" => chunk,
            Some(chunk) if chunk.id == b"TDCZ" => {
                return Err(Cause::Unsupported(format!(
                    "the voxels are in Teardown's compressed TDCZ chunks (the first at offset {}), \
                     and only XYZI chunks can be read",
                    chunk.offset
                )));
            }
            _ => return Err(size.fault("is followed by no XYZI chunk")),
        };
        let size =
            I64Vec3::from([size.number(0)?, size.number(1)?, size.number(2)?].map(i64::from));

        let count = voxels.number(0)?;
        let cells = &voxels.content.as_chunks().0[1..];
        if cells.len() != count as usize {
            return Err(voxels.fault(format!("claims {count} voxels, and holds {}", cells.len())));
        }
        let extent = extent(cells);
        if let Some([_, high]) = extent.filter(|[_, high]| high.cmpge(size).any()) {
            return Err(voxels.fault(format!("reaches {high}, outside a model of size {size}")));
        }
        Ok(Self { size, cells, extent })
    }
}
