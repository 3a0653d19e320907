//! Edits, which turn one snapshot into the next.

mod chunks;
mod extension;
mod single;
mod solids;
mod state;
mod worker;

use std::fmt;

use glam::I64Vec3;

pub use self::extension::TransactionExt;
use self::state::EditState;
use crate::edit::{
    Blend, Conflict, DenseBrush, DistanceArray, Remap, Restrict, Symmetry, SymmetryWalk,
    WriteBuffer, repaint, translate,
};
use crate::error::{Error, Result};
use crate::reader::Reader;
use crate::snapshot::Snapshot;
use crate::space::{Cube, Region, Run};
use crate::store::Store;
use crate::voxel::Voxel;

/// A set of edits that becomes one new snapshot. Dropping it changes nothing.
///
/// An operation that fails leaves the transaction as it was. Large ones run on `rayon`'s current
/// pool, and give the same voxels on any number of threads.
///
/// One rule holds for crossings throughout: each travels with its ground end, and survives only
/// while its other end is not ground. A voxel that is written without crossings is a block.
pub struct Transaction<'s> {
    state: EditState<'s>,
    writes: WriteBuffer,
    /// What single reads go through, and the tree that it reads. It would keep garbage alive, so it goes
    /// before anything is changed.
    reader: Option<(Snapshot, Reader)>,
    /// How many single writes may wait before they are applied.
    max_writes: usize,
    budget: Option<u64>,
    backdrop: Option<Snapshot>,
    /// The arena's bytes when the transaction began.
    earlier_bytes: usize,
}

impl Store {
    /// Starts editing from `base`. A snapshot of another store is copied in first.
    pub fn edit(&mut self, base: &Snapshot) -> Result<Transaction<'_>> {
        let current = self.adopt(base)?;
        let earlier_bytes = self.arena().node_bytes();
        let max_writes = self.waiting_writes();
        let state = EditState { store: self, current, may_spill: true };
        Ok(Transaction {
            state,
            writes: WriteBuffer::default(),
            reader: None,
            max_writes,
            budget: None,
            backdrop: None,
            earlier_bytes,
        })
    }
}

