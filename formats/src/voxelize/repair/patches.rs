//! Manifold patches: the largest sets of faces that are joined by edges with exactly two faces,
//! each oriented consistently by union-find.

use super::equations::Term;
use super::union_find::DisjointSets;
use crate::voxelize::triangle::normal;
use crate::voxelize::welded::{HalfEdge, WeldedMesh, by_edge};

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// Its area, in square voxels.
    pub(super) area: f64,
    /// The signed volume of the cone from the origin, which adds up to that of a closed surface.
    pub(super) volume: f64,
    /// The sum of its faces' areas, each counted as often as the file has the face this way up.
    pub(super) support: f64,
    pub(super) largest_face: u32,
    /// The area of that face, in square voxels.
    largest_area: f64,
}

pub(super) struct Patches {
    pub(super) list: Vec<Patch>,
    /// The patch of each face.
    pub(super) of_face: Vec<u32>,
}

impl Patches {
    /// Finds the patches, and winds the faces of each as the greater part of its area is wound.
    ///
    /// It also gives an equation for each edge at which patches end. Weights for the patches that
    /// satisfy all of those make a closed surface.
    pub(super) fn new(mesh: &mut WeldedMesh, half_edges: &[HalfEdge]) -> (Self, Vec<Vec<Term>>) {
        // Item `2 * face` is a face as it is, and the next is that face turned over. A set is one
        // way to wind a whole patch.
        let mut sets = DisjointSets::new(2 * mesh.faces.len());
        for uses in by_edge(half_edges) {
            if let [a, b] = uses {
                let disagree = u32::from(a.is_rising == b.is_rising);
                sets.join(2 * a.face, 2 * b.face + disagree);
                sets.join(2 * a.face + 1, 2 * b.face + 1 - disagree);
            }
        }

        let mut patches = Self { list: Vec::new(), of_face: Vec::with_capacity(mesh.faces.len()) };
        let mut signs = Vec::with_capacity(mesh.faces.len());
        for (face, nth) in mesh.faces.iter().zip(0..) {
            // A set is known by its lowest item, which is of the patch's first face.
            let root = sets.find(2 * nth);
            let number = patches.of_face.get(root as usize / 2).copied().unwrap_or_else(|| {
                patches.list.push(Patch { largest_face: nth, ..Patch::default() });
                patches.list.len() as u32 - 1
            });
            let sign: i8 = if root.is_multiple_of(2) { 1 } else { -1 };
            let corners = mesh.corners(face);
            let normal = normal(corners);
            let area = normal.length() / 2.0;
            let patch = &mut patches.list[number as usize];
            patch.area += area;
            patch.volume += f64::from(sign) * normal.dot(corners[0]) / 6.0;
            patch.support += f64::from(sign) * f64::from(face.net_copies) * area;
            if area > patch.largest_area {
                patch.largest_face = nth;
                patch.largest_area = area;
            }
            patches.of_face.push(number);
            signs.push(sign);
        }

        for ((face, sign), &number) in mesh.faces.iter_mut().zip(&mut signs).zip(&patches.of_face) {
            if patches.list[number as usize].support < 0.0 {
                *sign = -*sign;
            }
            if *sign < 0 {
                face.flip();
            }
        }
        for patch in patches.list.iter_mut().filter(|patch| patch.support < 0.0) {
            patch.support = -patch.support;
            patch.volume = -patch.volume;
        }
        let equations = patches.equations(half_edges, &signs);
        (patches, equations)
    }

    /// `signs` is -1 for each face that has been turned over since its half-edges were listed.
    fn equations(&self, half_edges: &[HalfEdge], signs: &[i8]) -> Vec<Vec<Term>> {
        let term = |edge: &HalfEdge| {
            (self.of_face[edge.face as usize], edge.sign() * i64::from(signs[edge.face as usize]))
        };
        let is_inner = |uses: &[HalfEdge]| matches!(uses, [a, b] if term(a).1 != term(b).1);
        let equation = |uses: &[HalfEdge]| {
            let mut terms = Vec::from_iter(uses.iter().map(term));
            terms.sort_unstable();
            let sums = terms
                .chunk_by(|a, b| a.0 == b.0)
                .map(|it| (it[0].0, it.iter().map(|it| it.1).sum()));
            Vec::from_iter(sums.filter(|&(_, sum)| sum != 0))
        };
        by_edge(half_edges).filter(|uses| !is_inner(uses)).map(equation).collect()
    }
}
