//! Rays, and where they first meet something.
//!
//! Blocks are hit by [walking](blocks) through cubes. Near stored crossings the ray
//! [walks](smooth) through [tiles](tile) instead, which list the triangles in each voxel's cube.

mod atlas;
mod blocks;
mod facet;
mod line;
mod march;
mod slope;
mod smooth;
mod tile;

pub(crate) use atlas::Atlas;
pub use line::{Hit, Ray};

use self::line::Passage;
use self::march::March;
use crate::error::Result;
use crate::reader::Reader;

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
    let Some(mut march) = March::enter(tree.root.cube(), ray) else { return Ok(None) };
    let (id, level) = (tree.root.id, tree.root.level);
    Ok(blocks::walk(tree.nodes(), id, level, ray, &mut march, &mut meet)?.hit())
}
