//! The walk that every local edit shares: descend where a brush reaches, and rebuild on the way up.

use crate::error::Result;
use crate::field::Overlap;
use crate::node::{Brick, Children, Draft, Id, Nodes, Part, bits_of};
use crate::space::{Cube, Level};
use crate::voxel::Voxel;

/// What a brush does to one node.
pub(crate) enum Cover {
    Nothing,
    /// It replaces the whole node by this one.
    All(Id),
    /// It has to look closer.
    Partly,
}

impl Cover {
    /// For a brush that fills a solid with `voxel`.
    #[inline]
    pub(super) fn of(overlap: Overlap, voxel: Voxel) -> Self {
        match overlap {
            Overlap::Outside => Self::Nothing,
            Overlap::Across => Self::Partly,
            Overlap::Inside => Self::All(Id::bud(voxel)),
        }
    }
}

/// An edit that is asked about nodes in the order of a depth-first walk.
pub(crate) trait Brush {
    fn cover(&mut self, old: Id, cube: Cube) -> Cover;

    /// Edits a brick that is partly covered, and tells whether it changed.
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool>;

    /// Does the work of [`Brush::cover`] for all the children of a branch, if that is quicker:
    /// replaces those that it covers, and gives a bit for each that it covers partly.
    #[inline]
    fn cover_children(&mut self, _children: &mut [Id; 8], _cube: Cube) -> Option<u8> {
        None
    }

    /// Drafts what a brick that is partly covered becomes. A brush may know a shorter way.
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

/// The way to repaint a brick that always works.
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

/// Drafts what the node `old`, which fills `cube`, becomes under `brush`.
#[inline(always)]
pub(crate) fn repaint(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    brush: &mut impl Brush,
) -> Result<Part> {
    match brush.cover(old, cube) {
        Cover::Nothing => Ok(Part::Ready(old)),
        Cover::All(id) => Ok(Part::Ready(id)),
        Cover::Partly => repaint_inside(nodes, draft, old, cube, brush),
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
        // Even those that stay are read, for the new summary.
        before.into_iter().for_each(|child| nodes.prefetch(child));
    }
    let mut covered = before;
    let partly = brush.cover_children(&mut covered, cube);
    let mut children = Children::ready(covered);
    for octant in bits_of(partly.unwrap_or(u8::MAX).into()).map(|octant| octant as usize % 8) {
        let (old, cube) = (before[octant], cube.child(octant));
        let part = match if partly.is_some() { Cover::Partly } else { brush.cover(old, cube) } {
            Cover::Nothing => continue,
            Cover::All(id) => Part::Ready(id),
            Cover::Partly => repaint_inside(nodes, draft, old, cube, brush)?,
        };
        children.set(octant, part);
    }
    Ok(draft.rebuilt((old, before), children, cube.level))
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

/// Puts finished nodes in their places. They are of brick level or above, do not overlap, and
/// come in the order of a walk.
pub(crate) struct Grafts<'a>(pub(crate) &'a [(Cube, Id)]);

impl Brush for Grafts<'_> {
    #[inline]
    fn cover(&mut self, _: Id, cube: Cube) -> Cover {
        match self.0 {
            [(place, id), rest @ ..] if *place == cube => {
                self.0 = rest;
                Cover::All(*id)
            }
            [(place, _), ..] if cube.contains(place.corner) => Cover::Partly,
            _ => Cover::Nothing,
        }
    }

    fn paint(&mut self, _: &mut Brick, _: Cube) -> Result<bool> {
        unreachable!("a graft is never smaller than a brick")
    }
}
