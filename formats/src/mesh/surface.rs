//! A mesh as files hold it: single floats, and triangles by material.

use std::collections::BTreeMap;

use budwood_mesh::Mesh;
use budwood_octree::MaterialId;
use budwood_world::{Material, Palette};
use glam::{DVec3, Vec3};

use super::separate::separate;
use crate::error::Result;

pub(super) struct Surface {
    /// No two are equal.
    pub(super) positions: Vec<Vec3>,
    /// In order of id. None is empty.
    pub(super) parts: Vec<Part>,
}

/// The triangles of one material.
pub(super) struct Part {
    id: MaterialId,
    pub(super) material: Material,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// A mesh of a world, with each position passed through `place`.
    pub(super) fn new(
        mesh: Mesh,
        palette: &Palette,
        place: impl Fn(DVec3) -> DVec3,
    ) -> Result<Self> {
        let mut positions: Vec<_> = mesh.positions.iter().map(|&at| place(at).as_vec3()).collect();
        drop(mesh.positions);
        separate(&mut positions, &mesh.triangles);

        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (triangle, id) in mesh.triangles.into_iter().zip(mesh.materials) {
            groups.entry(id).or_default().push(triangle);
        }
        let part = |(id, triangles)| {
            let material = *palette.get(id).ok_or(budwood_world::Error::UnknownMaterial(id))?;
            Ok(Part { id, material, triangles })
        };
        Ok(Self { positions, parts: groups.into_iter().map(part).collect::<Result<_>>()? })
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }
}

impl Part {
    /// What a file calls its material.
    pub(super) fn name(&self) -> String {
        format!("material_{}", self.id.get())
    }
}

/// A vector as three little-endian floats.
#[inline]
pub(super) fn vector_bytes(vector: Vec3) -> [u8; 12] {
    let floats = vector.to_array().map(f32::to_le_bytes);
    std::array::from_fn(|nth| floats[nth / 4][nth % 4])
}
