//! A contoured surface, before its blocks are merged or it is simplified.

use budwood_octree::{MaterialId, Plane};
use glam::I64Vec3;

use super::placement::Standing;
use crate::mesh::Mesh;

/// Triangles, and the faces of blocks. Cells count from the mesh's origin, as positions do.
#[derive(Default)]
pub(crate) struct Polygons {
    pub(crate) mesh: Mesh,
    /// The cell of each vertex and its slot there, if the rules keep those.
    pub(crate) cells: Vec<I64Vec3>,
    pub(super) slots: Vec<u8>,
    /// The faces of blocks, if the rules keep those whole.
    pub(super) quads: Vec<([u32; 4], MaterialId)>,
    /// The vertices that share their cell with another sheet, if the rules keep the faces of blocks whole.
    pub(super) crowded: Vec<u32>,
    /// The plane of each triangle's crossing, if the rules keep that.
    pub(super) planes: Vec<Plane>,
    /// The vertices to review. One on the wall of a patch may be listed twice.
    pub(super) sharp: Vec<SharpVertex>,
    /// How many faces the surface has, and how many of those are faces of blocks.
    pub(super) faces: usize,
    pub(super) block_faces: usize,
    /// Whether any vertex is neither a corner of blocks nor on flat ground.
    pub(crate) is_rough: bool,
}

#[derive(Clone, Copy)]
pub(super) struct SharpVertex {
    pub(super) number: u32,
    pub(super) cell: I64Vec3,
    pub(super) standing: Standing,
}

impl Polygons {
    /// Whether some of the surface is smooth, and some is made of blocks.
    pub(crate) fn is_mixed(&self) -> bool {
        (1..self.faces).contains(&self.block_faces)
    }

    /// The mesh, with two triangles for each face of a block.
    pub(crate) fn into_mesh(self) -> Mesh {
        let Self { mut mesh, quads, .. } = self;
        mesh.triangles.extend(quads.iter().flat_map(|&([a, b, c, d], _)| [[a, b, c], [a, c, d]]));
        mesh.materials.extend(quads.iter().flat_map(|&(_, material)| [material; 2]));
        mesh
    }

    /// Empties it, and keeps its buffers.
    pub(super) fn clear(&mut self) {
        self.mesh.positions.clear();
        self.mesh.triangles.clear();
        self.mesh.materials.clear();
        self.cells.clear();
        self.slots.clear();
        self.quads.clear();
        self.crowded.clear();
        self.planes.clear();
        self.sharp.clear();
        self.block_faces = 0;
        self.is_rough = false;
    }
}
