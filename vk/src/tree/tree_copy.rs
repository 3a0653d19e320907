//! One copy of the tree: its entries, and the host's memory of what they are.

use std::sync::{Arc, atomic::AtomicBool};

use budwood_octree::{NodeKey, Reader};
use budwood_world::Scene;

use super::{
    builder::TreeBuilder,
    cache::{Allowance, NodeCache},
    deferral::{Deferral, Requests},
    entries::{EntryBuffer, Outbox},
    fillings::Fillings,
    lod::RayBundle,
    window::{self, GroundMemo, WindowPlan},
};
use crate::error::Result;

/// What is wanted of a scene.
#[derive(Clone, Copy)]
pub(super) struct BuildRequest<'a> {
    pub(super) scene: &'a Scene,
    pub(super) reader: &'a Reader,
    pub(super) fillings: &'a Fillings,
    pub(super) viewpoint: &'a RayBundle,
    pub(super) requests: &'a Requests,
    /// A flag by which another thread may cut the build short.
    pub(super) interrupt: Option<&'a Arc<AtomicBool>>,
}

pub(super) struct TreeCopy {
    pub(super) entries: EntryBuffer,
    pub(super) cache: NodeCache,
    ground: GroundMemo,
}

impl TreeCopy {
    pub(super) fn new(outbox: &Outbox) -> Self {
        let entries = EntryBuffer::new(outbox);
        Self { entries, cache: NodeCache::default(), ground: GroundMemo::default() }
    }

    /// Builds what is missing, within `limit` bytes. With a number of `nodes`, or an interrupt, it may
    /// stop short and give `None`. What it has built by then is kept, so the next call gets further.
    pub(super) fn build(
        &mut self,
        request: BuildRequest<'_>,
        halvings: u8,
        limit: u64,
        nodes: Option<u64>,
    ) -> Result<Option<WindowPlan>> {
        let BuildRequest { scene, reader, fillings, viewpoint, requests, interrupt } = request;
        self.cache.follow(reader.clone());
        self.entries.set_limit(limit);
        self.cache.begin(limit, Allowance { nodes, interrupt: interrupt.cloned() });
        let mut builder = TreeBuilder::new(reader, fillings, &mut self.entries, &mut self.cache);
        builder.deferral = Deferral::new(viewpoint, requests);
        match window::plan(&mut builder, &mut self.ground, scene, viewpoint, halvings) {
            Err(_) if self.cache.has_paused() => Ok(None),
            result => result.map(Some),
        }
    }

    /// Has some nodes built again, if anything in them is deferred.
    pub(super) fn forget_deferred(&mut self, reader: &Reader, nodes: &[(NodeKey, u8)]) {
        self.cache.follow(reader.clone());
        nodes.iter().for_each(|&(key, level)| self.cache.forget_deferred(key, level));
        if !nodes.is_empty() {
            self.ground = GroundMemo::default();
        }
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        self.cache.clear();
        self.ground = GroundMemo::default();
        self.entries.clear()
    }
}
