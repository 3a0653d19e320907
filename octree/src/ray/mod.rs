//! Ray casting on the CPU.
//!
//! Blocks are hit by [beam traversal](beam), or else by a [hierarchical DDA](blocks) through cubes.
//! Near stored crossings the ray [walks](smooth) through [tiles](tile) instead, which list the
//! triangles in each voxel's cube.

mod beam;
mod blocks;
mod facet;
mod hit;
mod march;
mod mean_normal;
mod smooth;
mod tile;
mod tile_cache;

pub use facet::{Facet, SUBDIVISIONS, pack_normal};
pub use hit::{AnyHit, Hit, Ray};
pub use mean_normal::{MIN_NORMAL_COSINE, octant_mean_normals};
pub use smooth::MAX_SMOOTH_FOOTPRINT;
pub use tile::{FACE_REACH, FacetGroup, SurfaceTile, is_near_crossings};
pub(crate) use tile_cache::TileCache;

use self::beam::{BeamResult, BeamResults};
use self::march::March;
use crate::error::Result;
use crate::tree::Tree;

/// The first ground along a ray, unless `any_hit` accepts an earlier hit. It is called for each
/// visible open voxel.
#[inline]
pub(crate) fn cast(
    tree: &Tree,
    tile_cache: &TileCache,
    ray: &Ray,
    mut any_hit: impl FnMut(&Hit) -> AnyHit,
) -> Result<Option<Hit>> {
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        return smooth::cast(tree, tile_cache, ray, &mut any_hit);
    }
    match beam::cast(tree, ray) {
        BeamResult::Resolved(hit) if hit.is_none_or(|hit| hit.voxel.is_ground()) => Ok(hit),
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
        return rays.iter().map(|ray| smooth::cast(tree, tile_cache, ray, &mut stop)).collect();
    }
    let mut hits = vec![None; rays.len()];
    for number in BeamResults::of(tree, rays, &mut hits).unresolved {
        hits[number] = march(tree, &rays[number], &mut stop)?;
    }
    Ok(hits)
}

fn march(tree: &Tree, ray: &Ray, any_hit: &mut impl FnMut(&Hit) -> AnyHit) -> Result<Option<Hit>> {
    let Some(mut march) = March::enter(tree.root.cube(), ray) else { return Ok(None) };
    Ok(blocks::walk(tree.nodes(), tree.root.id, tree.root.level, ray, &mut march, any_hit)?.hit())
}
