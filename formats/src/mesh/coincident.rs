//! Moving apart vertices that are in the same place.
//!
//! A mesh is manifold by index, but blocks that touch along an edge have vertices in one place, and
//! so do cells that find the same sharp corner. STL has no indices, and many programs weld vertices
//! as they load, which would pinch the surface there. So all but one of such vertices move by the
//! last bits of their floats, each in the direction that best keeps the mesh's volume.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, IVec3};
use rayon::prelude::*;

/// Among doubles, a vertex moves by no less than this share of a voxel, since programs weld within
/// a tolerance.
const MIN_STEP: f64 = 1.0 / 16_384.0;

/// A position's bits, with both zeros alike.
type PositionBits = [u64; 3];

/// The floats in which positions must differ.
#[derive(Clone, Copy)]
pub(super) enum Precision {
    /// Also for a file of doubles whose mesh is near zero, since many programs read that as singles.
    Single,
    Double {
        /// The size of a voxel, in the units of the positions.
        voxel: f64,
    },
}

impl Precision {
    fn round(self, position: DVec3) -> DVec3 {
        match self {
            Self::Single => position.as_vec3().as_dvec3(),
            Self::Double { .. } => position,
        }
    }

    /// A move that changes any coordinate up to `farthest`.
    fn step(self, farthest: f64) -> f64 {
        match self {
            Self::Single => 2.0 * f64::from((farthest as f32).next_up() - farthest as f32),
            Self::Double { voxel } => (2.0 * (farthest.next_up() - farthest)).max(MIN_STEP * voxel),
        }
    }

    fn key(self, position: DVec3) -> PositionBits {
        (self.round(position) + 0.0).to_array().map(f64::to_bits)
    }
}

/// Makes all `positions` differ. Those that do already keep every bit.
pub(super) fn separate(positions: &mut [DVec3], triangles: &[[u32; 3]], precision: Precision) {
    let key = |position| precision.key(position);
    let mut sorted: Vec<(PositionBits, u32)> =
        positions.iter().map(|&at| key(at)).zip(0..).collect();
    sorted.par_sort_unstable();
    let later = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    let movers: Vec<u32> = later.map(|pair| pair[1].1).collect();
    if movers.is_empty() {
        return;
    }

    let gradients = volume_gradients(&movers, positions, triangles);
    let step =
        precision.step(positions.iter().map(|at| at.abs().max_element()).fold(0.0, f64::max));
    let mut taken = HashSet::new();
    let mut drift = 0.0;
    let mut previous = None;
    let mut reach = 1;
    for vertex in movers {
        let from = precision.round(positions[vertex as usize]);
        if previous.replace(key(from)) != Some(key(from)) {
            reach = 1;
        }
        let gradient = gradients[&vertex];
        let drift_at = |to: DVec3| drift + gradient.dot(to - from);
        let is_free = |&to: &DVec3| {
            !taken.contains(&key(to)) && sorted.binary_search_by_key(&key(to), |old| old.0).is_err()
        };
        let to = loop {
            let places: [DVec3; 27] = std::array::from_fn(|nth| {
                let steps = IVec3::new(nth as i32 % 3, nth as i32 / 3 % 3, nth as i32 / 9) - 1;
                precision.round(from + (steps * reach).as_dvec3() * step)
            });
            let mut places = places.map(|place| (drift_at(place).abs(), place));
            places.sort_by(|a, b| a.0.total_cmp(&b.0));
            match places.into_iter().map(|(_, place)| place).find(is_free) {
                Some(place) => break place,
                None => reach += 1,
            }
        };
        drift = drift_at(to);
        taken.insert(key(to));
        positions[vertex as usize] = to;
    }
}

/// For each of `vertices`, six times the rate at which the volume grows as it moves.
fn volume_gradients(
    vertices: &[u32],
    positions: &[DVec3],
    triangles: &[[u32; 3]],
) -> HashMap<u32, DVec3> {
    let mut gradients: HashMap<_, _> =
        vertices.iter().map(|&vertex| (vertex, DVec3::ZERO)).collect();
    let mut is_wanted = vec![false; positions.len()];
    vertices.iter().for_each(|&vertex| is_wanted[vertex as usize] = true);
    for triangle in triangles {
        for &vertex in triangle.iter().filter(|&&vertex| is_wanted[vertex as usize]) {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
            *gradients.entry(vertex).or_default() += (b - a).cross(c - a);
        }
    }
    gradients
}
