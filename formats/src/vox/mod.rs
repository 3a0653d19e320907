//! MagicaVoxel scenes.
//!
//! A file is a list of chunks: models of up to 256 voxels a side, a palette of 255 colours with
//! their materials, and a graph of transforms, groups and shapes that places instances of the
//! models. MagicaVoxel has Z up: its cell `(x, y, z)` is Budwood's `(x, z, -y - 1)`.
//!
//! The chunks are specified at <https://github.com/ephtracy/voxel-model>.

mod chunks;
mod export;
mod file;
mod import;
mod material;
mod scene;
mod transform;

use glam::I64Vec3;

pub(crate) use self::export::export;
pub(crate) use self::import::import;

/// A voxel as the file holds it: x, y and z in its model, and its colour's number, from 1.
type Cell = [u8; 4];

fn position([x, y, z, _]: Cell) -> I64Vec3 {
    [x, y, z].map(i64::from).into()
}

/// The lowest and the highest position among `cells`, if there are any.
fn extent(cells: &[Cell]) -> Option<[I64Vec3; 2]> {
    let corners = cells.iter().map(|&cell| [position(cell); 2]);
    corners.reduce(|[low, high], [at, _]| [low.min(at), high.max(at)])
}

/// Budwood's voxel for one of MagicaVoxel's.
fn y_up(cell: I64Vec3) -> I64Vec3 {
    I64Vec3::new(cell.x, cell.z, -cell.y - 1)
}

/// MagicaVoxel's voxel for one of Budwood's.
fn z_up(voxel: I64Vec3) -> I64Vec3 {
    I64Vec3::new(voxel.x, -voxel.z - 1, voxel.y)
}
