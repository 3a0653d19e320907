//! What holds for both `terrain` and `smooth`, and what only `terrain` has.

use std::collections::{BTreeSet, HashSet};

use budwood_generators::{Smooth, Terrain};
use budwood_octree::{Ray, Region};
use budwood_world::{Generator, Shard, World};
use glam::{DVec3, I64Vec2, I64Vec3, Vec3Swizzles};

use crate::generation::{Laborious, column};
use crate::{at, digest};

const FAR: i64 = 1 << 59;

pub(crate) fn baked(
    generator: impl Generator + 'static,
    regions: &[Region],
    shard: Shard,
) -> World {
    let mut world = World::generated(generator).unwrap();
    regions.iter().for_each(|&region| _ = world.bake(region, shard).unwrap());
    world
}

/// The corners of chunks along the first view.
pub(crate) fn along_the_view(generator: &impl Generator, stride: f64) -> Vec<I64Vec3> {
    let (eye, target) = generator.spawn();
    let step = (target - eye).with_y(0.0).normalize() * stride;
    Vec::from_iter((0..22).map(|count| (eye + step * f64::from(count)).voxel() & -64))
}

/// Single columns of chunks, spread over 24,000 voxels each way.
fn transect(start: i64) -> Vec<Region> {
    let corner = |step: i64| I64Vec3::new(step % 7, 0, step / 7) * 3968 + start;
    Vec::from_iter((0..49).map(|step| column(corner(step), 1)))
}

/// The ids of a generator's roles, which have the slots from 16.
fn ids(generator: &impl Generator) -> Vec<String> {
    let roles = generator.roles().into_iter().map(|role| role.id);
    Vec::from_iter(std::iter::repeat_n(String::new(), 16).chain(roles))
}

fn roles_in(world: &World, ids: &[String]) -> BTreeSet<String> {
    let census = world.stored().census().unwrap();
    census.materials().map(|(id, _)| ids[usize::from(id.get())].clone()).collect()
}

fn is_the_same_however_it_is_built<G: Generator + 'static>(new: impl Fn() -> G + Sync) {
    let ids = ids(&new());
    // A leaf on each side of a border between chunks is a tree across it.
    let has_tree_across = |world: &World, corner: I64Vec3| {
        let mut reader = world.snapshot().reader();
        let mut is_leaf = |place: I64Vec3| {
            let id = reader.get(place).unwrap().material().unwrap();
            ids[usize::from(id.get())].contains(".leaf.")
        };
        let mut border = (0..128).flat_map(|z| (0..256).map(move |y| I64Vec3::new(64, y, z)));
        border.any(|at| [0, 1].iter().all(|x| is_leaf(corner.with_y(0) + at - I64Vec3::X * x)))
    };
    let mut corners = along_the_view(&new(), 128.0).into_iter();
    let (corner, expected) = corners
        .find_map(|corner| {
            let world = baked(new(), &[column(corner, 128)], Shard::ALL);
            has_tree_across(&world, corner).then(|| (corner, digest(&world)))
        })
        .unwrap();

    let piece = |n: i64| column(corner + I64Vec3::new(n % 2, 0, n / 2) * 64, 64);
    for (threads, order) in [(1, [3, 1, 0, 2]), (5, [2, 3, 1, 0])] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let build = || digest(&baked(Laborious(new()), &order.map(piece), Shard::ALL));
        assert_eq!(pool.install(build), expected);
    }

    let mut merged = World::generated(new()).unwrap();
    for index in [2, 0, 1] {
        let shard = baked(new(), &[column(corner, 128)], Shard::new(index, 3).unwrap());
        let mut edit = merged.edit().unwrap();
        edit.merge(&shard).unwrap();
        edit.finish().unwrap();
    }
    assert_eq!(digest(&merged), expected);
}

#[test]
fn any_order_threads_or_shards_give_the_same_world_with_or_without_short_cuts() {
    is_the_same_however_it_is_built(|| Terrain::new(2));
    is_the_same_however_it_is_built(|| Smooth::new(1));
}

fn has_ground_where_it_says<G: Generator + 'static>(new: impl Fn() -> G) {
    let generator = new();
    let ids = ids(&new());
    let earthy = ids.iter().position(|id| id.starts_with("oak.")).unwrap();
    for corner in along_the_view(&generator, 64.0).into_iter().step_by(3) {
        let world = baked(new(), &[column(corner, 1)], Shard::ALL);
        let mut reader = world.snapshot().reader();
        for step in 0..64 {
            let place = corner + I64Vec3::new(step, 0, step * 11 % 64);
            let top = generator.ground_height(place.xz()).unwrap();
            let is_earth = |id: u16| (17..earthy).contains(&id.into());
            let mut id = |y| reader.get(place.with_y(y)).unwrap().material().unwrap().get();
            // Roots may take the place of the ground.
            assert!(id(top - 1) > 16 && !(top..top + 200).map(id).any(is_earth), "{place}");
        }
    }
}

#[test]
fn the_ground_height_is_that_of_the_voxels_under_the_plants() {
    has_ground_where_it_says(|| Terrain::new(2));
    has_ground_where_it_says(|| Smooth::new(1));
}

