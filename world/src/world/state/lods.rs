//! A world's levels of detail, laid under its stored voxels. None of these trees is saved.
//!
//! ```text
//! stored  over  chunks[0]                      = visible
//! visible over  chunks[1] over ... chunks[7]   = drawn
//! ```
//!
//! A coarse chunk stays under the finer ones that hide it, so dropping those never leaves a hole.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, COARSEST_LOD, Region, Shape, Snapshot, Store, Transaction, Voxel};

use crate::error::Result;
use crate::storage::trees::unsaved;

const LODS: usize = COARSEST_LOD as usize + 1;

/// The generated chunks of each level of detail, and their overlays.
#[derive(Clone)]
pub(in crate::world) struct LodStack {
    /// What has been generated but not baked, by level of detail.
    chunks: [Snapshot; LODS],
    /// For each level of detail: all the coarser ones, laid over each other.
    behind: [Snapshot; LODS],
    visible: Snapshot,
    drawn: Snapshot,
}

impl LodStack {
    pub(super) fn new(store: &mut Store, stored: &Snapshot) -> Self {
        let unset = store.empty(Voxel::UNSET);
        let chunks = std::array::from_fn(|_| unset.clone());
        Self { behind: chunks.clone(), chunks, visible: stored.clone(), drawn: stored.clone() }
    }

    /// What is stored, over what has been generated in full detail.
    pub(in crate::world) fn visible(&self) -> &Snapshot {
        &self.visible
    }

    /// The same, over the coarse chunks that stand in for the rest.
    pub(in crate::world) fn drawn(&self) -> &Snapshot {
        &self.drawn
    }

    /// What has been generated at one level of detail.
    pub(in crate::world) fn chunks(&self, lod: u8) -> &Snapshot {
        &self.chunks[usize::from(lod)]
    }

    /// The stack once what is stored has changed.
    pub(super) fn with_stored(
        &self,
        store: &mut Store,
        [before, after]: [&Snapshot; 2],
    ) -> Result<Self> {
        let mut next = self.clone();
        if after.background() != Voxel::UNSET {
            next.visible = after.clone();
            next.drawn = after.clone();
            return Ok(next);
        }
        next.visible =
            relayered(store, &self.visible, [&self.chunks[0], before], [&self.chunks[0], after])?;
        next.redraw(store, self)?;
        Ok(next)
    }

    /// Changes the chunks of one level of detail, or nothing if it fails.
    pub(super) fn edit_chunks(
        &mut self,
        store: &mut Store,
        stored: &Snapshot,
        lod: u8,
        change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>,
    ) -> Result<()> {
        let mut next = self.clone();
        let lod = usize::from(lod);
        next.chunks[lod] = unsaved(store, &self.chunks[lod], change)?;
        if lod == 0 {
            next.visible = relayered(
                store,
                &self.visible,
                [&self.chunks[0], stored],
                [&next.chunks[0], stored],
            )?;
        }
        for finer in (0..lod).rev() {
            let [before, after] =
                [&*self, &next].map(|it| [&it.behind[finer + 1], &it.chunks[finer + 1]]);
            next.behind[finer] = relayered(store, &self.behind[finer], before, after)?;
        }
        next.redraw(store, self)?;
        *self = next;
        Ok(())
    }

    /// Drops what has been generated in some boxes, at every level of detail.
    pub(super) fn forget(
        &mut self,
        store: &mut Store,
        stored: &Snapshot,
        regions: &[Region],
    ) -> Result<()> {
        for lod in (0..=COARSEST_LOD).filter(|_| !regions.is_empty()) {
            let whole_cells = |region: &Region| {
                let cell = 1i64 << lod;
                Region::clamped(region.min() & -cell, (region.max() + cell - 1) & -cell)
            };
            self.edit_chunks(store, stored, lod, |edit| {
                let mut shapes = regions.iter().map(whole_cells).map(Shape::cuboid);
                shapes.try_for_each(|shape| edit.fill(&shape, Voxel::UNSET))
            })?;
        }
        Ok(())
    }

    fn redraw(&mut self, store: &mut Store, old: &Self) -> Result<()> {
        let [before, after] = [old, self].map(|it| [&it.behind[0], &it.visible]);
        self.drawn = relayered(store, &old.drawn, before, after)?;
        Ok(())
    }
}

fn relayered(
    store: &mut Store,
    shown: &Snapshot,
    before: [&Snapshot; 2],
    after: [&Snapshot; 2],
) -> Result<Snapshot> {
    unsaved(store, shown, |edit| edit.update_overlay(before, after, Blend::Over))
}
