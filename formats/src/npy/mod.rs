//! NumPy arrays.
//!
//! An array of material ids, `[x][y][z]`, is streamed in slabs, so memory stays bounded whatever its size and shape.

mod element;
mod header;
mod in_memory;
mod slabs;

use std::io::{Read, Seek, SeekFrom, Write};

use budwood_octree::backend::check_interrupt;
use budwood_octree::{MaterialId, Region, Voxel};
use budwood_world::{Edit, World};
use glam::{I64Vec3, Vec3Swizzles};

use self::element::not_an_id;
pub(crate) use self::header::{ArrayHeader, write_header};
use self::slabs::slabs;
use crate::chunks::rows_of;
use crate::error::{Problem, Result, check_limit};
use crate::heights::HeightGrid;
use crate::image::MAX_PIXELS;
use crate::progress::Progress;

/// The most elements in an exported array: 8 GiB of them.
const MAX_EXPORTED: u64 = 1 << 32;
/// The most elements held in memory at once.
const SLAB_ELEMENTS: i64 = 1 << 24;

/// Reads an array of heights, `[row][column]`, whose header has just been read.
pub(crate) fn read_heights(header: &ArrayHeader, file: impl Read) -> Result<HeightGrid> {
    check_limit("samples", header.len().into(), MAX_PIXELS)?;
    Ok(HeightGrid::new(header.shape[1] as usize, header.read_floats(file)?))
}

/// Writes the array of ids in `file` into `edit`, with its first element at `at`.
pub(crate) fn import(
    header: &ArrayHeader,
    mut file: impl Read + Seek,
    at: I64Vec3,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let rule = "voxels need 3 dimensions, and heights 2";
    let size = header.size().map_err(|_| header.wrong_shape(rule))?;
    let element = header.element.require_ids()?;
    let array = Region::new(at, at.saturating_add(size))?;
    // Fortran order is C order with the axes reversed. This converts, either way.
    let turn = |axes: I64Vec3| if header.fortran_order { axes.zyx() } else { axes };
    let width = element.width();

    let mut bytes = Vec::new();
    let mut ids = Vec::new();
    let mut transposed = Vec::new();
    for slab in slabs(turn(at), turn(size), SLAB_ELEMENTS) {
        bytes.resize(slab.len() * width, 0);
        for (index, run) in slab.runs().zip(bytes.chunks_mut(slab.run_len() * width)) {
            file.seek(SeekFrom::Start(header.data_offset + index * width as u64))?;
            file.read_exact(run)?;
        }
        ids.clear();
        element
            .decode_ids(&bytes, &mut ids)
            .map_err(|(index, value)| not_an_id(turn(slab.position(index)), value))?;
        define_materials(&ids, edit)?;
        if header.fortran_order {
            slab.transpose(&ids, &mut transposed);
            std::mem::swap(&mut ids, &mut transposed);
        }
        let min = at + turn(slab.start);
        edit.write_solid(Region::new(min, min + turn(slab.size))?, &ids)?;
        progress.advance(slab.len() as u64, array.volume() as u64);
    }
    Ok(())
}

/// Gives a material to each of `ids` that has none.
pub(crate) fn define_materials(ids: &[u16], edit: &mut Edit) -> Result<()> {
    let mut defined = vec![false; usize::from(MaterialId::MAX.get()) + 1];
    for &id in ids {
        if id != 0 && !defined[usize::from(id)] {
            defined[usize::from(id)] = true;
            edit.ensure_material(MaterialId::new(id)?);
        }
    }
    Ok(())
}

/// Writes `region` of `world` as little-endian `u16` in C order, with air outside `content`.
pub(crate) fn export(
    world: &mut World,
    region: Region,
    content: Region,
    out: &mut (impl Write + Seek),
    progress: &mut Progress,
) -> Result<()> {
    check_limit("array elements", region.volume(), MAX_EXPORTED)?;
    write_header(out, "<u2", &region.size().as_u64vec3().to_array())?;
    let data_offset = out.stream_position()?;

    let mut elements = Vec::new();
    for slab in slabs(region.min(), region.size(), SLAB_ELEMENTS) {
        let min = region.min() + slab.start;
        let part = Region::new(min, min + slab.size)?;
        world.generate(part)?;
        elements.resize(slab.len(), [0; 2]);
        let mut has_unset = false;
        world.snapshot().reader().read_with(part, &mut elements, |voxel| {
            has_unset |= voxel == Voxel::UNSET;
            voxel.material().unwrap_or_default().get().to_le_bytes()
        })?;
        if has_unset {
            return Err(Problem::unset_voxel());
        }
        if region != content {
            clear_outside(content, part, &mut elements);
        }
        for (index, run) in slab.runs().zip(elements.chunks(slab.run_len())) {
            out.seek(SeekFrom::Start(data_offset + index * size_of::<u16>() as u64))?;
            out.write_all(run.as_flattened())?;
        }
        check_interrupt()?;
        progress.advance(slab.len() as u64, region.volume() as u64);
    }
    Ok(())
}

/// Clears those of the `elements` of `part` that lie outside `content`.
fn clear_outside(content: Region, part: Region, elements: &mut [[u8; 2]]) {
    let kept = content.intersection(part);
    for (start, row) in rows_of(part).zip(elements.chunks_mut(part.size().z as usize)) {
        let kept = kept.filter(|kept| kept.contains(start.with_z(kept.min().z)));
        let [from, to] = kept.map_or([start.z; 2], |kept| [kept.min().z, kept.max().z]);
        row[..(from - start.z) as usize].fill([0; 2]);
        row[(to - start.z) as usize..].fill([0; 2]);
    }
}
