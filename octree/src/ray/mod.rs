//! Ray casting on the CPU.
//!
//! Most rays are settled by [beam traversal](beam), and the rest by a hierarchical DDA, among [blocks] or
//! on [smooth] ground. Near stored crossings both go through [tiles](tile), which list the triangles in
//! each voxel's cube.

mod beam;
mod blocks;
mod facet;
mod grid;
mod hit;
mod march;
mod mean_normal;
mod smooth;
mod tile;
mod tile_cache;

pub use facet::{Facet, SUBDIVISIONS, pack_normal};
pub use grid::{PixelHit, RayGrid};
pub use hit::{AnyHit, Hit, Ray};
pub use mean_normal::{MIN_NORMAL_COSINE, octant_mean_normals};
pub use smooth::MAX_SMOOTH_FOOTPRINT;
pub use tile::{FACE_REACH, FacetGroup, SurfaceTile, is_near_crossings};
pub(crate) use tile_cache::TileCache;

use glam::UVec2;
use rayon::prelude::*;

use self::beam::{BeamResult, BeamResults, TILE_SIDE};
use self::march::March;
use crate::error::Result;
use crate::space::Region;
use crate::tree::Tree;

/// Rays that lie farther apart than this are no packet. In `f32`, a tile's would also lose their aim.
const MAX_PACKET_STEP: f64 = 0.25;

/// The first ground along a ray, unless `any_hit` accepts an earlier hit. It is called for each
/// visible open voxel.
#[inline]
pub(crate) fn cast(
    tree: &Tree,
    tile_cache: &TileCache,
    ray: &Ray,
    mut any_hit: impl FnMut(&Hit) -> AnyHit,
) -> Result<Option<Hit>> {
    let is_smooth = tree.nodes().has_crossings(tree.root.id, tree.root.level)?;
    let result = match is_smooth {
        true => beam::cast_smooth(tree, &tile_cache.generation(tree), ray),
        false => beam::cast(tree, ray),
    };
    match result {
        BeamResult::Resolved(hit) if hit.is_none_or(|hit| hit.voxel.is_ground()) => Ok(hit),
        _ if is_smooth => smooth::cast(tree, tile_cache, ray, &mut any_hit),
        _ => march(tree, ray, &mut any_hit),
    }
}

/// The first visible surface along each ray.
pub(crate) fn cast_all(
    tree: &Tree,
    tile_cache: &TileCache,
    rays: &[Ray],
) -> Result<Vec<Option<Hit>>> {
    let mut stop = |hit: &Hit| AnyHit::Accept(*hit);
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        let mut generation = tile_cache.generation(tree);
        let mut hits = Vec::with_capacity(rays.len());
        for ray in rays {
            if generation.is_full() {
                generation = tile_cache.generation(tree);
            }
            hits.push(match beam::cast_smooth(tree, &generation, ray) {
                BeamResult::Resolved(hit) => hit,
                BeamResult::Unresolved => smooth::cast(tree, tile_cache, ray, &mut stop)?,
            });
        }
        return Ok(hits);
    }
    let mut hits = vec![None; rays.len()];
    for number in BeamResults::of(tree, rays, &mut hits).unresolved {
        hits[number] = march(tree, &rays[number], &mut stop)?;
    }
    Ok(hits)
}

/// The first visible surface along each ray of a grid.
pub(crate) fn cast_grid(
    tree: &Tree,
    tile_cache: &TileCache,
    grid: &RayGrid,
    hits: &mut [PixelHit],
) -> Result<()> {
    let width = grid.size().x;
    Region::new([0; 3], grid.size().extend(1).as_i64vec3())?.check_array(hits.len())?;
    let is_coarse = grid.steps().iter().any(|step| step.length() > MAX_PACKET_STEP);
    let is_one_by_one = is_coarse || tree.nodes().has_crossings(tree.root.id, tree.root.level)?;
    let bands = hits.par_chunks_mut((TILE_SIDE * width as usize).max(1)).enumerate();
    bands.with_max_len(1).try_for_each(|(band, hits)| {
        let top = (band * TILE_SIDE) as u32;
        let unresolved = match is_one_by_one {
            true => (0..width).step_by(TILE_SIDE).collect(),
            false => beam::cast_rows(tree, grid, top, hits),
        };
        let rows = (hits.len() / width as usize) as u32;
        for left in unresolved {
            let columns = left..width.min(left.saturating_add(TILE_SIDE as u32));
            let pixels = (0..rows).flat_map(|y| columns.clone().map(move |x| UVec2::new(x, y)));
            let rays = Vec::from_iter(pixels.clone().map(|at| grid.ray(at + UVec2::Y * top)));
            for (at, hit) in pixels.zip(cast_all(tree, tile_cache, &rays)?) {
                hits[at.y as usize * width as usize + at.x as usize] = hit.into();
            }
        }
        Ok(())
    })
}

fn march(tree: &Tree, ray: &Ray, any_hit: &mut impl FnMut(&Hit) -> AnyHit) -> Result<Option<Hit>> {
    let Some(mut march) = March::enter(tree.root.cube(), ray) else { return Ok(None) };
    Ok(blocks::walk(tree.nodes(), tree.root.id, tree.root.level, ray, &mut march, any_hit)?.hit())
}
