//! Garbage collection of the materials, ranges and entities that nothing uses any more, by mark and sweep.
//!
//! Only *reclaimable* assets are candidates: those of an undone step, and those that came with an
//! import, a stamp or a block. One that a program asked for by itself stays, since the program may hold
//! its id.

use std::collections::BTreeSet;

use budwood_octree::{Store, Voxel};

use super::World;
use crate::command::Command;
use crate::document::{Asset, Catalog, Content, History};
use crate::error::Result;
use crate::generate::Provenance;
use crate::palette::run;
use crate::storage::table::Table;

impl World {
    /// Gives back the materials and entities that only forgotten steps used, and tells how many.
    ///
    /// That is those which came with an import, a placed model or a block, or with a step that was
    /// undone, and which no voxel, instance, template or step of the history has any more. It reads the
    /// whole world, so it happens by itself only in a compaction, and when the palette is filling up.
    ///
    /// A world that has an observer, or has taken a peer's edit since it was opened, gives nothing back:
    /// peers count on having the same free slots.
    pub fn reclaim(&mut self) -> Result<usize> {
        if self.catalog().reclaimable.len() == 0 || self.state.observers().has_peers() {
            return Ok(0);
        }
        self.state.settle_withdrawn(&mut self.store)?;
        let content = self.state.content().clone();
        let mut marks = Marks { catalog: &content.catalog, live: BTreeSet::new() };
        marks.live.extend(
            self.state.provenance().into_iter().flat_map(Provenance::materials).map(Asset::from),
        );
        marks.live.extend(self.transient_materials()?.into_iter().map(Asset::from));
        let history = self.state.history(&mut self.store)?;
        marks.mark_all(&mut self.store, &content, history)?;

        let mut catalog = content.catalog.clone();
        for asset in content.catalog.reclaimable.iter() {
            let asset = asset?;
            if !marks.live.contains(asset) {
                catalog.release(asset)?;
            }
        }
        // There is no peer whose commands could still name one, and its slot may have been freed.
        catalog.tickets = Table::default();
        catalog.retained = catalog.reclaimable.len();
        let count = content.catalog.reclaimable.len() - catalog.retained;
        self.state.replace_catalog(catalog, count > 0);
        Ok(count)
    }

    /// Reclaims once as many assets have become reclaimable as there are free slots. If that frees
    /// nothing, it takes half of the remaining slots to come to that again.
    pub(super) fn reclaim_if_crowded(&mut self) -> Result<()> {
        let Catalog { reclaimable, retained, palette, .. } = self.catalog();
        let is_crowded = reclaimable.len().saturating_sub(*retained) > palette.free();
        if is_crowded { self.reclaim().map(drop) } else { Ok(()) }
    }
}

/// The assets that have been found in use.
struct Marks<'a> {
    catalog: &'a Catalog,
    live: BTreeSet<Asset>,
}

impl Marks<'_> {
    fn mark_all(&mut self, store: &mut Store, content: &Content, history: &History) -> Result<()> {
        let mut trees = Vec::from_iter(content.trees.values().cloned());
        history.for_each_step(store, |step| {
            trees.extend(
                step.changes.into_iter().flat_map(|change| change.trees).chain(step.overlay),
            );
            // Redo does not add again what its step added.
            self.live.extend(
                step.journal.added.into_iter().filter(|_| !step.is_undo).map(|(asset, _)| asset),
            );
            step.journal.swaps.as_flattened().iter().try_for_each(|command| self.mark(command))
        })?;
        let voxels = store.distinct_voxels(&trees)?;
        self.live.extend(voxels.into_iter().filter_map(Voxel::material).map(Asset::from));
        for [_, item] in self.catalog.swaps_since(&Catalog::empty())? {
            self.mark(&item)?;
        }

        // A range stays whole while any of its slots is in use, and a range that stays keeps them all.
        for range in self.catalog.palette.ranges().iter() {
            let range = range?;
            let own = Asset::Range(range.key.clone());
            let slots = Vec::from_iter(run(range.base, range.roles.len())?.map(Asset::from));
            if !self.catalog.is_reclaimable(&own)?
                || slots.iter().chain([&own]).any(|it| self.live.contains(it))
            {
                self.live.extend(slots.into_iter().chain([own]));
            }
        }
        Ok(())
    }

    fn mark(&mut self, command: &Command) -> Result<()> {
        self.live.extend(self.catalog.assets_of(command)?);
        Ok(())
    }
}
