//! Finding triangles that pass through each other, touch, or are folded onto each other.
//!
//! The signs come from Shewchuk's predicates ("Adaptive Precision Floating-Point Arithmetic", 1997), and are exact.

use std::ops::ControlFlow;

use glam::DVec3;
use rayon::prelude::*;
use robust::{Coord, Coord3D, orient2d, orient3d};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::adjacency::starting_at;
use crate::mesh::Mesh;
use crate::triangle::area_normal;

/// Stands in for a triangle that has gone.
pub(crate) const REMOVED: [u32; 3] = [u32::MAX; 3];
/// The cosine of 160 degrees. Neighbours whose normals are farther apart are folded onto each other.
pub(crate) const FOLD_COSINE: f64 = -0.94;

type Triangle = [DVec3; 3];

/// The pairs of triangles that clash, of which the first is among `suspects`. Those must be in order.
pub(crate) fn clashes(mesh: &Mesh, suspects: &[u32]) -> Vec<[u32; 2]> {
    let bounds =
        |corners: [u32; 3]| AABB::from_points(&mesh.corners_of(corners).map(|it| it.to_array()));
    let entry = |&number: &u32| {
        GeomWithData::new(Rectangle::from_aabb(bounds(mesh.triangles[number as usize])), number)
    };
    let tree = RTree::bulk_load(suspects.iter().map(entry).collect());
    let triangles =
        mesh.triangles.par_iter().enumerate().filter(|(_, corners)| corners[0] != REMOVED[0]);
    let pairs = triangles.fold(Vec::new, |mut pairs, (number, &corners)| {
        let number = number as u32;
        // Two suspects would find each other.
        let first = if suspects.binary_search(&number).is_ok() { number + 1 } else { 0 };
        let _ = tree.locate_in_envelope_intersecting_int(
            bounds(corners),
            |&GeomWithData { data, .. }| {
                if data >= first && clash(mesh, corners, mesh.triangles[data as usize]) {
                    pairs.push([data, number]);
                }
                ControlFlow::<()>::Continue(())
            },
        );
        pairs
    });
    if suspects.is_empty() { Vec::new() } else { pairs.flatten_iter().collect() }
}

/// Whether two triangles have more in common than the corners that they share.
pub(crate) fn clash(mesh: &Mesh, one: [u32; 3], other: [u32; 3]) -> bool {
    let mut shared = one.into_iter().filter(|it| other.contains(it));
    match (shared.next(), shared.next()) {
        (None, _) => {
            let [one, other] = [one, other].map(|it| mesh.corners_of(it));
            let enters = |from: Triangle, into: Triangle, heights: [f64; 3]| {
                (0..3).any(|it| {
                    pierces(
                        [from[it], from[(it + 1) % 3]],
                        [heights[it], heights[(it + 1) % 3]],
                        into,
                    )
                })
            };
            let heights = one.map(|it| height(other, it));
            !is_one_sided(&heights)
                && (enters(one, other, heights)
                    || enters(other, one, other.map(|it| height(one, it))))
        }
        // What they have in common starts at that corner, and so ends on the far side of one.
        (Some(corner), None) => {
            let [one, other] = [one, other].map(|it| mesh.corners_of(starting_at(it, corner)));
            let heights = |[_, b, c]: Triangle, over: Triangle| [height(over, b), height(over, c)];
            let first = heights(one, other);
            !is_one_sided(&first)
                && (pierces([one[1], one[2]], first, other)
                    || pierces([other[1], other[2]], heights(other, one), one))
        }
        _ => {
            let [one, other] = [one, other].map(|it| area_normal(mesh.corners_of(it)));
            let agreement = one.dot(other);
            agreement < 0.0 && agreement < FOLD_COSINE * one.length() * other.length()
        }
    }
}

/// Whether a segment has any point in a triangle, given the heights of its ends over that.
fn pierces([from, to]: [DVec3; 2], heights: [f64; 2], triangle: Triangle) -> bool {
    if heights == [0.0; 2] {
        return overlaps_in_plane([from, to], triangle);
    } else if is_one_sided(&heights) {
        return false;
    }
    let turns = [0, 1, 2].map(|it| height([from, to, triangle[it]], triangle[(it + 1) % 3]));
    turns.iter().all(|&it| it >= 0.0) || turns.iter().all(|&it| it <= 0.0)
}

/// The same in one plane, where the two are apart only if the line of some side parts them.
fn overlaps_in_plane(ends: [DVec3; 2], triangle: Triangle) -> bool {
    let axis = area_normal(triangle).abs().max_position();
    let flat = |it: DVec3| Coord { x: it[(axis + 1) % 3], y: it[(axis + 2) % 3] };
    let turn = |a, b, c| orient2d(flat(a), flat(b), flat(c));
    let winding = turn(triangle[0], triangle[1], triangle[2]).signum();
    let is_beyond = |side: usize| {
        ends.iter().all(|&end| winding * turn(triangle[side], triangle[(side + 1) % 3], end) < 0.0)
    };
    !((0..3).any(is_beyond) || is_one_sided(&triangle.map(|corner| turn(ends[0], ends[1], corner))))
}

fn is_one_sided(heights: &[f64]) -> bool {
    heights.iter().all(|&it| it > 0.0) || heights.iter().all(|&it| it < 0.0)
}

/// A number whose sign tells on which side of a triangle's plane a point lies.
#[inline]
fn height([a, b, c]: Triangle, point: DVec3) -> f64 {
    let coord = |DVec3 { x, y, z }| Coord3D { x, y, z };
    orient3d(coord(a), coord(b), coord(c), coord(point))
}
