//! Which data has lost its voxel.
//!
//! Data is on the voxel of the highest layer that has one at its place, be that layer hidden or not.
//! It is *stale* once another material is there. A material that only moves to another slot, or is
//! restyled in its own, is the same one. Where a stored voxel gives way to generated ground, only the
//! generator can tell, so that data waits until the change is finished.

use std::collections::BTreeSet;

use budwood_octree::{Region, Snapshot, Voxel};
use glam::I64Vec3;

use super::content::{Content, LayerChange};
use super::data::data_key;
use super::rows::CommandRow;
use crate::command::{Command, Swap};
use crate::error::Result;
use crate::id::LayerId;
use crate::item::Datum;
use crate::storage::trees::is_blank;

/// A box with more rows than this is split, to find the part of it that has changed.
const MAX_PROBES: usize = 32;

impl Content {
    /// The voxel that data at this place is on, and its layer.
    pub(crate) fn holder(&self, at: I64Vec3) -> Result<(LayerId, Voxel)> {
        for (id, _) in self.catalog.layers.bottom_up().into_iter().rev() {
            let voxel = self.trees[&id].get(at)?;
            if voxel.is_visible() {
                return Ok((id, voxel));
            }
        }
        Ok((LayerId::BASE, self.trees[&LayerId::BASE].get(at)?))
    }

    /// Whether the voxel at a place is still the one that it was in an `earlier` state.
    pub(crate) fn has_kept(&self, at: I64Vec3, earlier: &Self) -> Result<bool> {
        let (_, old) = earlier.holder(at)?;
        let (_, new) = self.holder(at)?;
        let look =
            |content: &Self, voxel: Voxel| content.catalog.palette.get(voxel.material()?).copied();
        let old_look = look(earlier, old);
        Ok(old.material() == new.material() || old_look.is_some() && old_look == look(self, new))
    }

    /// Removes the data whose voxels have been dug or replaced since an `earlier` state.
    pub(crate) fn drop_stale_data(&mut self, earlier: &Self) -> Result<()> {
        for datum in self.data_on_changes(earlier)? {
            if !self.has_kept(datum.at, earlier)? && !self.is_unstored(datum.at, earlier)? {
                self.catalog.data.remove(datum.key())?;
            }
        }
        Ok(())
    }

    /// The data whose voxels have given way to generated ground since an `earlier` state.
    pub(crate) fn data_on_unstored(&self, earlier: &Self) -> Result<Vec<Datum>> {
        let mut found = Vec::new();
        for datum in self.data_on_changes(earlier)? {
            if self.is_unstored(datum.at, earlier)? {
                found.push(datum);
            }
        }
        Ok(found)
    }

    fn is_unstored(&self, at: I64Vec3, earlier: &Self) -> Result<bool> {
        let (layer, old) = earlier.holder(at)?;
        Ok(layer == LayerId::BASE && old != Voxel::UNSET && self.holder(at)?.1 == Voxel::UNSET)
    }

    /// A swap to itself for each value that is as it was although its voxel has changed. Without it,
    /// whoever repeats the change would drop the value as stale.
    pub(crate) fn reasserted_since(&self, earlier: &Self) -> Result<Vec<Swap>> {
        let mut swaps = Vec::new();
        for datum in self.data_on_changes(earlier)? {
            if earlier.catalog.data.get(datum.key())? == Some(&datum) {
                swaps.push([datum.command(), datum.command()]);
            }
        }
        Ok(swaps)
    }

    /// Makes a step's swaps of data, once the rest of the step has been repeated on an `earlier` state.
    /// Data stays as it is where a peer has changed it, or has changed its voxel.
    pub(super) fn repeat_data(
        &mut self,
        earlier: &Self,
        changes: &[LayerChange],
        swaps: &[Swap],
    ) -> Result<()> {
        self.drop_stale_data(earlier)?;
        // What a swap expects to find must still be there when its turn comes.
        let mut unpruned = earlier.catalog.clone();
        for [from, to] in swaps {
            let (Command::Data { at, .. } | Command::RemoveData { at, .. }) = *to else { continue };
            if unpruned.holds(from)? && self.has_reached(at, changes)? {
                unpruned.perform(to)?;
                self.catalog.perform(to)?;
            }
        }
        Ok(())
    }

    /// Whether the last of the changes that wrote to a place has had its way there.
    fn has_reached(&self, at: I64Vec3, changes: &[LayerChange]) -> Result<bool> {
        for LayerChange { layer, offset, trees: [from, to] } in changes.iter().rev() {
            let Some(now) = self.catalog.layers.get(*layer) else { continue };
            let then = at - (now.offset - *offset);
            if Region::ALL.contains(then) && from.get(then)? != to.get(then)? {
                return Ok(self.trees[layer].get(at)? == to.get(then)?);
            }
        }
        Ok(true)
    }

    /// The data at the places where any layer differs from an `earlier` state's.
    fn data_on_changes(&self, earlier: &Self) -> Result<Vec<Datum>> {
        if self.catalog.data.len() == 0 {
            return Ok(Vec::new());
        }
        let mut places = BTreeSet::new();
        for id in BTreeSet::from_iter(earlier.trees.keys().chain(self.trees.keys())) {
            match [earlier, self].map(|it| it.trees.get(id)) {
                [Some(old), Some(new)] => self.find_changes([old, new], &mut places)?,
                [Some(tree), None] | [None, Some(tree)] if !is_blank(tree) => {
                    for datum in self.catalog.data.iter() {
                        let at = datum?.at;
                        places.extend(tree.get(at)?.is_visible().then_some(at.to_array()));
                    }
                }
                _ => {}
            }
        }
        let rows_at = |at: [i64; 3]| self.catalog.data.starting_with(data_key(at.into(), ""));
        places.into_iter().flat_map(rows_at).map(|row| row.cloned()).collect()
    }

    /// Bisects the bounds of a change, so that it reads neither all the data nor all that has changed.
    fn find_changes(
        &self,
        [old, new]: [&Snapshot; 2],
        places: &mut BTreeSet<[i64; 3]>,
    ) -> Result<()> {
        let mut pending = vec![Region::ALL];
        while let Some(region) = pending.pop() {
            let Some(bounds) = old.diff(new, region).totals()?.bounds else { continue };
            let rows = self.catalog.data.inside(bounds).take(MAX_PROBES + 1);
            let rows = rows.collect::<Result<Vec<_>>>()?;
            if rows.len() > MAX_PROBES && bounds.volume() > 1 {
                pending.extend(halves(bounds));
                continue;
            }
            for &Datum { at, .. } in rows {
                places.extend((old.get(at)? != new.get(at)?).then_some(at.to_array()));
            }
        }
        Ok(())
    }
}

fn halves(region: Region) -> [Region; 2] {
    let axis = region.size().max_position();
    let mut low_end = region.max();
    let mut high_start = region.min();
    high_start[axis] += region.size()[axis] / 2;
    low_end[axis] = high_start[axis];
    [Region::clamped(region.min(), low_end), Region::clamped(high_start, region.max())]
}
