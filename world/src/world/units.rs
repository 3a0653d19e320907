//! The way back from voxels to the units of an imported file.

use budwood_octree::{Contents, Point, Record};
use glam::{DVec3, I64Vec3};
use serde::{Deserialize, Serialize};

use super::World;
use crate::document::UNITS_SECTION;
use crate::error::{Error, Result};

/// The units of this many imports are kept, for undo to go back to.
const KEPT: usize = 64;

/// Where a file's own coordinates lie in a world.
///
/// The point `at + offset` of the world is the point `origin + offset * voxel_size` of the file,
/// with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceUnits {
    at: I64Vec3,
    origin: DVec3,
    voxel_size: DVec3,
}

impl SourceUnits {
    /// Fails unless the origin is finite, and the size is finite and above zero.
    pub fn new(
        at: impl Into<I64Vec3>,
        origin: impl Into<DVec3>,
        voxel_size: impl Into<DVec3>,
    ) -> Result<Self> {
        let (at, origin, voxel_size) = (at.into(), origin.into(), voxel_size.into());
        if origin.is_finite() && voxel_size.is_finite() && voxel_size.min_element() > 0.0 {
            Ok(Self { at, origin, voxel_size })
        } else {
            Err(Error::InvalidUnits { origin, voxel_size })
        }
    }

    /// The size of one voxel in the file's units, along each axis.
    pub fn voxel_size(&self) -> DVec3 {
        self.voxel_size
    }

    /// The file's coordinates for a point of the world.
    pub fn position_of(&self, point: impl Into<Point>) -> DVec3 {
        self.origin + (point.into() - Point::from(self.at)) * self.voxel_size
    }

    /// The point of the world at some coordinates of the file.
    pub fn point_at(&self, position: impl Into<DVec3>) -> Point {
        Point::new(self.at, (position.into() - self.origin) / self.voxel_size)
    }
}

/// Units in the JSON form.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UnitsForm {
    at: [i64; 3],
    origin: [f64; 3],
    voxel_size: [f64; 3],
}

impl UnitsForm {
    pub(super) fn units(self) -> Result<SourceUnits> {
        SourceUnits::new(self.at, self.origin, self.voxel_size)
    }
}

impl From<SourceUnits> for UnitsForm {
    fn from(SourceUnits { at, origin, voxel_size }: SourceUnits) -> Self {
        Self { at: at.into(), origin: origin.into(), voxel_size: voxel_size.into() }
    }
}

/// The units that hold from a revision on.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    revision: u64,
    at: [i64; 3],
    origin: [f64; 3],
    voxel_size: [f64; 3],
}

impl World {
    /// The units of the latest import that is not undone, if there is one.
    pub fn source_units(&mut self) -> Result<Option<SourceUnits>> {
        let (entries, now) = (self.unit_entries()?, self.revision()?);
        let steps = if entries.is_empty() { Vec::new() } else { self.history()? };
        // A step that is missing from amid the history was undone, and then replaced.
        let stands = |entry: &&Entry| {
            let place = steps.binary_search_by_key(&entry.revision, |step| step.revision);
            entry.revision <= now && matches!(place, Ok(_) | Err(0))
        };
        let latest = entries.iter().rfind(stands);
        latest.map(|entry| SourceUnits::new(entry.at, entry.origin, entry.voxel_size)).transpose()
    }

    /// Records the units of the file that the latest step imported. They are saved with the world.
    pub fn set_source_units(&mut self, units: SourceUnits) -> Result<()> {
        if self.source_units()? == Some(units) {
            return Ok(());
        }
        let mut entries = self.unit_entries()?;
        entries.push(Entry {
            revision: self.revision()?,
            at: units.at.into(),
            origin: units.origin.into(),
            voxel_size: units.voxel_size.into(),
        });
        let bytes = serde_json::to_vec(&entries[entries.len().saturating_sub(KEPT)..])
            .map_err(|error| Error::malformed("units", error))?;
        let record = Record::new(Contents { bytes, ..Contents::default() });
        self.store.set_section(UNITS_SECTION, Some(record));
        Ok(())
    }

    fn unit_entries(&mut self) -> Result<Vec<Entry>> {
        let Some(record) = self.store.section(UNITS_SECTION).cloned() else {
            return Ok(Vec::new());
        };
        serde_json::from_slice(&self.store.read(&record)?.bytes)
            .map_err(|error| Error::malformed("units", error))
    }
}
