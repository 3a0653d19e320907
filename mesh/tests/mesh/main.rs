//! Meshes against closed formulas, and against a count of edges that shares no code with them.
#![allow(clippy::unwrap_used)]

mod accuracy;
mod clean;
#[cfg(feature = "rapier")]
mod debris;
mod heightmaps;
mod manifold;
mod measures;
mod overlaps;
mod rings;
mod simplifying;
mod solids;
mod view;

use std::collections::HashMap;

use budwood_mesh::{Mesh, Method, Options, extract};
use budwood_octree::{
    Field, MaterialId, Point, Region, Shape, Snapshot, Store, Transaction, Voxel,
};
use glam::{DQuat, DVec3, DVec4, I64Vec3};
use rand::Rng;
use rand::rngs::SmallRng;

/// Where eight chunks meet: at the origin, below zero, and far out.
const SITES: [I64Vec3; 3] =
    [I64Vec3::ZERO, I64Vec3::new(-640, -64, -1 << 20), I64Vec3::new(1 << 59, -1 << 59, 1 << 59)];
const METHODS: [Method; 4] =
    [Method::Dual, Method::SurfaceNets, Method::MarchingCubes, Method::Blocks];

fn ground(id: u16) -> Voxel {
    Voxel::ground(MaterialId::new(id).unwrap())
}

fn built(edit: impl FnOnce(&mut Transaction<'_>)) -> Snapshot {
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut transaction = store.edit(&empty).unwrap();
    edit(&mut transaction);
    transaction.finish().unwrap()
}

fn smooth(shape: &Shape) -> Snapshot {
    built(|edit| edit.fill_smooth(&Field::of(shape).unwrap(), ground(1)).unwrap())
}

fn meshed(snapshot: &Snapshot, choose: impl FnOnce(&mut Options)) -> Mesh {
    let mut options = Options::default();
    choose(&mut options);
    extract(snapshot, Region::ALL, &options).unwrap()
}

fn vertices_from(mesh: &Mesh, center: Point) -> impl Iterator<Item = DVec3> {
    let offset = Point::from(mesh.origin) - center;
    mesh.positions.iter().map(move |&position| position + offset)
}

fn vector(random: &mut SmallRng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.random_range(-reach..reach)))
}

fn rotation(random: &mut SmallRng) -> DQuat {
    DQuat::from_vec4(DVec4::from_array([(); 4].map(|()| random.random_range(-1.0..1.0))))
        .normalize()
}

fn turned_box(center: Point, half: DVec3, turn: DQuat) -> Shape {
    Shape::cuboid_between(center + -half, center + half).with_rotation(center, turn)
}

/// Each directed edge occurs once and has its opposite, and each vertex has one ring of triangles.
/// Gives the Euler number.
#[track_caller]
fn assert_manifold(mesh: &Mesh) -> i64 {
    let mut thirds = HashMap::new();
    let mut fans = vec![(0, 0); mesh.positions.len()];
    for &[a, b, c] in &mesh.triangles {
        for [from, to, third] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert!(from != to && thirds.insert((from, to), third).is_none(), "an edge repeats");
            fans[from as usize] = (to, fans[from as usize].1 + 1);
        }
    }
    for (vertex, (start, count)) in (0..).zip(fans) {
        let turn = |&spoke: &u32| Some(*thirds.get(&(vertex, spoke)).expect("an edge is open"));
        let ring = std::iter::successors(turn(&start), turn).position(|spoke| spoke == start);
        assert!(count >= 3 && ring == Some(count - 1), "vertex {vertex} is pinched");
    }
    let euler_number = mesh.positions.len() as i64 - mesh.triangles.len() as i64 / 2;
    assert!(mesh.topology().is_watertight() && mesh.topology().euler_number == euler_number);
    assert_eq!(mesh.materials.len(), mesh.triangles.len());
    euler_number
}
