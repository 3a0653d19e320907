//! The `smooth` generator.

use budwood_octree::{Axis, Edge, Patch, Qef, Ray, Region};
use budwood_world::{Generator, Shard, Smooth, World};
use glam::{DVec3, I64Vec3};

use crate::generation::{Laborious, column};
use crate::{at, digest};

/// Columns of chunks along the first view of seed 1: water, cliffs, woods and a mountain.
fn along_the_view() -> impl Iterator<Item = I64Vec3> {
    let (eye, target) = Smooth::new(1).spawn();
    (0..22)
        .map(move |step| (eye + (target - eye).normalize() * 64.0 * f64::from(step)).voxel() & -64)
}

fn baked(generator: impl Generator + 'static, regions: &[Region], shard: Shard) -> World {
    let mut world = World::generated(generator).unwrap();
    regions.iter().for_each(|&region| _ = world.bake(region, shard).unwrap());
    world
}

#[test]
fn it_is_the_same_in_any_order_in_shards_and_without_short_cuts() {
    let corner = along_the_view().nth(4).unwrap();
    let whole = [column(corner, 192)];
    let expected = digest(&baked(Smooth::new(1), &whole, Shard::ALL));

    let pieces = Vec::from_iter(
        (0..9).rev().map(|n| column(corner + I64Vec3::new(n % 3, 0, n / 3) * 64, 64)),
    );
    assert_eq!(digest(&baked(Laborious(Smooth::new(1)), &pieces, Shard::ALL)), expected);

    let mut merged = World::generated(Smooth::new(1)).unwrap();
    for index in [2, 0, 1] {
        let shard = baked(Smooth::new(1), &whole, Shard::new(index, 3).unwrap());
        assert_ne!(digest(&shard), expected);
        let mut edit = merged.edit().unwrap();
        edit.merge(&shard).unwrap();
        edit.finish().unwrap();
    }
    assert_eq!(digest(&merged), expected);
}

/// A seam between chunks would show as a crossing that is missing, or that disagrees with the
/// triangles around it.
#[test]
fn its_surface_is_smooth_across_chunks_at_any_distance() {
    let spawn = along_the_view().nth(4).unwrap();
    for corner in [spawn, I64Vec3::new(1 << 59, 0, -1 << 59), I64Vec3::splat(-1 << 60)] {
        let world = baked(Smooth::new(1), &[column(corner, 128)], Shard::ALL);
        let (reader, mut patch) = (world.snapshot().reader(), Patch::new());
        let (mut faces, mut blocks, mut askew) = (0, 0, 0);
        for y in (-80..800).step_by(32) {
            let low = (corner + 48).with_y(y);
            patch.fit(&reader, Region::clamped(low, low + 32), &Qef::default()).unwrap();
            for face in patch.faces() {
                let [a, b, c, d] = face.vertices.map(|at| patch.vertices()[at as usize].position);
                let (area, normal) = ((c - a).cross(d - b), face.crossing.normal());
                faces += 1;
                blocks += usize::from(face.crossing.t() == 0.5 && normal == face.outward.as_vec3());
                askew += usize::from(area.length() > 0.5 && area.normalize().dot(normal) < 0.8);
            }
        }
        assert!(faces >= 1024 && blocks == 0 && askew * 50 < faces, "{faces}, {blocks}, {askew}");
    }
}

#[test]
fn it_has_overhangs_caves_and_mountains() {
    let regions = Vec::from_iter(along_the_view().map(|corner| column(corner, 64)));
    let world = baked(Smooth::new(1), &regions, Shard::ALL);
    let mut reader = world.snapshot().reader();
    let mut ceilings = Vec::new();
    let note = |edge: Edge, crossing: budwood_octree::Crossing| {
        if edge.axis == Axis::Y && crossing.normal().y < -0.9 {
            ceilings.push(edge.voxel);
        }
    };
    reader.crossings(Region::ALL, note).unwrap();
    // How many of four level rays from just under a ceiling meet a wall.
    let walls = |voxel: &I64Vec3| {
        let rays = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z]
            .map(|direction| Ray::new(*voxel - 3 * I64Vec3::Y, direction).unwrap().within(40.0));
        rays.iter().filter(|ray| reader.cast_with(ray, |_| false).unwrap().is_some()).count()
    };
    let walls = Vec::from_iter(ceilings.iter().map(walls));
    assert!(walls.iter().filter(|&&walls| walls <= 2).count() > 50, "no overhangs");
    assert!(walls.iter().filter(|&&walls| walls == 4).count() > 50, "no caves");
    assert!(world.stored().bounds().unwrap().unwrap().max().y > 300, "no mountains");
    assert!(reader.get(regions[0].min().with_y(-1000)).unwrap().is_ground());
}

#[test]
fn it_spawns_in_the_open_and_a_saved_world_finds_it_again() {
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..3 {
        let path = folder.path().join(format!("{seed}.bud"));
        World::generated(Smooth::new(seed)).unwrap().save_as(&path).unwrap();
        let mut world = World::open_read_only(path).unwrap();
        assert_eq!(at(&mut world, Smooth::new(seed).spawn().0.voxel().into()), 0);
    }
}

/// Saved worlds hold only edits, so any change to this output would put seams in them.
#[test]
fn version_1_is_frozen() {
    let far = (0..6).map(|step| I64Vec3::new(1 << 59, 0, step * 640 - (1 << 59)));
    let regions = Vec::from_iter(along_the_view().chain(far).map(|corner| column(corner, 1)));
    let world = baked(Smooth::new(1), &regions, Shard::ALL);
    let materials = world.stored().census().unwrap().materials().count();
    assert_eq!(
        (world.recipe().unwrap().version, materials, digest(&world).to_string().as_str()),
        (
            1,
            Smooth::new(1).roles().len(),
            "27ce5676da72650d71d392ba19f100787a40d0f2ab1e062e70eabefd128d1b94"
        )
    );
}
