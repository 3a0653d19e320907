//! Making faces that meet share their edges: seams are welded, T-junctions are split, and copies of a
//! face become one, unless they belong to different parts.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::IVec3;
use rayon::prelude::*;

use super::materials::Materials;
use super::parts;
use super::union_find::DisjointSets;
use crate::voxelize::bvh::TriangleBvh;
use crate::voxelize::triangle::normal;
use crate::voxelize::welded::{Face, HalfEdge, WELD_DISTANCE, WeldedMesh, by_edge};

/// A vertex is no further from an edge that it splits than this share of the edge's length.
const MAX_BEND: f64 = 0.01;
/// Edges that overlap along one line could each be split by all the others. A mesh with more splits
/// an edge than this, on average, is left as it is.
const MAX_SPLITS_PER_EDGE: usize = 64;

/// Stitches a mesh, and gives its half-edges.
pub(super) fn stitch(mesh: &mut WeldedMesh, materials: &Materials) -> Vec<HalfEdge> {
    let mut half_edges = mesh.half_edges(mesh.all_faces());
    if by_edge(&half_edges).all(|uses| uses.len() == 2) {
        return half_edges;
    }
    // Copies of different materials wait until the parts are known. Only the first of them has
    // half-edges, so that a rim is still an edge with one use.
    let refresh = |mesh: &mut WeldedMesh| {
        let firsts = merge_copies(mesh, materials, |face| materials.key(face));
        mesh.half_edges(firsts.into_iter())
    };
    let may_have_copies = by_edge(&half_edges).any(|uses| uses.len() > 2);
    if may_have_copies {
        half_edges = refresh(mesh);
    }
    if join_seams(mesh, &half_edges) {
        half_edges = refresh(mesh);
    }
    if split_junctions(mesh, &half_edges) {
        half_edges = refresh(mesh);
    }
    let key = |edge: &HalfEdge| materials.key(&mesh.faces[edge.face as usize]);
    let has_contact = half_edges.len() < 3 * mesh.faces.len()
        || by_edge(&half_edges)
            .any(|uses| uses.len() > 2 && uses.iter().any(|edge| key(edge) != key(&uses[0])));
    if has_contact {
        parts::separate(mesh, materials);
        merge_copies(mesh, materials, |_| ());
        half_edges = mesh.half_edges(mesh.all_faces());
    }
    half_edges
}

/// Merges the faces that have the same three vertices and the same label. Gives the numbers of those
/// that are then the first with their vertices.
fn merge_copies<Label: Ord>(
    mesh: &mut WeldedMesh,
    materials: &Materials,
    label: impl Fn(&Face) -> Label,
) -> Vec<u32> {
    let key = |(face, nth): (&Face, u32)| {
        let mut vertices = face.vertices;
        vertices.sort_unstable();
        (vertices, nth)
    };
    let mut keys = Vec::from_iter(mesh.faces.iter().zip(0..).map(key));
    keys.par_sort_unstable();
    // Of the three sides, two rise in one winding and two fall in the other.
    let is_rising = |&Face { vertices: [a, b, c], .. }: &Face| (a < b) ^ (b < c) ^ (c < a);
    let mut is_copy = vec![false; keys.len()];
    let mut is_first = vec![true; keys.len()];
    for equal in keys.chunk_by_mut(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1) {
        // With their corners in the same order, the copies that stay are split alike.
        let first = mesh.faces[equal[0].1 as usize];
        for &(_, nth) in &equal[1..] {
            let copy = &mut mesh.faces[nth as usize];
            if is_rising(copy) != is_rising(&first) {
                copy.flip();
            }
            copy.vertices = first.vertices;
            is_first[nth as usize] = false;
        }

        equal.sort_by_key(|&(_, nth)| label(&mesh.faces[nth as usize]));
        let mut kept = equal[0].1 as usize;
        for &(_, nth) in &equal[1..] {
            let copy = mesh.faces[nth as usize];
            let face = &mut mesh.faces[kept];
            if label(&copy) != label(face) {
                kept = nth as usize;
                continue;
            }
            face.copies = face.copies.saturating_add(copy.copies);
            face.net_copies += copy.net_copies;
            // A hole in one copy shows the other.
            if materials.cut_share(&copy) < materials.cut_share(face) {
                face.triangle = copy.triangle;
            }
            is_copy[nth as usize] = true;
        }
    }
    let remaining = (0..keys.len()).filter(|&nth| !is_copy[nth]);
    let firsts = remaining.zip(0..).filter(|&(old, _)| is_first[old]).map(|(_, new)| new).collect();
    let mut is_copy = is_copy.into_iter();
    mesh.faces.retain(|_| is_copy.next() == Some(false));
    firsts
}

