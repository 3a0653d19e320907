//! The review of sharp vertices, whose triangles may fold or pass through others.
//!
//! Along a crease, two such vertices often pass each other, or find the same corner. One is then merged into
//! the other, which leaves the shape as it is. Where that does not help, a vertex is settled in its cell.

use budwood_octree::Plane;
use glam::DVec3;
use smallvec::SmallVec;

use super::facing::{MIN_RISE, is_flawed};
use super::polygons::Polygons;
use super::rules::{Fate, VertexKey, key};
use crate::adjacency::starting_at;
use crate::intersections::{REMOVED, clashes};

/// Whatever can meet the triangles of a sharp vertex belongs to a voxel within this many of its cell.
pub(super) const REACH: i64 = 3;
/// The corners of a triangle lie in cells at most this far apart.
const MAX_SPAN: i64 = 2;
/// How far a merge may take a vertex off its planes: at first, and where that has not been enough.
const TOLERANCES: [f64; 2] = [0.01, 0.1];

pub(super) enum Verdict {
    /// These must stay in their cells. The surface is then to be reviewed again.
    Settle(Vec<VertexKey>),
    /// With these fates the surface has no fault.
    Merge(Vec<(VertexKey, Fate)>),
}

struct Review {
    polygons: Polygons,
    /// The triangles around each vertex.
    stars: Vec<SmallVec<[u32; 8]>>,
    /// Each vertex that has been merged and what into, in order.
    merges: Vec<[u32; 2]>,
}

/// Judges polygons that have their cells and planes.
pub(super) fn review(polygons: Polygons) -> Verdict {
    let mut sharp = Vec::from_iter(polygons.sharp.iter().map(|&(vertex, _)| vertex));
    sharp.sort_unstable();
    sharp.dedup();
    let mut review = Review::new(polygons);
    // A fault is put down to that sharp corner of its triangle which lies farthest from its cell.
    sharp.sort_by(|&a, &b| review.excursion(a).total_cmp(&review.excursion(b)));
    let mut culprits = vec![None; review.polygons.mesh.triangles.len()];
    for &vertex in &sharp {
        review.stars[vertex as usize].iter().for_each(|&it| culprits[it as usize] = Some(vertex));
    }

    for tolerance in TOLERANCES {
        while sharp.iter().rev().filter(|&&vertex| review.try_merging(vertex, tolerance)).count()
            > 0
        {}
    }
    let mesh = &review.polygons.mesh;
    let is_suspect =
        |&it: &u32| culprits[it as usize].is_some() && mesh.triangles[it as usize] != REMOVED;
    let suspects = Vec::from_iter((0..culprits.len() as u32).filter(is_suspect));
    let flawed = suspects.iter().filter(|&&it| review.is_flawed(it, mesh.triangles[it as usize]));
    let mut faulty = Vec::from_iter(flawed.copied());
    if faulty.is_empty() {
        faulty.extend(clashes(mesh, &suspects).into_iter().map(|[suspect, _]| suspect));
    }
    if faulty.is_empty() {
        return Verdict::Merge(review.fates());
    }
    Verdict::Settle(
        faulty.iter().filter_map(|&it| culprits[it as usize]).map(|it| review.key(it)).collect(),
    )
}

impl Review {
    fn new(polygons: Polygons) -> Self {
        let mut stars = vec![SmallVec::new(); polygons.mesh.positions.len()];
        for (number, corners) in (0..).zip(&polygons.mesh.triangles) {
            corners.iter().for_each(|&vertex| stars[vertex as usize].push(number));
        }
        Self { polygons, stars, merges: Vec::new() }
    }

    /// Merges a vertex into the neighbour that leaves the fewest flawed triangles, if any leaves fewer.
    fn try_merging(&mut self, vertex: u32, tolerance: f64) -> bool {
        let flaws = self.flaws(vertex, vertex);
        if flaws == 0 {
            return false;
        }
        let planes =
            || self.stars[vertex as usize].iter().map(|&it| &self.polygons.planes[it as usize]);
        // The samples of a heightmap count for more than its creases.
        let tolerance = if planes().all(|it| it.normal.y > MIN_RISE.into()) {
            TOLERANCES[0]
        } else {
            tolerance
        };
        let fits = |&target: &u32| {
            let off = |plane: &Plane, it: u32| plane.distance(self.position(it)).abs();
            planes().all(|plane| off(plane, target) <= off(plane, vertex) + tolerance)
        };
        let targets = self.neighbours(vertex).filter(fits).filter(|&it| self.can_merge(vertex, it));
        let best = targets.map(|target| (self.flaws(vertex, target), target)).min();
        best.filter(|&(left, _)| left < flaws)
            .map(|(_, target)| self.merge(vertex, target))
            .is_some()
    }

