//! Edits, which turn one snapshot into the next.

use std::fmt;

use glam::I64Vec3;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::edit::{
    Blend, Conflict, Dense, Fill, Grafts, Overlap, Remap, Rule, Shape, SortedWrites, Writes,
    cubes_to_edit, fill_cuboid, repaint, shift, zip,
};
use crate::error::{Error, Result};
use crate::node::{Draft, Id, Nodes, Part};
use crate::snapshot::Snapshot;
use crate::space::{Address, Cube, Level, Region};
use crate::store::Store;
use crate::tree::Root;
use crate::voxel::Voxel;

/// Single writes are applied once this many wait, which bounds their memory.
const MOST_WAITING_WRITES: usize = 1 << 22;
/// A read scans this many waiting writes of its chunk; if there are more, it applies them.
const MOST_SCANNED_WRITES: usize = 64;
/// Cubes are edited this many a thread at a time, so that a long edit can collect and spill as it goes.
const BATCH: usize = 48;
/// With less work than this, in voxels of surface, waking other threads costs more than it saves.
const PARALLEL_WORK: f64 = 8192.0;

/// A set of edits that becomes one new snapshot. Dropping it changes nothing.
///
/// An operation that fails leaves the transaction as it was. Large ones run on `rayon`'s current
/// pool, and give the same voxels on any number of threads.
pub struct Transaction<'s> {
    state: State<'s>,
    writes: Writes,
    budget: u64,
}

/// The tree so far, without the single writes that still wait.
struct State<'s> {
    store: &'s mut Store,
    current: Snapshot,
    may_spill: bool,
}

impl Store {
    /// Starts editing from `base`. A snapshot of another store is copied in first.
    pub fn edit(&mut self, base: &Snapshot) -> Result<Transaction<'_>> {
        let current = self.adopt(base)?;
        let state = State { store: self, current, may_spill: true };
        Ok(Transaction { state, writes: Writes::default(), budget: Transaction::DEFAULT_BUDGET })
    }
}

