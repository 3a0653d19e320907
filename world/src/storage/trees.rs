//! Whole trees made from others, for use in memory. Each costs the distinct nodes that it touches.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Conflict, Region, Shape, Snapshot, Store, Transaction, Voxel};
use glam::I64Vec3;

use crate::error::Result;

pub(crate) fn is_same(a: &Snapshot, b: &Snapshot) -> Result<bool> {
    Ok(a.diff(b, Region::ALL).is_empty()?)
}

/// Whether a tree has nothing but its background.
pub(crate) fn is_blank(tree: &Snapshot) -> bool {
    tree.reader().root().bud() == Some(tree.background())
}

/// What `change` makes of a tree, with no node written to the file.
pub(crate) fn unsaved(
    store: &mut Store,
    tree: &Snapshot,
    change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>,
) -> Result<Snapshot> {
    let mut edit = store.edit(tree)?;
    edit.keep_in_memory();
    change(&mut edit)?;
    Ok(edit.finish()?)
}

/// What `change` makes of a tree that is likely to be saved, so that a large one may go to the file early.
pub(crate) fn edited(
    store: &mut Store,
    tree: &Snapshot,
    change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>,
) -> Result<Snapshot> {
    let mut edit = store.edit(tree)?;
    change(&mut edit)?;
    Ok(edit.finish()?)
}

pub(crate) fn moved(store: &mut Store, tree: &Snapshot, offset: I64Vec3) -> Result<Snapshot> {
    if offset == I64Vec3::ZERO {
        return Ok(tree.clone());
    }
    edited(store, tree, |edit| edit.translate(offset))
}

/// The tree with only its background outside `region`.
pub(crate) fn clipped(store: &mut Store, tree: &Snapshot, region: Region) -> Result<Snapshot> {
    unsaved(store, tree, |edit| {
        for axis in 0..3 {
            let mut below = Region::ALL.max();
            let mut above = Region::ALL.min();
            below[axis] = region.min()[axis];
            above[axis] = region.max()[axis];
            let low = Region::clamped(Region::ALL.min(), below);
            let high = Region::clamped(above, Region::ALL.max());
            edit.fill(&Shape::cuboid(low), tree.background())?;
            edit.fill(&Shape::cuboid(high), tree.background())?;
        }
        Ok(())
    })
}

/// The voxels of `after` where it differs from `before`, and unset elsewhere.
pub(crate) fn written(store: &mut Store, [before, after]: [&Snapshot; 2]) -> Result<Snapshot> {
    let unset = store.empty(Voxel::UNSET);
    unsaved(store, &unset, |edit| edit.replay(before, after, Conflict::Overwrite))
}

/// The tree where `stencil` is set, and unset elsewhere.
pub(crate) fn restricted(
    store: &mut Store,
    tree: &Snapshot,
    stencil: &Snapshot,
) -> Result<Snapshot> {
    unsaved(store, tree, |edit| edit.restrict(stencil))
}

/// The voxels that pass a test, and unset elsewhere.
pub(crate) fn filtered(
    store: &mut Store,
    tree: &Snapshot,
    passes: impl Fn(Voxel) -> bool,
) -> Result<Snapshot> {
    unsaved(store, tree, |edit| {
        edit.remap(|voxel| if passes(voxel) { voxel } else { Voxel::UNSET })
    })
}

pub(crate) fn overlaid(
    store: &mut Store,
    [lower, upper]: [&Snapshot; 2],
    blend: Blend,
) -> Result<Snapshot> {
    unsaved(store, lower, |edit| edit.overlay(upper, blend))
}

/// A tree that is air in some boxes, and unset elsewhere.
pub(crate) fn stencil_of_boxes(
    store: &mut Store,
    boxes: impl IntoIterator<Item = Region>,
) -> Result<Snapshot> {
    let unset = store.empty(Voxel::UNSET);
    unsaved(store, &unset, |edit| {
        boxes.into_iter().try_for_each(|region| edit.fill(&Shape::cuboid(region), Voxel::AIR))
    })
}
