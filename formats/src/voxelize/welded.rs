//! A welded mesh on the integer lattice, and its winding number at any point, by ray casting in a
//! BVH.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use glam::{DVec3, I64Vec3, IVec3};
use rayon::prelude::*;

use super::bvh::{Aabb, TriangleBounds, TriangleBvh};
use super::lattice::Lattice;
use super::slabs::NodeSlabs;
use super::triangle::{Triangle, hit, normal};
use crate::mesh::SourceModel;

/// The gap that rounding to `f32` leaves along a seam, in steps of the lattice: about a millionth
/// of the model.
pub(super) const WELD_DISTANCE: i32 = 1 << 9;
/// What four decimals leave of a model of size 1, as a share of it.
const TEXT_ROUNDING: f64 = 2e-4;
/// No repair moves a surface by more than this many voxels.
const MAX_REPAIR_DISTANCE: f64 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub(super) vertices: [u32; 3],
    /// The model's triangle that it lies in, or that it adjoins if it covers a hole.
    pub(super) triangle: u32,
    /// How many of the file's triangles have these three vertices.
    pub(super) copies: u16,
    /// How many more of those are wound as it is than the other way.
    pub(super) net_copies: i32,
    /// The closed shell that it belongs to, if it has a weight.
    pub(super) shell: u32,
    /// What it adds to the winding number behind it.
    pub(super) weight: i64,
    /// Its weight in its shell's outline: the largest single closed surface there, facing outward.
    pub(super) outline: i32,
    /// Whether it bounds a cavity in its shell. Its `outline` is then the cavity's.
    pub(super) is_cavity: bool,
    pub(super) role: FaceRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FaceRole {
    /// It has its shell's solid on one side, and not on the other.
    Boundary,
    /// It has solid on neither side.
    Sheet,
    /// It has solid on both sides, or is not the file's own.
    Hidden,
}

impl Face {
    /// What it adds to the number of cavities around a point behind it.
    #[inline]
    pub(super) fn cavity_weight(&self) -> i64 {
        if self.is_cavity { self.outline.into() } else { 0 }
    }

