//! What a world's generator has made so far. None of it is saved.

use std::sync::Arc;

use budwood_octree::{Blend, Level, Node, Region, Snapshot, Store, Transaction, Voxel};
use hashbrown::HashSet;

use super::lods::LodStack;
use crate::document::Document;
use crate::error::{Error, Result};
use crate::generate::{Gaps, Generation, Generator};
use crate::site::{Site, Sites};

/// More boxes than this that have to be generated again are taken as one.
const MAX_OUTDATED: usize = 256;

/// The chunks of one call are noted as at most this many boxes, or eight times as many.
const MAX_LOOSE_BOXES: usize = 4096;

/// A world's generator, if it has one, and its chunks under the stored voxels.
pub(in crate::world) struct GeneratedChunks {
    generation: Option<Generation>,
    lods: LodStack,
    /// Where sites have changed, and generated voxels were dropped, since a streamer last asked.
    outdated: Vec<Region>,
    /// Boxes around the chunks of full detail that were generated on demand since a streamer last asked.
    loose: HashSet<Region>,
}

/// What an edit does to the [`GeneratedChunks`].
pub(super) struct ChunkUpdate {
    lods: LodStack,
    outdated: Vec<Region>,
}

impl GeneratedChunks {
    pub(super) fn new(
        store: &mut Store,
        stored: &Snapshot,
        generation: Option<Generation>,
    ) -> Self {
        Self {
            generation,
            lods: LodStack::new(store, stored),
            outdated: Vec::new(),
            loose: HashSet::new(),
        }
    }

    /// Drops all that has been generated, and goes on with another generator.
    pub(super) fn restart(&mut self, store: &mut Store, stored: &Snapshot, generation: Generation) {
        *self = Self::new(store, stored, Some(generation));
        self.outdated.push(Region::ALL);
    }

    pub(super) fn generation(&self) -> Option<&Generation> {
        self.generation.as_ref()
    }

    pub(super) fn lods(&self) -> &LodStack {
        &self.lods
    }

    pub(in crate::world) fn attach(&mut self, generator: Arc<dyn Generator>) -> Result<()> {
        match &mut self.generation {
            Some(generation) => generation.attach(generator),
            None => Err(Error::OtherGenerator {
                this: "nothing".into(),
                other: generator.recipe().to_string(),
            }),
        }
    }

    pub(in crate::world) fn take_outdated(&mut self) -> Vec<Region> {
        std::mem::take(&mut self.outdated)
    }

    pub(in crate::world) fn take_loose(&mut self) -> HashSet<Region> {
        std::mem::take(&mut self.loose)
    }

    /// Generates what is missing of the wanted chunks of `region`.
    pub(super) fn generate(
        &mut self,
        store: &mut Store,
        document: &Document,
        region: Region,
        lod: u8,
        is_wanted: &dyn Fn(Region) -> bool,
    ) -> Result<()> {
        // A fine chunk that is wholly stored need not be generated.
        let known = if lod == 0 { self.lods.visible() } else { self.lods.chunks(lod) }.clone();
        self.fill(store, document, &Gaps { known: &known, lod, region, is_wanted })
    }

    pub(super) fn fill(
        &mut self,
        store: &mut Store,
        document: &Document,
        gaps @ &Gaps { lod, .. }: &Gaps<'_>,
    ) -> Result<()> {
        let Some(generation) = &self.generation else { return Ok(()) };
        let sites = &document.content.catalog.sites;
        let Some(chunks) = generation.fill_gaps(store, sites, gaps, None)? else { return Ok(()) };
        if lod == 0 {
            self.loose.extend(boxes_around(&chunks)?);
        }
        self.edit(store, document, lod, |edit| edit.overlay(&chunks, Blend::Under))
    }

    /// Changes the chunks of one level of detail, or nothing if it fails.
    pub(super) fn edit(
        &mut self,
        store: &mut Store,
        document: &Document,
        lod: u8,
        change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>,
    ) -> Result<()> {
        self.lods.edit_chunks(store, document.voxels(), lod, change)
    }

    /// Lays a new document over the chunks, and drops those whose sites have changed.
    pub(super) fn prepare(
        &self,
        store: &mut Store,
        [before, after]: [&Document; 2],
    ) -> Result<ChunkUpdate> {
        let mut lods = self.lods.with_stored(store, [before.voxels(), after.voxels()])?;
        let mut outdated = Vec::new();
        if self.generation.is_some() {
            outdated = remasked(&before.content.catalog.sites, &after.content.catalog.sites);
            lods.forget(store, after.voxels(), &outdated)?;
        }
        Ok(ChunkUpdate { lods, outdated })
    }

    pub(super) fn advance(&mut self, update: ChunkUpdate) {
        self.lods = update.lods;
        self.outdated.extend(update.outdated);
        limit(&mut self.outdated);
    }
}

/// Boxes of whole chunks that hold all that is set in a tree. The walk is breadth first and bounded,
/// since a slab of sky may have more chunks than could be listed.
fn boxes_around(chunks: &Snapshot) -> Result<Vec<Region>> {
    let reader = chunks.reader();
    let mut boxes = Vec::new();
    let mut nodes = vec![reader.root()];
    while !nodes.is_empty() && boxes.len() + nodes.len() <= MAX_LOOSE_BOXES {
        for node in std::mem::take(&mut nodes) {
            if node.bud().is_some() || node.level() <= Level::CHUNK {
                boxes.push(node.region());
            } else {
                nodes.extend(node.children()?.iter().filter(|it| it.bud() != Some(Voxel::UNSET)));
            }
        }
    }
    boxes.extend(nodes.iter().map(Node::region));
    Ok(boxes)
}

/// Boxes that hold every cell whose mask may differ.
fn remasked(before: &Sites, after: &Sites) -> Vec<Region> {
    let regions = |id| [before, after].map(|sites| sites.get(id).map(Site::region));
    let moved = after.changed_since(before).map(regions).filter(|[old, new]| old != new);
    let mut regions = moved.flatten().flatten().collect();
    limit(&mut regions);
    regions
}

fn limit(regions: &mut Vec<Region>) {
    if regions.len() > MAX_OUTDATED {
        *regions = regions.iter().copied().reduce(Region::union).into_iter().collect();
    }
}
