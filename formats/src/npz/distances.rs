//! Importing a signed distance field, sampled at voxels' centres.

use std::io::{Read, Seek};

use budwood_octree::Region;
use budwood_world::Edit;

use super::archive::Archive;
use super::arrays::index_in;
use crate::chunks::{DEFAULT_MATERIAL, chunks_of, rows_of, write_chunks};
use crate::error::{Problem, Result};
use crate::progress::Progress;

/// Makes ground of the voxels of `region` at which the array `name` is negative.
pub(super) fn import(
    archive: &mut Archive<impl Read + Seek>,
    name: &str,
    region: Region,
    is_smooth: bool,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let values = archive.read(name, |header, data| {
        let values = header.read_floats(data)?;
        let size = region.size();
        let Some(nth) = values.iter().position(|value| value.is_nan()) else { return Ok(values) };
        let [x, y, z] =
            [nth as i64 / size.z / size.y, nth as i64 / size.z % size.y, nth as i64 % size.z];
        Err(Problem::Invalid(format!("element [{x}][{y}][{z}] is NaN")))
    })?;
    if is_smooth {
        edit.write_distances(region, &values, DEFAULT_MATERIAL)?;
        progress.advance(1, 1);
        return Ok(());
    }
    write_chunks(edit, &Vec::from_iter(chunks_of(region)), progress, |chunk| {
        let Some(part) = chunk.region().intersection(region) else { return };
        for start in rows_of(part) {
            let row = &values[index_in(region, start)..][..part.size().z as usize];
            for (z, _) in (start.z..).zip(row).filter(|&(_, &distance)| distance < 0.0) {
                chunk.set(start.with_z(z), DEFAULT_MATERIAL);
            }
        }
    })
}
