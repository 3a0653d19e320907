//! The review of sharp vertices, whose triangles may fold or pass through others.
//!
//! Along a crease, two such vertices often pass each other, or find the same corner. One is then merged into
//! the other, which leaves the shape as it is, or else a neighbour is. Where that does not help, a vertex is settled in its cell.

use budwood_octree::Plane;
use glam::DVec3;
use smallvec::SmallVec;

use super::facing::{MIN_RISE, is_flawed};
use super::polygons::Polygons;
use super::rules::{Target, VertexKey, key};
use super::samples::Samples;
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
    /// With these merges the surface has no fault.
    Merge(Vec<(VertexKey, Target)>),
}

struct Review {
    polygons: Polygons,
    /// The triangles around each sharp vertex, and around each of its neighbours.
    stars: Vec<SmallVec<[u32; 8]>>,
    /// Each vertex that has been merged and what into, in order.
    merges: Vec<[u32; 2]>,
    /// For each triangle that is under review, the sharp vertex to settle if it has a fault.
    culprits: Vec<Option<u32>>,
}

/// Judges polygons that have their cells and planes.
pub(super) fn review(polygons: Polygons) -> Verdict {
    let mut sharp = Vec::from_iter(polygons.sharp.iter().map(|&(vertex, _)| vertex));
    sharp.sort_unstable();
    sharp.dedup();
    let mut review = Review::new(polygons, &sharp);
    // A fault is put down to that sharp corner of its triangle which lies farthest from its cell.
    sharp.sort_by(|&a, &b| review.excursion(a).total_cmp(&review.excursion(b)));
    sharp.iter().for_each(|&vertex| review.blame_star(vertex));
    let on_heightmap = sharp.iter().filter(|&&it| review.is_on_heightmap(it));
    let near = on_heightmap.flat_map(|&it| review.neighbours(it));
    let samples = Samples::of(near.flat_map(|it| review.planes_around(it)));

    for tolerance in TOLERANCES {
        for mend in [Review::try_merging, Review::try_merging_neighbour] {
            while sharp.iter().rev().filter(|&&it| mend(&mut review, it, tolerance)).count() > 0 {}
        }
    }
    let Review { polygons: Polygons { mesh, .. }, culprits, .. } = &review;
    let is_suspect =
        |&it: &u32| culprits[it as usize].is_some() && mesh.triangles[it as usize] != REMOVED;
    let suspects = Vec::from_iter((0..culprits.len() as u32).filter(is_suspect));
    let flawed = suspects.iter().filter(|&&it| {
        review.is_flawed(it, |corner| review.position(corner))
            || samples.are_missed_by(mesh.corners_of(mesh.triangles[it as usize]))
    });
    let mut faulty = Vec::from_iter(flawed.copied());
    if faulty.is_empty() {
        faulty.extend(clashes(mesh, &suspects).into_iter().map(|[suspect, _]| suspect));
    }
    if faulty.is_empty() {
        return Verdict::Merge(review.targets());
    }
    Verdict::Settle(
        faulty.iter().filter_map(|&it| culprits[it as usize]).map(|it| review.key(it)).collect(),
    )
}

impl Review {
    fn new(polygons: Polygons, sharp: &[u32]) -> Self {
        let triangles = &polygons.mesh.triangles;
        let mut is_sharp = vec![false; polygons.mesh.positions.len()];
        sharp.iter().for_each(|&vertex| is_sharp[vertex as usize] = true);
        let mut is_near = is_sharp.clone();
        for corners in triangles.iter().filter(|it| it.iter().any(|&it| is_sharp[it as usize])) {
            corners.iter().for_each(|&vertex| is_near[vertex as usize] = true);
        }
        let mut stars = Vec::from_iter(is_near.iter().map(|_| SmallVec::new()));
        for (number, corners) in (0..).zip(triangles) {
            let near = corners.iter().filter(|&&it| is_near[it as usize]);
            near.for_each(|&vertex| stars[vertex as usize].push(number));
        }
        Self { culprits: vec![None; triangles.len()], polygons, stars, merges: Vec::new() }
    }

    /// Makes a vertex answer for its triangles, and for the other half of each face that is split beside it.
    fn blame_star(&mut self, vertex: u32) {
        let planes = &self.polygons.planes;
        for number in self.stars[vertex as usize].iter().map(|&it| it as usize) {
            self.culprits[number] = Some(vertex);
            let beside = [number.wrapping_sub(1), number + 1].into_iter();
            for half in beside.filter(|&it| planes.get(it) == Some(&planes[number])) {
                self.culprits[half].get_or_insert(vertex);
            }
        }
    }

