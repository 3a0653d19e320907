//! NumPy arrays of material ids, `[x][y][z]`.
//!
//! An array is streamed in slabs, so memory stays bounded whatever its size and shape.

mod header;
mod ids;
mod slabs;

use std::io::{Read, Seek, SeekFrom, Write};

use budwood_octree::{MaterialId, Region, Voxel};
use budwood_world::{Edit, World};
use glam::{I64Vec3, Vec3Swizzles};

use self::header::Header;
pub(crate) use self::header::write_header;
use self::slabs::slabs;
use crate::error::{Cause, Result, check_limit};
use crate::progress::Progress;

/// The most elements in an exported array: 8 GiB of them.
const MAX_EXPORTED: u64 = 1 << 32;
/// The most elements held in memory at once.
const SLAB_ELEMENTS: i64 = 1 << 24;

/// Writes the array in `file` into `edit`, with its first element at `at`.
pub(crate) fn import(
    mut file: impl Read + Seek,
    at: I64Vec3,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<()> {
    let header = Header::read(&mut file)?;
    let array = Region::new(at, at.saturating_add(header.shape))?;
    // Fortran order is C order with the axes reversed. This converts, either way.
    let turn = |axes: I64Vec3| if header.fortran_order { axes.zyx() } else { axes };
    let width = header.element.width();

    let (mut bytes, mut ids, mut transposed) = (Vec::new(), Vec::new(), Vec::new());
    let mut defined = vec![false; usize::from(MaterialId::MAX.get()) + 1];
    for slab in slabs(turn(at), turn(header.shape), SLAB_ELEMENTS) {
        bytes.resize(slab.len() * width, 0);
        for (index, run) in slab.runs().zip(bytes.chunks_mut(slab.run_len() * width)) {
            file.seek(SeekFrom::Start(header.data_offset + index * width as u64))?;
            file.read_exact(run)?;
        }
        header.element.decode(&bytes, &mut ids).map_err(|(index, value)| {
            let I64Vec3 { x, y, z } = turn(slab.position(index));
            let most = MaterialId::MAX.get();
            Cause::Unsupported(format!(
                "element [{x}][{y}][{z}] is {value}, but material ids run from 0 to {most}"
            ))
        })?;
        define_materials(&ids, &mut defined, edit)?;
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

/// Gives a material to each of `ids` that is met for the first time and has none.
fn define_materials(ids: &[u16], defined: &mut [bool], edit: &mut Edit) -> Result<()> {
    for &id in ids {
        if id != 0 && !defined[usize::from(id)] {
            defined[usize::from(id)] = true;
            edit.ensure_material(MaterialId::new(id)?);
        }
    }
    Ok(())
}

/// Writes `region` of `world` as little-endian `u16` in C order.
pub(crate) fn export(
    world: &mut World,
    region: Region,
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
            return Err(Cause::unset_voxel());
        }
        for (index, run) in slab.runs().zip(elements.chunks(slab.run_len())) {
            out.seek(SeekFrom::Start(data_offset + index * size_of::<u16>() as u64))?;
            out.write_all(run.as_flattened())?;
        }
        progress.advance(slab.len() as u64, region.volume() as u64);
    }
    Ok(())
}
