//! One copy of the tree: its entries on the device, and the host's memory of what they are.

use std::sync::Arc;

use budwood_octree::Reader;
use budwood_world::Scene;

use super::{
    builder::Builder,
    cache::Cache,
    detail::Viewpoint,
    entries::Entries,
    fillings::Fillings,
    window::{self, Plan},
};
use crate::{device::Device, error::Result};

/// What is wanted of a scene.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) scene: &'a Scene,
    pub(super) reader: &'a Reader,
    pub(super) fillings: &'a Fillings,
    pub(super) viewpoint: &'a Viewpoint,
}

pub(super) struct Replica {
    pub(super) entries: Entries,
    pub(super) cache: Cache,
}

impl Replica {
    pub(super) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        Ok(Self { entries: Entries::new(device, budget)?, cache: Cache::default() })
    }

    /// Builds what is missing, within `limit` bytes. With an `allowance` of nodes it may stop short
    /// and give `None`. What it has built by then is kept, so the next call gets further.
    pub(super) fn build(
        &mut self,
        Request { scene, reader, fillings, viewpoint }: Request<'_>,
        halvings: u8,
        limit: u64,
        allowance: Option<u64>,
    ) -> Result<Option<Plan>> {
        self.cache.follow(reader.clone());
        self.entries.set_limit(limit);
        self.cache.begin(limit, allowance);
        let mut builder = Builder::new(reader, fillings, &mut self.entries, &mut self.cache);
        match window::plan(&mut builder, scene, viewpoint, halvings) {
            Err(_) if self.cache.has_paused() => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.cache.clear();
    }
}
