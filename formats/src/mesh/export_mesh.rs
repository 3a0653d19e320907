//! A mesh as files hold it: distinct vertices, and triangles by material.

use std::collections::BTreeMap;

use budwood_mesh::Mesh;
use budwood_octree::MaterialId;
use budwood_world::{Material, Palette};
use glam::{DVec3, Vec3};

use super::coincident::{Precision, separate};
use crate::error::Result;

pub(super) struct ExportMesh {
    /// The vertices. No two are equal, in the precision that the mesh was made for.
    pub(super) positions: Vec<DVec3>,
    /// The submeshes, in order of id. Each has a triangle.
    pub(super) parts: Vec<Submesh>,
}

/// The triangles of one material, or in a model of one role.
pub(super) struct Submesh {
    pub(super) id: MaterialId,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl ExportMesh {
    /// A mesh with each position passed through `place`.
    pub(super) fn new(mesh: Mesh, precision: Precision, place: impl Fn(DVec3) -> DVec3) -> Self {
        let Mesh { mut positions, triangles, materials, .. } = mesh;
        positions.iter_mut().for_each(|position| *position = place(*position));
        separate(&mut positions, &triangles, precision);

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (triangle, id) in triangles.into_iter().zip(materials) {
            groups.entry(id).or_default().push(triangle);
        }
        let parts = groups.into_iter().map(|(id, triangles)| Submesh { id, triangles });
        Self { positions, parts: parts.collect() }
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }
}

pub(super) fn material(palette: &Palette, id: MaterialId) -> Result<&Material> {
    Ok(palette.get(id).ok_or(budwood_world::Error::UnknownMaterial(id))?)
}

/// What a file calls a material.
pub(super) fn material_name(id: MaterialId) -> String {
    format!("material_{}", id.get())
}

/// A vector as three little-endian floats.
#[inline]
pub(super) fn vector_bytes(vector: Vec3) -> [u8; 12] {
    let floats = vector.to_array().map(f32::to_le_bytes);
    std::array::from_fn(|nth| floats[nth / 4][nth % 4])
}
