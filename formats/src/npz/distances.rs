//! Importing a signed distance field, sampled at voxels' centres.

use std::io::{Read, Seek};

use budwood_octree::{MaterialId, Region, Store, Voxel};
use budwood_world::{Boolean, Edit};

use super::archive::Archive;
use super::arrays::{MATERIALS, index_in};
use super::hermite::read_materials;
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
    } else {
        write_blocks(region, &values, edit, progress)?;
    }
    if archive.has(MATERIALS) && name != MATERIALS {
        archive.read(MATERIALS, |header, _| match header.size()? == region.size() {
            true => Ok(()),
            false => Err(header.wrong_shape(&format!("the distances have {}", region.size()))),
        })?;
        paint(region, &values, read_materials(archive, MATERIALS, edit)?, edit)?;
    }
    Ok(())
}

/// Gives the ground its materials, and writes the water and glass around it. The distances alone say where
/// the ground is.
fn paint(region: Region, distances: &[f32], mut ids: Vec<u16>, edit: &mut Edit) -> Result<()> {
    let palette = edit.palette().clone();
    let voxel_of = |id: u16| Ok::<_, Problem>(palette.voxel(MaterialId::new(id)?)?);
    for (id, &distance) in ids.iter_mut().zip(distances).filter(|(id, _)| **id != 0) {
        if voxel_of(*id)?.is_ground() != (distance < 0.0) {
            *id = 0;
        }
    }
    let mut store = Store::new();
    let empty = store.empty(Voxel::AIR);
    let mut stencil = store.edit(&empty)?;
    stencil.write_with(region, &ids, |id| {
        voxel_of(id).map(|voxel| voxel.is_ground().then_some(voxel))
    })?;
    edit.combine(Boolean::Paint, &stencil.finish()?)?;

    ids.iter_mut()
        .zip(distances)
        .filter(|&(_, &distance)| distance < 0.0)
        .for_each(|(id, _)| *id = 0);
    Ok(edit.write_solid(region, &ids)?)
}

fn write_blocks(
    region: Region,
    values: &[f32],
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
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
