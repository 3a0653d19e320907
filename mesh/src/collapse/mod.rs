//! Simplifying to a bound on the error, by edge collapse.
//!
//! A large surface is never held at full detail. It is contoured and simplified in *tiles*, in parallel, each
//! with its rim kept whole. The tiles are then welded, and their seams simplified with what is left of the
//! bound. So a tile spends less of that near its rim, and flat faces, which spend none, merge across tiles.
//!
//! After each of those steps, the collapses that made triangles clash are taken back. A knife edge keeps its
//! surroundings, so that it is blunted as it is in the full mesh, from which the bound counts.

mod collapser;
mod fan;
mod half_edges;
mod section;

use budwood_octree::backend::check_interrupt;
use glam::DVec3;
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use self::collapser::Collapser;
pub(crate) use self::collapser::ROUNDING;
use self::half_edges::{HalfEdges, NONE, next};
use crate::contour::{Contouring, MAX_FACES, PatchList, Style, VertexKey};
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::triangle::{area_normal, bounds};
use crate::unfold::surrounded_knives;

/// A tile may spend the whole bound from this many edges inside its rim.
const TAPER_RINGS: u8 = 6;
/// The part of the bound that it may spend even at its rim, so that flat faces merge in spite of rounding.
const RIM_SHARE: f32 = 1.0 / 32.0;
/// Each thread simplifies this many tiles between two reports of progress.
const TILES_PER_THREAD: usize = 4;

/// If tiles still clash with each other after this many attempts, they are welded at full detail.
const MAX_ATTEMPTS: usize = 4;

/// A bound that is wider than any mesh, and whose square an `f32` holds.
const MAX_ERROR: f64 = 1e15;

/// A simplified mesh.
#[derive(Default)]
struct Simplified {
    mesh: Mesh,
    /// How far each triangle lies from the full mesh, at most. It is zero only for one of that mesh.
    spent: Vec<f32>,
    /// The boxes of the triangles that came changed, and clash or have a corner of a knife edge.
    clashes: Vec<[DVec3; 2]>,
}

/// One round of collapses.
struct Pass<'a> {
    error: f64,
    /// Whether collapses that make triangles clash are taken back.
    untangles: bool,
    /// Whether an inner vertex may go.
    is_free: &'a dyn Fn(&Mesh, &HalfEdges, u32) -> bool,
    /// What each triangle has spent in its tile, if there were tiles.
    spent: &'a [f32],
}

/// Simplifies a whole mesh, so that it moves by no more than `error`.
pub(crate) fn simplify(mesh: Mesh, error: f64, untangles: bool) -> Mesh {
    Pass { error: error.min(MAX_ERROR), untangles, is_free: &|_, _, _| true, spent: &[] }
        .finish(mesh)
        .mesh
}

/// Merges the triangles that lie flat across an axis, as those of blocks do.
pub(crate) fn merge_flats(mesh: Mesh, untangles: bool) -> Mesh {
    let is_free = |mesh: &Mesh, edges: &HalfEdges, vertex| {
        let normal =
            |spoke: u32| area_normal(mesh.corners_of(edges.triangles()[spoke as usize / 3])).abs();
        edges
            .spokes(vertex)
            .map(normal)
            .all(|it| it.max_element() >= it.element_sum() * (1.0 - 1e-9))
    };
    Pass { error: 0.0, untangles, is_free: &is_free, spent: &[] }.finish(mesh).mesh
}

/// Contours and simplifies a surface. Calls `advance` with the number of patches that each step has finished.
pub(crate) fn contour_simplified(
    mut contouring: Contouring<'_>,
    patch_list: &PatchList,
    error: f64,
    advance: impl FnMut(usize),
) -> Result<Mesh> {
    let error = error.min(MAX_ERROR);
    let untangles = contouring.rules.style != Style::Raw;
    contouring.prepare(patch_list)?;
    // A tile cannot see its neighbours. Where two turn out to clash, they leave the place to the last pass.
    let mut frozen = Vec::new();
    let mut tiles = simplified_tiles(&contouring, patch_list, error, &frozen, advance)?;
    for attempt in 1.. {
        let whole = Pass { error, untangles, is_free: &|_, _, _| true, spent: &tiles.spent }
            .finish(tiles.mesh);
        if whole.clashes.is_empty() {
            return Ok(whole.mesh);
        }
        let margin = if attempt < MAX_ATTEMPTS { error + 1.0 } else { f64::INFINITY };
        frozen.extend(whole.clashes.iter().map(|&[low, high]| [low - margin, high + margin]));
        tiles = simplified_tiles(&contouring, patch_list, error, &frozen, |_| ())?;
    }
    unreachable!("tiles that are left as they are do not clash")
}

