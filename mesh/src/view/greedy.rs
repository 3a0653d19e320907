//! Binary greedy meshing: the faces of cubes are merged into rectangles, one plane and voxel at a
//! time, as rows of 64 bits.

use budwood_octree::Voxel;
use budwood_octree::backend::set_bits;
use budwood_world::Side;
use fearless_simd::{Level, dispatch, prelude::*, u64x4, u64x8};
use glam::{IVec3, Vec3};

/// The faces of one voxel in one brick.
#[derive(Clone, Copy)]
struct BrickFaces {
    /// For each side, a mask of the cells that have a face there.
    cells: [u64; 6],
    /// The brick's coordinates in the chunk, in bricks.
    place: [u8; 3],
    /// The place of the voxel in [`GreedyMesher::voxels`].
    voxel: u16,
}

pub(super) struct GreedyMesher {
    faces: Vec<BrickFaces>,
    voxels: Vec<Voxel>,
}

/// A rectangle on the side of a cell. Its bytes are its height, where it starts along the rows and
/// across them, and where it ends; the rest are zero.
#[derive(Clone, Copy)]
pub(super) struct Rectangle(pub(super) u64);

/// The rectangles of a chunk, grouped in runs.
#[derive(Default)]
pub(super) struct MergedFaces {
    pub(super) rectangles: Vec<Rectangle>,
    pub(super) runs: Vec<Run>,
}

/// Consecutive rectangles that have one side and voxel.
pub(super) struct Run {
    pub(super) side: Side,
    pub(super) voxel: Voxel,
    /// The number of rectangles.
    pub(super) count: usize,
}

/// For each axis, those that run along the rows and from row to row.
const PLANE_AXES: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];
const LAYERS: usize = 16;

impl GreedyMesher {
    pub(super) fn new() -> Self {
        Self { faces: Vec::with_capacity(1024), voxels: Vec::new() }
    }

    /// Adds the `cells` of a brick that have a face, by side.
    #[inline(always)]
    pub(super) fn add(&mut self, brick: IVec3, voxel: Voxel, cells: &[u64; 6]) {
        let number = self.voxels.iter().position(|&known| known == voxel).unwrap_or_else(|| {
            self.voxels.push(voxel);
            self.voxels.len() - 1
        });
        self.faces.push(BrickFaces {
            cells: *cells,
            place: brick.as_u8vec3().into(),
            voxel: number as u16,
        });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.faces.is_empty()
    }

    pub(super) fn merge(self) -> MergedFaces {
        let mut merged =
            MergedFaces { rectangles: Vec::with_capacity(8 * self.faces.len()), runs: Vec::new() };
        dispatch!(Level::new(), simd => {
            self.merge_across::<_, 0>(simd, &mut merged);
            self.merge_across::<_, 1>(simd, &mut merged);
            self.merge_across::<_, 2>(simd, &mut merged);
        });
        merged
    }

    /// Merges the faces on both sides of one axis, for each voxel and each layer of bricks in turn.
    #[inline(always)]
    fn merge_across<S: Simd, const AXIS: usize>(&self, simd: S, merged: &mut MergedFaces) {
        let (sorted, starts) = self.sorted(AXIS);
        let mut planes = [[0; 64]; 4];
        for (number, &voxel) in self.voxels.iter().enumerate() {
            for side in [Side::ALL[2 * AXIS], Side::ALL[2 * AXIS + 1]] {
                let first = merged.rectangles.len();
                for (layer, span) in starts[LAYERS * number..][..=LAYERS].windows(2).enumerate() {
                    let any =
                        scatter::<S, AXIS>(simd, &sorted[span[0]..span[1]], side, &mut planes);
                    for (height, plane) in planes.iter_mut().enumerate() {
                        if any >> (16 * height) & 0xFFFF != 0 {
                            let at = (4 * layer + height + (side as usize & 1)) as u64;
                            take_rectangles(simd, plane, at, &mut merged.rectangles);
                        }
                    }
                }
                merged.runs.push(Run { side, voxel, count: merged.rectangles.len() - first });
            }
        }
    }

