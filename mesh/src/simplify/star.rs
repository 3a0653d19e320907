//! A connected group of vertices with its triangles, and whether it may become one vertex.

use budwood_octree::Region;
use glam::{DVec3, I64Vec3};
use smallvec::{SmallVec, smallvec};

use super::options::SimplifyOptions;
use super::state::{ClusterQuadric, REMOVED, Simplifier};
use crate::topology::is_one_chain;
use crate::triangle::{area_normal, squared_distance};

/// Vertices are rounded to 1/4096, so even a flat surface is rough by this much.
const ROUNDING: f64 = 1.0 / 2048.0;

/// The cells of one node.
pub(super) struct ClusterCell {
    /// Where a vertex may lie, from the mesh's origin.
    bounds: [DVec3; 2],
    /// Whether the level of detail merges its vertices, whatever the error.
    pub(super) is_forced: bool,
}

impl ClusterCell {
    pub(super) fn new(
        min: I64Vec3,
        level: u8,
        origin: I64Vec3,
        options: &SimplifyOptions<'_>,
    ) -> Self {
        let max = min + (1 << level);
        let margin = if options.clamp { 0.0 } else { 1.0 };
        let [low, high] = [min, max].map(|corner| (corner - origin).as_dvec3() + 0.5);
        let is_forced = level <= (options.lod)(Region::clamped(min, max));
        Self { bounds: [low - margin, high + margin], is_forced }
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
    /// Each witness of the star's triangles, with the triangle that it goes to.
    pub(super) assignments: Vec<(u32, u32)>,
}

impl Collapse {
    pub(super) fn apply(self, state: &mut Simplifier<'_>) {
        let Self { star, position, sum, assignments } = self;
        let apex = star.members[0];
        for vertex in &star.members {
            state.quadrics.remove(vertex);
        }
        state.quadrics.insert(apex, sum);
        state.mesh.positions[apex as usize] = position;
        star.inner.iter().for_each(|&number| state.mesh.triangles[number as usize] = REMOVED);
        for &(number, [_, from, to]) in &star.outer {
            state.mesh.triangles[number as usize] = [apex, from, to];
        }
        if let Some(witnesses) = &mut state.witnesses {
            witnesses.reassign(star.triangles(), &assignments);
        }
    }
}

impl Star {
    /// Takes all of `candidates`, which are in order, that are joined to number `first`. Gives their
    /// star if there are several, and it is a disc.
    pub(super) fn grow(
        state: &Simplifier<'_>,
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

    pub(super) fn triangles(&self) -> impl Iterator<Item = u32> {
        self.inner.iter().copied().chain(self.outer.iter().map(|&(number, _)| number))
    }

    /// The merge, unless it would turn a triangle over or miss the goal.
    pub(super) fn merge(
        self,
        state: &Simplifier<'_>,
        node: &ClusterCell,
        options: &SimplifyOptions<'_>,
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

        let bound = options
            .error
            .filter(|_| !node.is_forced)
            .map_or(f64::INFINITY, |error| error.max(ROUNDING));
        // The planes run on for ever, so they may pass farther from the vertex than the surface does.
        let is_promising = sum.quadric.error(position - anchor) <= 4.0 * bound * bound * sum.area;
        if !(node.is_forced || is_promising) || self.would_fold(state, position) {
            return None;
        }
        let assignments = self.assignments(state, position, bound)?;
        let sum = sum.moved(anchor - position);
        (node.is_forced || self.stays_near(state, position, bound)).then_some(Collapse {
            star: self,
            position,
            sum,
            assignments,
        })
    }

    fn disc(state: &Simplifier<'_>, members: SmallVec<[u32; 8]>) -> Option<Self> {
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
    fn would_fold(&self, state: &Simplifier<'_>, apex: DVec3) -> bool {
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

    /// A triangle within `bound` for each witness, if there is one.
    fn assignments(
        &self,
        state: &Simplifier<'_>,
        apex: DVec3,
        bound: f64,
    ) -> Option<Vec<(u32, u32)>> {
        let Some(witnesses) = &state.witnesses else { return Some(Vec::new()) };
        let cone: SmallVec<[_; 12]> =
            self.outer.iter().map(|&(_, corners)| state.mesh.corners_of(corners)).collect();
        let mut side = 0;
        let home = |witness: u32| {
            let point = state.source.mesh.positions[witness as usize];
            let away = |side: usize| squared_distance(point, [apex, cone[side][1], cone[side][2]]);
            // The last witness lay near this one, so its triangle is tried first.
            let mut order = (side..cone.len()).chain(0..side);
            side = match bound.is_finite() {
                true => order.find(|&side| away(side) <= bound * bound)?,
                false => order.min_by(|&a, &b| away(a).total_cmp(&away(b)))?,
            };
            Some((witness, self.outer[side].0))
        };
        self.triangles().flat_map(|triangle| witnesses.of(triangle)).map(home).collect()
    }

    /// Whether all the new edges lie within `bound` of the full mesh.
    fn stays_near(&self, state: &Simplifier<'_>, apex: DVec3, bound: f64) -> bool {
        state.source.find_near(apex, &self.members, bound).is_some_and(|start| {
            let mut rim =
                self.outer.iter().map(|&(_, [_, end, _])| state.mesh.positions[end as usize]);
            rim.all(|end| state.source.follow(start, end, bound).is_some())
        })
    }
}