impl Transaction<'_> {
    /// The largest surface that a fill may have, unless [`Transaction::set_budget`] says otherwise.
    pub const DEFAULT_BUDGET: u64 = 1 << 28;

    /// Sets the largest surface, in voxel faces, that a fill may have. Axis-aligned boxes are exempt.
    pub fn set_budget(&mut self, surface: u64) {
        self.budget = surface;
    }

    /// Promises that the result will not be saved. Otherwise a store with a file writes the nodes
    /// of a large edit to it early, to keep its memory bounded.
    pub fn keep_in_memory(&mut self) {
        self.state.may_spill = false;
    }

    /// Sets one voxel.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, voxel: Voxel) -> Result<()> {
        let address = Address::checked(position.into())?;
        if self.writes.count() >= MOST_WAITING_WRITES {
            self.flush()?;
        }
        self.writes.push(address, voxel);
        Ok(())
    }

    /// The voxel at `position`, with every edit so far.
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<Voxel> {
        let position = position.into();
        let address = Address::checked(position)?;
        let chunk = Cube::around(address, Level::CHUNK);
        if self.writes.in_chunk(chunk).len() > MOST_SCANNED_WRITES {
            self.flush_chunks(&[chunk])?;
        }
        self.writes.latest(address).map_or_else(|| self.state.current.get(position), Ok)
    }

    /// Sets every voxel of a shape. Air carves.
    ///
    /// A shape whose surface is over the budget is refused before any work is done.
    pub fn fill(&mut self, shape: &Shape, voxel: Voxel) -> Result<()> {
        let fill = Fill::plan(shape, voxel, self.budget)?;
        if fill.bounds().is_empty() {
            return Ok(());
        }
        self.flush()?;
        let level = fill.bounds().root_level();
        match fill {
            Fill::Cuboid(region) => self.state.edit_root(level, |nodes, draft, root| {
                fill_cuboid(nodes, draft, root.id, root.cube(), region, voxel)
            }),
            Fill::Brush(brush) => {
                let cubes = cubes_to_edit(Cube::root(level), |cube| brush.overlap(cube));
                self.state.edit_cubes(cubes, brush.surface(), |nodes, draft, old, cube| {
                    repaint(nodes, draft, old, cube, &mut { brush })
                })
            }
        }
    }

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
        let overlap = |cube| region.within(cube).map_or(Overlap::Outside, |_| Overlap::Across);
        let chunks = cubes_to_edit(Cube::root(region.root_level()), overlap);
        self.state.edit_cubes(chunks, values.len() as f64 / 64.0, |nodes, draft, old, chunk| {
            Ok(repaint(
                nodes,
                draft,
                old,
                chunk,
                &mut Dense::scan(chunk, region, values, &convert)?,
            )?)
        })
    }

    /// Writes the chunks that hold `positions`, each from its own dense array, in parallel.
    ///
    /// `produce` gives the `[x][y][z]` array for a chunk's box, or a single value for all of it.
    /// `convert` is as for [`Transaction::write_with`].
    pub fn write_chunks<T, E>(
        &mut self,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(Region) -> Result<Vec<T>, E> + Sync,
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + PartialEq,
        E: From<Error> + Send,
    {
        let chunk = |position| Ok(Cube::around(Address::checked(position)?, Level::CHUNK));
        let mut chunks = positions.into_iter().map(chunk).collect::<Result<Vec<_>>>()?;
        chunks.sort_unstable_by(|a, b| a.corner.walk_order(b.corner));
        chunks.dedup();
        self.flush()?;
        self.state.edit_cubes(chunks.into_iter(), f64::INFINITY, |nodes, draft, old, chunk| {
            let region = Region::new(chunk.min(), chunk.min() + chunk.level.side())?;
            let values = produce(region)?;
            if let [value] = values[..] {
                return Ok(Part::Ready(convert(value)?.map_or(old, Id::bud)));
            }
            region.check_array(values.len())?;
            Ok(repaint(
                nodes,
                draft,
                old,
                chunk,
                &mut Dense::scan(chunk, region, &values, &convert)?,
            )?)
        })
    }

    /// Lays a whole snapshot, of any store, over or under this one. Subtrees are grafted, so the
    /// cost is only that of the places where both have something to say.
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
        let (offset, this) = (offset.into(), self.snapshot()?);
        let empty = self.state.store.empty(this.background());
        let Some(bounds) = empty.diff(&this, Region::ALL).totals()?.bounds else { return Ok(()) };
        let moved =
            Region::new(bounds.min().saturating_add(offset), bounds.max().saturating_add(offset))?;
        let tree = this.pin();
        self.state.edit_root(moved.root_level(), |_, draft, root| {
            shift(&tree, draft, root.cube(), offset)
        })
    }

    /// Passes every voxel, and the background, through a function.
    pub fn remap(&mut self, map: impl Fn(Voxel) -> Voxel) -> Result<()> {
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
        self.state.current = self.state.store.adopt(snapshot)?;
        self.writes = Writes::default();
        Ok(())
    }

    /// Lends out the store, to build other snapshots while this transaction waits.
    pub fn with_store<T>(&mut self, work: impl FnOnce(&mut Store) -> T) -> T {
        work(self.state.store)
    }

    /// Ends the transaction, and gives its result.
    pub fn finish(mut self) -> Result<Snapshot> {
        self.snapshot()
    }

    fn flush(&mut self) -> Result<()> {
        if self.writes.count() == 0 { Ok(()) } else { self.flush_chunks(&self.writes.chunks()) }
    }

    fn flush_chunks(&mut self, chunks: &[Cube]) -> Result<()> {
        let writes = &self.writes;
        self.state.edit_cubes(
            chunks.iter().copied(),
            writes.count() as f64 * 8.0,
            |nodes, draft, old, chunk| {
                repaint(nodes, draft, old, chunk, &mut SortedWrites::new(writes.in_chunk(chunk)))
            },
        )?;
        self.writes.remove(chunks);
        Ok(())
    }
}

