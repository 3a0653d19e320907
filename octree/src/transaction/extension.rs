//! The edits that only Budwood's other crates make: coarse chunks, grafts, and overlays that are
//! kept up to date.

use glam::I64Vec3;

use super::Transaction;
use crate::chunk::Chunk;
use crate::edit::{Blend, CombineRule, GraftBrush, RemapChanges, repaint, update_overlay};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::snapshot::Snapshot;
use crate::space::{Address, Cube, Level};
use crate::store::Store;
use crate::tree::Root;
use crate::voxel::Voxel;

/// The unstable methods of a [`Transaction`].
pub trait TransactionExt {
    /// Promises that the result will not be saved. Otherwise a store with a file writes the nodes
    /// of a large edit to it early, to keep its memory bounded.
    fn keep_in_memory(&mut self);

    /// Lends out the store, to build other snapshots while this transaction waits.
    fn with_store<T>(&mut self, work: impl FnOnce(&mut Store) -> T) -> T;

    /// Says what shows through this tree's unset voxels. Smooth fills and paint then act on that too,
    /// and copy in as much of it as they must.
    fn set_backdrop(&mut self, backdrop: &Snapshot);

    /// Fails as [`Transaction::fill_smooth`] would if the solid is over the budget, with no work done.
    fn check_smooth(&self, field: &Field<'_>) -> Result<()>;

    /// Fails as [`Transaction::paint`] would if the solid is over the budget, with no work done.
    fn check_paint(&self, field: &Field<'_>) -> Result<()>;

    /// As [`Transaction::write_chunks`], for chunks whose cells are `2^lod` voxels wide, up to
    /// [`COARSEST_LOD`]. A coarse chunk replaces its whole node, and is unset where `convert` gives
    /// `None`.
    ///
    /// [`COARSEST_LOD`]: crate::COARSEST_LOD
    fn write_coarse_chunks<T, E>(
        &mut self,
        lod: u8,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<T>) -> Result<(), E> + Sync,
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + Default + PartialEq,
        E: From<Error> + Send;

    /// Replaces the node of `level` around each position by the node that a snapshot, of any store,
    /// has there. If two pieces fall in one node, the first is taken. A level below a chunk's
    /// counts as that.
    fn graft<'a>(
        &mut self,
        level: Level,
        pieces: impl IntoIterator<Item = (I64Vec3, &'a Snapshot)>,
    ) -> Result<()>;

    /// As [`Transaction::remap`], given another tree before and after the same `map`. It costs the difference from that.
    fn remap_changes(&mut self, known: [&Snapshot; 2], map: &dyn Fn(Voxel) -> Voxel) -> Result<()>;

    /// Turns this tree, which must be the overlay of the two layers `before`, into that of the two
    /// `after`. The second of each pair is laid on the first by `blend`. The cost is that of the change.
    fn update_overlay(
        &mut self,
        before: [&Snapshot; 2],
        after: [&Snapshot; 2],
        blend: Blend,
    ) -> Result<()>;
}

impl TransactionExt for Transaction<'_> {
    fn keep_in_memory(&mut self) {
        self.state.may_spill = false;
    }

    fn with_store<T>(&mut self, work: impl FnOnce(&mut Store) -> T) -> T {
        self.reader = None;
        work(self.state.store)
    }

    fn set_backdrop(&mut self, backdrop: &Snapshot) {
        self.backdrop = Some(backdrop.clone());
    }

    fn check_smooth(&self, field: &Field<'_>) -> Result<()> {
        field.surface(self.smooth_budget()).map(drop)
    }

    fn check_paint(&self, field: &Field<'_>) -> Result<()> {
        if field.is_aligned_box() { Ok(()) } else { field.surface(self.block_budget()).map(drop) }
    }

    fn write_coarse_chunks<T, E>(
        &mut self,
        lod: u8,
        positions: impl IntoIterator<Item = I64Vec3>,
        produce: impl Fn(&mut Chunk<T>) -> Result<(), E> + Sync,
        convert: impl Fn(T) -> Result<Option<Voxel>, E> + Sync,
    ) -> Result<(), E>
    where
        T: Copy + Default + PartialEq,
        E: From<Error> + Send,
    {
        self.write_chunks_at(lod, &mut positions.into_iter(), &produce, convert)
    }

    fn graft<'a>(
        &mut self,
        level: Level,
        pieces: impl IntoIterator<Item = (I64Vec3, &'a Snapshot)>,
    ) -> Result<()> {
        self.flush()?;
        let mut grafts = Vec::new();
        let mut highest = Level::CHUNK;
        for (position, piece) in pieces {
            let cube = Cube::around(Address::checked(position)?, level.max(Level::CHUNK));
            let [root] = self.state.roots([piece], cube.level)?;
            grafts.push((cube, self.state.store.tree(root).id_of(cube)?));
            highest = highest.max(cube.root_level());
        }
        grafts.sort_by(|a, b| a.0.corner.walk_order(b.0.corner));
        grafts.dedup_by_key(|graft| graft.0);
        self.state.edit_root(highest, |nodes, draft, root| {
            repaint(nodes, draft, root.id, root.cube(), &mut GraftBrush(&grafts))
        })
    }

    fn remap_changes(&mut self, known: [&Snapshot; 2], map: &dyn Fn(Voxel) -> Voxel) -> Result<()> {
        let this = self.snapshot()?;
        self.state.combine([&this, known[0], known[1]], &RemapChanges(map))
    }

    fn update_overlay(
        &mut self,
        before: [&Snapshot; 2],
        after: [&Snapshot; 2],
        blend: Blend,
    ) -> Result<()> {
        let this = self.snapshot()?;
        let all = [&this, before[0], before[1], after[0], after[1]];
        let [this, layers @ ..] = self.state.roots(all, Level::CHUNK)?;
        let id = self
            .state
            .store
            .build(|nodes, draft| update_overlay(nodes, draft, this, layers, blend))?;
        let [.., lower, upper] = layers;
        let background = blend.voxel([lower.background, upper.background]);
        self.state.publish_pruned(Root { id, background, ..this }, [this, lower, upper])
    }
}
