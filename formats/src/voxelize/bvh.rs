//! A BVH over triangles, split at the median. Its nodes bound the triangles'
//! normals as well as their corners, so that a search can ask for faces that look a certain way.

use std::ops::Range;

use glam::{DVec3, Vec3};

/// The most triangles in a leaf.
const MAX_LEAF_TRIANGLES: usize = 4;
/// Fewer triangles than this are not worth a second thread.
const MIN_PARALLEL_TRIANGLES: usize = 1 << 12;
/// A search around a point ends after this many nodes. From the middle of a ball every triangle is
/// as near as any other, so no distance would end it.
const MAX_NODES_AROUND: usize = 256;

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub(super) struct Aabb {
    pub(super) min: Vec3,
    pub(super) max: Vec3,
}

impl Aabb {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    /// A box around points, rounded outward.
    #[inline]
    pub(super) fn around<const N: usize>(points: [DVec3; N]) -> Self {
        let min = points.into_iter().fold(DVec3::MAX, DVec3::min).as_vec3();
        let max = points.into_iter().fold(DVec3::MIN, DVec3::max).as_vec3();
        Self { min: min - min.abs() * f32::EPSILON, max: max + max.abs() * f32::EPSILON }
    }

    pub(super) fn surface_area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3::ZERO);
        2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
    }

    pub(super) fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin as f32, max: self.max + margin as f32 }
    }

    #[inline]
    pub(super) fn intersects(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub(super) fn intersects_segment(&self, from: DVec3, to: DVec3) -> bool {
        let mut entry = 0.0_f64;
        let mut exit = 1.0_f64;
        for axis in 0..3 {
            let [low, high] = [self.min, self.max].map(|side| f64::from(side[axis]) - from[axis]);
            let rate = to[axis] - from[axis];
            if rate != 0.0 {
                entry = entry.max((low / rate).min(high / rate));
                exit = exit.min((low / rate).max(high / rate));
            } else if low > 0.0 || high < 0.0 {
                return false;
            }
        }
        entry <= exit
    }

    #[inline]
    pub(super) fn distance_squared(&self, point: DVec3) -> f64 {
        (self.min.as_dvec3() - point)
            .max(point - self.max.as_dvec3())
            .max(DVec3::ZERO)
            .length_squared()
    }

    /// The least and the greatest dot product of a vector in this box with one in `other`.
    #[inline]
    pub(super) fn dot_range(&self, other: &Self) -> [f32; 2] {
        let [a, b] = [self.min * other.min, self.min * other.max];
        let [c, d] = [self.max * other.min, self.max * other.max];
        [a.min(b).min(c.min(d)).element_sum(), a.max(b).max(c.max(d)).element_sum()]
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct TriangleBounds {
    /// The bounds of the triangles.
    pub(super) corners: Aabb,
    /// The bounds of their unit normals. A triangle with no area has the normal zero.
    pub(super) normals: Aabb,
}

impl TriangleBounds {
    const EMPTY: Self = Self { corners: Aabb::EMPTY, normals: Aabb::EMPTY };

    fn union(self, other: Self) -> Self {
        Self {
            corners: self.corners.union(other.corners),
            normals: self.normals.union(other.normals),
        }
    }
}

/// A complete binary tree. Node 1 is the root, and node `n` has the children `2n` and `2n + 1`, each
/// with half of its triangles.
pub(super) struct TriangleBvh {
    nodes: Vec<TriangleBounds>,
    /// The triangles' numbers, leaf by leaf.
    order: Vec<u32>,
}

impl TriangleBvh {
    pub(super) fn new(count: usize, corners: impl Fn(u32) -> [DVec3; 3]) -> Self {
        let middle = |nth| (corners(nth).into_iter().sum::<DVec3>().as_vec3(), nth);
        let mut middles = Vec::from_iter((0..count as u32).map(middle));
        let leaves = count.div_ceil(MAX_LEAF_TRIANGLES).next_power_of_two();
        split(&mut middles, leaves);

        let order = middles.into_iter().map(|(_, nth)| nth).collect();
        let mut bvh = Self { nodes: vec![TriangleBounds::EMPTY; 2 * leaves], order };
        for leaf in 0..leaves {
            let bounds = bvh.order[bvh.span(leaf)].iter().map(|&nth| {
                let [a, b, c] = corners(nth);
                let normal = (b - a).cross(c - a).normalize_or_zero();
                TriangleBounds { corners: Aabb::around([a, b, c]), normals: Aabb::around([normal]) }
            });
            bvh.nodes[leaves + leaf] = bounds.fold(TriangleBounds::EMPTY, TriangleBounds::union);
        }
        for node in (1..leaves).rev() {
            bvh.nodes[node] = bvh.nodes[2 * node].union(bvh.nodes[2 * node + 1]);
        }
        debug_assert_eq!(bvh.span(leaves - 1).end, count);
        bvh
    }

    pub(super) fn leaf_count(&self) -> usize {
        self.nodes.len() / 2
    }

    /// A leaf's bounds, and its triangles.
    pub(super) fn leaf(&self, leaf: usize) -> (&TriangleBounds, &[u32]) {
        (&self.nodes[self.leaf_count() + leaf], &self.order[self.span(leaf)])
    }

    /// A node's bounds, and the triangles of all the leaves below it.
    pub(super) fn node(&self, node: usize) -> (&TriangleBounds, &[u32]) {
        let leaves = self.leaves_below(node);
        let span = self.span(leaves.start).start..self.span(leaves.end - 1).end;
        (&self.nodes[node], &self.order[span])
    }

    pub(super) fn leaves_below(&self, node: usize) -> Range<usize> {
        let height = self.leaf_count().ilog2() - node.ilog2();
        let first = (node << height) - self.leaf_count();
        first..first + (1 << height)
    }

    /// A value for each node, from those of the leaves.
    pub(super) fn summarize<T: Copy + Default>(
        &self,
        of_leaf: impl Fn(&TriangleBounds, &[u32]) -> T,
        combine: impl Fn(T, T) -> T,
    ) -> Vec<T> {
        let mut values = vec![T::default(); self.nodes.len()];
        for node in (1..self.nodes.len()).rev() {
            values[node] = match node.checked_sub(self.leaf_count()) {
                Some(leaf) => of_leaf(&self.nodes[node], &self.order[self.span(leaf)]),
                None => combine(values[2 * node], values[2 * node + 1]),
            };
        }
        values
    }

    /// The triangles of each leaf that is wanted, as are all the nodes above it.
    #[inline]
    pub(super) fn search(
        &self,
        mut is_wanted: impl FnMut(&TriangleBounds) -> bool,
    ) -> impl Iterator<Item = u32> {
        self.search_nodes(move |_, bounds| is_wanted(bounds))
    }

    /// The triangles of [`Self::search_nodes`], unless finding them takes more than `max_nodes`.
    pub(super) fn search_up_to(
        &self,
        max_nodes: usize,
        mut is_wanted: impl FnMut(usize, &TriangleBounds) -> bool,
    ) -> Option<Vec<u32>> {
        let mut visited = 0;
        let found = Vec::from_iter(self.search_nodes(|node, bounds| {
            visited += 1;
            visited <= max_nodes && is_wanted(node, bounds)
        }));
        (visited <= max_nodes).then_some(found)
    }

    /// Like [`Self::search`], but takes the child nearer to `point` first, and gives up after
    /// [`MAX_NODES_AROUND`]. Each triangle comes after its place in the order, which can break ties.
    pub(super) fn search_around(
        &self,
        point: DVec3,
        mut is_wanted: impl FnMut(&TriangleBounds) -> bool,
    ) -> impl Iterator<Item = (usize, u32)> {
        let mut waiting = Vec::with_capacity(self.nodes.len().ilog2() as usize + 1);
        waiting.push(1_usize);
        let mut visits = 0..MAX_NODES_AROUND;
        let leaves = std::iter::from_fn(move || {
            loop {
                let node = visits.next().and(waiting.pop())?;
                if !is_wanted(&self.nodes[node]) {
                    continue;
                }
                if let Some(leaf) = node.checked_sub(self.leaf_count()) {
                    return Some(self.span(leaf));
                }
                let distance = |child: usize| self.nodes[child].corners.distance_squared(point);
                let nearer = 2 * node + usize::from(distance(2 * node + 1) < distance(2 * node));
                waiting.extend([nearer ^ 1, nearer]);
            }
        });
        leaves.flatten().map(|place| (place, self.order[place]))
    }

    /// Like [`Self::search`], but also tells `is_wanted` each node's number.
    #[inline]
    pub(super) fn search_nodes(
        &self,
        mut is_wanted: impl FnMut(usize, &TriangleBounds) -> bool,
    ) -> impl Iterator<Item = u32> {
        let mut next = 1;
        let leaves = std::iter::from_fn(move || {
            while next != 0 {
                let node = next;
                let is_wanted = is_wanted(node, &self.nodes[node]);
                if is_wanted && node < self.leaf_count() {
                    next = 2 * node;
                    continue;
                }
                // Climb out of right children, and step to the sibling. Past the root is the end.
                next = node >> node.trailing_ones();
                next += usize::from(next != 0);
                if is_wanted {
                    return Some(&self.order[self.span(node - self.leaf_count())]);
                }
            }
            None
        });
        leaves.flatten().copied()
    }

    /// Where a leaf's triangles lie in the order.
    #[inline]
    fn span(&self, leaf: usize) -> Range<usize> {
        let start = |leaf: usize| {
            ((leaf as u64 * self.order.len() as u64) >> self.leaf_count().ilog2()) as usize
        };
        start(leaf)..start(leaf + 1)
    }
}

/// Orders points so that each half, and each half of that, lies to one side of a plane.
fn split(points: &mut [(Vec3, u32)], leaves: usize) {
    fn part(
        points: &mut [(Vec3, u32)],
        leaves: Range<usize>,
        start: &(impl Fn(usize) -> usize + Sync),
    ) {
        if leaves.len() < 2 {
            return;
        }
        // A sample tells the longest axis well enough.
        let sample = points.iter().step_by(points.len().div_ceil(64));
        let bounds = sample.fold(Aabb::EMPTY, |all, &(at, _)| all.union(Aabb { min: at, max: at }));
        let axis = (bounds.max - bounds.min).max_position();
        let middle = leaves.start + leaves.len() / 2;
        let half = start(middle) - start(leaves.start);
        points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));

        let (low, high) = points.split_at_mut(half);
        let mut low = || part(low, leaves.start..middle, start);
        let mut high = || part(high, middle..leaves.end, start);
        if half < MIN_PARALLEL_TRIANGLES {
            low();
            high();
        } else {
            rayon::join(low, high);
        }
    }
    let count = points.len() as u64;
    part(points, 0..leaves, &|leaf| ((leaf as u64 * count) >> leaves.ilog2()) as usize);
}