impl State<'_> {
    fn grown_root(&mut self, level: Level) -> Result<Root> {
        let root = self.store.admit(&self.current.pin())?;
        self.store.grow(root, level)
    }

    /// Grows the root to at least `level`, and replaces it by what `edit` drafts.
    fn edit_root(
        &mut self,
        level: Level,
        edit: impl FnOnce(Nodes<'_>, &mut Draft, Root) -> Result<Part>,
    ) -> Result<()> {
        let root = self.grown_root(level)?;
        let id = self.store.build(|nodes, draft| edit(nodes, draft, root))?;
        self.current = self.store.publish(Root { id, ..root }, self.may_spill)?;
        Ok(())
    }

    /// Replaces each of `cubes`, which come in the order of a walk, by what `edit` drafts for it.
    fn edit_cubes<E: From<Error> + Send>(
        &mut self,
        mut cubes: impl Iterator<Item = Cube>,
        work: f64,
        edit: impl Fn(Nodes<'_>, &mut Draft, Id, Cube) -> Result<Part, E> + Sync,
    ) -> Result<(), E> {
        let (before, earlier_bytes) = (self.current.clone(), self.store.arena().node_bytes());
        let threads = if work >= PARALLEL_WORK { rayon::current_num_threads() } else { 1 };
        loop {
            let batch: Vec<Cube> = cubes.by_ref().take(BATCH * threads).collect();
            if batch.is_empty() {
                self.store.trim_after(earlier_bytes);
                return Ok(());
            }
            let is_parallel = batch.len() > 1 && threads > 1;
            if let Err(error) = self.edit_batch(&batch, is_parallel, &edit) {
                self.current = before;
                return Err(error);
            }
        }
    }

    fn edit_batch<E: From<Error> + Send>(
        &mut self,
        cubes: &[Cube],
        is_parallel: bool,
        edit: impl Fn(Nodes<'_>, &mut Draft, Id, Cube) -> Result<Part, E> + Sync,
    ) -> Result<(), E> {
        let level = cubes.iter().fold(Level::CHUNK, |level, cube| level.max(cube.root_level()));
        let root = self.grown_root(level)?;
        let tree = self.store.tree(root);
        let arena = Mutex::new(self.store.arena());
        let graft = |draft: &mut Draft, &cube: &Cube| -> Result<(Cube, Id), E> {
            draft.clear();
            let part = edit(tree.nodes(), draft, tree.id_of(cube)?, cube)?;
            Ok((cube, arena.lock().adopt(&tree.pool.file, draft, part)?))
        };
        let grafts: Vec<_> = if is_parallel {
            cubes.par_iter().map_init(Draft::default, graft).collect::<Result<_, E>>()?
        } else {
            let mut draft = Draft::default();
            cubes.iter().map(|cube| graft(&mut draft, cube)).collect::<Result<_, E>>()?
        };
        drop(tree);
        let id = self.store.build(|nodes, draft| {
            repaint(nodes, draft, root.id, root.cube(), &mut Grafts(&grafts))
        })?;
        self.current = self.store.publish(Root { id, ..root }, self.may_spill)?;
        Ok(())
    }

    fn combine<const N: usize>(
        &mut self,
        snapshots: [&Snapshot; N],
        rule: &impl Rule<N>,
    ) -> Result<()> {
        let level =
            snapshots.iter().fold(Level::CHUNK, |level, snapshot| level.max(snapshot.root_level()));
        let mut roots = [Root::empty(Voxel::AIR); N];
        for (root, snapshot) in roots.iter_mut().zip(snapshots) {
            let own = self.store.admit(&snapshot.pin())?;
            *root = self.store.grow(own, level)?;
        }
        let id = self
            .store
            .build(|nodes, draft| zip(nodes, draft, roots.map(|root| root.id), level, rule))?;
        let background = rule.voxel(roots.map(|root| root.background));
        self.current = self.store.publish(Root { id, level, background }, self.may_spill)?;
        Ok(())
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction")
            .field("waiting_writes", &self.writes.count())
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
