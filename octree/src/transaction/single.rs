//! Single reads and writes, and when the writes that wait are applied.

use glam::I64Vec3;

use super::Transaction;
use super::state::EditState;
use crate::edit::{WriteBrush, repaint};
use crate::error::Result;
use crate::space::{Address, Cube};
use crate::voxel::Voxel;

/// The waiting writes are applied once their indexes take this much.
const MAX_INDEX_BYTES: usize = if cfg!(test) { 64 << 10 } else { 32 << 20 };

impl Transaction<'_> {
    /// Sets one voxel.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, voxel: Voxel) -> Result<()> {
        let address = Address::checked(position.into())?;
        if self.writes.count() >= self.max_writes {
            self.make_room()?;
        }
        self.writes.push(address, voxel);
        Ok(())
    }

    /// The voxel at `position`, with every edit so far.
    #[inline]
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        let position = position.into();
        let address = Address::checked(position)?;
        if self.writes.index_bytes() > MAX_INDEX_BYTES {
            self.flush()?;
        }
        let written = self.writes.latest(address);
        let current = &self.state.current;
        let reader = match &mut self.reader {
            Some((snapshot, reader)) if snapshot.is_clone_of(current) => reader,
            reader => &mut reader.insert((current.clone(), current.reader())).1,
        };
        written.map_or_else(|| reader.get(position), Ok)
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
        let apply = |state: &mut EditState<'_>, is_ground_only: bool| {
            let work = writes.count() as f64 * 8.0;
            state.edit_cubes(chunks.iter().copied(), work, |nodes, draft, old, chunk| {
                let mut brush = WriteBrush::new(writes.in_chunk(chunk), is_ground_only);
                repaint(nodes, draft, old, chunk, &mut brush)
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
