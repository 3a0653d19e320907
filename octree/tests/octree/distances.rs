//! Arrays of signed distances, against the closed forms that they sample.

use std::collections::HashMap;

use budwood_octree::{Axis, Edge, Region, Snapshot, Voxel};
use glam::{DVec3, I64Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{LIMIT, built, ground, positions, region};

fn sampled(bounds: Region, distance: impl FnMut(I64Vec3) -> f32) -> Snapshot {
    let distances = Vec::from_iter(positions(bounds).map(distance));
    built(|edit| edit.write_distances(bounds, &distances, ground(1)).unwrap())
}

#[test]
fn a_sampled_ball_has_its_voxels_and_its_crossings_across_chunks_at_any_place() {
    for site in [I64Vec3::ZERO, I64Vec3::new(LIMIT - 64, 192 - LIMIT, 1 << 40)] {
        let bounds = region(site - I64Vec3::new(23, 21, 70), site + I64Vec3::new(22, 25, 27));
        let from_center = |voxel: I64Vec3| (voxel - site).as_dvec3() + DVec3::new(0.2, 0.6, 0.9);
        let distance = |voxel| from_center(voxel).length() - 18.3;
        // Any unit will do.
        let mut reader = sampled(bounds, |voxel| 1e-3 * distance(voxel) as f32).reader();
        let mut crossings = 0;
        for voxel in positions(bounds) {
            assert_eq!(reader.get(voxel).unwrap().is_ground(), distance(voxel) < 0.0);
            for axis in Axis::ALL {
                let Some(crossing) = reader.crossing(Edge::new(voxel, axis)).unwrap() else {
                    continue;
                };
                let at = from_center(voxel) + axis.unit().as_dvec3() * f64::from(crossing.t());
                assert!((at.length() - 18.3).abs() < 0.01, "{at}");
                assert!(crossing.normal().as_dvec3().distance(at.normalize()) < 0.005, "{at}");
                crossings += 1;
            }
        }
        assert!((6250..6400).contains(&crossings), "{crossings}");
    }
}

#[test]
fn noise_gets_a_crossing_between_each_two_samples_of_unlike_sign_and_nowhere_else() {
    let mut random = SmallRng::seed_from_u64(1);
    let bounds = region([-3, 60, -66], [4, 67, 67]);
    let values = [-1.0, -0.25, 0.0, -0.0, 3.0, f32::INFINITY, f32::NEG_INFINITY, -1e-40, f32::MAX];
    let mut samples = HashMap::new();
    let snapshot = sampled(bounds, |voxel| {
        *samples.entry(voxel).or_insert(values[random.random_range(0..values.len())])
    });
    let reader = snapshot.reader();
    for edge in positions(bounds).flat_map(|voxel| Axis::ALL.map(|axis| Edge::new(voxel, axis))) {
        let sample = |end| samples.get(&end).map(|it| f64::from(it.clamp(f32::MIN, f32::MAX)));
        let [Some(lower), Some(upper)] = edge.ends().map(sample) else { continue };
        let crossing = reader.crossing(edge).unwrap();
        assert_eq!(crossing.is_some(), (lower < 0.0) != (upper < 0.0), "{edge:?}");
        if let Some(crossing) = crossing {
            assert!((f64::from(crossing.t()) - lower / (lower - upper)).abs() < 0.001, "{edge:?}");
            assert!(f64::from(crossing.normal()[edge.axis.index()]) * (upper - lower) >= 0.0);
        }
    }
}

#[test]
fn what_is_outside_stays_and_nan_changes_nothing() {
    let bounds = region([0; 3], [1, 1, 3]);
    let snapshot = built(|edit| {
        edit.set([0, 0, 2], ground(2)).unwrap();
        edit.write_distances(bounds, &[-1.0, 1.0, 1.0], ground(1)).unwrap();
        let error = edit.write_distances(bounds, &[-1.0, -1.0, f32::NAN], ground(3)).unwrap_err();
        assert!(error.to_string().contains("NaN"), "{error}");
        assert!(edit.write_distances(bounds, &[-1.0], ground(3)).is_err());
    });
    let voxels = Vec::from_iter(positions(bounds).map(|at| snapshot.get(at).unwrap()));
    assert_eq!(voxels, [ground(1), Voxel::AIR, ground(2)]);
}
