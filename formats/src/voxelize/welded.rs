//! A mesh on the lattice, with one vertex for each place, and the winding number at any point.

use std::sync::OnceLock;

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::bvh::{Aabb, Bvh};
use super::lattice::Lattice;
use super::triangle::Triangle;
use crate::mesh::Model;

/// About a millionth of the model, in units of the lattice: what rounding to `f32` leaves along a seam.
pub(super) const SEAM: i32 = 1 << 9;
/// What four decimals leave of a model of size 1, as a share of it.
const TEXT_ROUNDING: f64 = 2e-4;
/// No repair moves a surface by more than this many voxels.
const LARGEST_REPAIR: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) vertices: [u32; 3],
    /// The model's triangle that it lies in, or that it adjoins if it covers a hole.
    pub(super) triangle: u32,
    /// How many more of the file's copies are wound as it is than the other way.
    pub(super) copies: i32,
    /// The closed shell that it belongs to, if it has a weight.
    pub(super) shell: u32,
    /// What it adds to the winding number behind it.
    pub(super) weight: i64,
    /// Its weight in its shell's outline: the largest single closed surface there, facing outward.
    pub(super) outline: i32,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It has its shell's solid on one side, and not on the other.
    Boundary,
    /// It has solid on neither side.
    Sheet,
    /// It has solid on both sides, or is not the file's own.
    Hidden,
}

impl Face {
    pub(super) fn turn_over(&mut self) {
        self.vertices.swap(1, 2);
        self.copies = -self.copies;
        self.outline = self.outline.wrapping_neg();
        self.weight = self.weight.wrapping_neg();
    }
}

/// One face's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HalfEdge {
    /// The lower vertex first.
    pub(super) ends: [u32; 2],
    pub(super) face: u32,
    /// Whether the face runs from the lower vertex to the higher.
    pub(super) is_rising: bool,
}

impl HalfEdge {
    pub(super) fn sign(&self) -> i64 {
        if self.is_rising { 1 } else { -1 }
    }
}

/// The uses of each edge, out of those that [`Welded::half_edges`] gives.
pub(super) fn by_edge(half_edges: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    half_edges.chunk_by(|a, b| a.ends == b.ends)
}

pub(super) struct Welded {
    pub(super) lattice: Lattice,
    /// The model's longest extent, in voxels.
    pub(super) extent: f64,
    pub(super) points: Vec<IVec3>,
    pub(super) faces: Vec<Face>,
    bvh: OnceLock<Bvh>,
}

impl Welded {
    /// Welds a model whose positions are in voxels, from 0 to `extent`.
    pub(super) fn new(model: &Model, extent: u32) -> Self {
        let mut mesh = Self::empty(extent);
        let snapped =
            model.positions.iter().map(|&position| mesh.lattice.snap(position).to_array());
        let mut sorted: Vec<([i32; 3], u32)> = snapped.zip(0..).collect();
        sorted.par_sort_unstable();
        let mut new_index = vec![0; sorted.len()];
        for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
            equal.iter().for_each(|&(_, old)| new_index[old as usize] = mesh.points.len() as u32);
            mesh.points.push(equal[0].0.into());
        }
        let face = |(&vertices, triangle)| Face {
            vertices,
            triangle,
            copies: 1,
            shell: 0,
            weight: 0,
            outline: 0,
            role: Role::Sheet,
        };
        mesh.faces = model.triangles.iter().zip(0..).map(face).collect();
        mesh.renumber(|vertex| new_index[vertex as usize]);
        mesh
    }

    pub(super) fn empty(extent: u32) -> Self {
        let lattice = Lattice::new(extent);
        Self {
            lattice,
            extent: extent.into(),
            points: Vec::new(),
            faces: Vec::new(),
            bvh: OnceLock::new(),
        }
    }

    /// Gives vertices new numbers, and drops the faces that are left with fewer than three.
    pub(super) fn renumber(&mut self, mut new_index: impl FnMut(u32) -> u32) {
        self.faces.retain_mut(|face| {
            face.vertices = face.vertices.map(&mut new_index);
            let [a, b, c] = face.vertices;
            a != b && b != c && c != a
        });
    }

    /// Every use of every edge of some faces, with those of one edge together.
    pub(super) fn half_edges(&self, faces: impl Iterator<Item = u32>) -> Vec<HalfEdge> {
        let of_face = |face: u32| {
            let [a, b, c] = self.faces[face as usize].vertices;
            [(a, b), (b, c), (c, a)].map(|(from, to)| HalfEdge {
                ends: [from.min(to), from.max(to)],
                face,
                is_rising: from < to,
            })
        };
        let mut half_edges: Vec<_> = faces.flat_map(of_face).collect();
        half_edges.par_sort_unstable();
        half_edges
    }

    pub(super) fn all_faces(&self) -> std::ops::Range<u32> {
        0..self.faces.len() as u32
    }

    #[inline]
    pub(super) fn lattice_corners(&self, face: &Face) -> [IVec3; 3] {
        face.vertices.map(|vertex| self.points[vertex as usize])
    }

    /// In voxels.
    #[inline]
    pub(super) fn position(&self, vertex: u32) -> DVec3 {
        self.lattice.position(self.points[vertex as usize])
    }

    /// In voxels.
    #[inline]
    pub(super) fn corners(&self, face: &Face) -> Triangle {
        face.vertices.map(|vertex| self.position(vertex))
    }

    /// A distance in voxels that is just clear of the rounding in a binary file.
    pub(super) fn epsilon(&self) -> f64 {
        self.lattice.length(4 * SEAM)
    }

    /// A distance in voxels that is just clear of the rounding in a text file.
    pub(super) fn tolerance(&self) -> f64 {
        (TEXT_ROUNDING * self.extent).min(LARGEST_REPAIR).max(self.epsilon())
    }

    /// The hierarchy of the faces, which is built when it is first needed.
    pub(super) fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| {
            Bvh::new(self.faces.len(), |nth| self.corners(&self.faces[nth as usize]))
        })
    }

    /// To be called when faces have been added, removed or turned over.
    pub(super) fn forget_bvh(&mut self) {
        self.bvh.take();
    }

    /// Each face that a ray from far below in z meets before `point`, with what it adds to the
    /// winding number there. The test is exact.
    pub(super) fn faces_before(&self, point: DVec3) -> impl Iterator<Item = (&Face, i64)> {
        let target = self.lattice.snap(point);
        let point = self.lattice.position(target);
        let ray = Aabb::around([point.with_z(-1.0), point]);
        self.bvh().search(move |node| node.corners.meets(&ray)).filter_map(move |nth| {
            let face = &self.faces[nth as usize];
            let step = self.lattice.step_before(self.lattice_corners(face), target);
            (step != 0).then(|| (face, face.weight.wrapping_mul(step.into())))
        })
    }

    /// The winding number of the faces that count.
    pub(super) fn winding(&self, point: DVec3, counts: impl Fn(&Face) -> bool) -> i64 {
        let steps = self.faces_before(point).filter(|(face, _)| counts(face));
        steps.fold(0, |sum, (_, step)| sum.wrapping_add(step))
    }

    pub(super) fn is_inside(&self, point: DVec3) -> bool {
        self.winding(point, |_| true) != 0
    }
}
