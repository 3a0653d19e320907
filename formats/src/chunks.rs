//! Writing an import chunk by chunk, in parallel.

use budwood_octree::{CHUNK_SIDE, Chunk, MaterialId, Region};
use budwood_world::Edit;
use glam::I64Vec3;

use crate::error::Result;
use crate::progress::Progress;

/// What a file with no colours is made of: stone.
pub(crate) const DEFAULT_MATERIAL: MaterialId = MaterialId::from_u8(1);
/// The largest surface that a mesh or a heightmap may have, in voxel faces.
pub(crate) const MAX_SURFACE: u64 = 1 << 32;
/// Each thread writes about this many chunks between two reports of progress.
const CHUNKS_PER_THREAD: usize = 192;

/// Has `fill` write each of the chunks that hold `positions`.
pub(crate) fn write_chunks(
    edit: &mut Edit,
    positions: &[I64Vec3],
    progress: &mut Progress,
    fill: impl Fn(&mut Chunk<MaterialId>) + Sync,
) -> Result<()> {
    try_write_chunks(edit, positions, progress, |chunk| {
        fill(chunk);
        Ok(())
    })
}

/// Like [`write_chunks`], for a `fill` that can fail.
pub(crate) fn try_write_chunks(
    edit: &mut Edit,
    positions: &[I64Vec3],
    progress: &mut Progress,
    fill: impl Fn(&mut Chunk<MaterialId>) -> Result<()> + Sync,
) -> Result<()> {
    for batch in positions.chunks(CHUNKS_PER_THREAD * rayon::current_num_threads()) {
        edit.write_chunks(batch.iter().copied(), &fill)?;
        progress.advance(batch.len() as u64, positions.len() as u64);
    }
    Ok(())
}

/// The lowest voxel of each chunk that touches `region`.
pub(crate) fn chunks_of(region: Region) -> impl Iterator<Item = I64Vec3> {
    cubes_over(region, CHUNK_SIDE)
}

/// The lowest voxel of each aligned cube that touches `region`. The side is a power of two.
pub(crate) fn cubes_over(region: Region, side: i64) -> impl Iterator<Item = I64Vec3> {
    let start = region.min() & -side;
    let end = if region.is_empty() { start } else { region.max() };
    let steps = move |axis: usize| (start[axis]..end[axis]).step_by(side as usize);
    let columns = steps(0).flat_map(move |x| steps(1).map(move |y| (x, y)));
    columns.flat_map(move |(x, y)| steps(2).map(move |z| I64Vec3::new(x, y, z)))
}

/// Where a voxel lies among a chunk's values, given its offset from the chunk's lowest voxel.
#[inline]
pub(crate) fn index_in_chunk(offset: I64Vec3) -> usize {
    ((offset.x * CHUNK_SIDE + offset.y) * CHUNK_SIDE + offset.z) as usize
}

/// The lowest voxel of each of a box's rows along z.
pub(crate) fn rows_of(region: Region) -> impl Iterator<Item = I64Vec3> {
    let min = region.min();
    let max = region.max();
    (min.x..max.x).flat_map(move |x| (min.y..max.y).map(move |y| I64Vec3::new(x, y, min.z)))
}
