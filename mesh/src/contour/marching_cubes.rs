//! Marching cubes (Lorensen and Cline 1987), as the dual of the four-sided faces: a vertex at each
//! crossing, and a polygon for each sheet of each cell. It needs no table of cases, and settles
//! ambiguous faces just as the sheets do.

use glam::I64Vec3;
use smallvec::SmallVec;

use super::quads::Quads;
use crate::adjacency::{VertexAdjacency, starting_at};
use crate::mesh::Mesh;

/// Gives the mesh, and for each vertex the lower end of its edge.
pub(crate) fn marching_cubes(quads: &Quads) -> (Mesh, Vec<I64Vec3>) {
    let mut mesh = Mesh { origin: quads.origin, ..Mesh::default() };
    let mut cells = Vec::new();
    for (&face, crossing) in quads.faces.iter().zip(&quads.crossings) {
        let edge = quads.edge(face);
        let along = edge.axis.unit().as_dvec3() * f64::from(crossing.t());
        mesh.positions.push(edge.voxel.as_dvec3() + 0.5 + along);
        cells.push(edge.voxel);
    }
    let adjacency = VertexAdjacency::new(quads.positions.len(), &quads.faces);
    for sheet in 0..quads.positions.len() as u32 {
        let Some(polygon) = in_order(quads, sheet, adjacency.around(sheet)) else { continue };
        for side in polygon[1..].windows(2) {
            mesh.triangles.push([polygon[0], side[0], side[1]]);
            mesh.materials.push(quads.materials[polygon[0] as usize]);
        }
    }
    (mesh, cells)
}

/// The faces around a vertex, anticlockwise; or `None` at the rim of an open mesh.
fn in_order(quads: &Quads, vertex: u32, faces: &[u32]) -> Option<SmallVec<[u32; 12]>> {
    let corners = |face: u32| starting_at(quads.faces[face as usize], vertex);
    let mut face = *faces.first()?;
    let next = |_| {
        face = *faces.iter().find(|&&next| corners(next)[1] == corners(face)[3])?;
        Some(face)
    };
    faces.iter().map(next).collect()
}
