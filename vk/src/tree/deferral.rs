//! Decides which nodes may stay on disk until a ray asks for them, as in Crassin's GigaVoxels.
//!
//! Two kinds may: solid ground with no open face, and all that is out of [sight](Sight). Both are
//! guesses. A ray that hits what stands for such a node makes a request, and the next plan has the node.

use std::collections::VecDeque;

use budwood_octree::{Level, Node, NodeKey, Point, Reader, Region};
use budwood_render::backend::is_solid;
use glam::I64Vec3;
use hashbrown::HashSet;

use super::{
    cells::{for_each_cell, open_on},
    lod::RayBundle,
    sight::Sight,
};
use crate::error::Result;

/// The smallest node that is deferred.
pub(super) const DEFERRED_LEVEL: u8 = 4;
/// With more nodes asked for than this, all are forgotten, and those that still matter are asked for again.
const MAX_REQUESTED_NODES: usize = 1 << 19;
/// After an edit, at most this many nodes are looked at again. Rays find the rest.
const MAX_NODES_BESIDE: usize = 4096;

/// The nodes that rays have asked for, with all their ancestors.
#[derive(Default)]
pub(super) struct Requests {
    /// By origin and level, which outlast edits and new chunks.
    places: HashSet<(I64Vec3, u8)>,
    /// By content too, since a node is built once for all the places at which it stands.
    keys: HashSet<NodeKey>,
    /// The reader that the keys are valid for.
    reader: Option<Reader>,
}

impl Requests {
    /// Adds the nodes around some voxels, and gives their keys and levels.
    pub(super) fn add(
        &mut self,
        reader: &Reader,
        voxels: &[I64Vec3],
    ) -> Result<Vec<(NodeKey, u8)>> {
        if self.places.len() + self.keys.len() > MAX_REQUESTED_NODES {
            *self = Self::default();
        }
        if self.reader.replace(reader.clone()).is_some_and(|old| !old.same_keys(reader)) {
            self.keys.clear();
        }
        let mut seen = HashSet::new();
        let mut stale = Vec::new();
        for &voxel in voxels.iter().filter(|&&voxel| Region::ALL.contains(voxel)) {
            for level in (DEFERRED_LEVEL..Level::MAX.get()).step_by(2).filter_map(Level::new) {
                let node = reader.node_at(voxel, level)?;
                let place = (node.origin(), level.get());
                if !seen.insert(place) {
                    break;
                }
                self.places.insert(place);
                self.keys.extend(node.key());
                stale.extend(node.key().map(|key| (key, level.get())));
            }
        }
        Ok(stale)
    }

    fn has_place(&self, node: &Node<'_>) -> bool {
        self.places.contains(&(node.origin(), node.level().get()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Deferral<'a> {
    eye: Point,
    pub(super) sight: &'a Sight,
    requests: &'a Requests,
}

impl<'a> Deferral<'a> {
    /// `None` if the viewpoint's rays cannot ask.
    pub(super) fn new(viewpoint: &'a RayBundle, requests: &'a Requests) -> Option<Self> {
        Some(Self { eye: viewpoint.eye, sight: viewpoint.sight.as_ref()?, requests })
    }

    pub(super) fn is_out_of_sight(&self, node: &Node<'_>) -> bool {
        node.level().get() >= DEFERRED_LEVEL
            && !self.sight.touches(self.eye, node.region())
            && !self.requests.has_place(node)
    }

    pub(super) fn is_all_in_sight(&self, node: &Node<'_>) -> bool {
        self.sight.contains(self.eye, node.region())
    }

    /// The mask of those cells of a solid node whose materials are likely to be seen. Unless the node
    /// `may_split`, that is all or none.
    pub(super) fn exposed_cells(
        &self,
        reader: &Reader,
        node: &Node<'_>,
        may_split: bool,
    ) -> Result<u64> {
        let Requests { keys, .. } = self.requests;
        if self.requests.has_place(node) || node.key().is_some_and(|key| keys.contains(&key)) {
            return Ok(u64::MAX);
        }
        if !self.sight.touches(self.eye, node.region()) {
            return Ok(0);
        }
        let is_above_eye = node.origin().y > self.eye.voxel().y;
        let mut cells = 0;
        // The top comes first, since it is the likeliest to be open.
        for face in [3, 0, 1, 4, 5].into_iter().chain(is_above_eye.then_some(2)) {
            let side = I64Vec3::AXES[face / 2] * if face % 2 == 1 { 1 } else { -1 };
            let beside = node.origin() + side * node.level().side();
            if !Region::ALL.contains(beside) || !is_solid(&reader.node_at(beside, node.level())?)? {
                if !may_split {
                    return Ok(u64::MAX);
                }
                cells |= open_on(face, u64::MAX);
            }
        }
        Ok(cells)
    }
}

/// The keys and levels of the larger nodes that touch a box.
pub(super) fn nodes_beside(reader: &Reader, bounds: Region) -> Result<Vec<(NodeKey, u8)>> {
    let around = Region::clamped(bounds.min() - 1, bounds.max() + 1);
    let mut pending = VecDeque::from([reader.node_at([0; 3], Level::MAX)?]);
    let mut found = Vec::new();
    while let Some(node) = pending.pop_front().filter(|_| found.len() < MAX_NODES_BESIDE) {
        found.extend(node.key().map(|key| (key, node.level().get())));
        if node.level().get() > DEFERRED_LEVEL && node.bud().is_none() {
            for_each_cell(node, |_, cell| {
                let is_beside =
                    cell.bud().is_none() && cell.region().intersection(around).is_some();
                pending.extend(is_beside.then_some(cell));
                Ok(())
            })?;
        }
    }
    Ok(found)
}
