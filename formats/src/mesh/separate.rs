//! Moving apart vertices that are in the same place.
//!
//! A mesh is manifold by index, but blocks that touch along an edge have vertices in one place, and
//! so do cells that find the same sharp corner. STL has no indices, and many programs weld vertices
//! as they load, which would pinch the surface there. So all but one of such vertices move by the
//! last bits of their floats, each in the direction that best keeps the mesh's volume.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

/// A position's bits, with both zeros alike.
type Key = [u32; 3];

/// Makes all `positions` differ.
pub(super) fn separate(positions: &mut [Vec3], triangles: &[[u32; 3]]) {
    let mut sorted: Vec<(Key, u32)> = positions.iter().map(|&at| key(at)).zip(0..).collect();
    sorted.par_sort_unstable();
    let later = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
    let movers: Vec<u32> = later.map(|pair| pair[1].1).collect();
    if movers.is_empty() {
        return;
    }

    let gradients = volume_gradients(&movers, positions, triangles);
    let farthest = positions.iter().map(|at| at.abs().max_element()).fold(0.0, f32::max);
    let step = 2.0 * (farthest.next_up() - farthest);
    let (mut taken, mut drift) = (HashSet::new(), 0.0);
    let (mut previous, mut reach) = (None, 1);
    for vertex in movers {
        let from = positions[vertex as usize];
        if previous.replace(key(from)) != Some(key(from)) {
            reach = 1;
        }
        let drift_at = |to: Vec3| drift + gradients[&vertex].dot((to - from).into());
        let is_free = |&to: &Vec3| {
            !taken.contains(&key(to)) && sorted.binary_search_by_key(&key(to), |old| old.0).is_err()
        };
        let to = loop {
            let steps = (0..27).map(|nth| (IVec3::new(nth % 3, nth / 3 % 3, nth / 9) - 1) * reach);
            let mut places: Vec<_> = steps.map(|steps| from + steps.as_vec3() * step).collect();
            places.sort_by(|&a, &b| drift_at(a).abs().total_cmp(&drift_at(b).abs()));
            match places.into_iter().find(is_free) {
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
    positions: &[Vec3],
    triangles: &[[u32; 3]],
) -> HashMap<u32, DVec3> {
    let mut gradients: HashMap<_, _> =
        vertices.iter().map(|&vertex| (vertex, DVec3::ZERO)).collect();
    let mut is_wanted = vec![false; positions.len()];
    vertices.iter().for_each(|&vertex| is_wanted[vertex as usize] = true);
    for triangle in triangles {
        for &vertex in triangle.iter().filter(|&&vertex| is_wanted[vertex as usize]) {
            let [a, b, c] = triangle.map(|corner| positions[corner as usize].as_dvec3());
            *gradients.entry(vertex).or_default() += (b - a).cross(c - a);
        }
    }
    gradients
}

fn key(position: Vec3) -> Key {
    (position + 0.0).to_array().map(f32::to_bits)
}
