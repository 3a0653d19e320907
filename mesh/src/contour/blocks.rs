//! Greedy meshing of block faces, into rectangles that meet with no T-junction.
//!
//! Faces join into runs, and equal runs that lie side by side into rectangles. Each rectangle then
//! keeps every vertex on its outline that is a corner of some other, so the mesh stays closed.

use budwood_octree::{MaterialId, Region};
use glam::DVec3;
use hashbrown::HashMap;
use rayon::prelude::*;

use super::polygons::Polygons;
use crate::mesh::Mesh;

/// A face, by its place in its plane.
#[derive(Clone, Copy)]
struct BlockFace {
    row: i64,
    column: i64,
    /// Its vertices, anticlockwise from the lowest, first along the row.
    corners: [u32; 4],
}

/// Rows of faces that are equally long.
struct Rectangle<'a> {
    rows: Vec<&'a [BlockFace]>,
    material: MaterialId,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct FacePlane {
    /// The axes of columns and of rows, which tell the way that it faces.
    axes: [u8; 2],
    /// Its coordinate along the third axis, in voxels.
    height: i64,
    material: MaterialId,
}

/// Merges the faces of blocks. The vertices of other triangles stay, and so do those on the walls of `rim`.
pub(crate) fn merged_blocks(
    Polygons { mut mesh, quads, crowded, .. }: Polygons,
    rim: Option<Region>,
) -> Mesh {
    let mut planes = HashMap::<_, Vec<_>>::new();
    for (corners, material) in quads {
        let (plane, face) = BlockFace::new(&mesh.positions, corners, material);
        planes.entry(plane).or_default().push(face);
    }
    let mut planes = Vec::from_iter(planes);
    planes.sort_unstable_by_key(|&(plane, _)| plane);
    planes
        .par_iter_mut()
        .for_each(|(_, faces)| faces.sort_unstable_by_key(|it| (it.row, it.column)));
    let rectangles = rectangles(&planes);

    // Where blocks touch along an edge, two edges of the mesh lie on each other. Without the crowded vertices
    // along them they could have both ends in common, and be one edge with four triangles.
    let mut is_kept = vec![false; mesh.positions.len()];
    let kept = mesh.triangles.as_flattened().iter().chain(&crowded);
    kept.for_each(|&vertex| is_kept[vertex as usize] = true);
    if let Some(rim) = rim {
        for (is_kept, position) in is_kept.iter_mut().zip(&mesh.positions) {
            let corner = mesh.origin + position.as_i64vec3();
            *is_kept |= !(rim.contains(corner) && rim.contains(corner - 1));
        }
    }
    for Rectangle { rows, .. } in &rectangles {
        let bottom = rows[0];
        let top = rows[rows.len() - 1];
        let corners = [bottom[0], bottom[bottom.len() - 1], top[top.len() - 1], top[0]];
        (0..4).for_each(|corner| is_kept[corners[corner].corners[corner] as usize] = true);
    }
    for Rectangle { rows, material } in &rectangles {
        triangulate(rows, &is_kept, &mut mesh.triangles);
        mesh.materials.resize(mesh.triangles.len(), *material);
    }
    mesh.compact();
    mesh
}

impl BlockFace {
    fn new(positions: &[DVec3], face: [u32; 4], material: MaterialId) -> (FacePlane, Self) {
        let place = |vertex: u32| positions[vertex as usize].as_i64vec3();
        let mut corners = face;
        let lowest = (0..4).min_by_key(|&corner| place(face[corner]).element_sum());
        corners.rotate_left(lowest.unwrap_or(0));
        let at = place(corners[0]);
        let [u, v] = [1, 3].map(|corner| (place(corners[corner]) - at).max_position());
        let plane = FacePlane { axes: [u as u8, v as u8], height: at[3 - u - v], material };
        (plane, Self { row: at[v], column: at[u], corners })
    }
}

/// Joins the faces of each plane, which are in order.
fn rectangles(planes: &[(FacePlane, Vec<BlockFace>)]) -> Vec<Rectangle<'_>> {
    let mut rectangles = Vec::new();
    // The rectangles that a run could extend, by where that run would lie.
    let mut awaited = HashMap::new();
    for (plane, faces) in planes {
        awaited.clear();
        for run in faces.chunk_by(|a, b| (a.row, a.column + 1) == (b.row, b.column)) {
            let BlockFace { row, column, .. } = run[0];
            let number = awaited.remove(&(row, column, run.len())).unwrap_or_else(|| {
                rectangles.push(Rectangle { rows: Vec::new(), material: plane.material });
                rectangles.len() - 1
            });
            rectangles[number].rows.push(run);
            awaited.insert((row + 1, column, run.len()), number);
        }
    }
    rectangles
}

/// Two paths lead from a rectangle's lowest corner to its highest. Triangles that go from one to the
/// other always have an area, however many vertices lie in line.
fn triangulate(rows: &[&[BlockFace]], is_kept: &[bool], triangles: &mut Vec<[u32; 3]>) {
    let bottom = rows[0];
    let top = rows[rows.len() - 1];
    let path = |steps: &mut dyn Iterator<Item = u32>| -> Vec<u32> {
        steps.filter(|&vertex| is_kept[vertex as usize]).collect()
    };
    let right_side = rows.iter().map(|row| row[row.len() - 1].corners[2]);
    let right = path(&mut bottom.iter().map(|face| face.corners[1]).chain(right_side));
    let left_side = rows.iter().map(|row| row[0].corners[3]);
    let left = path(&mut left_side.chain(top.iter().map(|face| face.corners[2])));

    triangles.push([bottom[0].corners[0], right[0], left[0]]);
    let mut r = 0;
    let mut l = 0;
    let ends = [right.len() - 2, left.len() - 2];
    while [r, l] != ends {
        if l == ends[1] || (r < ends[0] && r * ends[1] <= l * ends[0]) {
            triangles.push([right[r], right[r + 1], left[l]]);
            r += 1;
        } else {
            triangles.push([right[r], left[l + 1], left[l]]);
            l += 1;
        }
    }
    triangles.push([right[r], right[r + 1], left[l]]);
}
