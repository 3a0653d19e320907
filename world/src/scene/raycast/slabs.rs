//! Ray-box tests by the slab method, and the traversal of the instances' BVH.

use budwood_octree::{Point, Ray, Region};
use glam::{BVec3, DVec3, I64Vec3};

use crate::instance::{BvhContent, BvhNode};

/// Rays from one origin into one octant, made ready to meet many boxes. Each component of their inverse
/// directions lies between those of the `N` that are kept.
pub(super) struct Slabs<const N: usize> {
    origin: Point,
    is_rising: BVec3,
    inverses: [DVec3; N],
}

impl Slabs<1> {
    #[inline]
    pub(super) fn new(ray: &Ray) -> Self {
        // A ray along a plane is taken to rise from it, since a box holds its lower sides alone.
        let is_level = ray.direction().abs().cmplt(DVec3::splat(1e-280));
        let inverse = DVec3::select(is_level, DVec3::splat(1e280), ray.direction().recip());
        Self { origin: ray.origin(), is_rising: inverse.cmpgt(DVec3::ZERO), inverses: [inverse] }
    }
}

/// The distance at which a ray leaves a box, or `None` if it misses that.
pub fn exit_distance(ray: &Ray, bounds: Region) -> Option<f64> {
    Slabs::new(ray).span(bounds).map(|(_, exit)| exit)
}

impl Slabs<2> {
    /// A beam around some rays, if they share an origin and an octant.
    pub(super) fn around(rays: &[Slabs<1>]) -> Option<Self> {
        let Slabs { origin, is_rising, inverses: [first] } = *rays.first()?;
        let inverses = rays.iter().try_fold([first; 2], |[low, high], ray| {
            let [inverse] = ray.inverses;
            let is_alike = ray.origin == origin && ray.is_rising == is_rising;
            is_alike.then(|| [low.min(inverse), high.max(inverse)])
        })?;
        Some(Self { origin, is_rising, inverses })
    }
}

impl<const N: usize> Slabs<N> {
    /// Where the rays enter a box at the earliest and leave it at the latest, with a margin for rounding.
    /// With `None`, they all miss it.
    #[inline]
    pub(super) fn span(&self, bounds: Region) -> Option<(f64, f64)> {
        const MARGIN: f64 = 1e-12;
        // A region lies within 2^60 and a ray starts within 5 x 2^60, so their difference fits.
        let to =
            |corner: I64Vec3| (corner - self.origin.voxel()).as_dvec3() - self.origin.fraction();
        let low = to(bounds.min());
        let high = to(bounds.max());
        let mut entries = DVec3::INFINITY;
        let mut exits = DVec3::NEG_INFINITY;
        for inverse in self.inverses {
            let a = low * inverse;
            let b = high * inverse;
            entries = entries.min(a.min(b));
            exits = exits.max(a.max(b));
        }
        let entry = entries.max_element().max(0.0) * (1.0 - MARGIN);
        let exit = exits.min_element() * (1.0 + MARGIN);
        (entry <= exit).then_some((entry, exit))
    }

    /// Where they enter it, if that is within `range`.
    #[inline]
    pub(super) fn entry(&self, bounds: Region, range: f64) -> Option<f64> {
        self.span(bounds).map(|(entry, _)| entry).filter(|&entry| entry <= range)
    }
}

/// The figures whose boxes some rays may cross, roughly from near to far.
pub(super) struct BvhTraversal<'a, const N: usize> {
    nodes: &'a [BvhNode],
    slabs: Slabs<N>,
    /// The nodes to come, and where they are entered. Halving leaves no more than an index has bits.
    stack: [(usize, f64); usize::BITS as usize],
    height: usize,
}

impl<'a, const N: usize> BvhTraversal<'a, N> {
    #[inline]
    pub(super) fn new(nodes: &'a [BvhNode], slabs: Slabs<N>) -> Self {
        let root = nodes.first().and_then(|root| slabs.span(root.bounds));
        let mut this = Self { nodes, slabs, stack: [(0, 0.0); _], height: 0 };
        if let Some((entry, _)) = root {
            this.push(0, entry);
        }
        this
    }

    /// The next figure's index, and where its box is entered.
    #[inline]
    pub(super) fn next_within(&mut self, range: f64) -> Option<(usize, f64)> {
        loop {
            self.height = self.height.checked_sub(1)?;
            let (mut node, mut entry) = self.stack[self.height];
            while entry <= range {
                let (near, far) = match self.nodes[node].content {
                    BvhContent::Figure(index) => return Some((index, entry)),
                    BvhContent::Pair { axis, upper } if self.slabs.is_rising.test(axis) => {
                        (node + 1, upper)
                    }
                    BvhContent::Pair { upper, .. } => (upper, node + 1),
                };
                // Both halves are tested together, so that neither test waits for the other.
                let enter = |half: usize| self.slabs.entry(self.nodes[half].bounds, range);
                (node, entry) = match (enter(near), enter(far)) {
                    (Some(first), Some(second)) => {
                        self.push(far, second);
                        (near, first)
                    }
                    (Some(entry), None) => (near, entry),
                    (None, Some(entry)) => (far, entry),
                    (None, None) => break,
                };
            }
        }
    }

    #[inline]
    fn push(&mut self, node: usize, entry: f64) {
        self.stack[self.height] = (node, entry);
        self.height += 1;
    }
}
