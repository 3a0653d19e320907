//! A scene of blocks, judged by a plain walk over a dense grid.

use glam::{DVec3, I64Vec3, IVec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{Probe, TOLERANCE, corners, far_offsets, hits_at, random_point};
use crate::{Hit, MaterialId, Ray, Region, Snapshot, Store, Voxel};

const SIDE: i64 = 96;
/// Not aligned with any node, and across the origin.
const CORNER: I64Vec3 = I64Vec3::new(-51, -37, -22);
const RANDOM_RAYS: usize = 100_000;

/// Checks `cast`, which gives the first visible voxel along each ray.
///
/// The scene uses ground of materials 1 to 8, and open voxels of material 9.
///
/// # Panics
///
/// If the caster misses more than one random ray in 10,000, misses any ray of the hard set, or
/// gives other hits when the scene is moved by 2^24, 2^40 or 2^59.
pub fn run(mut cast: impl FnMut(&Snapshot, &[Ray]) -> Vec<Option<Hit>>) {
    let mut random = SmallRng::seed_from_u64(1);
    let grid = DenseGrid::scene(&mut random);
    let random_rays = random_rays(&mut random);
    let hard_rays = hard_rays(&grid, &mut random);
    let mut cast_at =
        |offset, rays: &[Probe]| hits_at(&mut cast, &grid.snapshot(offset), offset, rays);

    let hits = cast_at(I64Vec3::ZERO, &random_rays);
    let wrong: Vec<_> =
        random_rays.iter().zip(&hits).filter(|&(&ray, &hit)| !agree(hit, grid.walk(ray))).collect();
    assert!(
        wrong.len() * 10_000 <= RANDOM_RAYS,
        "{} random rays are wrong, such as {:?}",
        wrong.len(),
        wrong[0]
    );
    let share = hits.iter().flatten().count() as f64 / hits.len() as f64;
    assert!(
        (0.2..0.9).contains(&share),
        "the rays should both hit and miss, but {share} of them hit"
    );

    let hard_hits = cast_at(I64Vec3::ZERO, &hard_rays);
    for (&ray, &hit) in hard_rays.iter().zip(&hard_hits) {
        assert!(
            grid.allows(ray, hit),
            "{ray:?} gave {hit:?}, where the walk gives {:?}",
            grid.walk(ray)
        );
    }

    for offset in far_offsets() {
        assert!(cast_at(offset, &hard_rays) == hard_hits, "the hard rays differ at {offset}");
        assert!(
            cast_at(offset, &random_rays[..20_000]) == hits[..20_000],
            "random rays differ at {offset}"
        );
    }
}

fn agree(a: Option<Hit>, b: Option<Hit>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => {
            (a.distance - b.distance).abs() < TOLERANCE && a == Hit { distance: a.distance, ..b }
        }
        _ => a == b,
    }
}

/// Rays from inside and outside the scene. The last third are in fans of 64, as a camera's are.
fn random_rays(random: &mut SmallRng) -> Vec<Probe> {
    let mut point =
        |margin: f64| CORNER.as_dvec3() + random_point(random, -margin..SIDE as f64 + margin);
    let mut probes: Vec<Probe> = Vec::with_capacity(RANDOM_RAYS);
    for number in 0..RANDOM_RAYS {
        let origin = point([0.0, 20.0, 200.0][number % 3]);
        let target = point(10.0);
        probes.push(match probes.get(number & !63) {
            Some(&first) if 3 * number > 2 * RANDOM_RAYS => {
                Probe { direction: first.direction + target / 16.0, ..first }
            }
            _ => Probe { origin, direction: target - origin },
        });
    }
    probes
}

/// The 26 directions of a cube, with zeros of both signs, from voxels' centres, faces, edges and
/// corners: in the open, inside ground, on its surface, and outside the scene.
fn hard_rays(grid: &DenseGrid, random: &mut SmallRng) -> Vec<Probe> {
    let mut voxels = vec![
        I64Vec3::ZERO,
        CORNER,
        CORNER + SIDE,
        CORNER - 40,
        I64Vec3::new(-128, 0, 0),
        I64Vec3::new(0, 128, 0),
    ];
    // Whether the voxel is visible, and whether the one below it is.
    for wanted in [(false, false), (false, true), (true, false), (true, true)].repeat(10) {
        let mut places = std::iter::repeat_with(|| {
            CORNER + I64Vec3::from_array(std::array::from_fn(|_| random.random_range(0..SIDE)))
        });
        voxels.extend(places.find(|&at| {
            (grid.get(at).is_visible(), grid.get(at - I64Vec3::Y).is_visible()) == wanted
        }));
    }
    let mut probes = Vec::new();
    for voxel in voxels {
        for origin in corners().map(|corner| voxel.as_dvec3() + corner / 2.0) {
            for zero in [0.0, -0.0] {
                let component = |digit: usize| [-1.0, zero, 1.0][digit % 3];
                let directions =
                    (0..27).map(|n| DVec3::new(component(n), component(n / 3), component(n / 9)));
                probes.extend(
                    directions
                        .filter(|&direction| direction != DVec3::ZERO)
                        .map(|direction| Probe { origin, direction }),
                );
            }
        }
    }
    probes
}

