//! Meshes and distances that are combined with the ground, and the distances that come back.

use std::f64::consts::PI;

use budwood_formats::{Export, Import, Mode};
use budwood_mesh::measure;
use budwood_octree::{Point, Shape};
use budwood_world::World;
use glam::DVec3;

use crate::maps::{prepared, run, world_of};
use crate::mesh_builder::Solid;
use crate::{crossings, edited, id, try_import, voxels};

fn volume(world: &World) -> f64 {
    measure(&world.stored(), [1.0; 3]).unwrap().volume
}

/// Ground of 60 x 60 voxels, whose smooth top is at 15.8.
fn slab() -> World {
    let shape = Shape::cuboid_between([-14, -4, -14], Point::new([46, 15, 46], [0.0, 0.8, 0.0]));
    edited(World::new(), |edit| edit.fill_smooth(&shape, id(5)).unwrap())
}

const BALL: &str = "
x, y, z = np.indices((32, 32, 32)) + 0.5 - 15.8
distances = np.sqrt(x * x + y * y + z * z) - 10
np.savez('ball.npz', sdf=distances)
np.savez('painted.npz', sdf=distances, materials=np.where(distances < 0, 2 + (x > 0), 0))
";

#[test]
fn each_mode_leaves_the_volume_that_it_should() {
    let folder = prepared(BALL);
    let ball = std::fs::read(folder.path().join("ball.npz")).unwrap();
    let gem = Solid::octahedron().mapped(|at| at * 10.0 + DVec3::splat(15.8));
    let ground = volume(&slab());
    // The slab's top halves each of them.
    for (name, bytes, half) in [
        ("a.npz", ball, 2.0 / 3.0 * PI * 1e3),
        ("a.obj", gem.obj().into_bytes(), gem.volume() / 2.0),
    ] {
        for (mode, expected) in
            [(Mode::Add, ground + half), (Mode::Subtract, ground - half), (Mode::Intersect, half)]
        {
            let mut world = slab();
            try_import(&mut world, &[(name, &bytes)], |import| import.voxel_size(1.0).mode(mode))
                .unwrap();
            assert!(
                (volume(&world) - expected).abs() < 0.02 * half,
                "{name} {mode:?}: {}",
                volume(&world)
            );
            world.undo().unwrap();
            assert_eq!(volume(&world), ground);
        }
    }
    let mut world = slab();
    Import::new(folder.path().join("ball.npz")).mode(Mode::Replace).add_to(&mut world).unwrap();
    let expected = ground - 32.0 * 32.0 * 15.8 + 4.0 / 3.0 * PI * 1e3;
    assert!((volume(&world) - expected).abs() < 40.0, "{} is not {expected}", volume(&world));
}

#[test]
fn distances_give_the_surface_and_materials_its_colours() {
    let folder = prepared(BALL);
    let [plain, painted] = ["ball.npz", "painted.npz"].map(|name| world_of(&folder, &[name]));
    assert_eq!(crossings(&painted), crossings(&plain));
    let expected = voxels(&plain).into_keys().map(|at| (at, if at[0] < 16 { 2 } else { 3 }));
    assert_eq!(voxels(&painted), expected.collect());
}

#[test]
fn exported_distances_are_the_true_ones_and_import_to_the_same_voxels() {
    let folder = prepared(BALL);
    let mut world = world_of(&folder, &["painted.npz"]);
    Export::new(folder.path().join("out.npz")).distances().write(&mut world).unwrap();
    run(
        &folder,
        "
out = np.load('out.npz')
place = np.indices(out['sdf'].shape) + out['origin'].reshape(3, 1, 1, 1) + 0.5 - 15.8
true = np.linalg.norm(place, axis=0) - 10
error = abs(out['sdf'] - true)
assert error.max() < 0.1, error.max()",
    );
    let again = world_of(&folder, &["out.npz"]);
    assert_eq!(voxels(&again), voxels(&world));
    assert!((volume(&again) / volume(&world) - 1.0).abs() < 0.005);
}
