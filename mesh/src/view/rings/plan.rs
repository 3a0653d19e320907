//! Choosing the next layout: what the foci want, as far as it has been generated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use budwood_octree::{CHUNK_SIDE, COARSEST_LOD, Point, Region};
use budwood_world::Focus;
use glam::I64Vec3;

use super::chunk_id::ChunkId;
use super::layout::Layout;
use super::sources::Sources;
use crate::error::Result;

/// The radius, in its own cells, at which a streamer's coarsest level reaches its horizon.
const TOP_RADIUS: f64 = 128.0;
/// No radius is larger, in cells, as in a streamer.
const MAX_RADIUS: f64 = 2048.0;
/// A chunk stays until it is this many of its cells out of range, so that going back and forth
/// rebuilds nothing.
const HYSTERESIS: f64 = 16.0;
/// This many uniform chunks cost about as much as one with detail.
const UNIFORM_PER_DETAILED: usize = 16;

/// What the foci want.
pub(super) struct Demand<'a> {
    pub(super) foci: &'a [Focus],
    /// How far coarse chunks reach, in voxels.
    pub(super) horizon: f64,
}

/// The next layout, and why it is not the last.
pub(super) struct Plan {
    pub(super) layout: Layout,
    /// Whether chunks that are ready had to be left for the next plan.
    pub(super) is_full: bool,
    /// Whether any wanted chunk has not been generated.
    pub(super) is_waiting: bool,
}

impl Demand<'_> {
    /// Drops the chunks that are out of range or freed, and adds up to `limit` with detail, nearest first.
    pub(super) fn plan(&self, shown: &Layout, sources: &Sources, limit: usize) -> Result<Plan> {
        let stock = sources.stock();
        let top = sources.coarsest_lod(self.top_lod());
        let mut layout = if top == shown.top { shown.clone() } else { Layout::default() };
        layout.top = top;
        // With new roots, all that was shown is replaced at once.
        let limit = if top == shown.top { limit } else { limit.max(shown.chunks.len()) };
        // A chunk that cannot be read stays, and its mesher reports why.
        layout.prune(|chunk| {
            self.rank(chunk, top, HYSTERESIS).is_some() && !stock.is_lost(chunk).unwrap_or(false)
        });

        let children = layout.chunks.iter().flat_map(|chunk| chunk.children());
        let candidates = children.chain(self.roots(top)).filter(|&chunk| !layout.has(chunk));
        // The bits of floats that are not negative sort as the floats do.
        let entry = |chunk: ChunkId| {
            let rank = self.rank(chunk, top, 0.0)?;
            Some(Reverse((rank.to_bits(), Reverse(chunk.lod), chunk.origin.to_array())))
        };
        let mut queue: BinaryHeap<_> = candidates.filter_map(entry).collect();
        let mut plan = Plan { layout, is_full: false, is_waiting: false };
        let mut room = limit.saturating_mul(UNIFORM_PER_DETAILED);
        while let Some(Reverse((_, Reverse(lod), origin))) = queue.pop() {
            let chunk = ChunkId { origin: origin.into(), lod };
            if !stock.is_ready(chunk)? {
                plan.is_waiting = true;
            } else if room == 0 {
                plan.is_full = true;
                break;
            } else if plan.layout.chunks.insert(chunk) {
                let cost = if stock.is_uniform(chunk)? { 1 } else { UNIFORM_PER_DETAILED };
                room = room.saturating_sub(cost);
                queue.extend(chunk.children().filter_map(entry));
            }
        }
        Ok(plan)
    }

    /// The coarsest level that a streamer makes for this horizon.
    fn top_lod(&self) -> u8 {
        let reaches = |&lod: &u8| TOP_RADIUS * f64::from(1 << lod) >= self.horizon;
        (0..COARSEST_LOD).find(reaches).unwrap_or(COARSEST_LOD)
    }

    /// How far a level reaches from a focus, in its own cells.
    fn radius(&self, focus: &Focus, lod: u8, top: u8) -> f64 {
        let radius = if focus.radius > 0.0 { focus.radius.min(MAX_RADIUS) } else { 0.0 };
        match lod {
            0 => radius,
            _ if lod == top => radius.max(TOP_RADIUS).min(self.horizon / f64::from(1 << lod)),
            _ => radius.min(self.horizon / f64::from(1 << lod)),
        }
    }

    /// A chunk's distance from the nearest focus that has it within its radius and `extra` cells more.
    fn rank(&self, chunk: ChunkId, top: u8, extra: f64) -> Option<f64> {
        let distances = self.foci.iter().filter_map(|focus| {
            let distance = chunk.distance(focus.point);
            (distance <= self.radius(focus, chunk.lod, top) + extra).then_some(distance)
        });
        distances.reduce(f64::min)
    }

    /// The chunks of the top level in a box around each focus. Some may come twice.
    fn roots(&self, top: u8) -> impl Iterator<Item = ChunkId> {
        self.foci.iter().flat_map(move |focus| {
            let home = ChunkId::at(inside_world(focus.point), top);
            let reach = (self.radius(focus, top, top) / CHUNK_SIDE as f64) as i64 + 1;
            let side = 2 * reach + 1;
            let step = move |it: i64| I64Vec3::new(it, it / side, it / side / side) % side - reach;
            let chunk =
                move |it| ChunkId { origin: home.origin + step(it) * home.side(), lod: top };
            (0..side.pow(3)).map(chunk).filter(|chunk| !chunk.region().is_empty())
        })
    }
}

fn inside_world(point: Point) -> I64Vec3 {
    point.voxel().clamp(Region::ALL.min(), Region::ALL.max())
}