fn is_rich_everywhere<G: Generator + 'static>(new: impl Fn() -> G) {
    let generator = new();
    let mut profiles = HashSet::new();
    let height = |x: i64, z: i64| generator.ground_height(I64Vec2::new(x, z)).unwrap();
    for start in [0, FAR, -2 * FAR] {
        let roles = roles_in(&baked(new(), &transect(start), Shard::ALL), &ids(&generator));
        for part in ["water", "sand", "grass.", "spruce.leaf", "birch.bark", "bush.", "boulder."] {
            assert!(roles.iter().any(|id| id.contains(part)), "no {part} at {start}");
        }
    }
    // Floats that had lost their low bits would make terraces, and integers that wrapped, repeats.
    for start in (16..60).map(|power| 1 << power) {
        let profile = Vec::from_iter((0..64).map(|x| height(start + x, start)));
        let is_level = profile.iter().all(|&it| it == profile[0]);
        assert!(is_level || profiles.insert(profile), "a repeat at {start}");
    }
    assert!(profiles.len() > 30, "{}", profiles.len());
    let steps = profiles.iter().flat_map(|it| it.windows(2)).map(|pair| (pair[0] - pair[1]).abs());
    let (steps, leaps) =
        steps.fold((0, 0), |(a, b), step| (a + step.min(1), b + i64::from(step > 6)));
    assert!(leaps * 20 < steps, "{leaps} of {steps}");
}

#[test]
fn there_is_water_and_life_at_any_distance_with_no_repeat() {
    is_rich_everywhere(|| Terrain::new(0));
    is_rich_everywhere(|| Smooth::new(0));
}

#[test]
fn a_saved_world_finds_its_generator_and_spawns_in_the_open() {
    let folder = tempfile::tempdir().unwrap();
    for seed in [0, 1, u64::MAX] {
        let worlds = [World::generated(Terrain::new(seed)), World::generated(Smooth::new(seed))];
        let eyes = [Terrain::new(seed).spawn().0, Smooth::new(seed).spawn().0];
        for (number, (world, eye)) in worlds.into_iter().zip(eyes).enumerate() {
            let path = folder.path().join(format!("{seed}-{number}.bud"));
            world.unwrap().save_as(&path).unwrap();
            assert_eq!(at(&mut World::open_read_only(path).unwrap(), eye.voxel().into()), 0);
        }
    }
}

#[test]
fn terrain_has_snow_caves_with_mouths_and_lakes_that_hold_their_water() {
    let generator = Terrain::new(0);
    let near = along_the_view(&generator, 192.0).into_iter().map(|corner| column(corner, 1));
    let world = baked(Terrain::new(0), &Vec::from_iter(near), Shard::ALL);
    assert!(roles_in(&world, &ids(&generator)).contains("snow"));

    // Ground that is seen from the sky, with a roof one step away, is the mouth of a cave.
    let mouth = baked(Terrain::new(0), &[column(MOUTH.into(), 128)], Shard::ALL);
    let reader = mouth.snapshot().reader();
    let is_roofed = |place: I64Vec3| {
        let up = Ray::new(place, DVec3::Y).unwrap().within(60.0);
        let roof = reader.cast(&up).unwrap().map(|hit| hit.position.y);
        roof.is_some_and(|y| y > place.y + 4 && Some(y) < generator.ground_height(place.xz()))
    };
    let places =
        (1..127).flat_map(|x| (1..127).map(move |z| I64Vec3::from(MOUTH) + I64Vec3::new(x, 0, z)));
    let floors = places.map(|place| place.with_y(generator.ground_height(place.xz()).unwrap() + 1));
    let thresholds = floors.filter(|&at| [-1, 1].iter().any(|x| is_roofed(at + I64Vec3::X * x)));
    assert!(thresholds.count() > 3);

    let lake = baked(Terrain::new(0), &[column(LAKE.into(), 512)], Shard::ALL);
    let level = generator.ground_height(I64Vec3::from(LAKE).xz() + 256).unwrap();
    let region = Region::new(
        I64Vec3::from(LAKE).with_y(level),
        (I64Vec3::from(LAKE) + 512).with_y(level + 32),
    );
    let mut ids = vec![0; 512 * 32 * 512];
    let id = |voxel: budwood_octree::Voxel| voxel.material().unwrap().get();
    lake.snapshot().reader().read_with(region.unwrap(), &mut ids, id).unwrap();
    let water = Vec::from_iter((0..ids.len()).filter(|&index| ids[index] == 16));
    assert!(level > 8 && water.len() > 50_000);
    let is_open = |index: usize| ids.get(index) == Some(&0);
    let leaks = |&index: &usize| {
        [1, 32 * 512].iter().any(|&step| is_open(index + step) || is_open(index.wrapping_sub(step)))
    };
    assert!(!water.iter().any(leaks));
}

/// Places in `terrain` with seed 0.
const MOUTH: [i64; 3] = [1344, 0, 4352];
const LAKE: [i64; 3] = [256, 0, 4416];

fn digests<G: Generator + 'static>(new: impl Fn() -> G) -> String {
    assert_eq!(new().recipe().version, 1);
    let view = along_the_view(&new(), 128.0).into_iter().map(|corner| column(corner, 1));
    let regions = [view.collect(), transect(0), transect(FAR)];
    regions.map(|it| digest(&baked(new(), &it, Shard::ALL)).to_string()[..16].to_owned()).join(" ")
}

/// Saved worlds hold only edits, so any change to this output would put seams in them.
#[test]
fn version_1_of_each_is_frozen() {
    assert_eq!(
        [digests(|| Terrain::new(0)), digests(|| Smooth::new(1))],
        [
            "01223e5e3266dfed 0e040eaaa71144d7 3a5db4d20f7623b2",
            "5afe5bbf1a51629b 296addce12e26c3f a8b442cf4da400b3"
        ]
    );
}
