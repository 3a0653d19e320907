//! Drawing a model with no dense array.

use std::fmt;

use budwood_octree::{Chunk, Shape, Transaction};
use glam::I64Vec3;

use super::model::{Model, palette_of, role_of, voxel_of};
use crate::error::Result;
use crate::palette::{Palette, Role, RoleDef};

/// A model while it is drawn. It has no edge, and its anchor is at the origin.
#[doc(alias = "ModelBuilder")]
pub struct Sketch<'a, 's> {
    edit: &'a mut Transaction<'s>,
    palette: Palette,
}

impl Model {
    /// The model of what `draw` writes. Its anchor is the cell that was written as the origin.
    pub fn sketch(
        roles: &[RoleDef],
        draw: impl FnOnce(&mut Sketch<'_, '_>) -> Result<()>,
    ) -> Result<Self> {
        let palette = palette_of(roles)?;
        Self::build(roles.into(), I64Vec3::ZERO, |edit| draw(&mut Sketch { edit, palette }))
    }

    /// The model of what `paint` writes to the chunks that hold `corners`, which it is given in
    /// parallel. The anchor is a cell in the same coordinates.
    pub fn from_chunks(
        roles: &[RoleDef],
        anchor: impl Into<I64Vec3>,
        corners: impl IntoIterator<Item = I64Vec3>,
        paint: impl Fn(&mut Chunk<Role>) + Sync,
    ) -> Result<Self> {
        let palette = palette_of(roles)?;
        let produce = |chunk: &mut Chunk<Role>| {
            paint(chunk);
            Ok(())
        };
        Self::build(roles.into(), anchor.into(), |edit| {
            edit.write_chunks(corners, produce, |role| voxel_of(&palette, role).map(Some))
        })
    }
}

impl Sketch<'_, '_> {
    /// Sets one cell.
    #[inline]
    pub fn set(&mut self, cell: impl Into<I64Vec3>, role: Role) -> Result<()> {
        Ok(self.edit.set(cell, voxel_of(&self.palette, role)?)?)
    }

    /// Sets every cell of a shape. Air carves.
    pub fn fill(&mut self, shape: &Shape, role: Role) -> Result<()> {
        Ok(self.edit.fill(shape, voxel_of(&self.palette, role)?)?)
    }

    /// The role of a cell, with all that has been drawn.
    pub fn get(&mut self, cell: impl Into<I64Vec3>) -> Result<Role> {
        Ok(role_of(self.edit.get(cell)?))
    }
}

impl fmt::Debug for Sketch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sketch").finish_non_exhaustive()
    }
}
