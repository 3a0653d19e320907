//! The faces of cubes, merged into rectangles one plane and voxel at a time, as rows of 64 bits.

use budwood_octree::Voxel;
use budwood_world::Side;
use glam::{IVec3, Vec3};

/// The faces of one voxel on one side in one brick.
#[derive(Clone, Copy)]
struct Faces {
    cells: u64,
    /// The brick's place across the side: along the rows, and from row to row.
    place: [u8; 2],
    /// The place of the voxel in [`Greedy::voxels`].
    voxel: u16,
}

/// Faces are gathered by side and by the layer of bricks that they are in.
pub(super) struct Greedy {
    layers: Vec<Vec<Faces>>,
    voxels: Vec<Voxel>,
}

/// A rectangle on the side of a cell.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    height: u8,
    corner: [u8; 2],
    size: [u8; 2],
}

/// Runs of rectangles that have one side and voxel.
#[derive(Default)]
pub(super) struct Merged {
    pub(super) rectangles: Vec<Rectangle>,
    pub(super) runs: Vec<(Side, Voxel, usize)>,
}

/// For each axis, those that run along the rows and from row to row.
const ACROSS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
const LAYERS: usize = 16;

impl Greedy {
    pub(super) fn new() -> Self {
        Self { layers: vec![Vec::new(); 6 * LAYERS], voxels: Vec::new() }
    }

    /// A number for a voxel, to add its faces by.
    #[inline]
    pub(super) fn number(&mut self, voxel: Voxel) -> u16 {
        self.voxels.iter().position(|&known| known == voxel).unwrap_or_else(|| {
            self.voxels.push(voxel);
            self.voxels.len() - 1
        }) as u16
    }

    #[inline(always)]
    pub(super) fn add(&mut self, brick: IVec3, side: Side, voxel: u16, cells: u64) {
        if cells != 0 {
            let place = ACROSS[side.axis()].map(|axis| brick[axis] as u8);
            let layer = LAYERS * side as usize + brick[side.axis()] as usize;
            self.layers[layer].push(Faces { cells, place, voxel });
        }
    }

    pub(super) fn merge(mut self) -> Merged {
        let (mut merged, mut planes) = (Merged::default(), [[0; 64]; 4]);
        for (number, layer) in self.layers.iter_mut().enumerate() {
            let side = Side::ALL[number / LAYERS];
            layer.sort_unstable_by_key(|faces| faces.voxel);
            for alike in layer.chunk_by(|a, b| a.voxel == b.voxel) {
                let (mut used, first) = ([0u64; 4], merged.rectangles.len());
                for faces in alike {
                    let [column, row] = faces.place.map(|place| 4 * usize::from(place & 15));
                    for (height, plane) in planes.iter_mut().enumerate() {
                        let rows = rows_of(faces.cells, side.axis(), height);
                        used[height] |= u64::from(rows != 0) * (15 << row);
                        (0..4).for_each(|it| plane[row + it] |= (rows >> (16 * it) & 15) << column);
                    }
                }
                for (height, plane) in planes.iter_mut().enumerate() {
                    let at = (4 * (number % LAYERS) + height + (side as usize & 1)) as u8;
                    take_rectangles(plane, used[height], at, &mut merged.rectangles);
                }
                let voxel = self.voxels[usize::from(alike[0].voxel)];
                merged.runs.push((side, voxel, merged.rectangles.len() - first));
            }
        }
        merged
    }
}

impl Rectangle {
    /// The face of one cell.
    pub(super) fn of_cell(cell: IVec3, side: Side) -> Self {
        let height = cell[side.axis()] as u8 + (side as u8 & 1);
        Self { height, corner: ACROSS[side.axis()].map(|axis| cell[axis] as u8), size: [1; 2] }
    }

    /// Anticlockwise from outside.
    #[inline(always)]
    pub(super) fn corners(self, side: Side) -> [Vec3; 4] {
        let ([u, v], [width, length]) = (self.corner.map(f32::from), self.size.map(f32::from));
        let height = f32::from(self.height);
        let [a, b, c, d] = [[u, v], [u + width, v], [u + width, v + length], [u, v + length]];
        let is_reversed = matches!(side, Side::Left | Side::Top | Side::Back);
        (if is_reversed { [a, d, c, b] } else { [a, b, c, d] }).map(|[u, v]| match side.axis() {
            0 => Vec3::new(height, u, v),
            1 => Vec3::new(u, height, v),
            _ => Vec3::new(u, v, height),
        })
    }
}

/// One plane of a brick's cells, as four rows of four bits that lie 16 bits apart.
#[inline(always)]
fn rows_of(cells: u64, axis: usize, height: usize) -> u64 {
    const ROWS: u64 = 0x000F_000F_000F_000F;
    match axis {
        0 => {
            let sparse = cells >> height & 0x1111_1111_1111_1111;
            let pairs = (sparse | sparse >> 3) & 0x0303_0303_0303_0303;
            (pairs | pairs >> 6) & ROWS
        }
        1 => cells >> (4 * height) & ROWS,
        _ => {
            let dense = cells >> (16 * height) & 0xFFFF;
            let halves = (dense | dense << 24) & 0x0000_00FF_0000_00FF;
            (halves | halves << 12) & ROWS
        }
    }
}

/// Empties a plane, of which only the rows in `used` have anything.
fn take_rectangles(plane: &mut [u64; 64], mut used: u64, height: u8, out: &mut Vec<Rectangle>) {
    while used != 0 {
        let row = used.trailing_zeros() as usize;
        used &= used - 1;
        let mut left = std::mem::take(&mut plane[row]);
        while left != 0 {
            let column = left.trailing_zeros();
            let width = (left >> column).trailing_ones();
            let run = u64::MAX >> (64 - width) << column;
            left ^= run;
            let mut end = row + 1;
            while end < 64 && plane[end] & run == run {
                plane[end] ^= run;
                end += 1;
            }
            let (corner, size) = ([column as u8, row as u8], [width as u8, (end - row) as u8]);
            out.push(Rectangle { height, corner, size });
        }
    }
}
