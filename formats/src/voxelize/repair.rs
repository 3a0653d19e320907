//! Making a closed, consistently wound surface of whatever triangles a file has.
//!
//! Vertices are welded, triangles that disagree with most of their neighbours are turned over, and
//! each hole that is left gets a fan of triangles from its middle. Every edge is then run as often
//! one way as the other, which is all that winding numbers need: shells may touch and overlap.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::lattice::Lattice;
use crate::mesh::Model;

/// Vertices on the rims of holes are one if they are this close, in units of the lattice: about a
/// millionth of the model, which is what rounding to `f32` leaves along a seam.
const SEAM: i32 = 1 << 9;
/// Holes are only cracks if their area is less than this share of the whole.
const CRACKS: f64 = 1e-6;

/// A triangle of the closed surface.
#[derive(Clone, Copy)]
pub(super) struct Face {
    vertices: [u32; 3],
    /// The model's triangle that it is, or that it adjoins if it covers a hole.
    pub(super) triangle: u32,
}

pub(super) struct Closed {
    points: Vec<IVec3>,
    pub(super) faces: Vec<Face>,
    /// How many edges lay on the rims of holes; 0 if the model had no more than cracks.
    pub(super) open_edges: usize,
}

/// One face's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The lower vertex first.
    ends: [u32; 2],
    face: u32,
    /// Whether the face runs from the lower vertex to the higher.
    is_rising: bool,
}

impl Closed {
    /// Closes a model whose positions are in voxels.
    pub(super) fn new(model: &Model, lattice: Lattice) -> Self {
        let mut closed = Self::welded(model, lattice);
        let mut rims = closed.rims();
        if !rims.is_empty() {
            closed.join_seams(&rims);
            closed.wind_alike();
            rims = closed.rims();
            closed.cover(&rims);
        }
        closed
    }

    #[inline]
    pub(super) fn corners(&self, face: &Face) -> [IVec3; 3] {
        face.vertices.map(|vertex| self.points[vertex as usize])
    }

    /// A face's normal, whose length is twice its area.
    #[inline]
    pub(super) fn normal(&self, face: &Face) -> DVec3 {
        let [a, b, c] = self.corners(face).map(|corner| corner.as_i64vec3());
        (b - a).cross(c - a).as_dvec3()
    }

    /// For each face, a number that it shares with those that it is connected to. The faces of one
    /// number are closed by themselves.
    pub(super) fn shells(&self) -> Vec<u32> {
        let mut sets = Sets::new(self.points.len());
        for &Face { vertices: [a, b, c], .. } in &self.faces {
            sets.join(a, b);
            sets.join(a, c);
        }
        self.faces.iter().map(|face| sets.find(face.vertices[0])).collect()
    }

