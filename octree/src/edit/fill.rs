//! The brushes that fill a solid: with blocks, with smooth ground (CSG on Hermite data), or only
//! along its surface.

use std::hint::select_unpredictable;

use super::brush::{Brush, BrushEffect, repaint_mask};
use crate::crossing::Crossing;
use crate::error::Result;
use crate::field::{Field, Overlap, OverlapMasks};
use crate::node::{Brick, Draft, Id, Nodes, Part, brick_offset, set_bits, with_neighbor};
use crate::space::{Cube, Direction};
use crate::tree::Tree;
use crate::voxel::Voxel;

/// Sets the solid's voxels to blocks.
pub(crate) struct BlockBrush<'a> {
    pub(crate) field: &'a Field<'a>,
    pub(crate) voxel: Voxel,
}

impl Brush for BlockBrush<'_> {
    #[inline]
    fn effect(&mut self, old: Id, cube: Cube) -> BrushEffect {
        if old == Id::bud(self.voxel) {
            return BrushEffect::Keep;
        }
        BrushEffect::of(self.field.overlap_of(cube, 0), self.voxel)
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        Ok(brick.paint(self.voxel, self.field.mask(cube, u64::MAX)?))
    }

    #[inline]
    fn apply_to_children(&mut self, children: &mut [Id; 8], cube: Cube) -> Option<u8> {
        let new = Id::bud(self.voxel);
        let OverlapMasks { inside, mut across } = self.field.overlaps_in(cube);
        for (octant, child) in children.iter_mut().enumerate() {
            across &= !(u8::from(*child == new) << octant);
            *child = select_unpredictable(inside >> octant & 1 == 1, new, *child);
        }
        Some(across)
    }

    #[inline(always)]
    fn repaint_brick(
        &mut self,
        nodes: Nodes<'_>,
        draft: &mut Draft,
        old: Id,
        cube: Cube,
    ) -> Result<Part> {
        repaint_mask(nodes, draft, old, self.voxel, self.field.mask(cube, u64::MAX)?)
    }
}

/// Sets both ends of every edge that the solid's surface cuts.
pub(crate) struct ShellBrush<'a> {
    pub(crate) field: &'a Field<'a>,
    pub(crate) voxel: Voxel,
}

impl Brush for ShellBrush<'_> {
    fn effect(&mut self, _: Id, cube: Cube) -> BrushEffect {
        if self.field.overlap_of(cube, 1) == Overlap::Across {
            BrushEffect::Descend
        } else {
            BrushEffect::Keep
        }
    }

    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let inside = self.field.mask(cube, u64::MAX)?;
        let mut ends = 0;
        for direction in Direction::ALL {
            ends |= cut_edges(self.field, cube, inside, u64::MAX, direction)?;
        }
        Ok(brick.paint(self.voxel, ends))
    }
}

/// Adds the solid to the ground, or with an open voxel takes it away, and records its surface.
pub(crate) struct SmoothBrush<'a> {
    pub(crate) field: &'a Field<'a>,
    pub(crate) voxel: Voxel,
    /// The tree as the edit found it, for the neighbours of a brick.
    pub(crate) before: &'a Tree,
}

impl Brush for SmoothBrush<'_> {
    #[inline]
    fn effect(&mut self, old: Id, cube: Cube) -> BrushEffect {
        // Ground of the same material may still have to bulge beyond the node's faces.
        if old == Id::bud(self.voxel) && !self.voxel.is_ground() {
            return BrushEffect::Keep;
        }
        BrushEffect::of(self.field.overlap_of(cube, 1), self.voxel)
    }

    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let inside = self.field.mask(cube, u64::MAX)?;
        let ground = brick.ground();
        let is_union = self.voxel.is_ground();
        let owners = if is_union { inside } else { ground & !inside };
        let mut changed = brick.recolor(self.voxel, inside);
        for direction in Direction::ALL {
            let cut = cut_edges(self.field, cube, inside, owners, direction)?;
            let mut facing_ground = with_neighbor(direction, ground, 0);
            if cut & with_neighbor(direction, 0, u64::MAX) != 0 {
                let next = self.before.id_of(cube.beside(direction))?;
                facing_ground |= with_neighbor(direction, 0, self.before.nodes().ground(next)?);
            }
            for index in set_bits(if is_union { cut & !facing_ground } else { cut }) {
                let had_one = (ground & !facing_ground) >> index & 1 == 1;
                let old = had_one.then(|| {
                    brick.crossing(index, direction).unwrap_or(Crossing::of_block(direction))
                });
                let new = self.crossing(cube, index, direction)?;
                let is_farther =
                    |old: Crossing| new.depth_order(direction) > old.depth_order(direction);
                if old.is_none_or(|old| old != new && is_farther(old) == is_union) {
                    brick.set_crossing(index, direction, new);
                    changed = true;
                }
            }
        }
        Ok(changed)
    }
}

impl SmoothBrush<'_> {
    /// The solid's crossing on the edge that leaves a voxel, which will be ground.
    #[inline]
    fn crossing(&self, brick: Cube, index: u32, direction: Direction) -> Result<Crossing> {
        let ground = brick.min() + brick_offset(index);
        if self.voxel.is_ground() {
            let (depth, normal) = self.field.exit(ground, direction)?;
            Ok(Crossing::leaving(direction, depth, normal))
        } else {
            let (depth, normal) =
                self.field.exit(ground + direction.step(), direction.reversed())?;
            Ok(Crossing::leaving(direction, 1.0 - depth, -normal))
        }
    }
}

/// Those of a brick's `wanted` voxels whose edge in `direction` has just one end in the solid.
#[inline]
fn cut_edges(
    field: &Field<'_>,
    brick: Cube,
    inside: u64,
    wanted: u64,
    direction: Direction,
) -> Result<u64> {
    let beyond = match with_neighbor(direction.reversed(), 0, wanted) {
        0 => 0,
        facing => field.mask(brick.beside(direction), facing)?,
    };
    Ok(wanted & (inside ^ with_neighbor(direction, inside, beyond)))
}
