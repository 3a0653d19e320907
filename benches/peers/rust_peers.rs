//! A face on the library in `rust-peers`. Each call gives a peer's result, and the seconds that it took.

#[path = "../rust-peers/src/interface.rs"]
mod interface;

use std::cell::RefCell;

use anyhow::Result;
use budwood_mesh::Mesh;
use glam::{DVec3, UVec3, Vec3};

pub use self::interface::Formula;
use self::interface::{Receiver, Slice, Triangles};

unsafe extern "C" {
    safe fn fidget_contour(formula: &Formula, depth: u8, receive: Receiver) -> f64;
    safe fn nets_mesh(distances: Slice<'_, f32>, size: &[u32; 3], receive: Receiver) -> f64;
    safe fn greedy_mesh(voxels: Slice<'_, u16>, faces: &mut u64) -> f64;
    safe fn simplify_with_meshopt(
        mesh: &Triangles<'_>,
        count: usize,
        error: f32,
        to: Receiver,
    ) -> f64;
}

thread_local! {
    /// The mesh that a peer has last shown.
    static RECEIVED: RefCell<(Vec<DVec3>, Vec<[u32; 3]>)> = RefCell::default();
}

/// The mesh lies in the cube from -1 to 1.
pub fn fidget(formula: &Formula, side: u32) -> Result<(Mesh, f64)> {
    with_mesh(fidget_contour(formula, side.ilog2() as u8, receive))
}

/// The array is in `[x][y][z]` order, and the mesh has x and z swapped.
pub fn surface_nets(distances: &[f32], size: UVec3) -> Result<(Mesh, f64)> {
    with_mesh(nets_mesh(Slice::of(distances), &[size.z, size.y, size.x], receive))
}

/// The faces of chunks of 64 a side, in `[y][x][z]` order, whose outermost voxels are padding.
pub fn greedy_faces(voxels: &[u16]) -> (u64, f64) {
    let mut faces = 0;
    let seconds = greedy_mesh(Slice::of(voxels), &mut faces);
    (faces, seconds)
}

/// It stops at `count` triangles, or where its own measure of error reaches `error`.
pub fn meshopt(full: &Mesh, count: usize, error: f64) -> Result<(Mesh, f64)> {
    let positions = Vec::from_iter(full.positions.iter().map(|it| it.as_vec3().to_array()));
    let indices = Slice::of(full.triangles.as_flattened());
    let mesh = Triangles { positions: Slice::of(&positions), indices };
    let (mut mesh, seconds) =
        with_mesh(simplify_with_meshopt(&mesh, count, error as f32, receive))?;
    mesh.origin = full.origin;
    Ok((mesh, seconds))
}

extern "C" fn receive(mesh: Triangles<'_>) {
    let positions = mesh.positions.get().iter().map(|&at| Vec3::from(at).as_dvec3());
    RECEIVED.set((positions.collect(), mesh.indices.get().as_chunks().0.to_vec()));
}

fn with_mesh(seconds: f64) -> Result<(Mesh, f64)> {
    let (positions, triangles) = RECEIVED.take();
    Ok((Mesh::new(positions, triangles)?, seconds))
}
