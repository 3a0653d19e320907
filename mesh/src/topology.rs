//! Whether a mesh is closed and manifold, judged by its indices.

use rayon::prelude::*;
use smallvec::SmallVec;

use crate::adjacency::{VertexAdjacency, starting_at};
use crate::mesh::Mesh;

/// How a mesh's triangles hang together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topology {
    /// The edges with a triangle on one side only.
    pub boundary_edges: u64,
    /// The edges with more than two triangles, or with two that are wound against each other.
    pub bad_edges: u64,
    /// The vertices whose triangles are not one single fan.
    pub bad_vertices: u64,
    /// Vertices in use, less edges, plus triangles: 2 for each closed piece, less 2 for each handle.
    pub euler_number: i64,
}

impl Topology {
    /// Whether the mesh is closed, consistently wound, and manifold at every edge and vertex.
    pub fn is_watertight(&self) -> bool {
        self.boundary_edges == 0 && self.bad_edges == 0 && self.bad_vertices == 0
    }

    /// The share of one vertex: itself, and its edges to higher vertices. Each triangle around it is
    /// given as its other two corners.
    fn of_vertex(vertex: u32, rim: &mut [[u32; 2]]) -> Self {
        let mut share = Self { euler_number: i64::from(!rim.is_empty()), ..Self::default() };
        let mut spokes: SmallVec<[(u32, bool); 24]> =
            rim.iter().flat_map(|&[from, to]| [(from, false), (to, true)]).collect();
        spokes.sort_unstable();
        let mut first = None;
        let mut is_sound = true;
        for edge in spokes.chunk_by(|a, b| a.0 == b.0) {
            let is_bad = !matches!(edge, [_] | [(_, false), (_, true)]) || edge[0].0 == vertex;
            is_sound &= !is_bad;
            if let [(start, false)] = *edge {
                first = Some(start);
            }
            if edge[0].0 >= vertex {
                share.euler_number -= 1;
                share.boundary_edges += u64::from(edge.len() == 1);
                share.bad_edges += u64::from(is_bad);
            }
        }
        share.bad_vertices = u64::from(!is_sound || !is_one_chain(rim, first));
        share
    }
}

impl Mesh {
    /// Counts what keeps the mesh from being watertight. Vertices that merely coincide are distinct.
    pub fn topology(&self) -> Topology {
        let adjacency = VertexAdjacency::new(self.positions.len(), &self.triangles);
        let share = |vertex| {
            let others = |&triangle: &u32| {
                let [_, from, to] = starting_at(self.triangles[triangle as usize], vertex);
                [from, to]
            };
            let mut rim: SmallVec<[_; 12]> = adjacency.around(vertex).iter().map(others).collect();
            Topology::of_vertex(vertex, &mut rim)
        };
        let faces = Topology { euler_number: self.triangles.len() as i64, ..Topology::default() };
        let vertices = (0..self.positions.len() as u32).into_par_iter().map(share);
        sum(faces, vertices.reduce(Topology::default, sum))
    }
}

fn sum(a: Topology, b: Topology) -> Topology {
    Topology {
        boundary_edges: a.boundary_edges + b.boundary_edges,
        bad_edges: a.bad_edges + b.bad_edges,
        bad_vertices: a.bad_vertices + b.bad_vertices,
        euler_number: a.euler_number + b.euler_number,
    }
}

/// Whether steps that never share a start or an end make one loop, or one path from `first`.
pub(crate) fn is_one_chain(steps: &mut [[u32; 2]], first: Option<u32>) -> bool {
    steps.sort_unstable();
    let Some(start) = first.or(steps.first().map(|step| step[0])) else { return true };
    let next =
        |&at: &u32| steps.binary_search_by_key(&at, |step| step[0]).ok().map(|i| steps[i][1]);
    let mut path = std::iter::successors(next(&start), next);
    let before_the_end = path.by_ref().take(steps.len() - 1).filter(|&at| at != start).count();
    before_the_end == steps.len() - 1 && path.next().is_some()
}
