//! The crossings around the vertices of a patch, for a mesher that puts vertices of its own on them.

use glam::{IVec3, Vec3};

use super::grid::MARGIN;
use super::patch::{Face, Patch, Vertex};
use super::sheets::LOWER_ENDS;
use crate::node::set_bits;

/// A crossing in a patch. Places count from the box's minimum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PatchCrossing {
    /// The voxel at the lower end of its edge.
    pub lower: IVec3,
    /// The index of the edge's axis.
    pub axis: usize,
    /// Where the surface cuts the edge.
    pub point: Vec3,
    /// The unit normal, out of the ground.
    pub normal: Vec3,
    /// Whether it is stored, and so is no face of a block.
    pub is_stored: bool,
}

impl Patch {
    /// The crossings of a vertex's sheet, anticlockwise as seen from the open side. Every patch starts at the same.
    #[inline]
    pub fn outline(&self, vertex: &Vertex) -> impl Iterator<Item = PatchCrossing> {
        let mut next = vertex.edges().trailing_zeros() as usize;
        (0..vertex.edges().count_ones()).map(move |_| {
            let after = vertex.sheets.next[next].into();
            self.crossing_on(vertex.cell, std::mem::replace(&mut next, after))
        })
    }

    /// Whether no crossing is stored in a vertex's cell.
    #[inline]
    pub fn is_of_blocks(&self, vertex: &Vertex) -> bool {
        let edges = vertex.sheets.edges.iter().fold(0, |all, edges| all | edges);
        set_bits(edges.into())
            .all(|edge| self.grid.stored(vertex.cell + MARGIN, edge as usize).is_none())
    }

    /// The crossing of a face.
    #[inline]
    pub fn crossing_of(&self, face: &Face) -> PatchCrossing {
        self.crossing_on(
            face.at + face.outward.min(IVec3::ZERO),
            4 * face.outward.abs().max_position(),
        )
    }

    /// The crossing that follows one of a vertex's [outline](Patch::outline).
    #[inline]
    pub fn crossing_after(&self, vertex: &Vertex, crossing: &PatchCrossing) -> PatchCrossing {
        let axis = crossing.axis;
        let place = crossing.lower - vertex.cell;
        let edge = 4 * axis + (place[(axis + 1) % 3] + 2 * place[(axis + 2) % 3]) as usize;
        self.crossing_on(vertex.cell, vertex.sheets.next[edge].into())
    }

    /// Visits the crossings of all sheets in a vertex's cell, and in the 26 cells around that.
    #[inline]
    pub fn crossings_near(&self, vertex: &Vertex, mut visit: impl FnMut(PatchCrossing)) {
        let first = vertex.cell - 1;
        let last = 3;
        let row = |y: i32, z: i32| {
            let row = self.grid.row(first.y + y.min(last) + MARGIN, first.z + z.min(last) + MARGIN);
            row >> (first.x + MARGIN) & ((2 << last) - 1)
        };
        for z in 0..=last {
            for y in 0..=last {
                let own = row(y, z);
                let cuts = [
                    (own ^ own >> 1) & ((1 << last) - 1),
                    own ^ row(y + 1, z),
                    own ^ row(y, z + 1),
                ];
                for (axis, cuts) in cuts.into_iter().enumerate() {
                    set_bits(cuts).for_each(|x| {
                        visit(self.crossing_on(first + IVec3::new(x as i32, y, z), 4 * axis))
                    });
                }
            }
        }
    }

    #[inline(always)]
    fn crossing_on(&self, cell: IVec3, edge: usize) -> PatchCrossing {
        let cut = self.grid.cut(cell + MARGIN, edge);
        let lower = cell + LOWER_ENDS[edge];
        PatchCrossing {
            lower,
            axis: edge / 4,
            point: lower.as_vec3() + 0.5 + Vec3::AXES[edge / 4] * cut.crossing.t(),
            normal: cut.normal,
            is_stored: self.grid.stored(cell + MARGIN, edge).is_some(),
        }
    }
}
