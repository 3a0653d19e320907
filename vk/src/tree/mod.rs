//! The device's copy of the part of a scene that rays need, at the detail that they need.
//!
//! The copy only grows, so that what an edit leaves alone stays where it is and only the path to
//! the edit is uploaded. When most of it is no longer wanted, or it meets its budget, it starts
//! again. The format is in [`budwood_shaders::layout`].

mod bounds;
mod brick;
mod builder;
mod cache;
mod detail;
mod entries;
mod figures;
mod fitted;
mod interner;
mod model;
mod window;

use std::sync::Arc;

use budwood_octree::Reader;
use budwood_world::Scene;

pub(crate) use brick::{pack_voxel, unpack_voxel};
pub(crate) use detail::{Footprint, Viewpoint};
pub(crate) use window::{Plan, base_level_for};

use self::{builder::Builder, cache::Cache, entries::Entries};
use crate::{
    device::{Buffer, Device},
    error::{Error, Result},
};

/// Garbage is not worth a fresh start until there are this many entries of it: 16 MiB.
const TOLERATED_GARBAGE: f32 = (1 << 20) as f32;
/// The part of the most that was wanted lately that is still counted after each update. So a
/// small request between large ones does not throw away what those need.
const MEMORY_OF_WANTS: f32 = 0.9;
/// Detail is halved at most this many times to meet a budget.
const MAX_HALVINGS: u8 = 12;

pub(crate) struct Tree {
    entries: Entries,
    cache: Cache,
    budget: u64,
    /// An upper bound on the entries that recent updates used.
    wanted: f32,
    squeeze: Squeeze,
}

/// How far detail was last lowered to meet the budget, and the weight of what then fitted.
#[derive(Clone, Copy, Default)]
struct Squeeze {
    halvings: u8,
    weight: f32,
}

impl Tree {
    pub(crate) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        let budget = budget.min(device.max_tree_bytes());
        Ok(Self {
            entries: Entries::new(device, budget)?,
            cache: Cache::default(),
            budget,
            wanted: 0.0,
            squeeze: Squeeze::default(),
        })
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.entries.buffer()
    }

    /// The size of the copy, garbage included.
    pub(crate) fn bytes(&self) -> u64 {
        self.entries.bytes()
    }

    /// Builds what `viewpoint` needs of `scene` and is not built yet.
    pub(crate) fn plan(&mut self, scene: &Scene, viewpoint: &Viewpoint) -> Result<Plan> {
        let reader = scene.voxels.reader();
        self.cache.follow(reader.clone());
        let mut plan = self.fit(scene, &reader, viewpoint)?;
        self.wanted = plan.weight.max(self.wanted * MEMORY_OF_WANTS).min(self.budget as f32);
        let is_mostly_garbage = self.entries.len() as f32 > 2.0 * self.wanted + TOLERATED_GARBAGE;
        let has_room_for_more = plan.halvings > 0 && plan.weight < self.squeeze.weight / 2.0;
        if has_room_for_more {
            self.squeeze = Squeeze::default();
        }
        if is_mostly_garbage || has_room_for_more {
            self.clear();
            plan = self.fit(scene, &reader, viewpoint)?;
        }
        Ok(plan)
    }

    /// Sends the device the last of what was built, and returns all the bytes sent since last time.
    pub(crate) fn finish_upload(&mut self) -> Result<u64> {
        self.entries.flush()?;
        Ok(self.entries.take_uploaded_bytes())
    }

    /// Builds within the budget: by dropping garbage, and if that is not enough, detail.
    fn fit(&mut self, scene: &Scene, reader: &Reader, viewpoint: &Viewpoint) -> Result<Plan> {
        let may_coarsen = viewpoint.footprint.is_some();
        let mut halvings = if may_coarsen { self.squeeze.halvings } else { 0 };
        loop {
            let is_fresh = self.entries.len() == 0;
            // Without room to spare, every step of the camera would mean a fresh start.
            let spare = if is_fresh && may_coarsen { self.budget / 4 } else { 0 };
            self.entries.set_limit(self.budget - spare);
            self.cache.set_limit(self.budget - spare);
            let mut builder = Builder::new(reader, &mut self.entries, &mut self.cache);
            match window::plan(&mut builder, scene, viewpoint, halvings) {
                Err(Error::OverBudget { .. }) => self.clear(),
                Ok(plan) if is_fresh && may_coarsen => {
                    self.squeeze = Squeeze { halvings, weight: plan.weight };
                    return Ok(plan);
                }
                result => return result,
            }
            if is_fresh && !(may_coarsen && halvings < MAX_HALVINGS) {
                return Err(Error::OverBudget { budget: self.budget });
            }
            halvings += u8::from(is_fresh);
        }
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.cache.clear();
    }
}
