//! Turning chunks of a dense array into bricks.
//!
//! The array is read once, in strips of sixteen long rows, so that the hardware prefetcher can
//! follow. Most strips and bricks turn out to be uniform, and cost only a vector comparison.

use fearless_simd::{dispatch, prelude::*, u8x64};
use glam::{I64Vec3, USizeVec3};

use super::brush::{Brush, BrushEffect, repaint_unpacked};
use super::queue::{EditQueue, VoxelEdit};
use crate::chunk::Chunk;
use crate::crossing::Crossing;
use crate::error::Result;
use crate::node::{Brick, Draft, Id, Nodes, Part, brick_mask, set_bits, swap_x_and_z};
use crate::pattern::{BrickContent, BrickGrid};
use crate::simd::{self, prefetch};
use crate::space::{Address, CHUNK_SIDE, Cube, Direction, Level, Region, Run};
use crate::voxel::Voxel;

const ROW: usize = CHUNK_SIDE as usize;

/// What the array does to one brick, in one word so that runs of bricks compare quickly.
///
/// A value below 2^16 is the voxel that fills the brick, and 2^16 leaves the brick alone. Any other
/// has the number of masks to paint from bit 20 up, and the index of the first in the bits below.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BrickWrite(u32);

impl BrickWrite {
    const NOTHING: Self = Self(1 << 16);

    #[inline(always)]
    fn all(voxel: Option<Voxel>) -> Self {
        voxel.map_or(Self::NOTHING, |voxel| Self(voxel.bits().into()))
    }

    /// Paints the masks from number `first` up to `end`. A chunk has at most 2^18.
    #[inline(always)]
    fn of_masks(first: usize, end: usize) -> Self {
        if first == end { Self::NOTHING } else { Self(((end - first) << 20 | first) as u32) }
    }

    #[inline(always)]
    fn voxel(self) -> Option<Voxel> {
        u16::try_from(self.0).ok().map(Voxel::from_bits)
    }

    #[inline(always)]
    fn masks(self, all: &[(Voxel, u64)]) -> &[(Voxel, u64)] {
        match self.0 as usize >> 20 {
            0 => &[],
            count => &all[self.0 as usize & 0xF_FFFF..][..count],
        }
    }
}

/// The brush that writes an array's share of one chunk.
pub(crate) struct DenseBrush {
    /// One write for each brick, in the order of a walk.
    writes: Vec<BrickWrite>,
    masks: Vec<(Voxel, u64)>,
    crossings: EditQueue<(Direction, Crossing)>,
}

/// Sixteen rows along z, in the order `y | x << 2`: one row of bricks.
type Strip<'a, T> = [&'a [T; ROW]; 16];

