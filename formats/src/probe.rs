//! Asking whether a box of a tree holds something, without reading all of it.

use std::collections::HashSet;

use budwood_octree::backend::brick_masks;
use budwood_octree::{MaterialId, Node, Reader, Region, Summary};

use crate::error::Result;

/// A huge face of a box can graze more nodes than could ever be visited. After this many the answer
/// is yes, which is the safe one for every caller.
const MAX_GRAZED_NODES: usize = 1 << 22;
/// The lowest level at which crossings are stored.
const BRICK_LEVEL: u8 = 2;

/// What a node tells about the part of it that is in the box.
enum Probe {
    Absent,
    Present,
    AskChildren,
}

/// Whether any voxel in `region` is neither air nor unset.
pub(crate) fn has_visible(reader: &Reader, region: Region) -> Result<bool> {
    search(reader, region, |node, is_inside| {
        Ok(match is_visible(node.summary()?) {
            false => Probe::Absent,
            true if is_inside || node.bud().is_some() => Probe::Present,
            true => Probe::AskChildren,
        })
    })
}

/// Whether any brick that touches `region` has crossings.
pub(crate) fn has_crossings(reader: &Reader, region: Region) -> Result<bool> {
    search(reader, region, |node, is_inside| {
        Ok(match node.summary()?.has_crossings() {
            false => Probe::Absent,
            true if is_inside || node.level().get() <= BRICK_LEVEL => Probe::Present,
            true => Probe::AskChildren,
        })
    })
}

/// Whether any voxel in `region` has one of `materials`.
pub(crate) fn has_material(
    reader: &Reader,
    region: Region,
    materials: &HashSet<MaterialId>,
) -> Result<bool> {
    if materials.is_empty() {
        return Ok(false);
    }
    let is_wanted = |id: Option<MaterialId>| id.is_some_and(|id| materials.contains(&id));
    let found = |is_found| if is_found { Probe::Present } else { Probe::Absent };
    let mut seen = HashSet::new();
    search(reader, region, |node, is_inside| {
        Ok(if let Some(voxel) = node.bud() {
            found(is_wanted(voxel.material()))
        } else if is_inside && node.level().get() == BRICK_LEVEL {
            found(brick_masks(&node)?.any(|(voxel, _)| is_wanted(voxel.material())))
        } else if is_inside && node.key().is_some_and(|key| !seen.insert(key)) {
            Probe::Absent
        } else {
            Probe::AskChildren
        })
    })
}

pub(crate) fn is_visible(summary: Summary) -> bool {
    summary.has_ground() || summary.has_open()
}

/// Walks the nodes that touch `region`, depth first. `judge` is told whether each lies wholly inside.
fn search(
    reader: &Reader,
    region: Region,
    mut judge: impl FnMut(Node<'_>, bool) -> Result<Probe>,
) -> Result<bool> {
    let mut pending = vec![reader.root()];
    let mut grazed = 0;
    while let Some(node) = pending.pop() {
        let Some(part) = node.region().intersection(region) else { continue };
        let is_inside = part == node.region();
        grazed += usize::from(!is_inside);
        match judge(node, is_inside)? {
            Probe::Absent => {}
            Probe::AskChildren if grazed < MAX_GRAZED_NODES => pending.extend(node.children()?),
            Probe::Present | Probe::AskChildren => return Ok(true),
        }
    }
    Ok(false)
}
