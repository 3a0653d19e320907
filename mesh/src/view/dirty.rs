//! Which chunks a change leaves with the wrong mesh.

use budwood_octree::{CHUNK_SIDE, Level, Reader, Region, Snapshot};
use glam::{I64Vec3, IVec3};

use super::bricks::{chunk_at, neighbourhood};
use super::chunk::SMOOTH_REACH;
use crate::error::Result;

/// The chunks in `range` that hold or border a changed voxel. With `blends`, to touch an edge or a
/// corner is to border. Some may come twice.
pub(super) fn changed_chunks(
    snapshots @ [before, after]: [&Snapshot; 2],
    range: Region,
    blends: bool,
) -> Result<Vec<I64Vec3>> {
    let readers = snapshots.map(Snapshot::reader);
    let mut chunks = Vec::new();
    let around = Region::clamped(range.min() - CHUNK_SIDE, range.max() + CHUNK_SIDE);
    for change in before.diff(after, around).bounds_by_node(Level::CHUNK)? {
        let origin = change.min() & -CHUNK_SIDE;
        let mut lacked = [false; 2];
        for (lacks, reader) in lacked.iter_mut().zip(&readers) {
            *lacks = reader.node_at(origin, Level::CHUNK)?.summary()?.has_unset();
        }
        for step in neighbourhood() {
            let next = origin + step.as_i64vec3() * CHUNK_SIDE;
            let is_within = |reach: i64| {
                let touched = Region::clamped(change.min() - reach, change.max() + reach);
                touched.intersection(chunk_at(next)).is_some()
            };
            let shares_a_face = step.abs().element_sum() <= 1;
            let is_dirty = step == IVec3::ZERO
                || lacked[0] != lacked[1]
                || is_within(1) && (shares_a_face || blends)
                || is_within(SMOOTH_REACH) && is_near_crossings(&readers, next)?;
            chunks.extend((is_dirty && range.contains(next)).then_some(next));
        }
    }
    Ok(chunks)
}

/// The chunks in `range` that hold anything, but for those in `known`.
pub(super) fn filled_chunks(
    reader: &Reader,
    range: Region,
    known: Option<Region>,
) -> Result<Vec<I64Vec3>> {
    let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
    let mut chunks = Vec::new();
    while let Some(node) = pending.pop() {
        let Some(part) = node.region().intersection(range) else { continue };
        if known.and_then(|it| it.intersection(part)) == Some(part) {
            continue;
        }
        let summary = node.summary()?;
        match (summary.has_ground() || summary.has_open(), node.level()) {
            (false, _) => {}
            (true, Level::CHUNK) => chunks.push(node.origin()),
            (true, _) => pending.extend(node.children()?),
        }
    }
    Ok(chunks)
}

fn is_near_crossings(readers: &[Reader; 2], origin: I64Vec3) -> Result<bool> {
    for (reader, step) in readers.iter().flat_map(|it| neighbourhood().map(move |step| (it, step)))
    {
        let chunk = reader.node_at(origin + step.as_i64vec3() * CHUNK_SIDE, Level::CHUNK)?;
        if chunk.summary()?.has_crossings() {
            return Ok(true);
        }
    }
    Ok(false)
}
