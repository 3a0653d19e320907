//! Turning an array of signed distances into ground and crossings.
//!
//! The array is read once, in long rows, into a bit for each sample's sign. Bricks and the edges that the
//! surface cuts follow from those by shifts and masks, and only the samples around such edges are read again.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::{DVec3, I64Vec3, USizeVec3};

use super::dense::DenseBrush;
use super::queue::VoxelEdit;
use crate::crossing::Crossing;
use crate::error::{Error, Result};
use crate::node::set_bits;
use crate::simd::{self, LaneBits};
use crate::space::{Address, CHUNK_SIDE, Direction, Region, Run};
use crate::voxel::Voxel;

const SIDE: usize = CHUNK_SIDE as usize;

/// Samples at the centres of a box's voxels, in `[x][y][z]` order.
#[derive(Clone, Copy)]
pub(crate) struct DistanceArray<'a> {
    pub(crate) region: Region,
    pub(crate) distances: &'a [f32],
}

/// The signs of one row of a chunk along z. A voxel beyond the array has neither.
#[derive(Clone, Copy, Default)]
struct RowSigns {
    inside: u64,
    outside: u64,
    /// Whether the voxel before the row is outside, and the one after it.
    ends: [bool; 2],
}

/// The rows of a chunk by x and y, with one more on every side.
type ChunkSigns = [[RowSigns; SIDE + 2]; SIDE + 2];

impl DistanceArray<'_> {
    /// The brush that writes the solid's share of each chunk in a run.
    pub(crate) fn brushes(&self, run: Run, voxel: Voxel) -> Result<Vec<DenseBrush>> {
        dispatch!(simd::level(), simd => {
            let signs = self.signs(simd, run)?;
            let mut brushes = Vec::new();
            for (chunk, signs) in run.cubes().zip(&signs) {
                let crossings = if voxel.is_ground() { self.crossings(chunk.min(), signs) } else { Vec::new() };
                brushes.push(DenseBrush::of_rows(|x, y| signs[x + 1][y + 1].inside, voxel, crossings));
            }
            Ok(brushes)
        })
    }

    #[inline(always)]
    fn signs<S: Simd>(&self, simd: S, run: Run) -> Result<Vec<ChunkSigns>> {
        let mut chunks = vec![[[RowSigns::default(); SIDE + 2]; SIDE + 2]; run.cubes().count()];
        let corner = run.first.min() - I64Vec3::new(1, 1, 0);
        let low = self.region.min().max(corner);
        let high = self.region.max().min(corner + CHUNK_SIDE + 2);
        for x in low.x..high.x {
            for y in low.y..high.y {
                let start = self.region.min().with_x(x).with_y(y);
                let row = &self.distances[self.region.array_index(start)..]
                    [..self.region.size().z as usize];
                let mut first = corner.z - start.z;
                for chunk in &mut chunks {
                    let signs = row_signs(simd, row, first).ok_or_else(not_a_number)?;
                    chunk[(x - corner.x) as usize][(y - corner.y) as usize] = signs;
                    first += CHUNK_SIDE;
                }
            }
        }
        Ok(chunks)
    }

    /// The crossings that lead out of the ground of the chunk at `corner`.
    #[inline(always)]
    fn crossings(
        &self,
        corner: I64Vec3,
        signs: &ChunkSigns,
    ) -> Vec<VoxelEdit<(Direction, Crossing)>> {
        let mut crossings = Vec::new();
        for x in 1..=SIDE {
            for y in 1..=SIDE {
                let RowSigns { inside, outside, ends: [before, after] } = signs[x][y];
                // The voxels whose neighbour is outside, in the order of the directions.
                let exits = [
                    signs[x - 1][y].outside,
                    signs[x + 1][y].outside,
                    signs[x][y - 1].outside,
                    signs[x][y + 1].outside,
                    outside << 1 | u64::from(before),
                    outside >> 1 | u64::from(after) << 63,
                ];
                for z in set_bits(inside & exits.iter().fold(0, |any, exits| any | exits)) {
                    let ground = corner + I64Vec3::new(x as i64 - 1, y as i64 - 1, z.into());
                    let place = (ground - self.region.min()).as_usizevec3();
                    let slope = self.gradient(place);
                    let ways = (0..6).fold(0, |ways, way| ways | (exits[way] >> z & 1) << way);
                    for way in set_bits(ways) {
                        let direction = Direction::ALL[way as usize];
                        let crossing = self.crossing(place, slope, direction);
                        crossings.push(VoxelEdit::new(Address::of(ground), (direction, crossing)));
                    }
                }
            }
        }
        crossings
    }

    /// The crossing on an edge from a sample that is inside, and has this gradient, to one that is not.
    #[inline(always)]
    fn crossing(&self, ground: USizeVec3, slope: DVec3, direction: Direction) -> Crossing {
        let open = (ground.as_i64vec3() + direction.step()).as_usizevec3();
        let from = self.sample(self.index(ground));
        let to = self.sample(self.index(open));
        let depth = from / (from - to);
        let normal = slope.lerp(self.gradient(open), depth);
        // Across a thin wall, differences about the ends straddle both of its sides.
        let step = direction.step().as_dvec3();
        let across = normal * (1.0 - step.abs());
        let normal = if normal.dot(step) > 0.0 { normal } else { across + step * (to - from) };
        Crossing::leaving(direction, depth, normal)
    }

    /// Central differences, or one-sided ones at the array's faces.
    #[inline(always)]
    fn gradient(&self, place: USizeVec3) -> DVec3 {
        let size = self.region.size().as_usizevec3();
        let strides = [size.y * size.z, size.z, 1];
        let index = self.index(place);
        let mut gradient = DVec3::ZERO;
        for axis in 0..3 {
            let before = usize::from(place[axis] > 0);
            let after = usize::from(place[axis] + 1 < size[axis]);
            let rise = self.sample(index + after * strides[axis])
                - self.sample(index - before * strides[axis]);
            gradient[axis] = if before + after == 2 { rise / 2.0 } else { rise };
        }
        gradient
    }

    #[inline(always)]
    fn index(&self, place: USizeVec3) -> usize {
        let size = self.region.size().as_usizevec3();
        (place.x * size.y + place.y) * size.z + place.z
    }

    /// An infinite distance is merely very far.
    #[inline(always)]
    fn sample(&self, index: usize) -> f64 {
        self.distances[index].clamp(f32::MIN, f32::MAX).into()
    }
}