    /// How many of a vertex's triangles would be flawed if it were `target`.
    fn flaws(&self, vertex: u32, target: u32) -> usize {
        let is_flawed = |&&number: &&u32| {
            let [_, b, c] = starting_at(self.polygons.mesh.triangles[number as usize], vertex);
            b != target && c != target && self.is_flawed(number, [target, b, c])
        };
        self.stars[vertex as usize].iter().filter(is_flawed).count()
    }

    fn is_flawed(&self, number: u32, mut corners: [u32; 3]) -> bool {
        // The answer must not depend on which corner comes first.
        corners = starting_at(corners, corners[0].min(corners[1]).min(corners[2]));
        let [a, b, c] = self.polygons.mesh.corners_of(corners);
        is_flawed(
            (b - a).as_vec3(),
            (c - a).as_vec3(),
            self.polygons.planes[number as usize].normal.as_vec3(),
        )
    }

    /// Whether a merge would keep the mesh manifold (Dey and others, 1999), and its triangles small.
    fn can_merge(&self, vertex: u32, target: u32) -> bool {
        let cell = |it: u32| self.polygons.cells[it as usize];
        let is_near = |it: u32| (cell(it) - cell(target)).abs().max_element() <= MAX_SPAN;
        let common =
            self.neighbours(vertex).filter(|&it| self.neighbours(target).any(|other| other == it));
        self.is_surrounded(vertex)
            && self.is_surrounded(target)
            && common.count() == 2
            && self.stars[vertex as usize].len() + self.stars[target as usize].len() > 6
            && self.neighbours(vertex).all(is_near)
    }

    fn merge(&mut self, vertex: u32, target: u32) {
        for number in std::mem::take(&mut self.stars[vertex as usize]) {
            let corners = &mut self.polygons.mesh.triangles[number as usize];
            if corners.contains(&target) {
                for corner in std::mem::replace(corners, REMOVED) {
                    self.stars[corner as usize].retain(|&mut it| it != number);
                }
            } else {
                *corners = corners.map(|it| if it == vertex { target } else { it });
                self.stars[target as usize].push(number);
            }
        }
        self.merges.push([vertex, target]);
    }

    fn fates(&self) -> Vec<(VertexKey, Fate)> {
        let mut ends = Vec::from_iter(0..self.stars.len());
        for &[vertex, target] in self.merges.iter().rev() {
            ends[vertex as usize] = ends[target as usize];
        }
        let Polygons { mesh, cells, slots, .. } = &self.polygons;
        let fate = |&vertex: &u32| {
            let end = ends[vertex as usize];
            (
                self.key(vertex),
                Fate::Merged { cell: cells[end], slot: slots[end], position: mesh.positions[end] },
            )
        };
        self.merges.as_flattened().iter().map(fate).collect()
    }

    fn corners_around(&self, vertex: u32) -> impl Iterator<Item = [u32; 3]> {
        let triangles = &self.polygons.mesh.triangles;
        self.stars[vertex as usize]
            .iter()
            .map(move |&it| starting_at(triangles[it as usize], vertex))
    }

    fn neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        self.corners_around(vertex).map(|[_, next, _]| next)
    }

    fn is_surrounded(&self, vertex: u32) -> bool {
        self.corners_around(vertex).all(|[_, _, last]| self.neighbours(vertex).any(|it| it == last))
    }

    fn position(&self, vertex: u32) -> DVec3 {
        self.polygons.mesh.positions[vertex as usize]
    }

    /// How far a vertex lies from the middle of its cell.
    fn excursion(&self, vertex: u32) -> f64 {
        (self.position(vertex) - (self.polygons.cells[vertex as usize] + 1).as_dvec3())
            .abs()
            .max_element()
    }

    fn key(&self, vertex: u32) -> VertexKey {
        key(self.polygons.cells[vertex as usize], self.polygons.slots[vertex as usize])
    }
}
