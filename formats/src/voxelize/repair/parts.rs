//! Keeping apart the parts that touch and differ in material.
//!
//! Parts that share edges would be one shell, which has one fill and is opened as a whole by holes
//! in any of its materials. So a part that is closed by itself gets vertices of its own.

use std::collections::HashMap;

use super::materials::Materials;
use super::union_find::DisjointSets;
use crate::voxelize::triangle::normal;
use crate::voxelize::welded::{HalfEdge, WeldedMesh, by_edge};

/// Faces that leave an edge within 14 degrees of each other may be the two sides of one sheet.
const FOLD_COSINE: f64 = 0.97;

/// Separates the parts of a stitched mesh, in which copies of a face are merged only if alike.
pub(super) fn separate(mesh: &mut WeldedMesh, materials: &Materials) {
    // Opacity goes first, since a part of several colours is not closed in any one of them.
    let opacities = Vec::from_iter(mesh.faces.iter().map(|face| materials.opacity(face)));
    if let Some(parts) = Parts::find(mesh, &opacities) {
        parts.detach(mesh);
    }
    let keys = Vec::from_iter(mesh.faces.iter().map(|face| materials.key(face)));
    if let Some(mut parts) = Parts::find(mesh, &keys) {
        parts.keep_copies_together(mesh, &keys);
        parts.detach(mesh);
    }
}

/// The largest sets of faces that have one label and are joined by edges. Each has the number of its
/// first face.
struct Parts {
    of_face: Vec<usize>,
    /// For each part, whether it touches another, and neither needs the other to be closed.
    is_detachable: Vec<bool>,
    /// The sets of faces that are joined by edges, whatever their labels.
    clusters: DisjointSets,
}

impl Parts {
    /// Gives nothing if all faces have the same label.
    fn find<Label: Copy + Ord>(mesh: &WeldedMesh, labels: &[Label]) -> Option<Self> {
        labels.iter().find(|&&label| label != labels[0])?;
        let label = |edge: &HalfEdge| labels[edge.face as usize];
        let is_alike = |a: &HalfEdge, b: &HalfEdge| a.ends == b.ends && label(a) == label(b);
        let mut half_edges = mesh.half_edges(mesh.all_faces());
        half_edges.chunk_by_mut(|a, b| a.ends == b.ends).for_each(|uses| uses.sort_by_key(label));

        let mut sets = DisjointSets::new(labels.len());
        for uses in half_edges.chunk_by(is_alike) {
            uses.iter().for_each(|edge| sets.join(uses[0].face, edge.face));
        }
        let of_face = Vec::from_iter(mesh.all_faces().map(|face| sets.find(face) as usize));
        let part = |edge: &HalfEdge| of_face[edge.face as usize];
        let mut is_open = vec![false; labels.len()];
        for uses in half_edges.chunk_by(is_alike) {
            is_open[part(&uses[0])] = is_open[part(&uses[0])] || is_rim(mesh, uses);
        }

        let mut touches = vec![false; labels.len()];
        let mut is_needed = vec![false; labels.len()];
        for uses in by_edge(&half_edges).filter(|uses| !is_alike(&uses[0], &uses[uses.len() - 1])) {
            // Where the file has a shared wall only once, it also closes the part that lacks it.
            let open = Vec::from_iter(uses.iter().copied().filter(|edge| is_open[part(edge)]));
            let leaves_rim = is_rim(mesh, &open);
            for edge in uses {
                touches[part(edge)] = true;
                is_needed[part(edge)] |= leaves_rim;
                sets.join(uses[0].face, edge.face);
            }
        }
        let is_detachable = (0..labels.len())
            .map(|part| touches[part] && !is_open[part] && !is_needed[part])
            .collect();
        Some(Self { of_face, is_detachable, clusters: sets })
    }

    /// Leaves whole the clusters in which no part has a vertex to itself. Those are one solid that is
    /// doubled, or has a material for each side.
    fn keep_copies_together<Label: Copy + Ord>(&mut self, mesh: &WeldedMesh, labels: &[Label]) {
        let mut first_labels = vec![None; mesh.points.len()];
        let mut is_shared = vec![false; mesh.points.len()];
        for (face, &label) in mesh.faces.iter().zip(labels) {
            for vertex in face.vertices.map(|vertex| vertex as usize) {
                is_shared[vertex] |= *first_labels[vertex].get_or_insert(label) != label;
            }
        }
        let mut has_own_vertex = vec![false; labels.len()];
        for (face, nth) in mesh.faces.iter().zip(0..) {
            has_own_vertex[self.clusters.find(nth) as usize] |=
                face.vertices.iter().any(|&vertex| !is_shared[vertex as usize]);
        }
        for (is_detachable, part) in self.is_detachable.iter_mut().zip(0..) {
            *is_detachable &= has_own_vertex[self.clusters.find(part) as usize];
        }
    }

    fn detach(&self, mesh: &mut WeldedMesh) {
        let mut copies = HashMap::new();
        for (face, &part) in mesh.faces.iter_mut().zip(&self.of_face) {
            for vertex in face.vertices.iter_mut().filter(|_| self.is_detachable[part]) {
                *vertex = *copies.entry((part, *vertex)).or_insert_with(|| {
                    mesh.points.push(mesh.points[*vertex as usize]);
                    mesh.points.len() as u32 - 1
                });
            }
        }
    }
}

/// Whether a surface ends at an edge with these `uses`: there is one, or all lie on each other.
fn is_rim(mesh: &WeldedMesh, uses: &[HalfEdge]) -> bool {
    let direction = |edge: &HalfEdge| {
        normal(mesh.corners(&mesh.faces[edge.face as usize])).normalize_or_zero()
            * edge.sign() as f64
    };
    uses.split_first().is_some_and(|(first, others)| {
        others.iter().all(|other| direction(first).dot(direction(other)) > FOLD_COSINE)
    })
}