/// The signs of the 64 samples from number `first` of a row, which they may overhang. Gives `None` if one is NaN.
#[inline(always)]
fn row_signs<S: Simd>(simd: S, row: &[f32], first: i64) -> Option<RowSigns> {
    let skipped = (-first).max(0) as usize;
    let samples = &row[first.max(0) as usize..row.len().min((first + CHUNK_SIDE) as usize)];
    let (whole, rest) = samples.as_chunks::<16>();
    let mut inside = 0;
    let mut outside = 0;
    for (number, samples) in whole.iter().enumerate() {
        let samples = f32x16::load_array_ref(simd, samples);
        inside |= samples.simd_lt(0.0).lane_bits() << (16 * number);
        outside |= samples.simd_ge(0.0).lane_bits() << (16 * number);
    }
    for (bit, &sample) in (16 * whole.len()..).zip(rest) {
        inside |= u64::from(sample < 0.0) << bit;
        outside |= u64::from(sample >= 0.0) << bit;
    }
    let is_outside = |number: i64| row.get(number as usize).is_some_and(|&sample| sample >= 0.0);
    ((inside | outside).trailing_ones() as usize == samples.len()).then(|| RowSigns {
        inside: inside << skipped,
        outside: outside << skipped,
        ends: [is_outside(first - 1), is_outside(first + CHUNK_SIDE)],
    })
}

#[cold]
fn not_a_number() -> Error {
    Error::InvalidNumber { what: "a distance", value: f64::NAN, expected: "a number" }
}
