//! A world's measures: the units of its frame, and its metre.

use super::{Edit, World};
use crate::command::Command;
use crate::error::Result;
use crate::item::SourceUnits;

/// The metre of a world that has no blocks and says nothing else, in voxels.
const USUAL_METRE: f64 = 2.0;

impl World {
    /// How many voxels make a metre, for the size and the speed of whoever walks in the world.
    ///
    /// It is what [`Edit::set_voxels_per_metre`] has said; or else the generator's; or else 1 in a world
    /// that has a blockset, and 2 in any other.
    pub fn voxels_per_metre(&self) -> f64 {
        let usual = || if self.palette().blocksets().len() > 0 { 1.0 } else { USUAL_METRE };
        self.catalog().metre.or_else(|| self.generator()?.voxels_per_metre()).unwrap_or_else(usual)
    }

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
    /// Says how many voxels make a metre, from 0.5 to 16, or with `None` leaves that to the world.
    pub fn set_voxels_per_metre(&mut self, voxels: Option<f64>) -> Result<()> {
        self.perform(&Command::Metre(voxels))
    }

    /// The world's frame, as this edit has left it.
    pub fn source_units(&self) -> Option<SourceUnits> {
        self.content.catalog.units
    }

    /// Sets the world's frame, or with `None` takes it away. No voxel moves.
    pub fn set_source_units(&mut self, units: Option<SourceUnits>) -> Result<()> {
        self.perform(&Command::Units(units))
    }
}
