//! Binvox: a header of text, then pairs of bytes that each give a value and how often it repeats.
//!
//! Voxels run along y first, then z, then x.

use std::ops::Range;

use budwood_octree::Region;
use budwood_world::{Edit, SourceUnits};
use glam::{DVec3, I64Vec3};

use crate::chunks::{PLAIN, chunks_of, write_chunks};
use crate::error::{Problem, Result};
use crate::progress::Progress;
use crate::text::Lines;

struct Header {
    size: I64Vec3,
    /// Where the grid's corner lay in the model that it was made from.
    translation: DVec3,
    /// The length there of the grid's longest side.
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
    let Header { size, translation, scale } = Header::read(&mut lines)?;
    let region = Region::new(at, at.saturating_add(size))?;
    let runs = solid_runs(lines.rest(), bytes.len(), region)?;
    let voxel = scale.map_or(1.0, |scale| scale / size.max_element() as f64);
    let units = SourceUnits::new(at, translation, DVec3::splat(voxel))?;

    write_chunks(edit, &Vec::from_iter(chunks_of(region)), progress, |chunk| {
        let Some(part) = chunk.region().intersection(region) else { return };
        let (min, max) = (part.min() - at, part.max() - at);
        for (x, z) in (min.x..max.x).flat_map(|x| (min.z..max.z).map(move |z| (x, z))) {
            let column = (x * size.z + z) * size.y;
            let (start, end) = (column + min.y, column + max.y);
            let later = &runs[runs.partition_point(|run| run.end <= start)..];
            for run in later.iter().take_while(|run| run.start < end) {
                for index in run.start.max(start)..run.end.min(end) {
                    chunk.set(at + I64Vec3::new(x, index - column, z), PLAIN);
                }
            }
        }
    })?;
    Ok(units)
}

impl Header {
    fn read(lines: &mut Lines) -> Result<Self> {
        if !lines.next().is_some_and(|line| line.name().starts_with("#binvox")) {
            return Err(Problem::malformed(
                0,
                "not a binvox file: it does not start with \"#binvox\"",
            ));
        }
        let (mut size, mut translation, mut scale) = (None, DVec3::ZERO, None);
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
    let (mut runs, mut count) = (Vec::<Range<i64>>::new(), 0);
    for &[value, repeats] in data.as_chunks().0 {
        let run = count..count + i64::from(repeats);
        count = run.end;
        match runs.last_mut() {
            _ if value == 0 => {}
            Some(last) if last.end == run.start => last.end = run.end,
            _ => runs.push(run),
        }
    }
    let (claimed, size) = (grid.volume(), grid.size());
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
