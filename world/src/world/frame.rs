//! A world's frame: its units.

use super::{Edit, World};
use crate::command::Command;
use crate::error::Result;
use crate::item::SourceUnits;

impl World {
    /// The world's frame, which the first import of a file with units has set.
    pub fn source_units(&self) -> Result<Option<SourceUnits>> {
        Ok(self.catalog().units)
    }

    /// Sets the frame as part of the latest step, so that undoing that takes it back. Where there is no
    /// such step, or a later one has been undone, it is a step of its own.
    pub fn set_source_units(&mut self, units: SourceUnits) -> Result<()> {
        let mut edit = self.edit()?;
        edit.set_label("units");
        edit.set_source_units(Some(units))?;
        edit.joins_latest_step = true;
        edit.finish().map(drop)
    }
}

impl Edit<'_> {
    /// The world's frame, as this edit has left it.
    pub fn source_units(&self) -> Option<SourceUnits> {
        self.content.catalog.units
    }

    /// Sets the world's frame, or with `None` takes it away. No voxel moves.
    pub fn set_source_units(&mut self, units: Option<SourceUnits>) -> Result<()> {
        self.perform(&Command::Units(units))
    }
}
