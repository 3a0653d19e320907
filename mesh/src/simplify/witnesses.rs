//! The vertices of the full mesh, each kept with a triangle that it lies near.
//!
//! Triangles may change only if each of their witnesses finds a new one that is near enough.

use super::source::SourceMesh;

const NONE: u32 = u32::MAX;

/// One linked list for each triangle.
pub(super) struct Witnesses {
    /// The head of each triangle's list.
    pub(super) firsts: Vec<u32>,
    /// For each vertex of the full mesh, the next in its list.
    nexts: Vec<u32>,
}

impl Witnesses {
    pub(super) fn new(source: &SourceMesh<'_>) -> Self {
        let vertices = source.mesh.positions.len();
        let triangles = source.mesh.triangles.len();
        let mut witnesses = Self { firsts: vec![NONE; triangles], nexts: vec![NONE; vertices] };
        for vertex in 0..vertices as u32 {
            if let Some(&triangle) = source.adjacency.around(vertex).first() {
                witnesses.add(vertex, triangle);
            }
        }
        witnesses
    }

    pub(super) fn of(&self, triangle: u32) -> impl Iterator<Item = u32> {
        let some = |vertex: u32| (vertex != NONE).then_some(vertex);
        let first = some(self.firsts[triangle as usize]);
        std::iter::successors(first, move |&vertex| some(self.nexts[vertex as usize]))
    }

    /// Gives all the witnesses of some triangles the new homes that are listed for them.
    pub(super) fn reassign(
        &mut self,
        triangles: impl Iterator<Item = u32>,
        assignments: &[(u32, u32)],
    ) {
        triangles.for_each(|triangle| self.firsts[triangle as usize] = NONE);
        assignments.iter().for_each(|&(vertex, triangle)| self.add(vertex, triangle));
    }

    fn add(&mut self, vertex: u32, triangle: u32) {
        self.nexts[vertex as usize] =
            std::mem::replace(&mut self.firsts[triangle as usize], vertex);
    }
}
