//! Single reads and writes, and when the writes that wait are applied.

use glam::I64Vec3;

use super::Transaction;
use super::state::EditState;
use crate::edit::repaint;
use crate::error::Result;
use crate::space::{Address, Cube};
use crate::voxel::Voxel;

/// The waiting writes are applied once their indexes take this much.
const MAX_INDEX_BYTES: usize = if cfg!(test) { 64 << 10 } else { 32 << 20 };

impl Transaction<'_> {
    /// Sets one voxel.
    #[inline(always)]
    pub fn set(&mut self, position: impl Into<I64Vec3>, voxel: Voxel) -> Result<()> {
        let position = position.into();
        // Only bricks in range are open, so one that is found needs no check of the coordinate.
        if self.writes.set_open(Address::of(position), voxel) {
            return Ok(());
        }
        self.log_write(position, voxel)
    }

    /// The voxel at `position`, with every edit so far.
    #[inline(always)]
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        let position = position.into();
        match self.writes.get_open(Address::of(position)) {
            Some(voxel) => Ok(voxel),
            None => self.look_up(position),
        }
    }

    #[inline(never)]
    fn log_write(&mut self, position: I64Vec3, voxel: Voxel) -> Result<()> {
        let address = Address::checked(position)?;
        if self.writes.count() >= self.max_writes {
            self.make_room()?;
        }
        self.writes.push(address, voxel);
        Ok(())
    }

    fn look_up(&mut self, position: I64Vec3) -> Result<Voxel> {
        let address = Address::checked(position)?;
        if self.writes.index_bytes() > MAX_INDEX_BYTES {
            self.flush()?;
        }
        let current = &self.state.current;
        let reader = match &mut self.reader {
            Some((snapshot, reader)) if snapshot.is_clone_of(current) => reader,
            reader => &mut reader.insert((current.clone(), current.reader())).1,
        };
        self.writes.latest(address, reader.tree())?.map_or_else(|| reader.get(position), Ok)
    }

    pub(crate) fn waiting_writes(&self) -> usize {
        self.writes.count()
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.reader = None;
        if self.writes.count() == 0 { Ok(()) } else { self.flush_chunks(&self.writes.chunks()) }
    }

    /// Applies the waiting writes if that saves memory, or else lets twice as many wait.
    ///
    /// Scattered writes take less room than their nodes will, and each pass over them leaves the
    /// branches of the pass before as garbage. So a sample is applied, to see which is smaller.
    /// Nodes that can go to a file take no room at all.
    #[cold]
    fn make_room(&mut self) -> Result<()> {
        self.reader = None;
        self.max_writes = self.state.store.waiting_writes();
        if !self.state.may_spill || self.state.store.path().is_none() {
            let sample = self.writes.sample();
            let break_even = self.state.store.arena().node_bytes() + self.writes.bytes_in(&sample);
            self.flush_chunks(&sample)?;
            if self.state.store.arena().node_bytes() > break_even {
                self.max_writes = self.max_writes.max(2 * self.writes.count());
                return Ok(());
            }
        }
        self.flush()
    }

    fn flush_chunks(&mut self, chunks: &[Cube]) -> Result<()> {
        let writes = &self.writes;
        let apply = |state: &mut EditState<'_>, only_buries: bool| {
            let work = writes.count() as f64 * 8.0;
            state.edit_cubes(chunks.iter().copied(), work, |nodes, draft, old, chunk| {
                repaint(nodes, draft, old, chunk, &mut writes.brush(chunk, only_buries))
            })
        };
        self.state.atomically(|state| {
            // Ground that is set and then removed has still buried the crossings beside it.
            if state.has_crossings()? {
                apply(state, true)?;
            }
            apply(state, false)
        })?;
        self.writes.remove(chunks);
        Ok(())
    }
}
