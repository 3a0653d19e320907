//! Scenes, cameras, and the CPU's answers for them.

use budwood_octree::{
    Hit, MaterialId, Point, Ray, Region, Shape, Snapshot, Store, Transaction, Voxel,
};
use budwood_vk::Renderer;
use budwood_world::{
    Palette, Scene, World,
    render::{Camera, Lod, Options, Projection},
};
use glam::{DVec2, DVec3, I64Vec3, UVec2};
use rand::{Rng, SeedableRng, rngs::SmallRng};

pub(crate) const STONE: Voxel = Voxel::ground(MaterialId::from_u8(1));
pub(crate) const WATER: Voxel = Voxel::open(MaterialId::from_u8(9));

pub(crate) fn build(edit: impl FnOnce(&mut Transaction<'_>)) -> Snapshot {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut transaction = store.edit(&empty).unwrap();
    edit(&mut transaction);
    transaction.finish().unwrap()
}

/// Voxels alone, in the default palette.
pub(crate) fn scene(voxels: &Snapshot) -> Scene {
    Scene::new(voxels.clone(), Palette::default())
}

pub(crate) fn hits_of(
    renderer: &mut Renderer,
    voxels: &Snapshot,
    rays: &[Ray],
) -> budwood_vk::Result<Vec<Option<Hit>>> {
    let picks = renderer.cast(&scene(voxels), rays)?;
    Ok(picks.into_iter().map(|pick| Some(pick?.hit)).collect())
}

pub(crate) fn cuboid(min: impl Into<I64Vec3>, max: impl Into<I64Vec3>) -> Shape {
    Shape::cuboid(Region::new(min, max).unwrap())
}

/// Rough hills in four strata, with ponds below height -6, from -32 to 32 high.
pub(crate) fn hill_voxels(width: i64) -> (Region, Vec<Voxel>) {
    let region = Region::new([-width / 2, -32, -width / 2], [width / 2, 32, width / 2]).unwrap();
    let mut random = SmallRng::seed_from_u64(7);
    let mut voxels = Vec::new();
    for x in 0..width {
        let wave = |z: i64| 13.0 * (x as f64 / 23.0).sin() + 11.0 * (z as f64 / 17.0).cos();
        let heights: Vec<i64> =
            (0..width).map(|z| wave(z) as i64 + random.random_range(0..2)).collect();
        for y in -32..32 {
            voxels.extend(heights.iter().map(|height| match height - y {
                depth @ 0.. => Voxel::ground(MaterialId::from_u8(1 + (depth / 2).min(3) as u8)),
                _ if y < -6 => WATER,
                _ => Voxel::AIR,
            }));
        }
    }
    (region, voxels)
}

/// The hills around `offset`, under a sky that is strewn with lone voxels.
pub(crate) fn hills(width: i64, offset: I64Vec3) -> Snapshot {
    let (region, voxels) = hill_voxels(width);
    let mut random = SmallRng::seed_from_u64(8);
    build(|edit| {
        edit.write(Region::new(region.min() + offset, region.max() + offset).unwrap(), &voxels)
            .unwrap();
        for _ in 0..2 * width {
            let [x, z] = [(); 2].map(|()| random.random_range(-width..width));
            edit.set(offset + I64Vec3::new(x, random.random_range(35..120), z), STONE).unwrap();
        }
    })
}

/// The hills without their ponds, in a world that can be saved.
pub(crate) fn saveable_hills(width: i64) -> World {
    let (region, voxels) = hill_voxels(width);
    let id =
        |voxel: &Voxel| voxel.material().filter(|_| voxel.is_ground()).map_or(0, MaterialId::get);
    let mut world = World::new();
    let mut edit = world.edit().unwrap();
    edit.write(region, &Vec::from_iter(voxels.iter().map(id))).unwrap();
    edit.finish().unwrap();
    world
}

pub(crate) fn looking(eye: Point, direction: impl Into<DVec3>, projection: Projection) -> Camera {
    Camera::new(eye, direction).unwrap().with_projection(projection).unwrap()
}

pub(crate) fn perspective(eye: Point, direction: impl Into<DVec3>) -> Camera {
    looking(eye, direction, Projection::Perspective { fov_degrees: 60.0 })
}

pub(crate) fn orthographic(eye: Point, direction: impl Into<DVec3>, height: f64) -> Camera {
    looking(eye, direction, Projection::Orthographic { height })
}

pub(crate) fn point(x: f64, y: f64, z: f64) -> Point {
    Point::new([0, 0, 0], [x, y, z])
}

pub(crate) fn options(width: u32, height: u32, lod: Lod) -> Options {
    let mut options = Options::default();
    options.size = UVec2::new(width, height);
    options.lod = lod;
    options.haze = f32::INFINITY;
    options
}

/// The ray of each pixel, in rows from the top.
pub(crate) fn pixel_rays(camera: &Camera, size: UVec2) -> impl Iterator<Item = Ray> {
    let centers = (0..size.y)
        .flat_map(move |y| (0..size.x).map(move |x| DVec2::new(x.into(), y.into()) + 0.5));
    centers.map(move |center| camera.ray(center, size))
}

/// What the CPU caster finds for each pixel, voxel for voxel.
pub(crate) fn cpu_depths(snapshot: &Snapshot, camera: &Camera, options: &Options) -> Vec<f64> {
    let reader = snapshot.reader();
    let depth = |ray: Ray| {
        let ray = ray.within(options.view_distance.unwrap_or(f64::INFINITY));
        let is_submerged = snapshot.get(ray.origin().voxel()).unwrap().is_visible();
        reader.cast_with(&ray, |_| !is_submerged).unwrap().map_or(f64::INFINITY, |hit| hit.distance)
    };
    pixel_rays(camera, options.size).map(depth).collect()
}

/// The share of the depths that are farther from those expected than `tolerance` allows.
pub(crate) fn share_wrong(found: &[f32], expected: &[f64], tolerance: impl Fn(f64) -> f64) -> f64 {
    assert_eq!(found.len(), expected.len());
    let is_right = |(&found, &expected): (&f32, &f64)| match expected.is_finite() {
        true => (f64::from(found) - expected).abs() <= tolerance(expected),
        false => found == f32::INFINITY,
    };
    found.iter().zip(expected).filter(|&pair| !is_right(pair)).count() as f64 / found.len() as f64
}

pub(crate) fn share_finite(depths: &[f32]) -> f64 {
    depths.iter().filter(|depth| depth.is_finite()).count() as f64 / depths.len() as f64
}

/// Allows for rounding, and no more.
pub(crate) fn exact(depth: f64) -> f64 {
    1e-3 + 1e-4 * depth
}
