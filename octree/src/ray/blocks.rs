//! Octree traversal by a hierarchical DDA, with every voxel taken for a cube.

use glam::IVec3;

use super::hit::{AnyHit, Hit, Ray};
use super::march::{March, Outcome};
use crate::error::Result;
use crate::node::{Id, Nodes, Shown, octant_mask};
use crate::space::Level;
use crate::voxel::Voxel;

/// Walks the node `root` of level `top`, which the march is in.
#[inline(always)]
pub(super) fn walk(
    nodes: Nodes<'_>,
    root: Id,
    top: Level,
    ray: &Ray,
    march: &mut March,
    any_hit: &mut impl FnMut(&Hit) -> AnyHit,
) -> Result<Outcome> {
    let mut ancestors = [root; 64];
    let mut level = top;
    // The last brick that was entered, and its visible voxels.
    let mut brick = (Id::ABOVE_ROOT, 0);

    loop {
        if march.distance > ray.range() {
            return Ok(Outcome::OutOfRange);
        }
        let address = march.address();
        let footprint = ray.footprint(march.distance);
        let is_detailed = |level: Level| level.side() as f64 >= footprint;
        let mut id = ancestors[usize::from(level.get())];
        while !id.is_bud() && level > Level::BRICK && is_detailed(level) {
            id = nodes.child(id, address.octant(level))?;
            level = level.below();
            ancestors[usize::from(level.get())] = id;
        }

        // The voxel that the ray is in, and the level of a uniform cube around it that can be
        // crossed in one step.
        let (voxel, mut span) = if let Some(voxel) = id.as_bud() {
            (voxel, level.get())
        } else if !is_detailed(level) {
            (voxel_from_afar(nodes, id, level, march)?, level.get())
        } else {
            if brick.0 != id {
                brick = (id, nodes.packed(id)?.visible());
            }
            let index = address.brick_index();
            if brick.1 >> index & 1 == 1 {
                (nodes.packed(id)?.get(index), 0)
            } else {
                (Voxel::AIR, empty_span(brick.1, index))
            }
        };
        if voxel.is_visible() {
            let hit = march.hit(voxel);
            match if voxel.is_ground() { AnyHit::Accept(hit) } else { any_hit(&hit) } {
                AnyHit::Accept(hit) => return Ok(Outcome::Hit(hit)),
                AnyHit::SkipVoxel => span = 0,
                AnyHit::SkipBud => {}
            }
        }

        level = march.leave(span)?.max(level);
        if level > top {
            return Ok(Outcome::Left(level));
        }
    }
}

/// What a node that is not entered shows on the face that the march has come to.
#[inline(never)]
fn voxel_from_afar(nodes: Nodes<'_>, id: Id, level: Level, march: &March) -> Result<Voxel> {
    let top = nodes.summary(id, level)?.voxel();
    let face = march.hit(top).face;
    if !top.is_visible() || face == IVec3::Y || face == IVec3::ZERO {
        return Ok(top);
    }
    Ok(nodes.side_voxel(id, level, face, Shown::Visible)?.unwrap_or(top))
}

/// The level of the empty cube around a brick's empty cell `index`.
#[inline]
pub(super) fn empty_span(occupied: u64, index: usize) -> u8 {
    u8::from(occupied & octant_mask(index & 0b10_10_10) == 0)
}