struct DenseGrid(Vec<Voxel>);

impl DenseGrid {
    /// Hills with a cave and a pond, a large block, a wall one voxel thick, and specks in the air.
    fn scene(random: &mut SmallRng) -> Self {
        let ground = |id: i64| Voxel::ground(MaterialId::from_u8(id as u8));
        let voxel = |index: i64| {
            let at =
                CORNER + I64Vec3::new(index / (SIDE * SIDE), index / SIDE % SIDE, index % SIDE);
            let height =
                (9.0 * (at.x as f64 / 11.0).sin() + 7.0 * (at.z as f64 / 7.0).cos()) as i64 - 12;
            match at {
                _ if at.distance_squared(I64Vec3::new(-9, -20, 20)) < 200 => Voxel::AIR,
                _ if at.y <= height => ground(1 + (height - at.y).min(12) / 4),
                _ if at.y < -18 => Voxel::open(MaterialId::from_u8(9)),
                _ if at >> 5 == I64Vec3::new(0, 0, 1) => ground(5),
                _ if at.x == -30 && at.y < 30 && (at.y + at.z) % 7 != 0 => ground(6),
                _ if at.z < 10 && random.random_ratio(1, 150) => ground(random.random_range(1..=8)),
                _ => Voxel::AIR,
            }
        };
        Self((0..SIDE.pow(3)).map(voxel).collect())
    }

    fn region(offset: I64Vec3) -> Region {
        Region::clamped(CORNER + offset, CORNER + offset + SIDE)
    }

    fn snapshot(&self, offset: I64Vec3) -> Snapshot {
        let mut store = Store::new();
        let empty = store.empty(Voxel::AIR);
        let built = store
            .edit(&empty)
            .and_then(|mut edit| edit.write(Self::region(offset), &self.0).and(edit.finish()));
        built.expect("the scene fits")
    }

    fn get(&self, at: I64Vec3) -> Voxel {
        let region = Self::region(I64Vec3::ZERO);
        if region.contains(at) { self.0[region.array_index(at)] } else { Voxel::AIR }
    }

    /// A 3D DDA, one voxel at a time (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray
    /// Tracing", 1987).
    fn walk(&self, Probe { origin, direction }: Probe) -> Option<Hit> {
        let direction = direction.normalize();
        let step = DVec3::select(direction.cmpeq(DVec3::ZERO), DVec3::ZERO, direction.signum())
            .as_i64vec3();
        let mut at = origin.floor().as_i64vec3();
        let mut distance = 0.0;
        let mut normal = IVec3::ZERO;
        while !self.get(at).is_visible() {
            let is_leaving = |axis: usize| {
                (at[axis] < CORNER[axis] && step[axis] <= 0)
                    || (at[axis] >= CORNER[axis] + SIDE && step[axis] >= 0)
            };
            if (0..3).any(is_leaving) {
                return None;
            }
            let exits = ((at + step.max(I64Vec3::ZERO)).as_dvec3() - origin) / direction;
            let exits = DVec3::select(step.cmpeq(I64Vec3::ZERO), DVec3::INFINITY, exits);
            let axis = exits.min_position();
            at[axis] += step[axis];
            distance = exits[axis];
            normal = IVec3::AXES[axis] * -step[axis] as i32;
        }
        Some(Hit::new(distance, at, self.get(at), normal))
    }

    /// Whether `hit` is right for a ray that may graze: it must be a voxel that the ray touches
    /// there, and must not lie beyond a place that stops the ray however it is nudged.
    fn allows(&self, Probe { origin, direction }: Probe, hit: Option<Hit>) -> bool {
        let nudges = corners().flat_map(|corner| {
            [[1.0, 2.0, 3.0], [3.0, 1.0, 2.0], [2.0, 3.0, 1.0]]
                .map(|sizes| (corner - 0.5) * DVec3::from(sizes) * 1e-5)
        });
        let depth = |nudge| {
            self.walk(Probe { origin: origin + nudge, direction })
                .map_or(f64::INFINITY, |hit| hit.distance)
        };
        let farthest = nudges.map(depth).fold(0.0, f64::max);
        let Some(hit) = hit else { return farthest == f64::INFINITY };
        let from_center =
            origin + direction.normalize() * hit.distance - (hit.position.as_dvec3() + 0.5);
        hit.voxel.is_visible()
            && hit.voxel == self.get(hit.position)
            && from_center.abs().max_element() < 0.5 + TOLERANCE
            && (0.0..farthest + TOLERANCE).contains(&hit.distance)
    }
}