    fn welded(model: &Model, lattice: Lattice) -> Self {
        let snapped = model.positions.iter().map(|&position| lattice.snap(position).to_array());
        let mut sorted: Vec<([i32; 3], u32)> = snapped.zip(0..).collect();
        sorted.par_sort_unstable();
        let (mut points, mut new_index) = (Vec::new(), vec![0; sorted.len()]);
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            equal.iter().for_each(|&(_, old)| new_index[old as usize] = points.len() as u32);
            points.push(equal[0].0.into());
        }
        let faces = model.triangles.iter().zip(0..);
        let faces = faces.map(|(&vertices, triangle)| Face { vertices, triangle }).collect();
        let mut closed = Self { points, faces, open_edges: 0 };
        closed.renumber(|vertex| new_index[vertex as usize]);
        closed
    }

    /// Gives vertices new numbers, and drops the faces that are left with fewer than three.
    fn renumber(&mut self, mut new_index: impl FnMut(u32) -> u32) {
        self.faces.retain_mut(|face| {
            face.vertices = face.vertices.map(&mut new_index);
            let [a, b, c] = face.vertices;
            a != b && b != c && c != a
        });
    }

    /// Every use of every edge, with those of one edge together.
    fn half_edges(&self) -> Vec<HalfEdge> {
        let of_face = |(&Face { vertices: [a, b, c], .. }, face)| {
            [(a, b), (b, c), (c, a)].map(|(from, to)| HalfEdge {
                ends: [from.min(to), from.max(to)],
                face,
                is_rising: from < to,
            })
        };
        let mut half_edges: Vec<_> = self.faces.iter().zip(0..).flat_map(of_face).collect();
        half_edges.par_sort_unstable();
        half_edges
    }

    /// The uses of edges that no use in the other direction cancels.
    fn rims(&self) -> Vec<HalfEdge> {
        let mut rims = Vec::new();
        for uses in self.half_edges().chunk_by(|a, b| a.ends == b.ends) {
            let rising = uses.iter().filter(|edge| edge.is_rising).count();
            let falling = uses.len() - rising;
            let commoner = uses.iter().filter(|edge| edge.is_rising == (rising > falling));
            rims.extend(commoner.take(rising.abs_diff(falling)));
        }
        rims
    }

    /// Welds the vertices of rims that lie in the same cell of a fine grid, or in neighbouring ones.
    fn join_seams(&mut self, rims: &[HalfEdge]) {
        let (mut sets, mut cells) = (Sets::new(self.points.len()), HashMap::new());
        let mut vertices: Vec<u32> = rims.iter().flat_map(|edge| edge.ends).collect();
        vertices.par_sort_unstable();
        vertices.dedup();
        for vertex in vertices {
            let cell = self.points[vertex as usize].div_euclid(IVec3::splat(SEAM));
            let around = (0..27).map(|nth| cell + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
            around.filter_map(|cell| cells.get(&cell)).for_each(|&other| sets.join(vertex, other));
            cells.insert(cell, vertex);
        }
        self.renumber(|vertex| sets.find(vertex));
    }

    /// Turns over the faces that are wound against the greater area of their sheet.
    fn wind_alike(&mut self) {
        // Item `2 * face` is a face as it is, and the next is that face turned over. A set is one
        // way to wind a whole sheet.
        let mut sets = Sets::new(2 * self.faces.len());
        for uses in self.half_edges().chunk_by(|a, b| a.ends == b.ends) {
            if let [a, b] = uses {
                let disagree = u32::from(a.is_rising == b.is_rising);
                sets.join(2 * a.face, 2 * b.face + disagree);
                sets.join(2 * a.face + 1, 2 * b.face + 1 - disagree);
            }
        }
        let mut support = vec![0.0; 2 * self.faces.len()];
        for (face, nth) in self.faces.iter().zip(0..) {
            support[sets.find(2 * nth) as usize] += self.normal(face).length();
        }
        for (face, nth) in self.faces.iter_mut().zip(0..) {
            let [kept, turned] = [2 * nth, 2 * nth + 1].map(|item| sets.find(item) as usize);
            if (support[turned], turned) > (support[kept], kept) {
                face.vertices.reverse();
            }
        }
    }

    /// Covers each hole with a fan from the mean of its rim.
    fn cover(&mut self, rims: &[HalfEdge]) {
        let mut sets = Sets::new(self.points.len());
        rims.iter().for_each(|edge| sets.join(edge.ends[0], edge.ends[1]));
        let mut holes = BTreeMap::<_, Vec<&HalfEdge>>::new();
        for edge in rims {
            holes.entry(sets.find(edge.ends[0])).or_default().push(edge);
        }

        let own_faces = self.faces.len();
        for rim in holes.values() {
            let ends = rim.iter().flat_map(|edge| edge.ends);
            let sum: DVec3 = ends.map(|end| self.points[end as usize].as_dvec3()).sum();
            let middle = self.points.len() as u32;
            self.points.push((sum / (2 * rim.len()) as f64).round().as_ivec3());
            for &&HalfEdge { ends: [low, high], face, is_rising } in rim {
                let vertices = if is_rising { [high, low, middle] } else { [low, high, middle] };
                self.faces.push(Face { vertices, triangle: self.faces[face as usize].triangle });
            }
        }
        let area =
            |faces: &[Face]| faces.iter().map(|face| self.normal(face).length()).sum::<f64>();
        let (own, covers) = self.faces.split_at(own_faces);
        self.open_edges = if area(covers) > CRACKS * area(own) { rims.len() } else { 0 };
    }
}

/// Disjoint sets of numbers, each known by its lowest.
struct Sets {
    parents: Vec<u32>,
}

impl Sets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    fn find(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            self.parents[item as usize] = self.parents[self.parents[item as usize] as usize];
            item = self.parents[item as usize];
        }
        item
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
