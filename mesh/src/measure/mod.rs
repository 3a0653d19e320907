//! Volumes and areas of smooth ground, straight from its voxels and crossings.
//!
//! Along one axis, the ground's volume is its voxels, plus the distance by which each crossing lies beyond
//! the face of its block. That misses a wall which runs along the axis. So each crossing is weighted by
//! the square of its normal's part along its edge, and the three axes together count every piece of
//! surface once. The result is exact for planes, and errs only along sharp edges.

mod earthworks;
mod totals;

use budwood_octree::backend::brick_masks;
use budwood_octree::{Crossing, Edge, Node, Summary};

pub use self::earthworks::{Earthworks, earthworks};
pub use self::totals::{Measures, measure};
use crate::error::Result;

const BRICK_LEVEL: u8 = 2;
/// Smaller nodes are sooner measured again than remembered.
const MIN_REMEMBERED_LEVEL: u8 = 4;

/// How far a crossing lies from its ground end, which is the edge's lower one if it `faces_up`.
fn depth(crossing: Crossing, faces_up: bool) -> f64 {
    let t = f64::from(crossing.t());
    if faces_up { t } else { 1.0 - t }
}

/// The volume that a crossing adds to that of the blocks.
fn bulge(edge: Edge, crossing: Crossing, faces_up: bool) -> f64 {
    f64::from(crossing.normal()[edge.axis.index()]).powi(2) * (depth(crossing, faces_up) - 0.5)
}

fn is_all_ground(summary: Summary) -> bool {
    !(summary.has_air() || summary.has_unset() || summary.has_open())
}

/// Whether a node is all ground, if it is not mixed.
fn uniform(node: &Node<'_>) -> Result<Option<bool>> {
    let summary = node.summary()?;
    Ok((!summary.has_ground() || is_all_ground(summary)).then_some(summary.has_ground()))
}

/// The ground in a node of brick level, in bits of the order `x | y << 2 | z << 4`.
fn ground_mask(brick: &Node<'_>) -> Result<u64> {
    let masks = brick_masks(brick)?.filter(|(voxel, _)| voxel.is_ground());
    Ok(masks.fold(0, |all, (_, mask)| all | mask))
}

fn side(node: &Node<'_>) -> f64 {
    node.level().side() as f64
}
