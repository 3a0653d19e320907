//! A few boxes that cover a piece's cells, for its collider.
//!
//! The box with the most empty space is split where that saves the most, and each half is shrunk to
//! its cells. A beam, a table or a wall comes out exact. A tree's crown does not, and costs Rapier
//! no more than a table does.

use glam::IVec3;

/// More boxes than this slow each contact for little gain in shape.
const MAX_BOXES: usize = 96;

/// A box of cells, up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellBox {
    pub(super) min: IVec3,
    pub(super) max: IVec3,
}

impl CellBox {
    const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };

    fn of_cell(cell: IVec3) -> Self {
        Self { min: cell, max: cell + 1 }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn volume(self) -> i64 {
        (self.max - self.min).as_i64vec3().element_product()
    }
}

/// Some cells, and the tight box around them.
struct Cluster {
    bounds: CellBox,
    cells: Vec<IVec3>,
}

impl Cluster {
    fn new(cells: Vec<IVec3>) -> Self {
        let bounds = cells.iter().copied().map(CellBox::of_cell);
        Self { bounds: bounds.fold(CellBox::EMPTY, CellBox::union), cells }
    }

    fn empty_cells(&self) -> i64 {
        self.bounds.volume() - self.cells.len() as i64
    }

    /// The halves whose boxes have the least volume. Of equal splits it takes the most even one,
    /// since a hollow shape gains nothing until it has been split along every axis.
    fn split(self) -> [Self; 2] {
        let CellBox { min, max } = self.bounds;
        let mut planes = Vec::new();
        for axis in 0..3 {
            let length = (max - min)[axis];
            let mut slices = vec![CellBox::EMPTY; length as usize];
            for &cell in &self.cells {
                let slice = &mut slices[(cell - min)[axis] as usize];
                *slice = slice.union(CellBox::of_cell(cell));
            }
            let grow = |bounds: &mut CellBox, slice: &CellBox| {
                *bounds = bounds.union(*slice);
                Some(bounds.volume())
            };
            let below = slices.iter().scan(CellBox::EMPTY, grow);
            let above = Vec::from_iter(slices.iter().rev().scan(CellBox::EMPTY, grow));
            for ((at, below), above) in (1..length).zip(below).zip(above.iter().rev().skip(1)) {
                planes.push((below + above, -at.min(length - at), axis, min[axis] + at));
            }
        }
        let (.., axis, at) = planes.into_iter().min().expect("a box with room has several cells");
        let (low, high) = self.cells.into_iter().partition(|cell| cell[axis] < at);
        [low, high].map(Self::new)
    }
}

/// Boxes that do not overlap, and that hold all of `cells`, of which there must be some.
pub(super) fn covering_boxes(cells: Vec<IVec3>) -> Vec<CellBox> {
    let mut clusters = vec![Cluster::new(cells)];
    while clusters.len() < MAX_BOXES {
        let emptiest = (0..clusters.len()).max_by_key(|&it| clusters[it].empty_cells());
        let Some(index) = emptiest.filter(|&it| clusters[it].empty_cells() > 0) else { break };
        let halves = clusters.swap_remove(index).split();
        clusters.extend(halves);
    }
    clusters.into_iter().map(|cluster| cluster.bounds).collect()
}
