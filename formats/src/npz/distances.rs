//! Importing a signed distance field, sampled at voxels' centres.

use std::io::{Read, Seek};

use budwood_octree::{Axis, Chunk, Crossing, Edge, MaterialId, Region};
use budwood_world::Edit;
use glam::{DVec3, I64Vec3};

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
    let field = DistanceGrid { region, values };
    write_chunks(edit, &Vec::from_iter(chunks_of(region)), progress, |chunk| {
        let Some(part) = chunk.region().intersection(region) else { return };
        for start in rows_of(part) {
            let row = &field.values[index_in(region, start)..][..part.size().z as usize];
            for (z, _) in (start.z..).zip(row).filter(|&(_, &distance)| distance < 0.0) {
                chunk.set(start.with_z(z), DEFAULT_MATERIAL);
                if is_smooth {
                    field.cross(start.with_z(z), chunk);
                }
            }
        }
    })
}

struct DistanceGrid {
    region: Region,
    values: Vec<f32>,
}

impl DistanceGrid {
    /// The distance at a voxel of the array. An infinite one is merely very far.
    #[inline]
    fn get(&self, voxel: I64Vec3) -> Option<f64> {
        let value =
            self.region.contains(voxel).then(|| self.values[index_in(self.region, voxel)])?;
        Some(value.clamp(f32::MIN, f32::MAX).into())
    }

    /// Records where the distance passes zero on the edges out of a voxel of ground.
    fn cross(&self, ground: I64Vec3, chunk: &mut Chunk<MaterialId>) {
        for axis in Axis::ALL {
            for lower in [ground - axis.unit(), ground] {
                let upper = lower + axis.unit();
                let (Some(first), Some(second)) = (self.get(lower), self.get(upper)) else {
                    continue;
                };
                if first.max(second) < 0.0 {
                    continue;
                }
                let t = first / (first - second);
                let mut normal = self.gradient(lower).lerp(self.gradient(upper), t);
                // Across a thin wall, differences about the ends straddle both of its sides.
                if normal[axis.index()] * (second - first) <= 0.0 {
                    normal[axis.index()] = second - first;
                }
                if let Ok(crossing) = Crossing::new(t as f32, normal.normalize().as_vec3()) {
                    chunk.set_crossing(Edge::new(lower, axis), crossing);
                }
            }
        }
    }

    /// Central differences, or one-sided ones at the array's faces.
    fn gradient(&self, voxel: I64Vec3) -> DVec3 {
        let rise = |step: I64Vec3| match [-1, 0, 1].map(|steps| self.get(voxel + step * steps)) {
            [Some(before), _, Some(after)] => (after - before) / 2.0,
            [Some(from), Some(to), _] | [_, Some(from), Some(to)] => to - from,
            _ => 0.0,
        };
        I64Vec3::AXES.map(rise).into()
    }
}