impl DenseBrush {
    /// Reads the parts in a run of chunks of `values`, an `[x][y][z]` array of `region`.
    pub(crate) fn scan<T: Copy + PartialEq, E>(
        run: Run,
        region: Region,
        values: &[T],
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Vec<Self>, E> {
        let mut chunks: Vec<_> = run.cubes().map(|chunk| Self::uniform(chunk, None)).collect();
        let Some(part) = region.within(run.first).map(|it| it.moved(run.first.min())) else {
            return Ok(chunks);
        };
        let mut copy = [[values[0]; ROW]; 16];
        let row_length = region.size().z as usize;
        let slice_length = row_length * region.size().y as usize;
        for x in (part.min().x & !3..part.max().x).step_by(4) {
            for y in (part.min().y & !3..part.max().y).step_by(4) {
                for (dense, chunk) in chunks.iter_mut().zip(run.cubes()) {
                    let corner = I64Vec3::new(x, y, chunk.min().z);
                    let is_whole = region.contains(corner)
                        && region.contains(corner + I64Vec3::new(3, 3, CHUNK_SIDE - 1));
                    let (source, strides) = if is_whole {
                        (&values[region.array_index(corner)..], [slice_length, row_length])
                    } else {
                        load(&mut copy, corner, region, values);
                        (copy.as_flattened(), [4 * ROW, ROW])
                    };
                    let clip = (!is_whole).then_some(region);
                    dispatch!(simd::level(), simd => {
                        dense.add_strip(simd, &strip_of(source, strides), corner, clip, &convert)
                    })?;
                }
            }
        }
        Ok(chunks)
    }

    /// Reads a whole chunk, and gives each of its crossings to the end that it makes ground.
    pub(crate) fn of_chunk<T: Copy + PartialEq, E>(
        cube: Cube,
        chunk: &Chunk<T>,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Self, E> {
        let mut dense = match (&chunk.bricks, &chunk.values[..]) {
            (Some(bricks), _) => Self::of_bricks(bricks, &convert)?,
            (None, &[value]) => Self::uniform(cube, convert(value)?),
            _ => {
                let cells = Region::local(cube.min(), cube.min() + CHUNK_SIDE);
                Self::scan(Run::of(cube), cells, &chunk.values, &convert)?.remove(0)
            }
        };
        let mut crossings = Vec::with_capacity(chunk.crossings.len() + chunk.exits.len());
        crossings.extend(chunk.exits.iter().map(|&(offset, direction, crossing)| {
            VoxelEdit::new(Address::of(offset.as_i64vec3()), (direction, crossing))
        }));
        for &(edge, crossing) in &chunk.crossings {
            for (end, is_forward) in edge.ends().into_iter().zip([true, false]) {
                let Some(value) = chunk.get(end) else { continue };
                if convert(value)?.is_some_and(Voxel::is_ground) {
                    let direction = Direction::new(edge.axis, is_forward);
                    crossings.push(VoxelEdit::new(Address::of(end), (direction, crossing)));
                    break;
                }
            }
        }
        dense.crossings = EditQueue::new(crossings);
        Ok(dense)
    }

    /// Paints the voxels of a chunk that `row` has a bit for, along z at each x and y.
    #[inline(always)]
    pub(super) fn of_rows(
        row: impl Fn(usize, usize) -> u64,
        voxel: Voxel,
        crossings: Vec<VoxelEdit<(Direction, Crossing)>>,
    ) -> Self {
        let mut writes = vec![BrickWrite::NOTHING; ROW.pow(3) / 64];
        let mut masks = Vec::new();
        for strip in 0..ROW * ROW / 16 {
            let x = strip / 16 * 4;
            let y = strip % 16 * 4;
            let mut rows = [0; 16];
            for (number, bits) in rows.iter_mut().enumerate() {
                *bits = row(x + number / 4, y + number % 4);
            }
            let any = rows.iter().fold(0, |any, row| any | row);
            let all = rows.iter().fold(u64::MAX, |all, row| all & row);
            for z in (0..ROW).step_by(4).filter(|z| any >> z & 15 != 0) {
                let place = Address::of(USizeVec3::new(x, y, z).as_i64vec3()).brick_in_chunk();
                writes[place] = if all >> z & 15 == 15 {
                    BrickWrite::all(Some(voxel))
                } else {
                    let mask = rows.iter().rfold(0, |mask, row| mask << 4 | row >> z & 15);
                    masks.push((voxel, swap_x_and_z(mask)));
                    BrickWrite::of_masks(masks.len() - 1, masks.len())
                };
            }
        }
        Self { writes, masks, crossings: EditQueue::new(crossings) }
    }

    fn of_bricks<T: Copy + PartialEq, E>(
        bricks: &BrickGrid<T>,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Self, E> {
        let mut writes = Vec::with_capacity(bricks.contents.len());
        let mut masks = Vec::with_capacity(bricks.masks.len());
        for run in bricks.contents.chunk_by(|a, b| a == b) {
            let write = match run[0] {
                BrickContent::All(value) => BrickWrite::all(convert(value)?),
                BrickContent::Masks { first, count } => {
                    let start = masks.len();
                    for &(value, mask) in &bricks.masks[first as usize..][..usize::from(count)] {
                        masks.extend(convert(value)?.map(|voxel| (voxel, mask)));
                    }
                    BrickWrite::of_masks(start, masks.len())
                }
            };
            writes.extend(std::iter::repeat_n(write, run.len()));
        }
        Ok(Self { writes, masks, crossings: EditQueue::new(Vec::new()) })
    }

    fn uniform(chunk: Cube, voxel: Option<Voxel>) -> Self {
        let writes = vec![BrickWrite::all(voxel); chunk.bricks()];
        Self { writes, masks: Vec::new(), crossings: EditQueue::new(Vec::new()) }
    }

    /// Classifies the sixteen bricks of a strip. With a `clip`, only the voxels inside it count.
    #[inline(always)]
    fn add_strip<S: Simd, T: Copy + PartialEq, E>(
        &mut self,
        simd: S,
        strip: &Strip<'_, T>,
        corner: I64Vec3,
        clip: Option<Region>,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<(), E> {
        let mut differs = [0; ROW];
        for row in &strip[1..] {
            for z in 0..ROW {
                differs[z] |= u8::from(row[z] != strip[0][z]);
            }
        }
        let differs = u8x64::load_array(simd, differs).simd_ne(0).to_bitmask();
        let first = Address::of(corner).brick_in_chunk();
        let mut left = 0x1111_1111_1111_1111;
        let place = |z: u32| first | Address::of(I64Vec3::Z * i64::from(z)).brick_in_chunk();
        // The bricks that are all of one value are found together, for each value that starts one.
        let mut candidates = left & !(differs | differs >> 1 | differs >> 2 | differs >> 3);
        while candidates != 0 && clip.is_none() {
            let z = candidates.trailing_zeros();
            let value = strip[0][z as usize % ROW];
            let equal = equal_to(simd, strip[0], value);
            let uniform = candidates & equal & equal >> 1 & equal >> 2 & equal >> 3;
            if uniform != 0 {
                let write = BrickWrite::all(convert(value)?);
                set_bits(uniform).for_each(|z| self.writes[place(z)] = write);
            }
            candidates = candidates & !equal & !(1 << z);
            left ^= uniform;
        }
        for z in set_bits(left) {
            let cube = Cube {
                corner: Address::of(corner + I64Vec3::Z * i64::from(z)),
                level: Level::BRICK,
            };
            let inside = clip.map_or(u64::MAX, |clip| clip.within(cube).map_or(0, brick_mask));
            self.writes[place(z)] =
                self.add_masks(simd, strip, z as usize & 60, inside, &convert)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_masks<S: Simd, T: Copy + PartialEq, E>(
        &mut self,
        simd: S,
        strip: &Strip<'_, T>,
        z: usize,
        inside: u64,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<BrickWrite, E> {
        let mut values = [strip[0][z]; 64];
        for (four, row) in values.as_chunks_mut::<4>().0.iter_mut().zip(strip) {
            four.copy_from_slice(&row[z..z + 4]);
        }
        let first = self.masks.len();
        let mut left = swap_x_and_z(inside);
        while left != 0 {
            let lowest = left.trailing_zeros() as usize;
            // Its own bit is named because a value such as NaN does not equal itself.
            let mask = (equal_to(simd, &values, values[lowest]) | 1 << lowest) & left;
            let voxel = convert(values[lowest])?;
            if mask == u64::MAX {
                return Ok(BrickWrite::all(voxel));
            }
            if let Some(voxel) = voxel {
                self.masks.push((voxel, swap_x_and_z(mask)));
            }
            left ^= mask;
        }
        Ok(BrickWrite::of_masks(first, self.masks.len()))
    }
}

/// The sixteen rows that lie `strides` apart along x and y. The next strip along y is prefetched.
#[inline(always)]
fn strip_of<T>(values: &[T], strides: [usize; 2]) -> Strip<'_, T> {
    let row = |start: usize| values[start..].first_chunk().expect("the strip is in the array");
    let mut strip = [row(0); 16];
    for (number, slot) in strip.iter_mut().enumerate() {
        let start = number / 4 * strides[0] + number % 4 * strides[1];
        *slot = row(start);
        prefetch(values, start + 4 * strides[1]);
    }
    strip
}

/// Copies the rows at `corner`. What lies outside `region` is left stale, and masked off later.
fn load<T: Copy>(rows: &mut [[T; ROW]; 16], corner: I64Vec3, region: Region, values: &[T]) {
    let from = region.min().z.max(corner.z);
    let to = region.max().z.min(corner.z + CHUNK_SIDE);
    let skipped = (from - corner.z) as usize;
    let length = (to - from) as usize;
    for (number, row) in (0..).zip(rows) {
        let start = I64Vec3::new(corner.x + number / 4, corner.y + number % 4, from);
        if region.contains(start) {
            row[skipped..][..length]
                .copy_from_slice(&values[region.array_index(start)..][..length]);
        }
    }
}

/// One bit for each of `values` that equals `wanted`.
#[inline(always)]
fn equal_to<S: Simd, T: Copy + PartialEq>(simd: S, values: &[T; 64], wanted: T) -> u64 {
    let mut equal = [0; 64];
    for (equal, value) in equal.iter_mut().zip(values) {
        *equal = u8::from(*value == wanted);
    }
    u8x64::load_array(simd, equal).simd_ne(0).to_bitmask()
}

impl Brush for DenseBrush {
    #[inline]
    fn effect(&mut self, _: Id, cube: Cube) -> BrushEffect {
        let writes = &self.writes[cube.corner.brick_in_chunk()..][..cube.bricks()];
        let first = writes[0];
        let is_like_first =
            |some: &[BrickWrite; 8]| some.iter().fold(0, |all, it| all | it.0 ^ first.0) == 0;
        if first.0 > BrickWrite::NOTHING.0
            || self.crossings.reaches(cube)
            || !writes.as_chunks().0.iter().all(is_like_first)
        {
            return BrushEffect::Descend;
        }
        first.voxel().map_or(BrushEffect::Keep, |voxel| BrushEffect::Replace(Id::bud(voxel)))
    }

    #[inline]
    fn apply_to_children(&mut self, children: &mut [Id; 8], cube: Cube) -> Option<u8> {
        if cube.level.below() != Level::BRICK || self.crossings.reaches(cube) {
            return None;
        }
        let writes = &self.writes[cube.corner.brick_in_chunk()..][..8];
        let mut partly = 0;
        for (octant, (child, write)) in children.iter_mut().zip(writes).enumerate() {
            *child = std::hint::select_unpredictable(
                write.0 < BrickWrite::NOTHING.0,
                Id(write.0),
                *child,
            );
            partly |= u8::from(write.0 > BrickWrite::NOTHING.0) << octant;
        }
        Some(partly)
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let write = self.writes[cube.corner.brick_in_chunk()];
        let mut changed = write.voxel().is_some_and(|voxel| brick.paint(voxel, u64::MAX));
        for &(voxel, mask) in write.masks(&self.masks) {
            changed |= brick.paint(voxel, mask);
        }
        while let Some(placed) = self.crossings.take(cube) {
            let (direction, crossing) = placed.value;
            brick.set_crossing(placed.index(), direction, crossing);
            changed = true;
        }
        Ok(changed)
    }

    #[inline(always)]
    fn repaint_brick(
        &mut self,
        nodes: Nodes<'_>,
        draft: &mut Draft,
        old: Id,
        cube: Cube,
    ) -> Result<Part> {
        let masks = self.writes[cube.corner.brick_in_chunk()].masks(&self.masks);
        if let Some(below) = old.as_bud()
            && (1..=4).contains(&masks.len())
            && !self.crossings.reaches(cube)
        {
            // The last mask is repeated to make four, which keeps the packing free of branches.
            let mask = |number: usize| masks[number.min(masks.len() - 1)];
            let [a, b, c, d] = [mask(0), mask(1), mask(2), mask(3)];
            return Ok(draft.masks([a, b, c, d, (below, !(a.1 | b.1 | c.1 | d.1))]));
        }
        repaint_unpacked(nodes, draft, old, cube, self)
    }
}