/// Welds the vertices of irregular edges that lie in the same cell of a fine grid, or in neighbouring
/// ones. Tells whether there were any.
fn join_seams(mesh: &mut WeldedMesh, half_edges: &[HalfEdge]) -> bool {
    let irregular = by_edge(half_edges).filter(|uses| uses.len() != 2);
    let mut vertices = Vec::from_iter(irregular.flat_map(|uses| uses[0].ends));
    vertices.par_sort_unstable();
    vertices.dedup();

    let mut sets = DisjointSets::new(mesh.points.len());
    let mut cells = HashMap::new();
    let mut has_joined = false;
    for vertex in vertices {
        let cell = mesh.points[vertex as usize].div_euclid(IVec3::splat(WELD_DISTANCE));
        let around = (0..27).map(|nth| cell + IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1);
        for &other in around.filter_map(|cell| cells.get(&cell)) {
            sets.join(vertex, other);
            has_joined = true;
        }
        cells.insert(cell, vertex);
    }
    mesh.renumber(|vertex| sets.find(vertex));
    has_joined
}

/// Splits edges at the vertices that lie on them. Tells whether there were any.
///
/// Only the corners of faces with an irregular edge take part, but with all edges between them. An
/// edge may seem regular by pairing off with a copy of its neighbour, or with another shell.
fn split_junctions(mesh: &mut WeldedMesh, half_edges: &[HalfEdge]) -> bool {
    let has_branches = by_edge(half_edges).any(|uses| uses.len() > 2);
    let mut takes_part = vec![false; mesh.points.len()];
    for uses in by_edge(half_edges) {
        if uses.len() != 2 || has_branches && is_fold(mesh, uses) {
            let corners = uses.iter().flat_map(|edge| mesh.faces[edge.face as usize].vertices);
            corners.for_each(|vertex| takes_part[vertex as usize] = true);
        }
    }
    let edges = by_edge(half_edges).map(|uses| (uses[0].ends, uses.len() == 1));
    let edges =
        Vec::from_iter(edges.filter(|(ends, _)| ends.iter().all(|&end| takes_part[end as usize])));
    let vertices =
        Vec::from_iter((0..takes_part.len() as u32).filter(|&it| takes_part[it as usize]));
    let bvh = TriangleBvh::new(vertices.len(), |nth| [mesh.position(vertices[nth as usize]); 3]);

    let budget = MAX_SPLITS_PER_EDGE * edges.len();
    let spent = AtomicUsize::new(0);
    let on_edge = |&(ends, is_rim): &([u32; 2], bool)| {
        let [from, to] = ends.map(|end| mesh.position(end));
        let length = from.distance(to);
        // Only a rim has a gap to close, which excuses moving it by more than a binary file's rounding.
        let reach =
            mesh.epsilon().max(if is_rim { mesh.tolerance().min(MAX_BEND * length) } else { 0.0 });
        let near = bvh.search(|node| {
            node.corners.grown(2.0 * reach).intersects_segment(from, to)
                && spent.load(Relaxed) <= budget
        });
        let mut found = Vec::from_iter(near.filter_map(|nth| {
            let vertex = vertices[nth as usize];
            let offset = mesh.position(vertex) - from;
            let share = offset.dot(to - from) / (length * length);
            let is_on = share > 0.0 && share < 1.0 && offset.distance((to - from) * share) <= reach;
            (is_on && !ends.contains(&vertex)).then_some((share.to_bits(), vertex))
        }));
        spent.fetch_add(found.len(), Relaxed);
        found.sort_unstable();
        (!found.is_empty())
            .then(|| (ends, Vec::from_iter(found.into_iter().map(|(_, vertex)| vertex))))
    };
    let splits: HashMap<[u32; 2], Vec<u32>> = edges.par_iter().filter_map(on_edge).collect();
    if splits.is_empty() || spent.into_inner() > budget {
        return false;
    }

    let between = |from: u32, to: u32| {
        let mut vertices = splits.get(&[from.min(to), from.max(to)]).cloned().unwrap_or_default();
        if from > to {
            vertices.reverse();
        }
        vertices
    };
    for face in std::mem::take(&mut mesh.faces) {
        let [a, b, c] = face.vertices;
        cut(face, [&between(a, b), &between(b, c), &between(c, a)], &mut mesh.faces);
    }
    mesh.renumber(|vertex| vertex);
    true
}

/// Whether an edge's two faces lie on top of each other, as the two sides of one face do.
fn is_fold(mesh: &WeldedMesh, uses: &[HalfEdge]) -> bool {
    let [first, second] = [uses[0], uses[1]].map(|edge| {
        let normal = normal(mesh.corners(&mesh.faces[edge.face as usize]));
        normal.normalize_or_zero() * edge.sign() as f64
    });
    first.dot(second) > 0.999
}

/// Cuts a face into triangles that have corners at the vertices on its three sides.
fn cut(face: Face, mut sides: [&[u32]; 3], pieces: &mut Vec<Face>) {
    let Some(side) = sides.iter().position(|side| !side.is_empty()) else {
        return pieces.push(face);
    };
    let mut vertices = face.vertices;
    vertices.rotate_left(side);
    sides.rotate_left(side);
    let [a, b, c] = vertices;
    let (before, rest) = sides[0].split_at(sides[0].len() / 2);
    cut(Face { vertices: [a, rest[0], c], ..face }, [before, &[], sides[2]], pieces);
    cut(Face { vertices: [rest[0], b, c], ..face }, [&rest[1..], sides[1], &[]], pieces);
}
