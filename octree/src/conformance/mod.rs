//! Test support: the suite that every ray caster must pass, judged by brute force in `f64`, and a
//! simulated disk that can lose power.
//!
//! It is built only with the feature `conformance`. It is for tests and panics on failure, and any
//! release may change it.

mod blocks;
mod disk;
mod smooth;
mod triangles;

use glam::{DVec3, I64Vec3, IVec3};
use rand::Rng;
use rand::rngs::SmallRng;

pub use self::blocks::run;
pub use self::disk::SimulatedDisk;
pub use self::smooth::{run_smooth, sculpture};
pub use self::triangles::{TriangleHit, intersect_triangle};
use crate::{Hit, Point, Ray, Snapshot};

/// How far a caster's distance may be from the oracle's, in voxels.
const TOLERANCE: f64 = 2e-3;

/// A test ray in plain floats, relative to the scene's offset.
#[derive(Clone, Copy, Debug)]
struct Probe {
    origin: DVec3,
    /// Of any length but zero.
    direction: DVec3,
}

/// The offsets at which each scene is cast again. The hits must have the same bits at all of them.
fn far_offsets() -> [I64Vec3; 3] {
    [24, 40, 59].map(|bits| I64Vec3::new(1, -1, 1) * (1i64 << bits))
}

/// The hits of rays at a scene that was moved by `offset`, moved back.
fn hits_at(
    cast: &mut impl FnMut(&Snapshot, &[Ray]) -> Vec<Option<Hit>>,
    scene: &Snapshot,
    offset: I64Vec3,
    rays: &[Probe],
) -> Vec<Option<Hit>> {
    let ray = |&Probe { origin, direction }: &Probe| {
        Ray::new(Point::new(offset, origin), direction).expect("a valid ray")
    };
    let hits = cast(scene, &rays.iter().map(ray).collect::<Vec<_>>());
    assert_eq!(hits.len(), rays.len(), "one answer for each ray");
    let moved_back = |hit: Hit| Hit { position: hit.position - offset, ..hit };
    hits.into_iter().map(|hit| hit.map(moved_back)).collect()
}

/// A point in a cube. It is a multiple of 2^-16, so that any caster can hold it.
fn random_point(random: &mut SmallRng, range: std::ops::Range<f64>) -> DVec3 {
    let point = DVec3::from_array(std::array::from_fn(|_| random.random_range(range.clone())));
    (point * 65536.0).floor() / 65536.0
}

fn corners() -> impl Iterator<Item = DVec3> {
    (0..8).map(|corner| IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_dvec3())
}
