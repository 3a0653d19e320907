//! Removes the vertices of one mesh by half-edge collapse, cheapest first, within a bound on the error.
//!
//! A quadric (Garland and Heckbert, 1997) says which collapse to try. It knows only the mean distance to
//! endless planes, so it cannot vouch for one. Two meshes lie farthest apart at a vertex of one, or where
//! their edges cross. So each vertex that has gone stays with a triangle as a *witness*, and must find a new
//! one near enough; and each new edge must stay near the surface's [section](super::section).

use budwood_octree::Plane;
use budwood_octree::backend::Quadric;
use fearless_simd::{Level, Simd, dispatch};
use glam::DVec3;

use super::fan::{Fan, MAX_TRIANGLES};
use super::half_edges::{HalfEdges, NONE};
use super::section::deviation;
use crate::history::History;
use crate::triangle::area_normal;

/// Vertices are rounded to 1/4096, so even a flat surface is rough by this much.
pub(crate) const ROUNDING: f64 = 1.0 / 2048.0;
/// No collapse gives a vertex more neighbours than this, which bounds the cost of the next.
const MAX_VALENCE: usize = 20;
/// A vertex with more neighbours than this waits until some have gone.
const MAX_SPOKES: usize = MAX_TRIANGLES + 2;
/// The most neighbours that a vertex is measured against before it gives up.
const MAX_TRIES: usize = 2;
/// The factor between the costs that one sweep and the next accept.
const GROWTH: f32 = 4.0;
/// Costs stay as they are while a sweep removes one vertex in this many.
const MIN_YIELD: usize = 2;
/// The cost of a vertex whose neighbourhood has changed.
const UNKNOWN: f32 = -1.0;

/// What is known of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// How far it may come to lie from the mesh that was given.
    pub(super) budget: f32,
    /// How far it does, at most.
    pub(super) spent: f32,
}

#[derive(Clone, Copy)]
struct VertexState {
    /// The mean square distance that its cheapest collapse would cost, or [`UNKNOWN`]. It is infinite if
    /// there is none.
    cost: f32,
    /// The last sweep in which another vertex was moved onto it.
    busy_in: u32,
    /// The next in its triangle's list, once it is a witness.
    next_witness: u32,
}

/// The planes of the triangles that a vertex stands for, as seen from that vertex.
#[derive(Clone, Copy, Default)]
struct Planes {
    quadric: Quadric,
    area: f64,
}

pub(super) struct Collapser<'a> {
    positions: &'a [DVec3],
    source: HalfEdges,
    mesh: HalfEdges,
    allowances: Vec<Allowance>,
    history: History,
    /// The first witness of each triangle.
    witnesses: Vec<u32>,
    vertices: Vec<VertexState>,
    planes: Vec<Planes>,
    sweep: u32,
    /// The witnesses of a collapse that is being tried, each with its new triangle.
    homes: Vec<(u32, u32)>,
}

impl<'a> Collapser<'a> {
    /// `budgets` has one for each triangle.
    pub(super) fn new(positions: &'a [DVec3], mesh: HalfEdges, budgets: Vec<f32>) -> Self {
        let mut planes = vec![Planes::default(); positions.len()];
        for corners in mesh.triangles() {
            let normal = area_normal(corners.map(|vertex| positions[vertex as usize]));
            let area = normal.length();
            let normal = if area > 0.0 { normal / area.sqrt() } else { normal };
            let quadric = Quadric::from(Plane { point: DVec3::ZERO, normal });
            for &vertex in corners {
                let sum = &mut planes[vertex as usize];
                *sum = Planes { quadric: sum.quadric + quadric, area: sum.area + area };
            }
        }
        let vertex = VertexState { cost: UNKNOWN, busy_in: 0, next_witness: NONE };
        Self {
            positions,
            source: mesh.clone(),
            history: History::new(budgets.len()),
            witnesses: vec![NONE; budgets.len()],
            allowances: budgets
                .into_iter()
                .map(|budget| Allowance { budget, spent: 0.0 })
                .collect(),
            mesh,
            vertices: vec![vertex; positions.len()],
            planes,
            sweep: 0,
            homes: Vec::new(),
        }
    }

