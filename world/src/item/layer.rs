//! Voxel layers, as their users describe them.

use std::collections::BTreeMap;

use glam::I64Vec3;

use crate::error::{Error, Result};

/// All about a layer but its voxels. The world shows the topmost visible voxel that is not air.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// Its name, which no other layer has.
    pub name: String,
    /// Its place in the stack. A layer lies over those of lower order, and then over those of lower id.
    pub order: i64,
    /// Whether it shows, collides and is exported.
    pub is_visible: bool,
    /// How far its voxels have been moved, in voxels.
    pub offset: I64Vec3,
    /// Whatever a program wants to keep with it.
    pub properties: BTreeMap<String, String>,
}

impl Layer {
    /// A visible layer of order 0, not moved.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            order: 0,
            is_visible: true,
            offset: I64Vec3::ZERO,
            properties: BTreeMap::new(),
        }
    }

    /// Fails if generated ground shows through it, and it is hidden or moved.
    pub(crate) fn require_in_place(&self, is_generated: bool) -> Result<()> {
        if is_generated && !(self.is_visible && self.offset == I64Vec3::ZERO) {
            let problem = "a generated world's base can be neither hidden nor moved";
            return Err(Error::InvalidLayer(problem.into()));
        }
        Ok(())
    }
}