    /// The faces by voxel and then by layer along `axis`, and where each of those starts.
    fn sorted(&self, axis: usize) -> (Vec<&BrickFaces>, Vec<usize>) {
        let group =
            |faces: &BrickFaces| LAYERS * usize::from(faces.voxel) + usize::from(faces.place[axis]);
        let mut starts = vec![0; LAYERS * self.voxels.len() + 2];
        self.faces.iter().for_each(|faces| starts[group(faces) + 2] += 1);
        (1..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let mut sorted = Vec::from_iter(&self.faces);
        for faces in &self.faces {
            let next = &mut starts[group(faces) + 1];
            sorted[*next] = faces;
            *next += 1;
        }
        (sorted, starts)
    }
}

impl Rectangle {
    /// Each coordinate of its corners is the number of the byte that the coordinate comes from.
    pub(super) const NUMBERED: Self = Self::new(0, [1, 2], [3, 4]);

    #[inline(always)]
    const fn new(height: u64, [u, v]: [u64; 2], end: [u64; 2]) -> Self {
        Self(height | u << 8 | v << 16 | end[0] << 24 | end[1] << 32)
    }

    /// The face of one cell.
    pub(super) fn of_cell(cell: IVec3, side: Side) -> Self {
        let [u, v] = PLANE_AXES[side.axis()].map(|axis| cell[axis] as u64);
        Self::new(cell[side.axis()] as u64 + (side as u64 & 1), [u, v], [u + 1, v + 1])
    }

    /// Its corners, anticlockwise from outside.
    pub(super) fn corners(self, side: Side) -> [Vec3; 4] {
        let [height, u, v, end_u, end_v, ..] = self.0.to_le_bytes().map(f32::from);
        let [a, b, c, d] = [[u, v], [end_u, v], [end_u, end_v], [u, end_v]];
        let is_reversed = matches!(side, Side::Left | Side::Top | Side::Back);
        (if is_reversed { [a, d, c, b] } else { [a, b, c, d] }).map(|[u, v]| match side.axis() {
            0 => Vec3::new(height, u, v),
            1 => Vec3::new(u, height, v),
            _ => Vec3::new(u, v, height),
        })
    }
}

/// Sets the faces on one side of a layer of bricks in its four planes. Gives all their masks laid over each
/// other, as [`in_planes`] has them.
#[inline(always)]
fn scatter<S: Simd, const AXIS: usize>(
    simd: S,
    layer: &[&BrickFaces],
    side: Side,
    planes: &mut [[u64; 64]; 4],
) -> u64 {
    let shifts = u64x4::load_array(simd, [0, 4, 8, 12]);
    let mut any = 0;
    for faces in layer.iter().filter(|it| it.cells[side as usize] != 0) {
        let place = faces.place;
        let cells = in_planes(faces.cells[side as usize], AXIS);
        let column = 4 * u32::from(place[PLANE_AXES[AXIS][0]] & 15);
        let row = place[PLANE_AXES[AXIS][1]] & 15;
        for (height, plane) in (0..).zip(&mut *planes) {
            let rows = &mut plane.as_chunks_mut().0[usize::from(row)];
            let more = (u64x4::splat(simd, cells) >> (shifts + 16 * height)) & 15;
            (u64x4::load_array_ref(simd, rows) | more << column).store_array(rows);
        }
        any |= cells;
    }
    any
}

/// A brick's cells as four planes across `axis`, each of four rows of four bits.
#[inline(always)]
fn in_planes(cells: u64, axis: usize) -> u64 {
    let swap = |mask: u64, low: u64, distance: u32| {
        let moved = (mask ^ mask >> distance) & low;
        mask ^ moved ^ moved << distance
    };
    let swap_x_and_y = |mask| swap(swap(mask, 0x0A0A_0A0A_0A0A_0A0A, 3), 0x00CC_00CC_00CC_00CC, 6);
    let swap_y_and_z =
        |mask| swap(swap(mask, 0x0000_F0F0_0000_F0F0, 12), 0x0000_0000_FF00_FF00, 24);
    match axis {
        0 => swap_y_and_z(swap_x_and_y(cells)),
        1 => swap_y_and_z(cells),
        _ => cells,
    }
}

/// Merges all the faces of a plane into rectangles, and leaves the plane empty.
#[inline(always)]
fn take_rectangles<S: Simd>(simd: S, plane: &mut [u64; 64], height: u64, out: &mut Vec<Rectangle>) {
    let mut used = 0;
    for (number, rows) in plane.as_chunks().0.iter().enumerate() {
        used |= u64x8::load_array_ref(simd, rows).simd_ne(0).to_bitmask() << (8 * number);
    }
    for row in set_bits(used).map(|row| row as usize % 64) {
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
            let start = [column.into(), row as u64];
            out.push(Rectangle::new(height, start, [(column + width).into(), end as u64]));
        }
    }
}
