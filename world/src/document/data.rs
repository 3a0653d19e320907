//! The table of the values on voxels. Its rows are in order of x, y, z and key.

use budwood_octree::Region;
use glam::I64Vec3;

use super::rows::CommandRow;
use crate::command::Command;
use crate::error::Result;
use crate::item::Datum;
use crate::item::name::require_name;
use crate::storage::table::{Key, Table};

impl CommandRow for Datum {
    fn key(&self) -> Key {
        data_key(self.at, &self.key)
    }

    fn command(&self) -> Command {
        let Self { at, key, value } = self.clone();
        Command::Data { at, key, value }
    }

    fn of(command: Command) -> Option<Self> {
        let Command::Data { at, key, value } = command else { return None };
        let datum = Self { at, key, value };
        validate_datum(&datum).is_ok().then_some(datum)
    }
}

/// With an empty `key`, it is what all the keys of one voxel start with.
pub(crate) fn data_key(at: I64Vec3, key: &str) -> Key {
    // With its sign flipped, a number's bytes sort as the number does.
    let place = at.to_array().map(|coordinate| (coordinate ^ i64::MIN).to_be_bytes());
    place.as_flattened().iter().copied().chain(key.bytes()).collect()
}

pub(super) fn validate_datum(datum: &Datum) -> Result<()> {
    Region::voxel(datum.at)?;
    require_name("a value on a voxel", &datum.key)
}

impl Table<Datum> {
    /// The rows in a box. It seeks past each run of rows that lies outside, and ends after an error.
    pub(crate) fn inside(&self, region: Region) -> impl Iterator<Item = Result<&Datum>> {
        let min = region.min();
        let max = region.max();
        let seek = move |at| self.starting_at(data_key(at, ""));
        let mut rows = (!region.is_empty()).then(|| seek(min));
        std::iter::from_fn(move || {
            loop {
                let at = match rows.as_mut()?.next()? {
                    Ok(datum) if !region.contains(datum.at) => datum.at,
                    row => return Some(row),
                };
                let next = if at.y < min.y {
                    min.with_x(at.x)
                } else if at.y >= max.y {
                    min.with_x(at.x + 1)
                } else if at.z < min.z {
                    at.with_z(min.z)
                } else {
                    I64Vec3::new(at.x, at.y + 1, min.z)
                };
                rows = (next.x < max.x).then(|| seek(next));
            }
        })
    }
}