/// The tiles, each simplified outside the `frozen` boxes, and welded.
fn simplified_tiles(
    contouring: &Contouring<'_>,
    patch_list: &PatchList,
    error: f64,
    frozen: &[[DVec3; 2]],
    mut advance: impl FnMut(usize),
) -> Result<Simplified> {
    let is_free = |mesh: &Mesh, edges: &HalfEdges, vertex: u32| {
        let position = mesh.positions[vertex as usize];
        // Only the last pass can tell whether an edge of the rim is a knife edge.
        let faces_rim = edges.spokes(vertex).any(|spoke| edges.twin(next(spoke)) == NONE);
        !faces_rim && frozen.iter().all(|&[low, high]| position.clamp(low, high) != position)
    };
    let simplify_tile = |tile: &PatchList| {
        let (polygons, keys) = contouring.weld(tile, |_| ())?;
        let pass = Pass {
            error,
            untangles: contouring.rules.style != Style::Raw,
            is_free: &is_free,
            spent: &[],
        };
        let mut tile =
            pass.run(polygons.into_mesh(), |mesh, vertices| tapered(mesh, vertices, error));
        let numbers = tile.mesh.compact();
        let kept = keys.into_iter().filter_map(|(key, old)| Some((numbers[old as usize]?, key)));
        Ok((tile, HashMap::from_iter(kept)))
    };
    let mut whole = Simplified::default();
    whole.mesh.origin = contouring.rules.origin;
    let mut shared = HashMap::new();
    for tiles in patch_list.tiles().chunks(TILES_PER_THREAD * rayon::current_num_threads()) {
        check_interrupt()?;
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
    Ok(whole)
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

impl Pass<'_> {
    /// Spends what is left of the bound.
    fn finish(&self, mesh: Mesh) -> Simplified {
        let left = |edges: &HalfEdges, _| {
            (0..edges.triangles().len()).map(|it| self.error as f32 - self.spent_by(it)).collect()
        };
        let mut simplified = self.run(mesh, left);
        simplified.mesh.compact();
        simplified
    }

    fn spent_by(&self, triangle: usize) -> f32 {
        self.spent.get(triangle).copied().unwrap_or(0.0)
    }

    /// Removes vertices within the budget of each triangle. Their positions stay in the mesh.
    fn run(
        &self,
        mut mesh: Mesh,
        budgets: impl FnOnce(&HalfEdges, usize) -> Vec<f32>,
    ) -> Simplified {
        let knives = if self.untangles { surrounded_knives(&mesh) } else { Vec::new() };
        let pinned =
            HashSet::<u32>::from_iter(knives.iter().flat_map(|it| it.1.as_flattened()).copied());
        let knife_corners = HashSet::<u32>::from_iter(knives.iter().flat_map(|it| it.0));
        let changed = mesh.triangles.iter().zip(self.spent).filter(|&(_, &spent)| spent > 0.0);
        let at_knives =
            changed.filter(|(corners, _)| corners.iter().any(|it| knife_corners.contains(it)));
        let mut clashes = Vec::from_iter(at_knives.map(|(&it, _)| bounds(mesh.corners_of(it))));

        let vertices = mesh.positions.len();
        let edges = HalfEdges::new(vertices, std::mem::take(&mut mesh.triangles));
        let mut budgets = budgets(&edges, vertices);
        budgets.iter_mut().for_each(|budget| *budget = budget.max(ROUNDING as f32));
        let is_plain = |vertex: u32| {
            let mut materials =
                edges.spokes(vertex).map(|spoke| mesh.materials[spoke as usize / 3]);
            materials.next().is_some_and(|first| materials.all(|other| other == first))
        };
        let is_candidate = |&it: &u32| {
            edges.is_inner(it)
                && !pinned.contains(&it)
                && is_plain(it)
                && (self.is_free)(&mesh, &edges, it)
        };
        let candidates = Vec::from_iter((0..vertices as u32).filter(is_candidate));
        let mut collapser = Collapser::new(&mesh.positions, edges, budgets);
        collapser.remove(candidates, self.error.max(ROUNDING));
        let (triangles, allowances, mut history) = collapser.finish();
        mesh.triangles = triangles;

        if self.untangles {
            let came_changed = |it: usize| self.spent_by(it) > 0.0;
            let box_of = |mesh: &Mesh, it: usize| bounds(mesh.corners_of(mesh.triangles[it]));
            let is_suspect = |mesh: &Mesh, it| {
                came_changed(it) && PatchList::is_near_tile_wall(mesh.origin, box_of(mesh, it))
            };
            let left = history.untangle(&mut mesh, is_suspect, |_, _| ()).into_flattened();
            clashes.extend(
                left.iter()
                    .map(|&it| it as usize)
                    .filter(|&it| came_changed(it))
                    .map(|it| box_of(&mesh, it)),
            );
        }
        let kept =
            Vec::from_iter((0..allowances.len()).filter(|&it| mesh.triangles[it][0] != NONE));
        mesh.triangles = kept.iter().map(|&it| mesh.triangles[it]).collect();
        mesh.materials = kept.iter().map(|&it| mesh.materials[it]).collect();
        let spent = |&it: &usize| {
            if history.has_changed(it) { allowances[it].spent.max(f32::MIN_POSITIVE) } else { 0.0 }
        };
        Simplified { mesh, spent: kept.iter().map(spent).collect(), clashes }
    }
}
