//! Simplifying to a bound on the error, by edge collapse.
//!
//! A large surface is never held at full detail. It is contoured and simplified in *tiles*, in parallel, each
//! with its rim kept whole. The tiles are then welded, and their seams simplified with what is left of the
//! bound. So a tile spends less of that near its rim, and flat faces, which spend none, merge across tiles.

mod collapser;
mod fan;
mod half_edges;
mod section;

use budwood_octree::{Reader, Solver};
use glam::I64Vec3;
use hashbrown::HashMap;
use rayon::prelude::*;

use self::collapser::Collapser;
pub(crate) use self::collapser::ROUNDING;
use self::half_edges::{HalfEdges, NONE};
use crate::contour::{MAX_FACES, PatchList, Quads, VertexKey};
use crate::error::{Error, Result};
use crate::mesh::Mesh;

/// A tile may spend the whole bound from this many edges inside its rim.
const TAPER_RINGS: u8 = 6;
/// The part of the bound that it may spend even at its rim, so that flat faces merge in spite of rounding.
const RIM_SHARE: f32 = 1.0 / 32.0;
/// Each thread simplifies this many tiles between two reports of progress.
const TILES_PER_THREAD: usize = 4;

/// A bound that is wider than any mesh, and whose square an `f32` holds.
const MAX_ERROR: f64 = 1e15;

/// A simplified mesh.
#[derive(Default)]
struct Simplified {
    mesh: Mesh,
    /// How far each triangle lies from the full mesh, at most.
    spent: Vec<f32>,
}

/// Simplifies a whole mesh, so that it moves by no more than `error`.
pub(crate) fn simplify(mesh: Mesh, error: f64) -> Mesh {
    let error = error.min(MAX_ERROR);
    let spent = vec![0.0; mesh.triangles.len()];
    finish(Simplified { mesh, spent }, error)
}

/// Contours and simplifies a surface. Calls `advance` with the number of patches that each step has finished.
pub(crate) fn contour_simplified(
    reader: &Reader,
    patch_list: &PatchList,
    origin: I64Vec3,
    solver: &dyn Solver,
    error: f64,
    mut advance: impl FnMut(usize),
) -> Result<Mesh> {
    let error = error.min(MAX_ERROR);
    let simplify_tile = |tile: &PatchList| {
        let (quads, keys) = Quads::fit_with_keys(reader, tile, origin, solver, false, |_| ())?;
        let (mesh, _) = quads.into_triangles();
        let mut tile = collapsed(mesh, error, |mesh, vertices| tapered(mesh, vertices, error));
        let numbers = tile.mesh.compact();
        let kept = keys.into_iter().filter_map(|(key, old)| Some((numbers[old as usize]?, key)));
        Ok((tile, HashMap::from_iter(kept)))
    };
    let mut whole = Simplified::default();
    whole.mesh.origin = origin;
    let mut shared = HashMap::new();
    for tiles in patch_list.tiles().chunks(TILES_PER_THREAD * rayon::current_num_threads()) {
        for (tile, keys) in
            tiles.par_iter().with_max_len(1).map(simplify_tile).collect::<Result<Vec<_>>>()?
        {
            weld(&mut whole, tile, &keys, &mut shared);
        }
        if whole.mesh.triangles.len() > 2 * MAX_FACES {
            return Err(Error::TooLarge);
        }
        advance(tiles.iter().map(PatchList::len).sum());
    }
    drop(shared);
    Ok(finish(whole, error))
}

/// Adds a tile. `keys` names its vertices that other tiles may have too, and `shared` finds them in the whole.
fn weld(
    whole: &mut Simplified,
    tile: Simplified,
    keys: &HashMap<u32, VertexKey>,
    shared: &mut HashMap<VertexKey, u32>,
) {
    let Mesh { positions, triangles, materials, .. } = &mut whole.mesh;
    let number = |(old, &position)| {
        let mut add = || {
            positions.push(position);
            positions.len() as u32 - 1
        };
        match keys.get(&old) {
            Some(&key) => *shared.entry(key).or_insert_with(add),
            None => add(),
        }
    };
    let numbers = Vec::from_iter((0..).zip(&tile.mesh.positions).map(number));
    triangles
        .extend(tile.mesh.triangles.iter().map(|old| old.map(|vertex| numbers[vertex as usize])));
    materials.extend(tile.mesh.materials);
    whole.spent.extend(tile.spent);
}

/// Spends what is left of the bound.
fn finish(Simplified { mesh, spent }: Simplified, error: f64) -> Mesh {
    let left = |_: &HalfEdges, _| spent.into_iter().map(|spent| error as f32 - spent).collect();
    let mut mesh = collapsed(mesh, error, left).mesh;
    mesh.compact();
    mesh
}

/// A budget for each triangle, which falls to nothing towards the rim.
fn tapered(mesh: &HalfEdges, vertices: usize, error: f64) -> Vec<f32> {
    let mut rings =
        Vec::from_iter((0..vertices as u32).map(|it| TAPER_RINGS * u8::from(mesh.is_inner(it))));
    let mut front = Vec::new();
    let ring_of = |rings: &[u8], corners: &[u32; 3]| {
        corners.iter().fold(TAPER_RINGS, |ring, &it| ring.min(rings[it as usize]))
    };
    let reach = |rings: &mut [u8], vertex: u32, ring: u8, front: &mut Vec<u32>| {
        if rings[vertex as usize] > ring {
            rings[vertex as usize] = ring;
            front.push(vertex);
        }
    };
    for corners in mesh.triangles() {
        if ring_of(&rings, corners) == 0 {
            corners.iter().for_each(|&vertex| reach(&mut rings, vertex, 1, &mut front));
        }
    }
    for ring in 2..TAPER_RINGS {
        for vertex in std::mem::take(&mut front) {
            mesh.spokes(vertex)
                .for_each(|spoke| reach(&mut rings, mesh.head(spoke), ring, &mut front));
        }
    }
    let budget = |corners| {
        let share = f32::from(ring_of(&rings, corners)) / f32::from(TAPER_RINGS);
        error as f32 * (share * share).max(RIM_SHARE)
    };
    mesh.triangles().iter().map(budget).collect()
}

/// Removes vertices within the budget of each triangle. Their positions stay in the mesh.
fn collapsed(
    mut mesh: Mesh,
    error: f64,
    budgets: impl FnOnce(&HalfEdges, usize) -> Vec<f32>,
) -> Simplified {
    let vertices = mesh.positions.len();
    let edges = HalfEdges::new(vertices, std::mem::take(&mut mesh.triangles));
    let mut budgets = budgets(&edges, vertices);
    budgets.iter_mut().for_each(|budget| *budget = budget.max(ROUNDING as f32));
    let is_plain = |vertex: u32| {
        let mut materials = edges.spokes(vertex).map(|spoke| mesh.materials[spoke as usize / 3]);
        materials.next().is_some_and(|first| materials.all(|other| other == first))
    };
    let candidates =
        Vec::from_iter((0..vertices as u32).filter(|&it| edges.is_inner(it) && is_plain(it)));
    let mut collapser = Collapser::new(&mesh.positions, edges, budgets);
    collapser.remove(candidates, error.max(ROUNDING));

    let mut materials = Vec::new();
    let mut spent = Vec::new();
    for (number, &corners) in collapser.mesh.triangles().iter().enumerate() {
        if corners[0] != NONE {
            mesh.triangles.push(corners);
            materials.push(mesh.materials[number]);
            spent.push(collapser.allowances[number].spent);
        }
    }
    mesh.materials = materials;
    Simplified { mesh, spent }
}
