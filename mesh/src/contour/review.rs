//! The review of sharp vertices, whose triangles may fold or pass through others.
//!
//! Along a crease, two such vertices often pass each other, or find the same corner. One is then merged into
//! the other, which leaves the shape as it is, or else a neighbour is. Where that does not help, a vertex is settled in its cell.

use budwood_octree::Plane;
use glam::{DVec3, I64Vec3, Vec3Swizzles};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::facing::{MIN_RISE, is_flawed};
use super::placement::Standing;
use super::polygons::Polygons;
use super::rules::{FIRST_CROSSING_SLOT, Target, VertexKey, key};
use super::samples::Samples;
use crate::adjacency::starting_at;
use crate::intersections::{REMOVED, clashes};

/// Whatever can meet the triangles of a sharp vertex belongs to a voxel within this many of its cell.
pub(super) const REACH: i64 = 3;
/// The corners of a triangle lie in cells at most this far apart.
const MAX_SPAN: i64 = 2;
/// How far a merge may take a vertex off its planes: at first, and where that has not been enough.
const TOLERANCES: [f64; 2] = [0.01, 0.1];
/// The least step that every position can take exactly.
const PARTING: f64 = 1.0 / 4096.0;

/// Some vertices, with their cells.
pub(super) type Culprits = HashMap<VertexKey, I64Vec3>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Thoroughness {
    /// Clashes are looked for only if no triangle is flawed.
    FlawsFirst,
    Full,
}

pub(super) enum Verdict {
    /// These must stay in their cells. The surface is then to be reviewed again.
    Settle(Culprits),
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
    /// Whether each vertex is known to have no flawed triangle.
    is_sound: Vec<bool>,
    /// Those near the sharp vertices.
    samples: Samples,
}

/// Judges polygons that have their cells and planes.
pub(super) fn review(polygons: Polygons, thoroughness: Thoroughness) -> Verdict {
    let mut listed = polygons.sharp.clone();
    listed.sort_unstable_by_key(|it| it.number);
    listed.dedup_by_key(|it| it.number);
    let mut review = Review::new(polygons);
    // A fault is put down to that sharp corner of its triangle which lies farthest from its cell.
    listed.sort_by(|a, b| review.excursion(a.number).total_cmp(&review.excursion(b.number)));
    let (abutting, sharp): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|it| it.standing == Standing::Abutting);
    let sharp = Vec::from_iter(sharp.iter().map(|it| it.number));
    sharp.iter().for_each(|&vertex| review.blame_star(vertex));

    let mut culprits = review.mend(&sharp);
    let targets = review.targets();
    if culprits.is_empty() || thoroughness == Thoroughness::Full {
        culprits.extend(review.culprits_of_clashes(abutting.iter().map(|it| it.number).collect()));
    }
    if culprits.is_empty() {
        return Verdict::Merge(targets);
    }
    Verdict::Settle(
        culprits
            .into_iter()
            .map(|it| (review.key(it), review.polygons.cells[it as usize]))
            .collect(),
    )
}

