//! What Budwood's other crates need of this one. Any release may change it.

use glam::I64Vec3;

use crate::error::Result;
pub use crate::field::Overlap;
pub use crate::file::{
    Temporary, copy_attributes, is_sync_refused, remove_temporary_files, sync_folder, uninterrupted,
};
pub use crate::node::bits_of;
pub use crate::pattern::Pattern;
pub use crate::query::BrickVisitor;
use crate::ray::{self, Hit, Ray};
pub use crate::ray::{
    FITTED_FOOTPRINT, Facet, Group, LEAST_AGREEMENT, Passage, REACH, SUBDIVISIONS, Tile,
    is_near_crossings, octant_slopes, pack_normal,
};
use crate::reader::Reader;
use crate::space::Region;
use crate::surface::Solver;
pub use crate::surface::{Face, Patch, Quadric, Vertex};

/// The first ground along a ray, unless `meet` stops it earlier. That is asked at each visible open voxel.
#[inline]
pub fn cast_meeting(
    reader: &Reader,
    ray: &Ray,
    meet: impl FnMut(&Hit) -> Passage,
) -> Result<Option<Hit>> {
    ray::cast((reader.tree(), reader.atlas()), ray, meet)
}

/// The tile whose lowest voxel is `corner`, unless none of its cubes is cut.
pub fn fit_tile(reader: &Reader, corner: I64Vec3) -> Result<Option<Tile>> {
    Tile::fit(reader.tree(), corner)
}

impl Patch {
    /// Replaces the content by the faces of the voxels in `region`. They depend on the voxels up to
    /// two beyond it.
    pub fn fit(
        &mut self,
        reader: &Reader,
        region: Region,
        solver: &(impl Solver + ?Sized),
    ) -> Result<()> {
        self.fit_tree(reader.tree(), region, solver)
    }
}
