//! Cut and fill: the ground that only one of two snapshots has.
//!
//! Each is one snapshot's volume, less that of the ground which both have. Whatever has not changed cancels,
//! and is never visited.

use budwood_octree::{Edge, Level, Node, NodeKey, Reader, Region, Snapshot};
use glam::DVec2;
use hashbrown::HashMap;
use rayon::prelude::*;

use super::{BRICK_LEVEL, MIN_REMEMBERED_LEVEL, bulge, depth, ground_mask, side, uniform};
use crate::error::Result;

/// The ground that a change has moved, in voxels cubed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Earthworks {
    /// The volume that was ground, and is no longer.
    pub cut: f64,
    /// The volume that has become ground.
    pub fill: f64,
}

/// Measures a change between the smooth surfaces of two snapshots, even where it is thinner than a voxel.
/// Water and glass do not count.
///
/// If the two are of one world, the cost follows the change.
pub fn earthworks(before: &Snapshot, after: &Snapshot) -> Result<Earthworks> {
    let earlier = before.reader();
    let later = after.reader();
    let roots = [earlier.node_at([0; 3], Level::MAX)?, later.node_at([0; 3], Level::MAX)?];
    let mut walk = BlockWalk { shares_keys: earlier.same_keys(&later), known: HashMap::new() };
    let of_blocks = walk.pair(roots)?;

    let mut chunks = Vec::new();
    let mut pending = vec![roots];
    while let Some([old, new]) = pending.pop() {
        // A crossing also depends on the voxel at its open end.
        let around = Region::clamped(old.origin() - 1, old.origin() + old.level().side() + 1);
        let is_smooth = old.summary()?.has_crossings() || new.summary()?.has_crossings();
        if !is_smooth || before.diff(after, around).is_empty()? {
            continue;
        } else if old.level() == Level::CHUNK {
            chunks.push(old.region());
        } else {
            pending.extend(old.children()?.into_iter().zip(new.children()?).map(<[_; 2]>::from));
        }
    }
    let in_chunk = |&chunk: &Region| bulges(&mut [earlier.clone(), later.clone()], chunk);
    let parts = chunks.par_iter().map(in_chunk).collect::<Result<Vec<_>>>()?;
    let total = parts.into_iter().fold(of_blocks, |sum, part| sum + part).max(DVec2::ZERO);
    Ok(Earthworks { cut: total.x, fill: total.y })
}

/// Counts the voxels that are ground in only the first of two trees, and in only the second.
struct BlockWalk {
    shares_keys: bool,
    known: HashMap<(NodeKey, NodeKey), DVec2>,
}

impl BlockWalk {
    fn pair(&mut self, [old, new]: [Node<'_>; 2]) -> Result<DVec2> {
        let keys = old.key().zip(new.key());
        if self.shares_keys && keys.is_some_and(|(old, new)| old == new) {
            return Ok(DVec2::ZERO);
        } else if let (Some(was), Some(is)) = (uniform(&old)?, uniform(&new)?) {
            return Ok(DVec2::new((was && !is).into(), (is && !was).into()) * side(&old).powi(3));
        } else if old.level().get() == BRICK_LEVEL {
            let was = ground_mask(&old)?;
            let is = ground_mask(&new)?;
            return Ok(DVec2::new(
                (was & !is).count_ones().into(),
                (is & !was).count_ones().into(),
            ));
        }
        let keys = keys.filter(|_| old.level().get() >= MIN_REMEMBERED_LEVEL);
        if let Some(&known) = keys.and_then(|keys| self.known.get(&keys)) {
            return Ok(known);
        }
        let mut total = DVec2::ZERO;
        for children in old.children()?.into_iter().zip(new.children()?) {
            total += self.pair(children.into())?;
        }
        self.known.extend(keys.map(|keys| (keys, total)));
        Ok(total)
    }
}

/// What the crossings of a chunk's ground add to the cut and to the fill of its blocks.
fn bulges(readers: &mut [Reader; 2], chunk: Region) -> Result<DVec2> {
    let mut total = DVec2::ZERO;
    for (own, other) in [(0, 1), (1, 0)] {
        let mut crossings = Vec::new();
        readers[own].crossings(chunk, |edge, crossing| crossings.push((edge, crossing)))?;
        for (edge, crossing) in crossings {
            let faces_up = readers[own].get(edge.voxel)?.is_ground();
            let share = bulge(edge, crossing, faces_up);
            total[own] += share;
            // The common ground ends at the nearer crossing. Of two that are as near, the first tree's counts.
            let depths = [depth(crossing, faces_up), reach(&mut readers[other], edge, faces_up)?];
            if depths[1] > 0.0 && (depths[0] < depths[1] || depths[0] == depths[1] && own == 0) {
                total -= share;
            }
        }
    }
    Ok(total)
}

/// How far the ground reaches along an edge, from its lower end if `faces_up` and otherwise from its upper.
fn reach(reader: &mut Reader, edge: Edge, faces_up: bool) -> Result<f64> {
    if !reader.get(edge.ends()[usize::from(!faces_up)])?.is_ground() {
        return Ok(0.0);
    }
    Ok(reader.crossing(edge)?.map_or(1.0, |crossing| depth(crossing, faces_up)))
}
