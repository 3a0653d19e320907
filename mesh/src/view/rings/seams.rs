//! The faces on the walls between a chunk and coarser ones, or the edge of the view.
//!
//! Each cell on such a wall is compared with the one cell that is shown behind it. Whichever of the two
//! does not hide the other gets a face, at the finer size. So the wall is covered exactly once.

use budwood_octree::Voxel;
use budwood_world::Side;
use budwood_world::backend::Cover;
use glam::IVec3;

use super::chunk_id::ChunkId;
use super::downsample::Downsampler;
use super::layout::{Detail, OCTANT_SIDE, Surroundings};
use super::sources::Sources;
use crate::error::Result;
use crate::view::bricks::{Bricks, bit_of};
use crate::view::greedy::GreedyMesher;
use crate::view::styles::StyleTable;

/// Finds the faces on one chunk's walls.
pub(super) struct Seams<'a> {
    pub(super) sources: &'a Sources,
    pub(super) chunk: ChunkId,
    pub(super) bricks: &'a Bricks<'a>,
    /// The styles of the chunk's own cells.
    pub(super) styles: &'a StyleTable,
    /// Gets the faces of the chunk's own cells.
    pub(super) outward: &'a mut GreedyMesher,
    /// Gets the faces of the cells outside, each as if it were the face of the cell that it looks at.
    pub(super) inward: &'a mut GreedyMesher,
}

impl Seams<'_> {
    pub(super) fn add_all(&mut self, surroundings: &Surroundings) -> Result<()> {
        let is_own = |octant: IVec3| octant.min_element() >= 0 && octant.max_element() <= 1;
        for (octant, _) in surroundings.iter().filter(|it| is_own(it.0) && it.1 == Detail::Same) {
            for side in Side::ALL {
                match surroundings.get(octant + side.step()) {
                    Detail::Same | Detail::Finer => {}
                    Detail::Nothing => self.add_uniform_wall(octant, side, Voxel::AIR),
                    Detail::Coarser(lod) => self.add_wall(octant, side, lod)?,
                }
            }
        }
        Ok(())
    }

    /// Adds one side of an octant, behind which are cells of a coarser level of detail.
    fn add_wall(&mut self, octant: IVec3, side: Side, lod: u8) -> Result<()> {
        let outside = Downsampler::new(self.sources, lod);
        let chunk = self.chunk;
        let behind = |cell: IVec3| chunk.origin + ((cell + side.step()).as_i64vec3() << chunk.lod);
        let first = on_wall(octant * OCTANT_SIDE, OCTANT_SIDE, side);
        if let Some(voxel) = outside.uniform(behind(first), (chunk.side() / 2).max(1 << lod))? {
            self.add_uniform_wall(octant, side, voxel);
            return Ok(());
        }
        // A coarser cell lies behind at least 2 x 2 of the chunk's.
        for cell in squares(first, OCTANT_SIDE, 2, side) {
            let cells = squares(cell, 2, 1, side).fold(0, |all, cell| all | 1 << bit_of(cell));
            self.add(cell >> 2, cells, side, outside.cell(behind(cell), lod)?);
        }
        Ok(())
    }

    fn add_uniform_wall(&mut self, octant: IVec3, side: Side, outside: Voxel) {
        let first = on_wall(octant * OCTANT_SIDE, OCTANT_SIDE, side);
        let layer = squares(first, 4, 1, side).fold(0, |all, cell| all | 1 << bit_of(cell));
        for cell in squares(first, OCTANT_SIDE, 4, side) {
            self.add(cell >> 2, layer, side, outside);
        }
    }

    /// Adds the faces between some `cells` of a brick and the voxel that is shown on their `side`.
    fn add(&mut self, place: IVec3, cells: u64, side: Side, outside: Voxel) {
        let coarse = &self.sources.styles.coarse;
        let on_side = |cells| Side::ALL.map(|it| if it == side { cells } else { 0 });
        let mut exposed = if coarse.of(outside).is_shown { cells } else { 0 };
        for &(voxel, mask) in self.bricks.voxels_of(self.bricks.get(Bricks::number(place))) {
            // A shaped block has made its own faces.
            let is_cube = !self.styles.of(voxel).is_shaped;
            if mask & cells != 0 && is_cube && !coarse.hides(outside, voxel, side, Cover::ALL) {
                self.outward.add(place, voxel, &on_side(mask & cells));
            }
            if is_cube && self.styles.hides(voxel, outside, side.opposite(), Cover::ALL) {
                exposed &= !mask;
            }
        }
        if exposed != 0 {
            self.inward.add(place, outside, &on_side(exposed));
        }
    }
}

/// The lowest cell on one side of a cube.
fn on_wall(corner: IVec3, width: i32, side: Side) -> IVec3 {
    corner + side.step().max(IVec3::ZERO) * (width - 1)
}

/// The lowest cell of each square `step` cells wide, in a square on a wall.
fn squares(first: IVec3, width: i32, step: i32, side: Side) -> impl Iterator<Item = IVec3> {
    let [u, v] = [1, 2].map(|turn| IVec3::AXES[(side.axis() + turn) % 3] * step);
    let count = width / step;
    (0..count * count).map(move |index| first + index % count * u + index / count * v)
}
