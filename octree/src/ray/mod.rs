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
pub use line::{Hit, Ray};

use self::beam::{Sight, Sights};
use self::line::Passage;
use self::march::March;
use crate::error::Result;
use crate::reader::Reader;
use crate::tree::Tree;

/// What other casters need in order to hit the same surface. It is not part of the stable interface.
pub mod casting {
    pub use super::cast as cast_meeting;
    pub use super::facet::{Facet, SUBDIVISIONS, pack_normal};
    pub use super::line::Passage;
    pub use super::slope::{LEAST_AGREEMENT, octant_slopes};
    pub use super::smooth::FITTED_FOOTPRINT;
    pub use super::tile::{Group, REACH, Tile, is_near_crossings};
}

/// The first ground along a ray, unless `meet` stops it earlier. That is asked at each visible open voxel.
#[inline]
pub fn cast(
    reader: &Reader,
    ray: &Ray,
    mut meet: impl FnMut(&Hit) -> Passage,
) -> Result<Option<Hit>> {
    let tree = reader.tree();
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        return smooth::cast(reader, ray, &mut meet);
    }
    match beam::look(tree, ray) {
        Sight::Sure(hit) if hit.is_none_or(|hit| hit.voxel.is_ground()) => Ok(hit),
        _ => march(tree, ray, &mut meet),
    }
}

/// The first visible surface along each ray.
pub(crate) fn cast_all(reader: &Reader, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
    let (tree, mut stop) = (reader.tree(), |hit: &Hit| Passage::Stop(*hit));
    if tree.nodes().has_crossings(tree.root.id, tree.root.level)? {
        return rays.iter().map(|ray| smooth::cast(reader, ray, &mut stop)).collect();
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
