//! Scenes of smooth ground, judged by testing each ray against every triangle.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, I64Vec3, IVec3, Vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::triangles::{TriangleHit, intersect_triangle};
use super::{Probe, TOLERANCE, corners, far_offsets, hits_at, random_point};
use crate::backend::{Face, Patch};
use crate::{
    Axis, Chunk, Crossing, Edge, Error, Field, Hit, MaterialId, Qef, Ray, Region, Result, Shape,
    Snapshot, Store, Transaction, Voxel,
};

/// Every scene lies within this of its offset.
const RADIUS: i64 = 32;
/// A place in the sculpture's cave.
const CAVE: DVec3 = DVec3::new(-1.25, 3.5, -0.75);
/// The gap between the triangles around a vertex on an outline may be a narrow wedge.
const NUDGES: u32 = 64;
const WATER: Voxel = Voxel::open(MaterialId::from_u8(9));

/// Checks `cast`, which gives the first visible surface along each ray, on smooth ground.
///
/// # Panics
///
/// If any ray ends elsewhere than on the triangles of a [`Patch`], be it aimed at their very edges;
/// if a face or a normal is wrong; or if hits differ when a scene is moved by 2^24, 2^40 or 2^59.
pub fn run_smooth(mut cast: impl FnMut(&Snapshot, &[Ray]) -> Vec<Option<Hit>>) {
    let random = &mut SmallRng::seed_from_u64(2);
    let mut check =
        |name: &str, scene: fn(I64Vec3) -> Snapshot, oracle: &Oracle, rays: &[Probe]| {
            let hits = hits_at(&mut cast, &scene(I64Vec3::ZERO), I64Vec3::ZERO, rays);
            oracle.judge(name, rays, &hits);
            for offset in far_offsets() {
                let moved = hits_at(&mut cast, &scene(offset), offset, rays);
                assert!(moved == hits, "the rays at {name} differ at {offset}");
            }
            hits
        };

    let oracle = Oracle::of(&sculpture(I64Vec3::ZERO));
    let mut rays = Vec::from_iter((0..6000).map(|number| {
        let half = [14.0, 24.0, 300.0][number % 3];
        let origin = random_point(random, -half..half);
        Probe { origin, direction: random_point(random, -20.0..20.0) - origin }
    }));
    // From just inside and just outside the surface.
    rays.extend((0..2000).map(|_| {
        let origin = oracle.seam(random) + random_point(random, -0.4..0.4);
        Probe { origin, direction: random_point(random, -1.0..1.0) }
    }));
    rays.extend(oracle.at_seams(random, 3000, |random| 30.0 * random_point(random, -2.0..2.0)));
    let hits = check("the sculpture", sculpture, &oracle, &rays);
    let count =
        |is_kind: fn(&Hit) -> bool| hits.iter().flatten().filter(|hit| is_kind(hit)).count();
    let kinds = [
        hits.iter().filter(|hit| hit.is_none()).count(),
        count(|hit| hit.distance == 0.0),
        count(|hit| hit.voxel == WATER),
        count(|hit| hit.distance > 0.0 && hit.normal == hit.face.as_dvec3()),
        count(|hit| hit.normal != hit.face.as_dvec3()),
    ];
    assert!(kinds.iter().all(|&count| count > 100), "some kind of hit is rare: {kinds:?}");

    let mut rays = oracle.at_seams(random, 3000, |random| CAVE + random_point(random, -1.0..1.0));
    let steps =
        (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1).filter(|&n| n != IVec3::ZERO);
    let origins = || corners().map(|corner| CAVE.floor() + corner / 2.0);
    rays.extend(steps.flat_map(|step| {
        origins().map(move |origin| Probe { origin, direction: step.as_dvec3() })
    }));
    let hits = check("the cave", sculpture, &oracle, &rays);
    let is_kept_in = |hit: &Option<Hit>| hit.is_some_and(|hit| (1.0..11.0).contains(&hit.distance));
    assert!(hits.iter().all(is_kept_in), "a ray escaped from the cave");

    let oracle = Oracle::of(&rubble(I64Vec3::ZERO));
    let outside = |random: &mut SmallRng| {
        let point = random_point(random, -20.0..20.0);
        point + point.signum() * 9.0
    };
    check("the rubble", rubble, &oracle, &oracle.at_seams(random, 3000, outside));
}

