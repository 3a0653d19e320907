//! Rays, and where they first meet something.
//!
//! Blocks are hit by [beams](beam), or else by [walking](blocks) through cubes. Near stored crossings the ray
//! [walks](smooth) through [tiles](tile) instead, which list the triangles in each voxel's cube.

mod atlas;
mod beam;
mod blocks;
mod facet;
mod line;
mod march;
mod slope;
mod smooth;
mod tile;

pub(crate) use atlas::Atlas;
pub use facet::{Facet, SUBDIVISIONS, pack_normal};
pub use line::{Hit, Passage, Ray};
pub use slope::{LEAST_AGREEMENT, octant_slopes};
pub use smooth::FITTED_FOOTPRINT;
pub use tile::{Group, REACH, Tile, is_near_crossings};

use self::beam::{Sight, Sights};
use self::march::March;
use crate::error::Result;
use crate::tree::Tree;

/// The first ground along a ray, unless `meet` stops it earlier. That is asked at each visible open voxel.
#[inline]
pub(crate) fn cast(
    (tree, atlas): (&Tree, &Atlas),
    ray: &Ray,
    mut meet: impl FnMut(&Hit) -> Passage,
) -> Result<Option<Hit>> {
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        return smooth::cast((tree, atlas), ray, &mut meet);
    }
    match beam::look(tree, ray) {
        Sight::Sure(hit) if hit.is_none_or(|hit| hit.voxel.is_ground()) => Ok(hit),
        _ => march(tree, ray, &mut meet),
    }
}

/// The first visible surface along each ray.
pub(crate) fn cast_all((tree, atlas): (&Tree, &Atlas), rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
    let mut stop = |hit: &Hit| Passage::Stop(*hit);
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        return rays.iter().map(|ray| smooth::cast((tree, atlas), ray, &mut stop)).collect();
    }
    let mut hits = vec![None; rays.len()];
    for number in Sights::along(tree, rays, &mut hits).unsure {
        hits[number] = march(tree, &rays[number], &mut stop)?;
    }
    Ok(hits)
}

fn march(tree: &Tree, ray: &Ray, meet: &mut impl FnMut(&Hit) -> Passage) -> Result<Option<Hit>> {
    let Some(mut march) = March::enter(tree.root.cube(), ray) else { return Ok(None) };
    Ok(blocks::walk(tree.nodes(), tree.root.id, tree.root.level, ray, &mut march, meet)?.hit())
}