    pub(super) fn flip(&mut self) {
        self.vertices.swap(1, 2);
        self.net_copies = -self.net_copies;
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

/// The uses of each edge, out of those that [`WeldedMesh::half_edges`] gives.
pub(super) fn by_edge(half_edges: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    half_edges.chunk_by(|a, b| a.ends == b.ends)
}

pub(super) struct WeldedMesh {
    pub(super) lattice: Lattice,
    /// The model's longest extent, in voxels.
    pub(super) extent: f64,
    pub(super) points: Vec<IVec3>,
    pub(super) faces: Vec<Face>,
    bvh: OnceLock<TriangleBvh>,
    slabs: OnceLock<NodeSlabs>,
}

impl WeldedMesh {
    /// Welds a model whose positions are in voxels, from 0 to `extent`.
    pub(super) fn new(model: &SourceModel, extent: u32) -> Self {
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
            net_copies: 1,
            shell: 0,
            weight: 0,
            outline: 0,
            is_cavity: false,
            role: FaceRole::Sheet,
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
            slabs: OnceLock::new(),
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

    pub(super) fn all_faces(&self) -> Range<u32> {
        0..self.faces.len() as u32
    }

    #[inline]
    pub(super) fn lattice_corners(&self, face: &Face) -> [IVec3; 3] {
        face.vertices.map(|vertex| self.points[vertex as usize])
    }

    /// A vertex's position, in voxels.
    #[inline]
    pub(super) fn position(&self, vertex: u32) -> DVec3 {
        self.lattice.position(self.points[vertex as usize])
    }

    /// A face's corners, in voxels.
    #[inline]
    pub(super) fn corners(&self, face: &Face) -> Triangle {
        face.vertices.map(|vertex| self.position(vertex))
    }

    /// A distance in voxels that is just clear of the rounding in a binary file.
    pub(super) fn epsilon(&self) -> f64 {
        self.lattice.length(4 * WELD_DISTANCE)
    }

    /// A distance in voxels that is just clear of the rounding in a text file.
    pub(super) fn tolerance(&self) -> f64 {
        (TEXT_ROUNDING * self.extent).min(MAX_REPAIR_DISTANCE).max(self.epsilon())
    }

    /// The BVH of the faces, which is built when it is first needed.
    pub(super) fn bvh(&self) -> &TriangleBvh {
        self.bvh.get_or_init(|| {
            TriangleBvh::new(self.faces.len(), |nth| self.corners(&self.faces[nth as usize]))
        })
    }

    /// The oriented bounds of the BVH's nodes, which are fitted when they are first needed.
    pub(super) fn slabs(&self) -> &NodeSlabs {
        let bvh = self.bvh();
        self.slabs.get_or_init(|| {
            NodeSlabs::new(bvh, self.epsilon(), |nth| self.corners(&self.faces[nth as usize]))
        })
    }

    /// The faces that a line meets within a `range` of distances from `start`, with those distances.
    /// Only the nodes that are wanted are searched.
    pub(super) fn hits(
        &self,
        start: DVec3,
        direction: DVec3,
        range: Range<f64>,
        is_wanted: impl Fn(&TriangleBounds) -> bool,
    ) -> impl Iterator<Item = (&Face, f64)> {
        let [from, to] = [range.start, range.end].map(|distance| start + direction * distance);
        let margin = self.epsilon();
        let reach = Aabb::around([from, to]).grown(margin);
        let slabs = self.slabs();
        let near = self.bvh().search_nodes(move |node, bounds| {
            bounds.corners.intersects(&reach)
                && is_wanted(bounds)
                && slabs.may_meet_segment(node, from, to)
                && bounds.corners.grown(margin).intersects_segment(from, to)
        });
        near.filter_map(move |nth| {
            let face = &self.faces[nth as usize];
            let distance = hit(self.corners(face), start, direction)?;
            range.contains(&distance).then_some((face, distance))
        })
    }

    /// To be called when faces have been added, removed or turned over.
    pub(super) fn invalidate_bvh(&mut self) {
        self.bvh.take();
        self.slabs.take();
    }

    /// Whether a triangle is so narrow that its normal is all rounding.
    pub(super) fn is_sliver(&self, corners: Triangle) -> bool {
        let longest =
            (0..3).map(|nth| corners[nth].distance(corners[(nth + 1) % 3])).fold(0.0, f64::max);
        normal(corners).length() <= self.epsilon() * longest
    }

    /// The number of each face that a ray from far below in z meets before `point`, with 1 if the ray
    /// goes in through the face's front and -1 if it comes out. The test is exact.
    pub(super) fn steps_before(&self, point: DVec3) -> impl Iterator<Item = (u32, i64)> {
        let target = self.lattice.snap(point);
        let point = self.lattice.position(target);
        let start = point.with_z(-1.0);
        let ray = Aabb::around([start, point]);
        let slabs = self.slabs();
        let near = self.bvh().search_nodes(move |node, bounds| {
            bounds.corners.intersects(&ray) && slabs.may_meet_segment(node, start, point)
        });
        near.filter_map(move |nth| {
            let corners = self.lattice_corners(&self.faces[nth as usize]);
            let step = self.lattice.step_before(corners, target);
            (step != 0).then_some((nth, step.into()))
        })
    }

    /// The faces of [`Self::steps_before`], each with what it adds to the winding number at
    /// `point`.
    pub(super) fn faces_before(&self, point: DVec3) -> impl Iterator<Item = (&Face, i64)> {
        self.steps_before(point).map(|(nth, step)| {
            let face = &self.faces[nth as usize];
            (face, face.weight.wrapping_mul(step))
        })
    }

    /// Whether a face passes through any weighted face that counts. To touch one is not enough.
    pub(super) fn is_intersected(&self, face: &Face, counts: impl Fn(&Face) -> bool) -> bool {
        let bounds = Aabb::around(self.corners(face));
        let own = self.lattice_corners(face);
        let near = self.bvh().search(|node| node.corners.intersects(&bounds));
        let near = near.map(|nth| &self.faces[nth as usize]);
        near.filter(|other| other.weight != 0 && counts(other)).any(|other| {
            let other = self.lattice_corners(other);
            edge_intersects(own, other) || edge_intersects(other, own)
        })
    }

    /// The winding number of the faces that count.
    pub(super) fn winding(&self, point: DVec3, counts: impl Fn(&Face) -> bool) -> i64 {
        let mut number = 0_i64;
        let mut cavities = 0;
        for (nth, step) in self.steps_before(point) {
            let face = &self.faces[nth as usize];
            if counts(face) {
                number = number.wrapping_add(face.weight.wrapping_mul(step));
                cavities += face.cavity_weight() * step;
            }
        }
        if cavities < 2 {
            return number;
        }
        self.shell_windings(point, counts).fold(0, |sum, (_, number)| sum.wrapping_add(number))
    }

    /// The shells that have no cavity at a point, each with its winding number there. A plain sum of
    /// weights would cancel a shell twice where two of its cavities overlap.
    pub(super) fn shell_windings(
        &self,
        point: DVec3,
        counts: impl Fn(&Face) -> bool,
    ) -> impl Iterator<Item = (u32, i64)> {
        let mut shells = BTreeMap::<u32, (i64, i64)>::new();
        for (nth, step) in self.steps_before(point) {
            let face = &self.faces[nth as usize];
            if counts(face) {
                let (number, cavities) = shells.entry(face.shell).or_default();
                *number = number.wrapping_add(face.weight.wrapping_mul(step));
                *cavities += face.cavity_weight() * step;
            }
        }
        let solid = shells.into_iter().filter(|&(_, (_, cavities))| cavities <= 0);
        solid.map(|(shell, (number, _))| (shell, number))
    }

    pub(super) fn is_inside(&self, point: DVec3) -> bool {
        self.winding(point, |_| true) != 0
    }
}

/// Whether a side of one triangle passes through the inside of another. The test is exact.
fn edge_intersects(sides: [IVec3; 3], [a, b, c]: [IVec3; 3]) -> bool {
    let orientation = |[p, q, r, s]: [IVec3; 4]| {
        let [q, r, s] = [q, r, s].map(|point| I64Vec3::from(point) - I64Vec3::from(p));
        let normal = q.cross(r);
        (0..3).map(|axis| i128::from(normal[axis]) * i128::from(s[axis])).sum::<i128>().signum()
    };
    (0..3).map(|nth| (sides[nth], sides[(nth + 1) % 3])).any(|(from, to)| {
        let turns = [[a, b], [b, c], [c, a]].map(|[p, q]| orientation([from, to, p, q]));
        orientation([a, b, c, from]) * orientation([a, b, c, to]) < 0
            && turns[0] != 0
            && turns == [turns[0]; 3]
    })
}