/// A ball with a closed cave, a turned box and a pond, among blocks, within 24 voxels of `offset`.
///
/// It uses ground of materials 1 to 4, and open voxels of material 9.
pub fn sculpture(offset: I64Vec3) -> Snapshot {
    let ground = |id| Voxel::ground(MaterialId::from_u8(id));
    let around = Region::clamped(offset - RADIUS, offset + RADIUS);
    let ball = |center: DVec3, radius: f64| {
        Field::new(offset, around, move |point: DVec3| point.distance(center) - radius)
    };
    let turn = DQuat::from_xyzw(0.31, 0.22, 0.43, 0.8).normalize();
    let turned_box = Field::new(offset, around, move |point: DVec3| {
        ((turn * (point - DVec3::new(11.2, 9.3, 8.1))).abs() - DVec3::new(7.0, 3.5, 5.0))
            .max_element()
    });
    let cuboid = |min: [i64; 3], max: [i64; 3]| {
        Shape::cuboid(Region::clamped(offset + I64Vec3::from(min), offset + I64Vec3::from(max)))
    };
    build(|edit| {
        edit.fill(&cuboid([-22, -11, -17], [17, -7, 19]), ground(1))?;
        edit.fill(&cuboid([-21, -7, 6], [-6, -4, 18]), WATER)?;
        edit.fill_smooth(&ball(DVec3::new(-14.3, -8.6, 12.4), 5.3), ground(2))?;
        edit.fill_smooth(&ball(DVec3::new(-2.2, 3.6, -2.1), 12.3), ground(2))?;
        edit.fill_smooth(&turned_box, ground(3))?;
        edit.fill_smooth(&ball(CAVE, 7.4), Voxel::AIR)?;
        // Blocks that stand in the cave's wall, and a notch that shows the ball's inside.
        edit.fill(&cuboid([2, -9, -2], [5, 20, 1]), ground(4))?;
        edit.fill(&cuboid([-17, 1, -6], [-12, 6, 0]), Voxel::AIR)
    })
}

/// Random voxels with random crossings, whose vertices stray and whose faces fold. At the origin
/// they fill a corner of the root, and bulge out of it.
fn rubble(offset: I64Vec3) -> Snapshot {
    let fill = |chunk: &mut Chunk<Voxel>| {
        let random = &mut SmallRng::seed_from_u64(3);
        for at in (0..512).map(|n| offset + I64Vec3::new(n & 7, n >> 3 & 7, n >> 6) - 1) {
            if random.random() {
                chunk.set(at, Voxel::ground(MaterialId::from_u8(random.random_range(1..=8))));
            }
            for axis in Axis::ALL {
                let normal = random_point(random, -1.0..1.0).as_vec3();
                chunk.set_crossing(Edge::new(at, axis), Crossing::new(random.random(), normal)?);
            }
        }
        Ok::<_, Error>(())
    };
    build(|edit| edit.write_chunks([offset], fill, |voxel| Ok(Some(voxel))))
}

