//! Architecture as a list of parts, each a box that is cut through stencils.
//!
//! A part tells of a whole node whether it is inside, outside or across, with a few operations on rows
//! of bits. So a chunk costs its surface, and a coarse one the same as a fine one.

mod stencil;
mod traversal;

use std::fmt;
use std::ops::Range;

use budwood_octree::CHUNK_SIDE;
use budwood_octree::backend::fill_nodes;
use glam::{IVec2, IVec3};

use self::stencil::MAX_INSET;
pub use self::stencil::{Cut, Stencil};
use self::traversal::{BoxPart, Parts, Window, across};
use super::chunk::Chunk;
use crate::palette::Role;
use crate::site::{Cell, Lattice};

const SIDE: i32 = CHUNK_SIDE as i32;

/// The drawing of one [`Cell`], for [`Chunk::fill_cells`]. Later parts hide earlier ones.
///
/// Places count voxels from the cell's centre. What lies beyond half the [stride](Lattice::stride)
/// is another cell's, and is dropped.
#[doc(alias = "CSG")]
pub struct Blueprint {
    lod: u8,
    /// The cell's centre, from the chunk's corner.
    center: IVec3,
    /// The voxels from the middle of a cell to the middle of a gap.
    reach: i32,
    parts: Parts,
}

impl Chunk<'_> {
    /// Replaces the chunk's content by that of the cells which it touches, under the mask of the world's
    /// [`Sites`](crate::Sites). This makes a generator of any function that draws a cell.
    ///
    /// A cell that the mask [empties](crate::Mask::is_empty) at `threshold` is not drawn. For the others,
    /// `draw` gets the factor for their relief: the mask's blend, or 1 if there is none.
    ///
    /// ```
    /// use budwood_octree::Axis;
    /// use budwood_world::{Chunk, Mask, Role, Stencil};
    ///
    /// fn fill(chunk: &mut Chunk) {
    ///     let disc = Stencil::new([64, 64], |at| (at.as_vec2() + 0.5).length() < 64.0);
    ///     chunk.fill_cells(Mask::THRESHOLD, |_, relief, blueprint| {
    ///         let height = (256.0 * relief) as i32;
    ///         let pillar = [-64, -256, -64].into()..[64, height, 64].into();
    ///         blueprint.fill(pillar, &[disc.along(Axis::Y, [0, 0])], Role(1));
    ///     });
    /// }
    /// ```
    pub fn fill_cells(&mut self, threshold: f64, mut draw: impl FnMut(Cell, f64, &mut Blueprint)) {
        let region = self.region();
        let lod = self.lod();
        let reach = Lattice::current().stride() as i32 / 2;
        let mut blueprint = Blueprint { lod, center: IVec3::ZERO, reach, parts: Parts::default() };
        for cell in Cell::touching(region) {
            let relief = match self.sites().mask(cell) {
                Some(mask) if mask.is_empty(threshold) => continue,
                Some(mask) => mask.blend,
                None => 1.0,
            };
            blueprint.center = (cell.center() - region.min()).as_ivec3();
            draw(cell, relief, &mut blueprint);
        }
        fill_nodes(self, &mut blueprint.parts.traversal());
    }
}

impl Blueprint {
    /// The width in voxels of the smallest thing that shows at the chunk's level of detail.
    pub fn grain(&self) -> i32 {
        1 << self.lod
    }

    /// Whether anything in a box would show in the chunk. If not, drawing it can be skipped.
    pub fn shows(&self, bounds: Range<IVec3>) -> bool {
        self.cells(bounds).is_some()
    }

    /// Sets what is in a box and in every one of `cuts`. Air carves.
    pub fn fill(&mut self, bounds: Range<IVec3>, cuts: &[Cut<'_>], role: Role) {
        self.add(bounds, cuts, None, role);
    }

    /// The same, but only where there is `from` so far.
    pub fn replace(&mut self, bounds: Range<IVec3>, cuts: &[Cut<'_>], from: Role, to: Role) {
        self.add(bounds, cuts, Some(from), to);
    }

    fn add(&mut self, bounds: Range<IVec3>, cuts: &[Cut<'_>], from: Option<Role>, role: Role) {
        let Some(cells) = self.cells(bounds) else { return };
        let first = self.parts.windows.len();
        let rows = self.parts.rows.len();
        for cut in cuts {
            if !self.add_window(cut, &cells) {
                self.parts.windows.truncate(first);
                return self.parts.rows.truncate(rows);
            }
        }
        let windows = first as u32..self.parts.windows.len() as u32;
        self.parts.list.push(BoxPart { min: cells.start, max: cells.end, windows, from, role });
    }

    /// Copies the rows of a stencil that cross a part, and tells whether they leave anything of it.
    fn add_window(&mut self, cut: &Cut<'_>, cells: &Range<IVec3>) -> bool {
        let middle = self.cell_at(across(cut.axis, self.center) + cut.middle.clamp(-FAR, FAR));
        let min = across(cut.axis, cells.start);
        let max = across(cut.axis, cells.end);
        let depth = cut.inset.unsigned_abs().div_ceil(1 << self.lod).min(MAX_INSET as u32) as i32;
        // To grow a shape is to shrink what is around it.
        let flip = if cut.inset < 0 { u128::MAX } else { 0 };
        let rows = &mut self.parts.rows;
        let first = rows.len();
        rows.extend((min.y - depth..max.y + depth).map(|v| {
            let row = cut.stencil.row(self.lod, IVec2::new(-depth, v) - middle) ^ flip;
            (0..2 * depth).fold(row, |row, _| row & row >> 1) as u64
        }));
        let count = (max.y - min.y) as usize;
        let columns = traversal::bits(min.x..max.x);
        for place in first..first + count {
            let shrunk =
                rows[place..=place + 2 * depth as usize].iter().fold(!0, |all, it| all & it);
            rows[place] = (shrunk ^ flip as u64) & columns;
        }
        rows.truncate(first + count);
        if rows[first..].iter().all(|&row| row == columns) {
            rows.truncate(first);
            return true;
        }
        self.parts.windows.push(Window { axis: cut.axis, row_zero: first as i32 - min.y });
        rows[first..].iter().any(|&row| row != 0)
    }

    /// The cells of the chunk whose middles are in a box, and in this cell.
    fn cells(&self, bounds: Range<IVec3>) -> Option<Range<IVec3>> {
        let reach = IVec3::splat(self.reach);
        let [min, max] = [bounds.start, bounds.end].map(|corner| {
            let voxel = self.center + corner.clamp(-reach, reach);
            ((voxel + (self.grain() - 1) / 2) >> self.lod).clamp(IVec3::ZERO, IVec3::splat(SIDE))
        });
        min.cmplt(max).all().then_some(min..max)
    }

    /// The corner between cells that is nearest to a place.
    fn cell_at(&self, voxel: IVec2) -> IVec2 {
        (voxel + (self.grain() - 1) / 2) >> self.lod
    }
}

/// The middle of a cut lies no farther away, so that no sum overflows.
const FAR: IVec2 = IVec2::splat(1 << 24);

impl fmt::Debug for Blueprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blueprint").field("parts", &self.parts.list.len()).finish_non_exhaustive()
    }
}
