//! The walk that every local edit shares: descend where a brush reaches, and rebuild on the way up.

use std::hint::select_unpredictable;

use crate::error::Result;
use crate::field::Overlap;
use crate::node::{Brick, Draft, DraftChildren, Id, Nodes, Part, set_bits};
use crate::space::{Cube, Level};
use crate::voxel::Voxel;

/// What a brush does to one node.
pub(crate) enum BrushEffect {
    /// The node stays as it is.
    Keep,
    /// The whole node is replaced by this one.
    Replace(Id),
    /// The node is partly covered, so the walk goes on into its children.
    Descend,
}

impl BrushEffect {
    /// The effect of a brush that fills a solid with `voxel`.
    #[inline]
    pub(super) fn of(overlap: Overlap, voxel: Voxel) -> Self {
        match overlap {
            Overlap::Outside => Self::Keep,
            Overlap::Across => Self::Descend,
            Overlap::Inside => Self::Replace(Id::bud(voxel)),
        }
    }
}

/// An edit that is asked about nodes in the order of a depth-first walk.
pub(crate) trait Brush {
    fn effect(&mut self, old: Id, cube: Cube) -> BrushEffect;

    /// Edits a brick that is partly covered, and tells whether it changed.
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool>;

    /// Does the work of [`Brush::effect`] for all the children of a branch, if that is quicker. It
    /// replaces the children that it covers, and gives a bit for each that it covers partly.
    #[inline]
    fn apply_to_children(&mut self, _children: &mut [Id; 8], _cube: Cube) -> Option<u8> {
        None
    }

    /// Drafts what a partly covered brick becomes. A brush overrides this if it can avoid
    /// unpacking.
    #[inline]
    fn repaint_brick(
        &mut self,
        nodes: Nodes<'_>,
        draft: &mut Draft,
        old: Id,
        cube: Cube,
    ) -> Result<Part> {
        repaint_unpacked(nodes, draft, old, cube, self)
    }
}

/// Repaints a brick by unpacking it, which works for any brush.
pub(super) fn repaint_unpacked(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    brush: &mut (impl Brush + ?Sized),
) -> Result<Part> {
    let mut brick = nodes.brick(old)?;
    Ok(if brush.paint(&mut brick, cube)? { draft.brick(&mut brick) } else { Part::Ready(old) })
}

/// Sets the `painted` voxels of a brick to blocks. Most bricks need no unpacking for that.
#[inline(always)]
pub(super) fn repaint_mask(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    voxel: Voxel,
    painted: u64,
) -> Result<Part> {
    if painted == 0 {
        return Ok(Part::Ready(old));
    }
    if let Some(below) = old.as_bud() {
        return Ok(draft.masks([(below, !painted), (voxel, painted)]));
    }
    let Some(small) = nodes.packed(old)?.small() else {
        let mut brick = nodes.brick(old)?;
        let is_changed = brick.paint(voxel, painted);
        return Ok(if is_changed { draft.brick(&mut brick) } else { Part::Ready(old) });
    };
    let mut masks = [(voxel, painted); 5];
    let mut changed = 0;
    for (new, (below, mask)) in masks.iter_mut().zip(small.masks()) {
        *new = (below, mask & !painted);
        changed |= select_unpredictable(below == voxel, 0, mask & painted);
    }
    Ok(if changed == 0 { Part::Ready(old) } else { draft.masks(masks) })
}

/// Drafts what the node `old`, which fills `cube`, becomes under `brush`.
#[inline(always)]
pub(crate) fn repaint(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    brush: &mut impl Brush,
) -> Result<Part> {
    match brush.effect(old, cube) {
        BrushEffect::Keep => Ok(Part::Ready(old)),
        BrushEffect::Replace(id) => Ok(Part::Ready(id)),
        BrushEffect::Descend => repaint_inside(nodes, draft, old, cube, brush),
    }
}

#[inline(always)]
fn repaint_inside(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    brush: &mut impl Brush,
) -> Result<Part> {
    if cube.level == Level::BRICK {
        brush.repaint_brick(nodes, draft, old, cube)
    } else {
        repaint_branch(nodes, draft, old, cube, brush)
    }
}

fn repaint_branch(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    brush: &mut impl Brush,
) -> Result<Part> {
    let before = if old.is_bud() { [old; 8] } else { *nodes.stored_children(old)? };
    if !old.is_bud() {
        // Even the children that do not change are read, for the new summary.
        before.into_iter().for_each(|child| nodes.prefetch(child));
    }
    let mut covered = before;
    let partly = brush.apply_to_children(&mut covered, cube);
    let mut children = DraftChildren::ready(covered);
    for octant in set_bits(partly.unwrap_or(u8::MAX).into()).map(|octant| octant as usize % 8) {
        let old = before[octant];
        let cube = cube.child(octant);
        let part =
            match if partly.is_some() { BrushEffect::Descend } else { brush.effect(old, cube) } {
                BrushEffect::Keep => continue,
                BrushEffect::Replace(id) => Part::Ready(id),
                BrushEffect::Descend => repaint_inside(nodes, draft, old, cube, brush)?,
            };
        children.set(octant, part);
    }
    Ok(draft.rebuilt(old, before, children, cube.level))
}

/// Splits an edit into independent jobs, in the order of a walk: the chunks that it crosses, and
/// the larger cubes that lie wholly inside it.
pub(crate) fn cubes_to_edit(
    root: Cube,
    overlap: impl Fn(Cube) -> Overlap,
) -> impl Iterator<Item = Cube> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        loop {
            let cube = pending.pop()?;
            match overlap(cube) {
                Overlap::Outside => {}
                Overlap::Across if cube.level > Level::CHUNK => {
                    pending.extend((0..8).rev().map(|octant| cube.child(octant)))
                }
                _ => return Some(cube),
            }
        }
    })
}

/// The brush that puts finished nodes in their places. They are of brick level or above, do not
/// overlap, and come in the order of a walk.
pub(crate) struct GraftBrush<'a>(pub(crate) &'a [(Cube, Id)]);

impl Brush for GraftBrush<'_> {
    #[inline]
    fn effect(&mut self, _: Id, cube: Cube) -> BrushEffect {
        match self.0 {
            [(place, id), rest @ ..] if *place == cube => {
                self.0 = rest;
                BrushEffect::Replace(*id)
            }
            [(place, _), ..] if cube.contains(place.corner) => BrushEffect::Descend,
            _ => BrushEffect::Keep,
        }
    }

    fn paint(&mut self, _: &mut Brick, _: Cube) -> Result<bool> {
        unreachable!("a graft is never smaller than a brick")
    }
}
