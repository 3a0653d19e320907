//! What only the `smooth` generator has.

use budwood_generators::Smooth;
use budwood_octree::backend::Patch;
use budwood_octree::{Axis, Edge, Qef, Ray, Region, Voxel};
use budwood_world::{Generator, Shard};
use glam::{DVec3, I64Vec3, IVec3};

use crate::generation::column;
use crate::landscapes::{along_the_view, baked};

/// A seam between chunks would show as a crossing that is missing, or that disagrees with the
/// triangles around it.
#[test]
fn its_surface_is_smooth_across_chunks_at_any_distance() {
    let spawn = along_the_view(&Smooth::new(1), 64.0)[4];
    // Plants are made of blocks. They have the slots after those of the ground.
    let roles = Smooth::new(1).roles();
    let plants = 16 + roles.iter().position(|role| role.id.starts_with("oak.")).unwrap() as u16;
    for corner in [spawn, I64Vec3::new(1 << 59, 0, -1 << 59), I64Vec3::splat(-1 << 60)] {
        let world = baked(Smooth::new(1), &[column(corner, 128)], Shard::ALL);
        let reader = world.snapshot().reader();
        let mut patch = Patch::new();
        let mut faces = 0;
        let mut blocks = 0;
        let mut askew = 0;
        for y in (-80..800).step_by(32) {
            let low = (corner + 48).with_y(y);
            patch.fit(&reader, Region::clamped(low, low + 32), &Qef::default()).unwrap();
            let mut voxels = vec![false; 36 * 36 * 36];
            let is_plant = |voxel: Voxel| voxel.material().is_some_and(|id| id.get() >= plants);
            reader.read_with(Region::clamped(low - 2, low + 34), &mut voxels, is_plant).unwrap();
            let is_bare = |at: glam::Vec3| {
                let near = (0..64).map(|n| at.as_ivec3() + 1 + (IVec3::new(n, n >> 2, n >> 4) & 3));
                let near = near.map(|at| at.clamp(IVec3::ZERO, IVec3::splat(35)));
                !near.into_iter().any(|at| voxels[((at.x * 36 + at.y) * 36 + at.z) as usize])
            };
            for face in patch.faces() {
                let [a, b, c, d] = face.vertices.map(|at| patch.vertices()[at as usize].position);
                if !is_bare(a) {
                    continue;
                }
                let area = (c - a).cross(d - b);
                let normal = face.crossing.normal();
                faces += 1;
                blocks += usize::from(face.crossing.t() == 0.5 && normal == face.outward.as_vec3());
                askew += usize::from(area.length() > 0.5 && area.normalize().dot(normal) < 0.8);
            }
        }
        assert!(faces >= 512 && blocks == 0 && askew * 50 < faces, "{faces}, {blocks}, {askew}");
    }
}

#[test]
fn it_has_overhangs_caves_and_mountains() {
    let regions = Vec::from_iter(
        along_the_view(&Smooth::new(1), 64.0).into_iter().map(|corner| column(corner, 64)),
    );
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
    assert!(reader.get(regions[0].min().with_y(-200)).unwrap().is_ground());
}
