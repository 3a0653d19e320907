//! A connected group of vertices with its triangles, and whether it may become one vertex.

use budwood_octree::Region;
use glam::{DVec3, I64Vec3};
use smallvec::{SmallVec, smallvec};

use super::options::ClusterOptions;
use super::state::{ClusterQuadric, Clustering};
use crate::collapse::ROUNDING;
use crate::history::History;
use crate::intersections::REMOVED;
use crate::mesh::Mesh;
use crate::topology::is_one_chain;
use crate::triangle::area_normal;

/// The cells of one node.
pub(super) struct ClusterCell {
    /// Where a vertex may lie, from the mesh's origin.
    bounds: [DVec3; 2],
    /// Whether the level of detail merges its vertices.
    pub(super) is_merged: bool,
}

impl ClusterCell {
    pub(super) fn new(
        min: I64Vec3,
        level: u8,
        origin: I64Vec3,
        options: &ClusterOptions<'_>,
    ) -> Self {
        let max = min + (1 << level);
        let margin = if options.clamp { 0.0 } else { 1.0 };
        let [low, high] = [min, max].map(|corner| (corner - origin).as_dvec3() + 0.5);
        let is_merged = level <= (options.lod)(Region::clamped(min, max));
        Self { bounds: [low - margin, high + margin], is_merged }
    }
}

/// A cluster of vertices, and its star: the triangles that have a corner in it.
pub(super) struct Star {
    /// The cluster's vertices, sorted.
    pub(super) members: SmallVec<[u32; 8]>,
    /// The triangles with two or three of them as corners, which would go.
    pub(super) inner: SmallVec<[u32; 16]>,
    /// The triangles with one of them as a corner, which would stay: each one's number, and its
    /// corners starting at that one.
    pub(super) outer: SmallVec<[(u32, [u32; 3]); 12]>,
}

/// A star that is to become its first member.
pub(super) struct Collapse {
    pub(super) star: Star,
    pub(super) position: DVec3,
    pub(super) sum: ClusterQuadric,
}

/// A collapse that has been made, and may yet be taken back.
pub(super) struct Merge {
    members: SmallVec<[u32; 8]>,
    /// Where the first member lay.
    was: DVec3,
    /// The members' quadric, unless the merge has been taken back.
    sum: Option<ClusterQuadric>,
}

impl Collapse {
    pub(super) fn apply(self, mesh: &mut Mesh, history: &mut History) -> Merge {
        let Self { star, position, sum } = self;
        let numbers = star.inner.iter().chain(star.outer.iter().map(|(number, _)| number));
        history.record(numbers.map(|&number| (number, mesh.triangles[number as usize])));
        let apex = star.members[0];
        let was = std::mem::replace(&mut mesh.positions[apex as usize], position);
        star.inner.iter().for_each(|&number| mesh.triangles[number as usize] = REMOVED);
        for &(number, [_, from, to]) in &star.outer {
            mesh.triangles[number as usize] = [apex, from, to];
        }
        Merge { members: star.members, was, sum: Some(sum) }
    }
}

impl Merge {
    /// Puts the first member back. The history does that for the triangles.
    pub(super) fn take_back(&mut self, mesh: &mut Mesh) {
        mesh.positions[self.members[0] as usize] = self.was;
        self.sum = None;
    }

    pub(super) fn confirm(self, state: &mut Clustering<'_>) {
        if let Some(sum) = self.sum {
            self.members.iter().for_each(|vertex| _ = state.quadrics.remove(vertex));
            state.quadrics.insert(self.members[0], sum);
        }
    }
}

impl Star {
    /// Takes all of `candidates`, which are in order, that are joined to number `first`. Gives their
    /// star if there are several, and it is a disc.
    pub(super) fn grow(
        state: &Clustering<'_>,
        candidates: &[u32],
        first: usize,
        is_taken: &mut [bool],
    ) -> Option<Self> {
        if std::mem::replace(&mut is_taken[first], true) {
            return None;
        }
        let mut members: SmallVec<[u32; 8]> = smallvec![candidates[first]];
        let mut done = 0;
        while let Some(&vertex) = members.get(done) {
            for (_, [_, next, _]) in state.triangles(vertex) {
                if let Ok(place) = candidates.binary_search(&next)
                    && !std::mem::replace(&mut is_taken[place], true)
                {
                    members.push(next);
                }
            }
            done += 1;
        }
        members.sort_unstable();
        (members.len() > 1).then(|| Self::disc(state, members))?
    }

    /// The merge, unless it would turn a triangle over.
    pub(super) fn merge(
        self,
        state: &Clustering<'_>,
        node: &ClusterCell,
        options: &ClusterOptions<'_>,
    ) -> Option<Collapse> {
        let anchor = state.mesh.positions[self.members[0] as usize];
        let from_anchor = |&vertex: &u32| {
            state.quadric_of(vertex).moved(state.mesh.positions[vertex as usize] - anchor)
        };
        let sum =
            self.members.iter().map(from_anchor).fold(ClusterQuadric::default(), |a, b| a + b);
        let mean = if sum.area > 0.0 { sum.moment / sum.area } else { DVec3::ZERO };
        let best = if options.is_sharp { sum.quadric.minimum_near(mean).into() } else { mean };
        let position = (anchor + best).clamp(node.bounds[0], node.bounds[1]);

        let sum = sum.moved(anchor - position);
        (!self.would_fold(state, position)).then_some(Collapse { star: self, position, sum })
    }

    fn disc(state: &Clustering<'_>, members: SmallVec<[u32; 8]>) -> Option<Self> {
        let mut inner = SmallVec::new();
        let mut outer = SmallVec::<[(u32, [u32; 3]); 12]>::new();
        let mut edges = 0;
        for &vertex in &members {
            for (number, corners @ [_, next, last]) in state.triangles(vertex) {
                let is_member = |other: u32| members.binary_search(&other).is_ok();
                // Each edge and each triangle is counted at its lowest member.
                let is_earlier = |other: u32| other < vertex && is_member(other);
                edges += usize::from(!is_earlier(next));
                if !is_member(next) && !is_member(last) {
                    outer.push((number, corners));
                } else if !is_earlier(next) && !is_earlier(last) {
                    inner.push(number);
                }
            }
        }
        let mut rim: SmallVec<[_; 12]> =
            outer.iter().map(|&(_, [_, from, to])| [from, to]).collect();
        let is_disc = members.len() + inner.len() + outer.len() == edges + 1
            && rim.len() >= 3
            && is_one_chain(&mut rim, None)
            && rim.windows(2).all(|pair| pair[0][0] != pair[1][0]);
        is_disc.then_some(Self { members, inner, outer })
    }

    /// Whether a triangle would face against both the way that it did and the star as a whole.
    fn would_fold(&self, state: &Clustering<'_>, apex: DVec3) -> bool {
        let old = || self.outer.iter().map(|&(_, corners)| state.mesh.corners_of(corners));
        let whole =
            old().map(|[_, b, c]| area_normal([apex, b, c])).sum::<DVec3>().normalize_or_zero();
        old().any(|[a, b, c]| {
            let new = area_normal([apex, b, c]);
            let noise = 4.0 * ROUNDING * b.distance(c);
            let was = area_normal([a, b, c]);
            new.dot(whole) < -noise && (was.length() < noise || new.dot(was.normalize()) < noise)
        })
    }
}