fn build(edit: impl FnOnce(&mut Transaction<'_>) -> Result<()>) -> Snapshot {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut transaction = store.edit(&empty).expect("a transaction");
    edit(&mut transaction).and_then(|()| transaction.finish()).expect("the scene fits")
}

struct Triangle {
    corners: [DVec3; 3],
    normals: [Vec3; 3],
    /// The face that it is half of, placed from the origin.
    face: Face,
}

/// All that is in a scene at the origin, as plain lists.
struct Oracle {
    triangles: Vec<Triangle>,
    /// The lowest corner of each voxel of water.
    water: Vec<DVec3>,
}

impl Oracle {
    fn of(scene: &Snapshot) -> Self {
        let mut reader = scene.reader();
        let mut patch = Patch::new();
        let mut triangles = Vec::new();
        for corner in corners().map(|corner| (corner.as_i64vec3() - 1) * RADIUS) {
            let region = Region::clamped(corner, corner + RADIUS);
            patch.fit(&reader, region, &Qef::default()).expect("a patch");
            for face in patch.faces() {
                let place = |number: u32| patch.vertices()[number as usize].position.as_dvec3();
                let places = face.vertices.map(place);
                let normals = patch.normals(face);
                triangles.extend([[0, 1, 2], [0, 2, 3]].map(|half| Triangle {
                    corners: half.map(|at| places[at] + corner.as_dvec3()),
                    normals: half.map(|at| normals[at]),
                    face: Face { at: face.at + corner.as_ivec3(), ..*face },
                }));
            }
        }
        let side = 2 * RADIUS;
        let voxels =
            (0..side.pow(3)).map(|n| I64Vec3::new(n, n / side, n / side / side) % side - RADIUS);
        let water = voxels.filter(|&at| reader.get(at).is_ok_and(|voxel| voxel == WATER));
        Self { triangles, water: water.map(|at| at.as_dvec3()).collect() }
    }

    /// A vertex, or the middle of an edge.
    fn seam(&self, random: &mut SmallRng) -> DVec3 {
        let corners = self.triangles[random.random_range(0..self.triangles.len())].corners;
        corners[random.random_range(0..3)].midpoint(corners[random.random_range(0..3)])
    }

    fn at_seams(
        &self,
        random: &mut SmallRng,
        count: usize,
        origin: impl Fn(&mut SmallRng) -> DVec3,
    ) -> Vec<Probe> {
        let probe = |_| {
            let origin = origin(random);
            Probe { origin, direction: self.seam(random) - origin }
        };
        (0..count).map(probe).collect()
    }

    /// The distance to the first surface, and its triangle if it is ground that is seen from outside.
    fn cast(&self, Probe { origin, direction }: Probe) -> (f64, Option<(&Triangle, TriangleHit)>) {
        let direction = direction.normalize();
        let triangles = self.triangles.iter();
        let mut all = Vec::from_iter(
            triangles
                .filter_map(|it| Some((it, intersect_triangle(origin, direction, it.corners)?))),
        );
        all.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let ground = all.first().map_or(f64::INFINITY, |first| first.1.distance);
        let entry = |&corner: &DVec3| {
            let [low, high] = [corner, corner + 1.0].map(|at| (at - origin) / direction);
            let enters = low.min(high).max_element().max(0.0);
            if enters < low.max(high).min_element() { enters } else { f64::INFINITY }
        };
        let water = self.water.iter().map(entry).fold(f64::INFINITY, f64::min);
        // A ray that starts inside leaves more often than it enters.
        let leaves = all.iter().filter(|(_, intersection)| intersection.is_from_behind).count();
        match all.first() {
            Some(first) if first.1.is_from_behind && 2 * leaves > all.len() => (0.0, None),
            first => (ground.min(water), first.copied().filter(|_| ground < water)),
        }
    }

    fn judge(&self, name: &str, rays: &[Probe], hits: &[Option<Hit>]) {
        let mut compared = 0;
        for (&Probe { origin, direction }, hit) in rays.iter().zip(hits) {
            let found = hit.map_or(f64::INFINITY, |hit| hit.distance);
            let (expected, ground) = self.cast(Probe { origin, direction });
            if found != expected && (found - expected).abs() >= TOLERANCE {
                // A ray that grazes may end wherever one that is a hair's breadth away does.
                let (right, up) = direction.normalize().any_orthonormal_pair();
                let around = |nth: u32| DVec2::from_angle(TAU * f64::from(nth) / f64::from(NUDGES));
                let nudges = (0..NUDGES).map(around).map(|way| (right * way.x + up * way.y) * 3e-4);
                let nudged =
                    nudges.map(|nudge| self.cast(Probe { origin: origin + nudge, direction }).0);
                let (least, most) =
                    nudged.fold((expected, expected), |(a, b), next| (a.min(next), b.max(next)));
                assert!(
                    (least - TOLERANCE..=most + TOLERANCE).contains(&found),
                    "at {name}, the ray from {origin} along {direction} gave {hit:?}, not {expected}"
                );
            } else if let (Some(hit), Some((triangle, intersection))) = (hit, ground)
                && intersection.weights.min_element() > 0.01
            {
                triangle.judge(hit, intersection);
                compared += 1;
            }
        }
        assert!(
            compared > rays.len() / 20,
            "at {name}, only {compared} rays hit a triangle's middle"
        );
    }
}

impl Triangle {
    fn judge(&self, hit: &Hit, intersection: TriangleHit) {
        let Face { at, outward, voxel, .. } = self.face;
        assert_eq!((hit.position, hit.face, hit.voxel), (at.as_i64vec3(), outward, voxel));
        let shares = self.normals.iter().zip(intersection.weights.to_array());
        let normal = shares.map(|(normal, weight)| normal.as_dvec3() * weight).sum::<DVec3>();
        // A cube that is not cut keeps its own normal.
        let is_block = hit.normal == outward.as_dvec3()
            && self.corners.iter().all(|at| at.fract() == DVec3::ZERO);
        assert!(
            is_block || hit.normal.distance(normal.normalize()) < 0.01,
            "{hit:?} should have the normal {normal}"
        );
    }
}
