//! Binvox: a text header, then run-length encoded voxels, as pairs of a value and a count.
//!
//! Voxels run along y first, then z, then x.

use std::ops::Range;

use budwood_octree::Region;
use budwood_world::{Edit, SourceUnits};
use glam::{DVec3, I64Vec3};

use crate::chunks::{DEFAULT_MATERIAL, chunks_of, write_chunks};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::text::Lines;

struct BinvoxHeader {
    /// The grid's size, in voxels.
    size: I64Vec3,
    /// The grid's lowest corner, in the units of the model that it was made from.
    translation: DVec3,
    /// The length of the grid's longest side, in the same units.
    scale: Option<f64>,
}

/// Writes the solid voxels in `bytes` into `edit`, with the grid's corner at `at`.
pub(crate) fn import(
    bytes: &[u8],
    at: I64Vec3,
    edit: &mut Edit,
    progress: &mut Progress,
) -> Result<SourceUnits> {
    let mut lines = Lines::new(bytes);
    let BinvoxHeader { size, translation, scale } = BinvoxHeader::read(&mut lines)?;
    let region = Region::new(at, at.saturating_add(size))?;
    let runs = solid_runs(lines.rest(), bytes.len(), region)?;
    let voxel = scale.map_or(1.0, |scale| scale / size.max_element() as f64);
    let units = SourceUnits::new(at, translation, DVec3::splat(voxel))?;

    write_chunks(edit, &Vec::from_iter(chunks_of(region)), progress, |chunk| {
        let Some(part) = chunk.region().intersection(region) else { return };
        let min = part.min() - at;
        let max = part.max() - at;
        for (x, z) in (min.x..max.x).flat_map(|x| (min.z..max.z).map(move |z| (x, z))) {
            let column = (x * size.z + z) * size.y;
            let start = column + min.y;
            let end = column + max.y;
            let later = &runs[runs.partition_point(|run| run.end <= start)..];
            for run in later.iter().take_while(|run| run.start < end) {
                for index in run.start.max(start)..run.end.min(end) {
                    chunk.set(at + I64Vec3::new(x, index - column, z), DEFAULT_MATERIAL);
                }
            }
        }
    })?;
    Ok(units)
}

impl BinvoxHeader {
    fn read(lines: &mut Lines) -> Result<Self> {
        if !lines.next().is_some_and(|line| line.name().starts_with("#binvox")) {
            return Err(Problem::malformed(
                0,
                "not a binvox file: it does not start with \"#binvox\"",
            ));
        }
        let mut size = None;
        let mut translation = DVec3::ZERO;
        let mut scale = None;
        loop {
            let mut line = lines.next().ok_or_else(|| lines.truncated("\"data\""))?;
            match line.next() {
                Some(b"dim") => {
                    let mut side = || line.parse::<std::num::NonZeroU32>("a size from 1 up");
                    let [x, z, y] = [side()?, side()?, side()?].map(|side| side.get().into());
                    size = Some(I64Vec3::new(x, y, z));
                }
                Some(b"translate") => translation = line.vector()?,
                Some(b"scale") => scale = Some(line.number()?).filter(|&scale| scale > 0.0),
                Some(b"data") => {
                    let size =
                        size.ok_or_else(|| line.error("the data come before any \"dim\""))?;
                    return Ok(Self { size, translation, scale });
                }
                None => {}
                word => return Err(line.unexpected(word, "dim, translate, scale or data")),
            }
        }
    }
}

/// The ranges of indices that are solid, given the `data` at the end of a file of `length` bytes.
fn solid_runs(data: &[u8], length: usize, grid: Region) -> Result<Vec<Range<i64>>> {
    let mut runs = Vec::<Range<i64>>::new();
    let mut count = 0;
    for &[value, repeats] in data.as_chunks().0 {
        let run = count..count + i64::from(repeats);
        count = run.end;
        match runs.last_mut() {
            _ if value == 0 => {}
            Some(last) if last.end == run.start => last.end = run.end,
            _ => runs.push(run),
        }
    }
    let claimed = grid.volume();
    let size = grid.size();
    if count as u128 == claimed {
        return Ok(runs);
    }
    let fault = if (count as u128) < claimed { "truncated" } else { "damaged" };
    let problem = format!(
        "the file is {fault}: its header claims {} x {} x {} voxels, and it holds {count}",
        size.x, size.z, size.y
    );
    Err(Problem::malformed(length, problem))
}
