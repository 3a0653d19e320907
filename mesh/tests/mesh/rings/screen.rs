//! What an engine would hold, and two ways to look for gaps in it.

use std::collections::HashMap;

use budwood_mesh::{ChunkId, ModelId, Placement, RingMesh, ViewChange};
use budwood_world::InstanceId;
use glam::{DVec3, I64Vec3};
use rand::Rng;
use rand::rngs::SmallRng;

/// Follows a view's reports, and refuses any that make no sense.
#[derive(Default)]
pub(super) struct Screen {
    /// The voxel that places count from.
    pub(super) origin: I64Vec3,
    pub(super) meshes: HashMap<ChunkId, RingMesh>,
    pub(super) models: HashMap<ModelId, Vec<RingMesh>>,
    pub(super) instances: HashMap<InstanceId, Placement>,
    /// The sum of the [`rim`] of every mesh.
    rims: u64,
}

/// Where a ray passes through a triangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) distance: f64,
    pub(super) enters: bool,
}

impl Screen {
    pub(super) fn at(origin: I64Vec3) -> Self {
        Self { origin, ..Self::default() }
    }

    /// Gives how many changes there were.
    pub(super) fn apply(&mut self, changes: Vec<ViewChange>) -> usize {
        let count = changes.len();
        for change in changes {
            let mut old = None;
            match change {
                ViewChange::Meshed(mesh) => {
                    assert!(mesh.triangle_count() > 0);
                    self.rims = self.rims.wrapping_add(rim(&mesh));
                    old = self.meshes.insert(mesh.id(), *mesh);
                }
                ViewChange::Removed(chunk) => old = Some(self.meshes.remove(&chunk).unwrap()),
                ViewChange::ModelMeshed(model, meshes) => drop(self.models.insert(model, meshes)),
                ViewChange::ModelRemoved(model) => {
                    assert!(self.instances.values().all(|it| it.model != model));
                    self.models.remove(&model).unwrap();
                }
                ViewChange::Placed(id, placement) => {
                    assert!(self.models.contains_key(&placement.model));
                    self.instances.insert(id, placement);
                }
                ViewChange::Unplaced(id) => _ = self.instances.remove(&id).unwrap(),
            }
            self.rims = self.rims.wrapping_sub(old.as_ref().map_or(0, rim));
        }
        count
    }

    /// Whether each piece of each edge is matched by one that runs the other way, however narrow a gap.
    pub(super) fn is_closed(&self) -> bool {
        self.rims == 0
    }

    pub(super) fn triangles(&self) -> usize {
        self.meshes.values().map(RingMesh::triangle_count).sum()
    }

    /// All the opaque triangles of chunks along a ray, in order.
    pub(super) fn cast(&self, from: DVec3, direction: DVec3) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for (chunk, mesh) in &self.meshes {
            let cell = chunk.cell_side() as f64;
            let start = (from - (chunk.origin - self.origin).as_dvec3()) / cell;
            let [low, high] = [-2.0, 66.0].map(|wall| (wall - start) / direction);
            if low.min(high).max_element() <= low.max(high).min_element() {
                let found = mesh
                    .opaque
                    .corners()
                    .filter_map(|it| meet(start, direction, it.map(|it| it.as_dvec3())));
                crossings.extend(found.map(|it| Crossing { distance: it.distance * cell, ..it }));
            }
        }
        crossings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        crossings
    }

    /// The crossings of a ray from far outside, on any side, through a point within `spread` of `middle`.
    pub(super) fn cast_through(
        &self,
        middle: DVec3,
        spread: DVec3,
        random: &mut SmallRng,
    ) -> Vec<Crossing> {
        let mut any = || DVec3::ZERO.map(|_| random.random_range(-1.0..1.0));
        let direction = any().normalize();
        self.cast(middle + any() * spread - direction * 1e5, direction)
    }
}

/// The Möller-Trumbore test.
pub(super) fn meet(from: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<Crossing> {
    let across = direction.cross(c - a);
    let determinant = (b - a).dot(across);
    let along = (from - a).cross(b - a);
    let u = (from - a).dot(across) / determinant;
    let v = direction.dot(along) / determinant;
    let distance = (c - a).dot(along) / determinant;
    let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0;
    is_inside.then_some(Crossing { distance, enters: determinant > 0.0 })
}

/// A hash of the open edges of a mesh's opaque triangles, which is 0 if it has none.
///
/// Each edge adds a hash of its line's direction and its end, and takes away that of its start. So an
/// edge cancels its reverse, even if that comes in several pieces, as at a T-junction.
fn rim(mesh: &RingMesh) -> u64 {
    let gcd = |mut a: i64, mut b: i64| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a.abs()
    };
    let mix = |hash: u64, word: &i64| {
        let hash = (hash ^ *word as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (hash ^ hash >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(31)
    };
    let mut sum = 0u64;
    for corners in mesh.opaque.corners() {
        let steps = corners.map(|it| (it * 512.0).as_i64vec3() << mesh.lod);
        let [a, b, c] =
            steps.map(|it| it.wrapping_add(mesh.origin.wrapping_mul(I64Vec3::splat(512))));
        for [from, to] in [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to) {
            let way = to.wrapping_sub(from);
            let way = way / way.to_array().into_iter().fold(0, gcd);
            let line = way.to_array().max((-way).to_array());
            let hash = |end: I64Vec3| line.iter().chain(&end.to_array()).fold(1, mix);
            sum = sum.wrapping_add(hash(to)).wrapping_sub(hash(from));
        }
    }
    sum
}