impl Review {
    fn new(polygons: Polygons) -> Self {
        let triangles = &polygons.mesh.triangles;
        let mut is_sharp = vec![false; polygons.mesh.positions.len()];
        polygons.sharp.iter().for_each(|it| is_sharp[it.number as usize] = true);
        let mut is_near = is_sharp.clone();
        for corners in triangles.iter().filter(|it| it.iter().any(|&it| is_sharp[it as usize])) {
            corners.iter().for_each(|&vertex| is_near[vertex as usize] = true);
        }
        let mut stars = Vec::from_iter(is_near.iter().map(|_| SmallVec::new()));
        for (number, corners) in (0..).zip(triangles) {
            let near = corners.iter().filter(|&&it| is_near[it as usize]);
            near.for_each(|&vertex| stars[vertex as usize].push(number));
        }
        let culprits = vec![None; triangles.len()];
        let is_sound = vec![false; stars.len()];
        Self {
            culprits,
            is_sound,
            polygons,
            stars,
            merges: Vec::new(),
            samples: Samples::default(),
        }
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

    /// Merges what it can, and gives the culprits of the triangles that are still flawed or miss a sample.
    fn mend(&mut self, sharp: &[u32]) -> Vec<u32> {
        let on_heightmap = sharp.iter().filter(|&&it| self.is_on_heightmap(it));
        let near = on_heightmap.flat_map(|&it| self.neighbours(it));
        self.samples = Samples::of(near.flat_map(|it| self.planes_around(it)));
        for tolerance in TOLERANCES {
            for mend in [Self::try_merging, Self::try_merging_neighbour] {
                while sharp.iter().rev().filter(|&&it| mend(self, it, tolerance)).count() > 0 {}
            }
        }
        let mesh = &self.polygons.mesh;
        let is_faulty = |number: u32| {
            let corners = mesh.triangles[number as usize];
            corners != REMOVED
                && (self.is_flawed(number, |corner| self.position(corner))
                    || self.samples.are_missed_by(mesh.corners_of(corners)))
        };
        let culprits = (0..).zip(&self.culprits);
        culprits.filter_map(|(number, culprit)| culprit.filter(|_| is_faulty(number))).collect()
    }

    /// An abutting vertex has been settled once already, so it is blamed only where no other can be.
    fn culprits_of_clashes(&mut self, abutting: Vec<u32>) -> Vec<u32> {
        for &vertex in &abutting {
            for number in self.stars[vertex as usize].iter().map(|&it| it as usize) {
                self.culprits[number].get_or_insert(vertex);
            }
        }
        let abutting = HashSet::<_>::from_iter(abutting);
        self.part_abutting_sheets();
        let mesh = &self.polygons.mesh;
        let is_suspect = |&it: &u32| {
            self.culprits[it as usize].is_some() && mesh.triangles[it as usize] != REMOVED
        };
        let suspects = Vec::from_iter((0..self.culprits.len() as u32).filter(is_suspect));
        let culprit = |pair: [u32; 2]| {
            let both = pair.into_iter().filter_map(|it| self.culprits[it as usize]);
            both.min_by_key(|it| abutting.contains(it))
        };
        clashes(mesh, &suspects).into_iter().filter_map(culprit).collect()
    }

    /// Draws back the sheets that meet on a cell's upright axis, as columns do that touch along an edge. That is no clash.
    fn part_abutting_sheets(&mut self) {
        let Polygons { mesh, cells, slots, planes, .. } = &mut self.polygons;
        let is_on_axis = |&it: &usize| mesh.positions[it].xz() == (cells[it] + 1).as_dvec3().xz();
        let on_axis = || (0..cells.len()).filter(is_on_axis);
        let shared =
            HashSet::<_>::from_iter(on_axis().filter(|&it| slots[it] > 0).map(|it| cells[it]));
        let abutting = on_axis().filter(|&it| shared.contains(&cells[it]));
        let mut pulls = HashMap::<_, _>::from_iter(abutting.map(|it| (it as u32, DVec3::ZERO)));
        if pulls.is_empty() {
            return;
        }
        for (corners, plane) in mesh.triangles.iter().zip(planes) {
            for corner in corners {
                if let Some(pull) = pulls.get_mut(corner) {
                    *pull += (plane.point - mesh.positions[*corner as usize]).with_y(0.0);
                }
            }
        }
        for (vertex, pull) in pulls {
            mesh.positions[vertex as usize] += pull.normalize_or_zero().round() * PARTING;
        }
    }

    /// Merges a vertex into the neighbour that leaves the fewest flawed triangles, if any leaves fewer.
    fn try_merging(&mut self, vertex: u32, tolerance: f64) -> bool {
        if self.is_sound[vertex as usize] {
            return false;
        }
        let flaws = self.flaws(vertex, self.position(vertex), None);
        if flaws == 0 {
            self.is_sound[vertex as usize] = true;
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
        if self.is_sound[vertex as usize] {
            return false;
        }
        let star = self.stars[vertex as usize].iter();
        let flawed = star.filter(|&&it| self.is_flawed(it, |corner| self.position(corner)));
        let corners =
            Vec::from_iter(flawed.flat_map(|&it| self.polygons.mesh.triangles[it as usize]));
        corners.into_iter().any(|corner| {
            let star = self.stars[corner as usize].clone();
            let is_merged = !self.is_fixed(corner) && self.try_merging(corner, tolerance);
            for number in star.into_iter().filter(|_| is_merged) {
                self.culprits[number as usize].get_or_insert(vertex);
            }
            is_merged
        })
    }

    /// Whether a vertex is the corner of a block, whose faces must stay square, or the sample of a heightmap.
    fn is_fixed(&self, vertex: u32) -> bool {
        let point = self.position(vertex);
        let is_sample = || {
            let normal = self.planes_around(vertex).map(|it| it.normal).sum();
            self.is_on_heightmap(vertex) && !self.samples.is_left_over(Plane { point, normal })
        };
        point.fract() == DVec3::ZERO
            || self.polygons.slots[vertex as usize] == FIRST_CROSSING_SLOT + 1 && is_sample()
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
            corners.iter().for_each(|&it| self.is_sound[it as usize] = false);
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