impl Transaction<'_> {
    /// Writes a dense array, in `[x][y][z]` order, to a box.
    pub fn write(&mut self, region: Region, voxels: &[Voxel]) -> Result<()> {
        self.write_with(region, voxels, |voxel| Ok(Some(voxel)))
    }

    /// Writes a dense array of any type, in `[x][y][z]` order, to a box.
    ///
    /// `convert` gives the voxel for a value, or `None` to leave what is there. It is called for
    /// runs of equal values, not for each one.
    pub fn write_with<T, E>(
        &mut self,
        region: Region,
        values: &[T],
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + PartialEq + Sync,
        E: From<Error> + Send,
    {
        region.check_array(values.len())?;
        if region.is_empty() {
            return Ok(());
        }
        self.flush()?;
        let work = values.len() as f64 / 64.0;
        self.state.edit_runs(&mut Run::all_in(region), work, &|worker, run| {
            let brushes = DenseBrush::scan(run, region, values, &convert)?;
            for (chunk, mut brush) in run.cubes().zip(brushes) {
                worker.replace(chunk, |nodes, draft, old, chunk| {
                    repaint(nodes, draft, old, chunk, &mut brush)
                })?;
            }
            Ok(())
        })
    }

    /// Writes a solid from its signed distances, sampled at the centres of a box's voxels in `[x][y][z]` order.
    ///
    /// Voxels whose distance is negative become `voxel`, and the others stay as they are. If it is ground, it
    /// gets a crossing wherever the distance passes zero between two samples. Where the solid reaches the
    /// box's walls, it has the faces of blocks. Only the signs and the ratios of the distances matter, so
    /// they may be in any unit. Fails if one is NaN.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Ray, Region, Store, Voxel};
    ///
    /// // Level ground at a height of 2.25.
    /// let distances = Vec::from_iter((0..8 * 8 * 8).map(|index| (index / 8 % 8) as f32 + 0.5 - 2.25));
    /// let mut store = Store::new();
    /// let empty = store.empty(Voxel::AIR);
    /// let mut edit = store.edit(&empty)?;
    /// edit.write_distances(Region::new([0; 3], [8; 3])?, &distances, Voxel::ground(MaterialId::new(1)?))?;
    ///
    /// let hit = edit.finish()?.reader().cast(&Ray::new([4, 10, 4], [0.0, -1.0, 0.0])?)?.unwrap();
    /// assert!((hit.distance - 7.75).abs() < 1e-3);
    /// # Ok::<(), budwood_octree::Error>(())
    /// ```
    #[doc(alias("SDF", "level set"))]
    pub fn write_distances(
        &mut self,
        region: Region,
        distances: &[f32],
        voxel: Voxel,
    ) -> Result<()> {
        region.check_array(distances.len())?;
        self.flush()?;
        let array = DistanceArray { region, distances };
        let work = distances.len() as f64 / 16.0;
        self.state.edit_runs(&mut Run::all_in(region), work, &|worker, run| {
            for (chunk, mut brush) in run.cubes().zip(array.brushes(run, voxel)?) {
                worker.replace(chunk, |nodes, draft, old, chunk| {
                    repaint(nodes, draft, old, chunk, &mut brush)
                })?;
            }
            Ok(())
        })
    }

    /// Lays a whole snapshot, of any store, over or under this one. Subtrees are grafted, so the
    /// cost is only that of the places where the two interleave.
    pub fn overlay(&mut self, other: &Snapshot, blend: Blend) -> Result<()> {
        let this = self.snapshot()?;
        self.state.combine([&this, other], &blend)
    }

    /// Repeats a change: wherever `before` and `after` differ, takes `after`'s voxel. The cost is at
    /// most that of the change.
    pub fn replay(
        &mut self,
        before: &Snapshot,
        after: &Snapshot,
        conflict: Conflict,
    ) -> Result<()> {
        let this = self.snapshot()?;
        self.state.combine([&this, before, after], &conflict)
    }

    /// Moves everything by `offset`. Fails if anything but the background would leave the range.
    pub fn translate(&mut self, offset: impl Into<I64Vec3>) -> Result<()> {
        let offset = offset.into();
        if offset == I64Vec3::ZERO {
            return Ok(());
        }
        let this = self.snapshot()?;
        let empty = self.state.store.empty(this.background());
        let Some(bounds) = empty.diff(&this, Region::ALL).totals()?.bounds else { return Ok(()) };
        let moved =
            Region::new(bounds.min().saturating_add(offset), bounds.max().saturating_add(offset))?;
        let tree = this.pin();
        self.state.edit_root(moved.root_level(), |_, draft, root| {
            translate(&tree, draft, root.cube(), offset)
        })
    }

    /// Turns or mirrors everything, and then moves it: the voxel `v` goes to
    /// `steps[0] * v.x + steps[1] * v.y + steps[2] * v.z + offset`, with its crossings.
    ///
    /// It costs the tree's distinct nodes. Fails unless the steps are one voxel long and lie along
    /// three different axes, or if the tree reaches beyond about 2^58 from the origin.
    #[doc(alias("rotate", "mirror"))]
    pub fn turn(&mut self, steps: [I64Vec3; 3], offset: impl Into<I64Vec3>) -> Result<()> {
        let symmetry = Symmetry::new(steps)?;
        let before = self.snapshot()?;
        let root = Cube::root(before.root_level());
        // The root turns about its own middle, so all of it has to be in range.
        let region = Region::new(root.min(), root.min() + root.level.side())?;
        if steps != I64Vec3::AXES {
            self.state.edit_root(root.level, |nodes, draft, root| {
                SymmetryWalk::new(nodes, draft, symmetry).node(root.id, root.level)
            })?;
        }
        // A reversed axis maps `v` to `min + max - 1 - v`, and not to `-v`, so the move makes up
        // for that.
        let drift = symmetry.reversed_axes() * (region.min() + region.max() - 1);
        let moved = self.translate(offset.into().saturating_sub(drift));
        moved.inspect_err(|_| self.state.current = before)
    }

    /// Unsets every voxel that is unset in `stencil`, and leaves the others as they are.
    pub fn restrict(&mut self, stencil: &Snapshot) -> Result<()> {
        let this = self.snapshot()?;
        self.state.combine([&this, stencil], &Restrict)
    }

    /// Passes every voxel, and the background, through a function.
    pub fn remap(&mut self, map: impl Fn(Voxel) -> Voxel) -> Result<()> {
        self.remap_by(&map)
    }

    // Not generic, so that the walk is compiled once and not for each caller.
    fn remap_by(&mut self, map: &dyn Fn(Voxel) -> Voxel) -> Result<()> {
        let this = self.snapshot()?;
        self.state.combine([&this], &Remap(map))
    }

    /// The state with every edit so far. The transaction can go on.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.flush()?;
        Ok(self.state.current.clone())
    }

    /// Goes on from `snapshot`, dropping the edits so far. With an earlier
    /// [`Transaction::snapshot`], this undoes all that came after it.
    pub fn reset(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.reader = None;
        self.state.current = self.state.store.adopt(snapshot)?;
        self.writes = WriteBuffer::default();
        Ok(())
    }

    /// Ends the transaction, and gives its result.
    pub fn finish(mut self) -> Result<Snapshot> {
        self.flush()?;
        self.state.store.trim_after(self.earlier_bytes);
        Ok(self.state.current)
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction")
            .field("waiting_writes", &self.waiting_writes())
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
