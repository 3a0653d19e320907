//! Importing material ids with their crossings.

use std::io::{BufReader, Read, Seek};

use budwood_octree::{Axis, CHUNK_SIDE, Crossing, Edge, MaterialId, Region};
use budwood_world::Edit;
use glam::I64Vec3;
use rayon::prelude::*;

use super::archive::Archive;
use super::arrays::{EDGE_AXIS, EDGE_NORMAL, EDGE_T, EDGE_VOXEL, PALETTE, index_in};
use crate::chunks::{chunks_of, index_in_chunk, rows_of, write_chunks};
use crate::definitions;
use crate::error::{Problem, Result};
use crate::npy::{ArrayHeader, define_materials};
use crate::progress::Progress;

/// Writes the ids in the array `name` to `region`, and with `is_smooth` the crossings too.
pub(super) fn import(
    archive: &mut Archive<impl Read + Seek>,
    name: &str,
    region: Region,
    is_smooth: bool,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let ids = read_materials(archive, name, edit)?;
    let material = |id: u16| MaterialId::new(id).unwrap_or_default();

    let has_edges =
        [EDGE_VOXEL, EDGE_AXIS, EDGE_T, EDGE_NORMAL].iter().any(|name| archive.has(name));
    let crossings =
        if is_smooth && has_edges { read_crossings(archive, region)? } else { Vec::new() };
    let palette = edit.palette().clone();
    let is_ground = |voxel| {
        let material = region.contains(voxel).then(|| material(ids[index_in(region, voxel)]));
        material.and_then(|id| palette.get(id)).is_some_and(|material| material.is_ground())
    };
    let crossings = by_chunk(crossings, is_ground);

    write_chunks(edit, &Vec::from_iter(chunks_of(region)), progress, |chunk| {
        let corner = chunk.region().min();
        let Some(part) = chunk.region().intersection(region) else { return };
        for start in rows_of(part) {
            let row = &ids[index_in(region, start)..][..part.size().z as usize];
            let values = &mut chunk.values_mut()[index_in_chunk(start - corner)..];
            values.iter_mut().zip(row).for_each(|(value, &id)| *value = material(id));
        }
        let corner = corner.to_array();
        let from = &crossings[crossings.partition_point(|found| found.0 < corner)..];
        for &(_, edge, crossing) in from.iter().take_while(|found| found.0 == corner) {
            chunk.set_crossing(edge, crossing);
        }
    })
}

/// Reads the ids in the array `name`, and sees that each has a material.
pub(super) fn read_materials(
    archive: &mut Archive<impl Read + Seek>,
    name: &str,
    edit: &mut Edit,
) -> Result<Vec<u16>> {
    let ids = archive.read(name, |header, data| header.read_ids(data))?;
    if archive.has(PALETTE) {
        archive.read(PALETTE, |_, data| definitions::read(BufReader::new(data), edit))?;
    }
    define_materials(&ids, edit)?;
    Ok(ids)
}

fn read_crossings(
    archive: &mut Archive<impl Read + Seek>,
    region: Region,
) -> Result<Vec<(Edge, Crossing)>> {
    let count = archive.read(EDGE_T, |header, _| Ok(header.len() as i64))?;
    let check = |header: &ArrayHeader, shape: &[i64]| match header.shape == shape {
        false if count > 0 || header.len() > 0 => {
            Err(header.wrong_shape(&format!("{count} edges need {shape:?}")))
        }
        _ => Ok(()),
    };
    let mut integers = |name, shape: &[i64]| {
        archive.read(name, |header, data| {
            check(header, shape).and_then(|()| header.read_integers(data))
        })
    };
    let voxels = integers(EDGE_VOXEL, &[count, 3])?;
    let axes = integers(EDGE_AXIS, &[count])?;
    let mut floats = |name, shape: &[i64]| {
        archive
            .read(name, |header, data| check(header, shape).and_then(|()| header.read_floats(data)))
    };
    let places = floats(EDGE_T, &[count])?;
    let normals = floats(EDGE_NORMAL, &[count, 3])?;

    let voxels = voxels.as_chunks::<3>().0;
    let normals = normals.as_chunks::<3>().0;
    let crossing = |nth: usize| {
        let axis = usize::try_from(axes[nth]).ok().and_then(|axis| Axis::ALL.get(axis));
        let axis =
            *axis.ok_or_else(|| format!("its axis is {}, and must be 0, 1 or 2", axes[nth]))?;
        let lower = I64Vec3::from(voxels[nth]);
        let size = region.size();
        if lower.cmplt(-axis.unit()).any() || lower.cmpge(size).any() {
            return Err(format!("its voxel {lower} is outside the array of shape {size}"));
        }
        let t = places[nth];
        let normal = normals[nth];
        if !(0.0..=1.0).contains(&t) {
            return Err(format!("its t is {t}, and must be from 0 to 1"));
        }
        let crossing = Crossing::new(t, normal).map_err(|error| error.to_string())?;
        Ok((Edge::new(region.min() + lower, axis), crossing))
    };
    let named =
        |nth| crossing(nth).map_err(|problem| Problem::Invalid(format!("edge {nth}: {problem}")));
    (0..count as usize).map(named).collect()
}

/// Sorts crossings by the chunk of their ground end, whose lowest voxel comes first in each.
fn by_chunk(
    crossings: Vec<(Edge, Crossing)>,
    is_ground: impl Fn(I64Vec3) -> bool,
) -> Vec<([i64; 3], Edge, Crossing)> {
    let count = crossings.len();
    let with_chunk = |(edge, crossing): (Edge, Crossing)| {
        let ends = [edge.voxel, edge.voxel + edge.axis.unit()];
        let ground = ends
            [[[true, false], [false, true]].iter().position(|&one| one == ends.map(&is_ground))?];
        Some(((ground & -CHUNK_SIDE).into(), edge, crossing))
    };
    let mut sorted: Vec<([i64; 3], _, _)> = crossings.into_iter().filter_map(with_chunk).collect();
    sorted.par_sort_by_key(|found| found.0);
    if let dropped @ 1.. = count - sorted.len() {
        log::warn!(
            "{dropped} of {count} crossings are left out: their edges do not lead out of ground"
        );
    }
    sorted
}
