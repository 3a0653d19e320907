//! One copy of the tree: its entries on the device, and the host's memory of what they are.

use std::sync::Arc;

use budwood_octree::Reader;
use budwood_world::Scene;

use super::{
    builder::TreeBuilder,
    cache::NodeCache,
    entries::EntryBuffer,
    fillings::Fillings,
    lod::RayBundle,
    window::{self, WindowPlan},
};
use crate::{device::Device, error::Result};

/// What is wanted of a scene.
#[derive(Clone, Copy)]
pub(super) struct BuildRequest<'a> {
    pub(super) scene: &'a Scene,
    pub(super) reader: &'a Reader,
    pub(super) fillings: &'a Fillings,
    pub(super) viewpoint: &'a RayBundle,
}

pub(super) struct TreeCopy {
    pub(super) entries: EntryBuffer,
    pub(super) cache: NodeCache,
}

impl TreeCopy {
    pub(super) fn new(device: &Arc<Device>, budget: u64) -> Result<Self> {
        Ok(Self { entries: EntryBuffer::new(device, budget)?, cache: NodeCache::default() })
    }

    /// Builds what is missing, within `limit` bytes. With an `allowance` of nodes it may stop short
    /// and give `None`. What it has built by then is kept, so the next call gets further.
    pub(super) fn build(
        &mut self,
        BuildRequest { scene, reader, fillings, viewpoint }: BuildRequest<'_>,
        halvings: u8,
        limit: u64,
        allowance: Option<u64>,
    ) -> Result<Option<WindowPlan>> {
        self.cache.follow(reader.clone());
        self.entries.set_limit(limit);
        self.cache.begin(limit, allowance);
        let mut builder = TreeBuilder::new(reader, fillings, &mut self.entries, &mut self.cache);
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
