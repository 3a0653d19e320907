//! Filling, carving and painting solids.

use super::Transaction;
use super::state::EditState;
use crate::edit::{
    BlockBrush, Brush, CopyBackdrop, Paint, Remap, ShellBrush, SmoothBrush, cubes_to_edit,
    fill_cuboid, repaint,
};
use crate::error::Result;
use crate::field::{Field, Shape};
use crate::snapshot::Snapshot;
use crate::space::{Cube, Region};
use crate::voxel::Voxel;

impl Transaction<'_> {
    /// The largest surface, in voxel faces, that a solid may have to be filled with blocks or painted.
    pub const DEFAULT_BUDGET: u64 = 1 << 28;
    /// The largest surface that a smooth fill may have.
    pub const DEFAULT_SMOOTH_BUDGET: u64 = 1 << 24;

    /// Replaces both default budgets. An axis-aligned box needs none, unless it is smooth.
    pub fn set_budget(&mut self, surface: u64) {
        self.budget = Some(surface);
    }

    /// Sets every voxel of a shape to a block. Air carves.
    ///
    /// A shape whose surface is over the budget is refused before any work is done.
    pub fn fill(&mut self, shape: &Shape, voxel: Voxel) -> Result<()> {
        self.fill_blocks(&Field::within_budget(shape, self.block_budget())?, voxel)
    }

    /// Like [`Transaction::fill`], for any solid.
    pub fn fill_blocks(&mut self, field: &Field<'_>, voxel: Voxel) -> Result<()> {
        self.flush()?;
        self.state.fill_blocks(field, voxel, self.block_budget())
    }

    /// Sets the same voxels as [`Transaction::fill`], and records the solid's surface.
    ///
    /// Ground is joined to the ground that is there: where both cut an edge, the crossing farther
    /// from the ground end stays. Air and other open materials carve, and the nearer stays.
    pub fn fill_smooth(&mut self, field: &Field<'_>, voxel: Voxel) -> Result<()> {
        let surface = field.surface(self.smooth_budget())?;
        self.flush()?;
        self.state.atomically(|state| {
            if let Some(backdrop) = &self.backdrop {
                let shell = state.stencil(|stencil| {
                    stencil.brush(field, 1, surface, || ShellBrush { field, voxel: Voxel::AIR })
                })?;
                state.combine([&state.current.clone(), &shell, backdrop], &CopyBackdrop)?;
            }
            let before = state.current.pin();
            state.brush(field, 1, 8.0 * surface, || SmoothBrush { field, voxel, before: &before })
        })
    }

    /// Gives the ground in a solid another material, and leaves its surface as it is.
    pub fn paint(&mut self, field: &Field<'_>, voxel: Voxel) -> Result<()> {
        let budget = self.block_budget();
        self.paint_through(|stencil| stencil.fill_blocks(field, voxel, budget))
    }

    /// Gives the ground the materials of another snapshot, of any store, wherever that has a visible voxel.
    pub fn paint_from(&mut self, other: &Snapshot) -> Result<()> {
        let visible = |voxel: Voxel| if voxel.is_visible() { voxel } else { Voxel::UNSET };
        let visible: &dyn Fn(Voxel) -> Voxel = &visible;
        self.paint_through(|stencil| stencil.combine([other], &Remap(visible)))
    }

    fn paint_through(&mut self, draw: impl FnOnce(&mut EditState<'_>) -> Result<()>) -> Result<()> {
        let this = self.snapshot()?;
        let stencil = self.state.stencil(draw)?;
        let backdrop =
            self.backdrop.clone().unwrap_or_else(|| self.state.store.empty(Voxel::UNSET));
        self.state.combine([&this, &stencil, &backdrop], &Paint)
    }

    pub(super) fn block_budget(&self) -> u64 {
        self.budget.unwrap_or(Self::DEFAULT_BUDGET)
    }

    pub(super) fn smooth_budget(&self) -> u64 {
        self.budget.unwrap_or(Self::DEFAULT_SMOOTH_BUDGET)
    }
}

impl EditState<'_> {
    fn fill_blocks(&mut self, field: &Field<'_>, voxel: Voxel, budget: u64) -> Result<()> {
        let bounds = field.bounds();
        if !field.is_aligned_box() {
            return self.brush(field, 0, field.surface(budget)?, || BlockBrush { field, voxel });
        }
        if bounds.is_empty() {
            return Ok(());
        }
        self.edit_root(bounds.root_level(), |nodes, draft, root| {
            fill_cuboid(nodes, draft, root.id, root.cube(), bounds, voxel)
        })
    }

    /// Runs a brush over all that lies within `margin` of a solid.
    fn brush<B: Brush>(
        &mut self,
        field: &Field<'_>,
        margin: i64,
        work: f64,
        brush: impl Fn() -> B + Sync,
    ) -> Result<()> {
        let bounds = field.bounds();
        if bounds.is_empty() {
            return Ok(());
        }
        let level = Region::clamped(bounds.min() - margin, bounds.max() + margin).root_level();
        let cubes = cubes_to_edit(Cube::root(level), |cube| field.overlap_of(cube, margin));
        self.edit_cubes(cubes, work, |nodes, draft, old, cube| {
            repaint(nodes, draft, old, cube, &mut brush())
        })
    }

    /// A tree that is unset but for what `draw` sets.
    fn stencil(&mut self, draw: impl FnOnce(&mut EditState<'_>) -> Result<()>) -> Result<Snapshot> {
        let current = self.store.empty(Voxel::UNSET);
        let mut stencil = EditState { store: self.store, current, may_spill: false };
        draw(&mut stencil)?;
        Ok(stencil.current)
    }
}
