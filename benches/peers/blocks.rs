//! The row on meshing blocks for a rasteriser.

use anyhow::{Context, Result};
use budwood_benches::Grid;
use budwood_mesh::{ChunkMesher, Purpose};
use glam::I64Vec3;

use crate::report::{Case, Row, Unit};
use crate::rust_peers::greedy_faces;
use crate::timing::{check, race, timed};
use crate::tree::{Tree, world_for};
use crate::workload::Workload;

const ROUNDS: u32 = 21;
/// The peer's chunks have a layer of padding within their 64.
const PEER_SIDE: usize = 62;

pub const BLOCK_MESH: Row = Row {
    peer: "binary greedy",
    unit: Unit::Cost("µs/chunk"),
    targets: [1.2, 1.0],
    ..Row::new("block_mesh", block_mesh)
};

/// Budwood goes from its tree to arrays of vertices. The peer goes from a dense array, with its masks
/// made beforehand, to packed quads; its time is scaled up to as many faces.
fn block_mesh(Workload { grid, .. }: &Workload) -> Result<Vec<Case>> {
    let corners = surface_chunks(grid);
    let [faces, peer_faces] = [64, PEER_SIDE as i64]
        .map(|side| corners.iter().map(|&it| count_faces(grid, it, side)).sum());

    let reader = Tree::of(grid)?.snapshot().reader();
    let mesher = ChunkMesher::new(world_for(grid)?.palette(), Purpose::Drawing);
    let ours = || {
        let mut area = 0.0;
        let mut seconds = 0.0;
        for &corner in &corners {
            let (mesh, time) = timed(|| mesher.mesh(&reader, corner));
            let mesh = mesh?.context("nothing is unset")?;
            area += mesh
                .opaque
                .triangles()
                .map(|[a, b, c]| f64::from((b - a).cross(c - a).length()) / 2.0)
                .sum::<f64>();
            seconds += time;
        }
        check("Budwood", area as u64, faces).map(|()| seconds)
    };

    let padded = |&corner: &I64Vec3| {
        let mut voxels = vec![0; 64 * 64 * 64];
        for at in cube(64) {
            let index = (at.z + 64 * (at.x + 64 * at.y)) as usize;
            voxels[index] = grid.get(corner + at - 1).into();
        }
        voxels
    };
    let voxels = Vec::from_iter(corners.iter().flat_map(padded));
    let peer = || {
        let (area, seconds) = greedy_faces(&voxels);
        check("binary-greedy-meshing", area, peer_faces)
            .map(|()| seconds * faces as f64 / peer_faces as f64)
    };
    Ok(Case::only(race(ROUNDS, ours, peer)?.map(|seconds| seconds * 1e6 / corners.len() as f64)))
}

/// The corners of up to 8 x 8 chunks in the middle of the surface.
fn surface_chunks(grid: &Grid) -> Vec<I64Vec3> {
    let reach = (grid.size() / 128).min(I64Vec3::splat(4));
    let columns = (-reach.z..reach.z).flat_map(|z| (-reach.x..reach.x).map(move |x| (x, z)));
    let corner = |(x, z)| I64Vec3::new(64 * x, grid.height(64 * x + 32, 64 * z + 32) & -64, 64 * z);
    columns.map(corner).collect()
}

fn cube(side: i64) -> impl Iterator<Item = I64Vec3> {
    (0..side.pow(3)).map(move |index| I64Vec3::new(index / side / side, index / side, index) % side)
}

fn count_faces(grid: &Grid, corner: I64Vec3, side: i64) -> u64 {
    let solid = cube(side).map(|at| corner + at).filter(|&at| grid.get(at) != 0);
    let around =
        solid.flat_map(|at| I64Vec3::AXES.into_iter().flat_map(move |it| [at + it, at - it]));
    around.filter(|&at| grid.get(at) == 0).count() as u64
}
