//! One model of a file.

use glam::I64Vec3;

use super::cell::{VoxCell, extent};
use super::chunks::VoxChunk;
use crate::error::{Problem, Result};

/// A model whose voxels all lie within its size.
pub(super) struct VoxModel<'a> {
    pub(super) size: I64Vec3,
    pub(super) cells: &'a [VoxCell],
    /// The lowest and the highest position of its voxels, if it has any.
    pub(super) extent: Option<[I64Vec3; 2]>,
}

impl<'a> VoxModel<'a> {
    pub(super) fn parse(size: VoxChunk<'a>, next: Option<VoxChunk<'a>>) -> Result<Self> {
        let voxels = match next {
            Some(chunk) if chunk.id == b"XYZI" => chunk,
            Some(chunk) if chunk.id == b"TDCZ" => {
                return Err(Problem::Unsupported(format!(
                    "the voxels are in Teardown's compressed TDCZ chunks (the first at offset {}), \
                     and only XYZI chunks can be read",
                    chunk.offset
                )));
            }
            _ => return Err(size.fault("is followed by no XYZI chunk")),
        };
        let size =
            I64Vec3::from([size.number(0)?, size.number(1)?, size.number(2)?].map(i64::from));

        let count = voxels.number(0)?;
        let cells = &voxels.content.as_chunks().0[1..];
        if cells.len() != count as usize {
            return Err(voxels.fault(format!("claims {count} voxels, and holds {}", cells.len())));
        }
        let extent = extent(cells);
        if let Some([_, high]) = extent.filter(|[_, high]| high.cmpge(size).any()) {
            return Err(voxels.fault(format!("reaches {high}, outside a model of size {size}")));
        }
        Ok(Self { size, cells, extent })
    }
}