    /// Merges a vertex into the neighbour that leaves the fewest flawed triangles, if any leaves fewer.
    fn try_merging(&mut self, vertex: u32, tolerance: f64) -> bool {
        let flaws = self.flaws(vertex, self.position(vertex), None);
        if flaws == 0 {
            return false;
        }
        let fits = |&it: &u32| {
            self.fits(vertex, self.position(it), tolerance) && self.can_merge(vertex, it)
        };
        let left = |target| (self.flaws(vertex, self.position(target), Some(target)), target);
        let best = self.neighbours(vertex).filter(fits).map(left).min();
        best.filter(|&(left, _)| left < flaws)
            .map(|(_, target)| self.merge(vertex, target))
            .is_some()
    }

    /// The same for another corner of one of its flawed triangles. Often two of those all but coincide.
    fn try_merging_neighbour(&mut self, vertex: u32, tolerance: f64) -> bool {
        let star = self.stars[vertex as usize].iter();
        let flawed = star.filter(|&&it| self.is_flawed(it, |corner| self.position(corner)));
        let corners =
            Vec::from_iter(flawed.flat_map(|&it| self.polygons.mesh.triangles[it as usize]));
        corners.into_iter().any(|corner| {
            let star = self.stars[corner as usize].clone();
            // The faces of blocks must stay square.
            let is_merged =
                self.position(corner).fract() != DVec3::ZERO && self.try_merging(corner, tolerance);
            for number in star.into_iter().filter(|_| is_merged) {
                self.culprits[number as usize].get_or_insert(vertex);
            }
            is_merged
        })
    }

    /// Whether a place is about as near to the planes of a vertex as that is. It may not leave a wall of blocks at all.
    fn fits(&self, vertex: u32, place: DVec3, tolerance: f64) -> bool {
        // The samples of a heightmap count for more than its creases.
        let tolerance = if self.is_on_heightmap(vertex) { TOLERANCES[0] } else { tolerance };
        self.planes_around(vertex).all(|plane| {
            let allowed = if is_wall(plane) { 0.0 } else { tolerance };
            plane.distance(place).abs() <= plane.distance(self.position(vertex)).abs() + allowed
        })
    }

    /// How many of a vertex's triangles would be flawed if it lay at `place`. Those that it shares with `target` would be gone.
    fn flaws(&self, vertex: u32, place: DVec3, target: Option<u32>) -> usize {
        let is_flawed = |&&number: &&u32| {
            target.is_none_or(|it| !self.polygons.mesh.triangles[number as usize].contains(&it))
                && self.is_flawed(number, |it| if it == vertex { place } else { self.position(it) })
        };
        self.stars[vertex as usize].iter().filter(is_flawed).count()
    }

    fn is_flawed(&self, number: u32, position: impl Fn(u32) -> DVec3) -> bool {
        let [a, b, c] = self.polygons.mesh.triangles[number as usize].map(position);
        let normal = self.polygons.planes[number as usize].normal.as_vec3a();
        is_flawed((b - a).as_vec3a(), (c - a).as_vec3a(), normal)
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

    fn targets(&self) -> Vec<(VertexKey, Target)> {
        let mut ends = Vec::from_iter(0..self.stars.len());
        for &[vertex, target] in self.merges.iter().rev() {
            ends[vertex as usize] = ends[target as usize];
        }
        let Polygons { mesh, cells, slots, .. } = &self.polygons;
        let target = |&vertex: &u32| {
            let end = ends[vertex as usize];
            (
                self.key(vertex),
                Target { cell: cells[end], slot: slots[end], position: mesh.positions[end] },
            )
        };
        self.merges.as_flattened().iter().map(target).collect()
    }

    fn planes_around(&self, vertex: u32) -> impl Iterator<Item = &Plane> {
        self.stars[vertex as usize].iter().map(|&it| &self.polygons.planes[it as usize])
    }

    fn is_on_heightmap(&self, vertex: u32) -> bool {
        self.planes_around(vertex).all(|it| it.normal.y > MIN_RISE.into() || is_wall(it))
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

/// Whether a plane is that of an upright face of a block.
fn is_wall(plane: &Plane) -> bool {
    plane.normal.y == 0.0
        && plane.normal.x * plane.normal.z == 0.0
        && plane.normal.dot(plane.point).fract() == 0.0
}
