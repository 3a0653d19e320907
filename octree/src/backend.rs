//! The unstable interface on which Budwood's other crates are built.
//!
//! **Any release may change or remove what is here.** It is for renderers, meshers and file writers
//! that must agree with this crate bit for bit, or that need a shortcut whose preconditions the
//! stable API cannot check. An application does not need it.
//!
//! | Job | Items |
//! |---|---|
//! | Editing whole nodes, and streaming | [`TransactionExt`], [`StoreExt`], [`fill_nodes`], [`set_exit`], [`Pattern`] |
//! | Reading bricks as bit masks | [`brick_masks`], [`chunk_may_hold`], [`visit_bricks`], [`BrickVisitor`], [`set_bits`] |
//! | Dual contouring | [`Patch`], [`Face`], [`Vertex`], [`PatchCrossing`], [`Quadric`], [`PlaneBatch`] |
//! | Casting rays as this crate does | [`cast_with_any_hit`], [`fit_tile`], [`SurfaceTile`], [`octant_mean_normals`], [`side_voxel`] |
//! | Knowing that nothing has changed | [`are_clones`] |
//! | A tree as a stream of bytes | [`encode_tree`], [`decode_tree`] |
//! | Replacing a file safely | [`Temporary`], [`uninterrupted`], [`copy_attributes`], [`sync_folder`] |

use glam::I64Vec3;

pub use crate::chunk::{fill_nodes, set_exit};
pub use crate::cursor::{brick_masks, chunk_may_hold, side_voxel};
pub use crate::encoding::{decode_tree, encode_tree};
use crate::error::Result;
pub use crate::file::{
    Temporary, copy_attributes, is_sync_refused, remove_temporary_files, sync_folder, uninterrupted,
};
pub use crate::interrupt::{check_interrupt, interruptible};
pub use crate::node::{Shown, set_bits};
pub use crate::pattern::Pattern;
use crate::query;
pub use crate::query::BrickVisitor;
use crate::ray::{self, Hit, Ray};
pub use crate::ray::{
    AnyHit, FACE_REACH, Facet, FacetGroup, MAX_SMOOTH_FOOTPRINT, MIN_NORMAL_COSINE, SUBDIVISIONS,
    SurfaceTile, is_near_crossings, octant_mean_normals, pack_normal,
};
use crate::reader::Reader;
use crate::snapshot::Snapshot;
use crate::space::Region;
pub use crate::store::StoreExt;
use crate::surface::Solver;
pub use crate::surface::{Face, Patch, PatchCrossing, PlaneBatch, Quadric, Vertex};
pub use crate::transaction::TransactionExt;

/// The first ground along a ray, unless `any_hit` accepts an earlier hit.
///
/// Like an any-hit shader, `any_hit` is called for each visible open voxel that the ray enters.
#[inline]
pub fn cast_with_any_hit(
    reader: &Reader,
    ray: &Ray,
    any_hit: impl FnMut(&Hit) -> AnyHit,
) -> Result<Option<Hit>> {
    ray::cast(reader.tree(), reader.tile_cache(), ray, any_hit)
}

/// Whether two snapshots are clones of one. If not, they may still be equal.
pub fn are_clones(snapshot: &Snapshot, other: &Snapshot) -> bool {
    snapshot.is_clone_of(other)
}

/// Contours the tile whose lowest voxel is `corner`. Gives `None` if none of its cubes is cut.
pub fn fit_tile(reader: &Reader, corner: I64Vec3) -> Result<Option<SurfaceTile>> {
    SurfaceTile::fit(reader.tree(), corner)
}

/// Shows `visitor` the chunk whose lowest voxel is `corner`, and the layer of bricks around it.
pub fn visit_bricks(
    reader: &Reader,
    corner: I64Vec3,
    visitor: &mut impl BrickVisitor,
) -> Result<()> {
    query::visit_bricks(reader.tree(), corner, visitor)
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
