//! The connectivity of a triangle mesh, as half-edges.
//!
//! Half-edge `3 t + i` leaves corner `i` of triangle `t`, so only its tail and its twin are stored.

use crate::adjacency::VertexAdjacency;

/// Stands for the twin of a half-edge on the rim, and the tail of one whose triangle has gone.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct HalfEdges {
    tails: Vec<u32>,
    twins: Vec<u32>,
    /// A half-edge that leaves each vertex, if triangles surround that; or else `NONE`.
    outgoing: Vec<u32>,
}

impl HalfEdges {
    /// The triangles must be manifold, except at the vertices of their rim.
    pub(super) fn new(vertices: usize, triangles: Vec<[u32; 3]>) -> Self {
        let adjacency = VertexAdjacency::new(vertices, &triangles);
        let tails = triangles.into_flattened();
        let mut mesh =
            Self { twins: vec![NONE; tails.len()], outgoing: vec![NONE; vertices], tails };
        // Each half-edge that leaves a vertex, with its head and the tail of the one before it.
        let mut corners = Vec::new();
        for vertex in 0..vertices as u32 {
            corners.clear();
            corners.extend(adjacency.around(vertex).iter().map(|&triangle| {
                let is_at = |corner: u32| u32::from(mesh.tail(3 * triangle + corner) == vertex);
                let edge = 3 * triangle + is_at(1) + 2 * is_at(2);
                (edge, mesh.head(edge), mesh.tail(previous(edge)))
            }));
            let mut is_inner = !corners.is_empty();
            for &(edge, head, _) in &corners {
                let twin_of = |&(edge, _, tail): &(u32, u32, u32)| {
                    if tail == head { previous(edge) } else { NONE }
                };
                let twin = corners.iter().map(twin_of).fold(NONE, u32::min);
                mesh.twins[edge as usize] = twin;
                is_inner &= twin != NONE;
            }
            if is_inner {
                mesh.outgoing[vertex as usize] = corners[0].0;
            }
        }
        mesh
    }

    #[inline]
    pub(super) fn tail(&self, edge: u32) -> u32 {
        self.tails[edge as usize]
    }

    #[inline]
    pub(super) fn head(&self, edge: u32) -> u32 {
        self.tail(next(edge))
    }

    #[inline]
    pub(super) fn twin(&self, edge: u32) -> u32 {
        self.twins[edge as usize]
    }

    /// The corners of each triangle. Those of one that has gone start with `NONE`.
    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        self.tails.as_chunks().0
    }

    /// Whether a vertex is still there, and is not on the rim.
    #[inline]
    pub(super) fn is_inner(&self, vertex: u32) -> bool {
        self.outgoing[vertex as usize] != NONE
    }

    /// The half-edges that leave an inner vertex, anticlockwise.
    #[inline]
    pub(super) fn spokes(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let first = self.outgoing[vertex as usize];
        std::iter::successors(Some(first), move |&edge| {
            Some(self.twin(previous(edge))).filter(|&it| it != first)
        })
    }

    /// Moves an inner vertex onto the inner head of the first of its `spokes`. The first and the last of
    /// their triangles go.
    #[inline]
    pub(super) fn collapse(&mut self, spokes: &[u32]) {
        let [first, kept @ .., last] = spokes else { unreachable!("a vertex has three spokes") };
        let vertex = self.tail(*first);
        let target = self.head(*first);
        let leaving = kept[0];
        let arriving = previous(kept[kept.len() - 1]);
        for (outer, inner) in [(next(*first), leaving), (next(*last), arriving)] {
            let outer = self.twin(outer);
            self.twins[outer as usize] = inner;
            self.twins[inner as usize] = outer;
        }
        kept.iter().for_each(|&edge| self.tails[edge as usize] = target);
        for edge in [leaving, next(leaving), arriving] {
            let outgoing = &mut self.outgoing[self.tails[edge as usize] as usize];
            *outgoing = if *outgoing == NONE { NONE } else { edge };
        }
        self.outgoing[vertex as usize] = NONE;
        for edge in [first, last] {
            self.tails[(edge - edge % 3) as usize] = NONE;
        }
    }
}

#[inline]
pub(super) fn next(edge: u32) -> u32 {
    if edge % 3 == 2 { edge - 2 } else { edge + 1 }
}

#[inline]
pub(super) fn previous(edge: u32) -> u32 {
    if edge.is_multiple_of(3) { edge + 2 } else { edge - 1 }
}