    /// Removes as many as it can of some inner vertices. No budget is over `error`.
    ///
    /// It sweeps over them in their own order under a rising limit on the cost, which is nearly as good as a
    /// priority queue and stays in the cache.
    pub(super) fn remove(&mut self, mut candidates: Vec<u32>, error: f64) {
        let highest = (error * error) as f32;
        let mut limit = highest / GROWTH.powi(5);
        dispatch!(Level::new(), simd => loop {
            self.sweep += 1;
            let before = candidates.len();
            for &vertex in &candidates {
                self.visit(simd, vertex, limit);
            }
            candidates.retain(|&vertex| self.mesh.is_inner(vertex));
            let removed = before - candidates.len();
            if removed == 0 && limit >= highest {
                break;
            } else if removed * MIN_YIELD <= before {
                limit = (limit * GROWTH).min(highest);
            }
        });
    }

    /// The corners of each triangle, what is known of each, and the collapses.
    pub(super) fn finish(self) -> (Vec<[u32; 3]>, Vec<Allowance>, History) {
        (self.mesh.triangles().to_vec(), self.allowances, self.history)
    }

    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, vertex: u32, limit: f32) {
        let VertexState { cost, busy_in, .. } = self.vertices[vertex as usize];
        // A vertex that has just grown waits, or one would sweep up all its neighbours into slivers.
        if cost > limit || cost == f32::INFINITY || busy_in == self.sweep {
            return;
        }
        let mut spokes = [0; MAX_SPOKES];
        let mut count = 0;
        let mut budget = f32::MAX;
        for spoke in self.mesh.spokes(vertex) {
            let Some(slot) = spokes.get_mut(count) else {
                self.vertices[vertex as usize].cost = f32::INFINITY;
                return;
            };
            *slot = spoke;
            count += 1;
            budget = budget.min(self.allowances[spoke as usize / 3].budget);
        }
        let spokes = &mut spokes[..count];
        let costs = &mut [0.0; MAX_SPOKES][..count];
        for (cost, &spoke) in costs.iter_mut().zip(&*spokes) {
            *cost = self.cost(vertex, self.mesh.head(spoke), budget);
        }
        let mut first = 0;
        let mut tries = 0;
        self.vertices[vertex as usize].cost = loop {
            let best = (1..costs.len())
                .fold(0, |best, it| if costs[it] < costs[best] { it } else { best });
            let cost = std::mem::replace(&mut costs[best], f32::INFINITY);
            if cost > limit || cost == f32::INFINITY {
                break cost;
            } else if tries == MAX_TRIES {
                break f32::INFINITY;
            }
            spokes.rotate_left((best + count - first) % count);
            first = best;
            let Some(new_fan) = self.fan_after(spokes) else { continue };
            if let Some(error) = self.measure(simd, spokes, &new_fan, budget) {
                return self.collapse(spokes, Allowance { budget, spent: error });
            }
            tries += 1;
        };
    }

    /// The cost of moving a vertex onto a neighbour.
    #[inline(always)]
    fn cost(&self, vertex: u32, target: u32, budget: f32) -> f32 {
        let Planes { quadric, area } = &self.planes[vertex as usize];
        let way = self.positions[target as usize] - self.positions[vertex as usize];
        let cost = (quadric.error(way) / area.max(f64::MIN_POSITIVE)) as f32;
        // Two meshes that meet at a rim must not both make an edge between its vertices.
        if cost <= budget * budget && self.mesh.is_inner(target) { cost } else { f32::INFINITY }
    }

    /// The triangles that a collapse along the first of `spokes` would leave, unless it would change the
    /// topology, flatten a triangle, turn one over or make the first overhang.
    #[inline(always)]
    fn fan_after(&self, spokes: &[u32]) -> Option<NewFan> {
        let target = self.mesh.head(spokes[0]);
        let apex = self.positions[target as usize];
        let was = self.positions[self.mesh.tail(spokes[0]) as usize] - apex;
        let mut new_fan = NewFan { target, ..NewFan::default() };
        let rim = &mut new_fan.rim[..spokes.len() - 1];
        let offsets = &mut new_fan.offsets[..spokes.len() - 1];
        for ((vertex, offset), &spoke) in rim.iter_mut().zip(&mut *offsets).zip(&spokes[1..]) {
            *vertex = self.mesh.head(spoke);
            *offset = self.positions[*vertex as usize] - apex;
        }
        let whole: DVec3 = offsets.windows(2).map(|pair| pair[0].cross(pair[1])).sum();
        let mut overhangs = false;
        for (unit, pair) in new_fan.normals.iter_mut().zip(offsets.windows(2)) {
            let [from, to] = [pair[0], pair[1]];
            let normal = from.cross(to);
            let longest =
                from.length_squared().max(to.length_squared()).max(from.distance_squared(to));
            let is_flat = normal.length_squared() <= 16.0 * ROUNDING * ROUNDING * longest;
            if is_flat || !(agree(normal, whole) || agree(normal, area_normal([was, from, to]))) {
                return None;
            }
            *unit = normal.normalize();
            overhangs |= normal.y < 0.0;
        }
        let faces_up = |&spoke: &u32| {
            area_normal(
                self.mesh.triangles()[spoke as usize / 3].map(|it| self.positions[it as usize]),
            )
            .y >= 0.0
        };
        if overhangs && spokes.iter().all(faces_up) {
            return None;
        }
        // The link condition (Dey and others, 1999): the two share only the neighbours beside their edge.
        let mut valence = 0;
        for spoke in self.mesh.spokes(target) {
            valence += 1;
            if rim[1..rim.len() - 1].contains(&self.mesh.head(spoke)) {
                return None;
            }
        }
        let after = valence + spokes.len() - 4;
        (after >= 3 && after <= MAX_VALENCE.max(valence)).then_some(new_fan)
    }

    /// How far the surface would move, if that is within `budget`. Leaves the witnesses' new homes.
    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        simd: S,
        spokes: &[u32],
        new_fan: &NewFan,
        budget: f32,
    ) -> Option<f32> {
        let NewFan { target, ref rim, ref offsets, ref normals } = *new_fan;
        let apex = self.positions[target as usize];
        let normals = &normals[..spokes.len() - 2];
        let fan = Fan::new(simd, &offsets[..spokes.len() - 1], normals);
        let allowed = (budget - fan.tolerance).max(0.0).powi(2);
        let mut worst = 0.0;
        self.homes.clear();
        // The vertex itself is the likeliest to be too far, and goes first.
        let mut witness = self.mesh.tail(spokes[0]);
        let mut lists = spokes.iter().map(|&spoke| self.witnesses[spoke as usize / 3]);
        while witness != NONE {
            let (triangle, square) = fan.nearest(self.positions[witness as usize] - apex);
            worst = f32::max(worst, square);
            if worst > allowed {
                return None;
            }
            self.homes.push((witness, spokes[1 + triangle] / 3));
            witness = self.vertices[witness as usize].next_witness;
            if witness == NONE {
                witness = lists.find(|&first| first != NONE).unwrap_or(NONE);
            }
        }
        let mut error = worst.sqrt() + fan.tolerance;
        for (&end, beside) in rim[1..].iter().zip(normals.windows(2)) {
            let up = beside[0] + beside[1];
            error =
                error.max(
                    deviation(&self.source, self.positions, [target, end], up, budget.into())?
                        as f32,
                );
        }
        Some(error)
    }

    #[inline(always)]
    fn collapse(&mut self, spokes: &[u32], mut allowance: Allowance) {
        let vertex = self.mesh.tail(spokes[0]) as usize;
        let target = self.mesh.head(spokes[0]) as usize;
        for &spoke in spokes {
            // The edges around the triangles stay, with whatever error they had.
            allowance.spent = allowance.spent.max(self.allowances[spoke as usize / 3].spent);
            self.witnesses[spoke as usize / 3] = NONE;
            self.vertices[self.mesh.head(spoke) as usize].cost = UNKNOWN;
        }
        spokes.iter().for_each(|&spoke| self.allowances[spoke as usize / 3] = allowance);
        for &(witness, triangle) in &self.homes {
            self.vertices[witness as usize].next_witness =
                std::mem::replace(&mut self.witnesses[triangle as usize], witness);
        }
        let Planes { quadric, area } = self.planes[vertex];
        let moved = quadric.moved(self.positions[vertex] - self.positions[target]);
        let sum = &mut self.planes[target];
        *sum = Planes { quadric: sum.quadric + moved, area: sum.area + area };
        self.vertices[target].busy_in = self.sweep;
        self.history.record(
            spokes.iter().map(|&spoke| (spoke / 3, self.mesh.triangles()[spoke as usize / 3])),
        );
        self.mesh.collapse(spokes);
    }
}

/// The fan of triangles that a collapse would leave around its target. The arrays have room to spare.
#[derive(Default)]
struct NewFan {
    target: u32,
    /// The other corners, anticlockwise.
    rim: [u32; MAX_TRIANGLES + 1],
    /// Their positions, from the target.
    offsets: [DVec3; MAX_TRIANGLES + 1],
    /// The unit normal of each triangle.
    normals: [DVec3; MAX_TRIANGLES],
}

/// Whether two directions are less than 75 degrees apart.
#[inline(always)]
fn agree(one: DVec3, other: DVec3) -> bool {
    let dot = one.dot(other);
    dot > 0.0 && 16.0 * dot * dot > one.length_squared() * other.length_squared()
}
