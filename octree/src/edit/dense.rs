//! Turning one chunk of a dense array into bricks.
//!
//! The array is read once, in strips of sixteen whole rows, which is the order that memory likes.
//! Most strips and bricks turn out to be uniform, and cost only a vector comparison.

use glam::I64Vec3;

use super::brush::{Brush, Cover};
use super::queue::{Placed, Queue};
use crate::chunk::Chunk;
use crate::crossing::Crossing;
use crate::error::Result;
use crate::node::{Brick, Id, brick_mask, mask_of, swap_x_and_z};
use crate::pattern::{Bricks, Content};
use crate::space::{Address, CHUNK_SIDE, Cube, Direction, Level, Region};
use crate::voxel::Voxel;

const ROW: usize = CHUNK_SIDE as usize;

/// What the array does to one brick.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stroke {
    Nothing,
    All(Voxel),
    /// Paints `count` masks, from number `first` on.
    Masks {
        first: u32,
        count: u8,
    },
}

/// The brush that writes an array's share of one chunk.
pub(crate) struct Dense {
    /// One for each brick, in the order of a walk.
    strokes: Vec<Stroke>,
    masks: Vec<(Voxel, u64)>,
    crossings: Queue<(Direction, Crossing)>,
}

/// Sixteen rows along z, in the order `y | x << 2`: one row of bricks.
type Strip<T> = [[T; ROW]; 16];

impl Dense {
    /// Reads the part in `chunk` of `values`, an `[x][y][z]` array of `region`.
    pub(crate) fn scan<T: Copy + PartialEq, E>(
        chunk: Cube,
        region: Region,
        values: &[T],
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Self, E> {
        let mut dense = Self::uniform(chunk, None);
        let Some(part) = region.within(chunk).map(|local| local.moved(chunk.min())) else {
            return Ok(dense);
        };
        let mut strip: Strip<T> = [[values[0]; ROW]; 16];
        for x in (part.min().x & !3..part.max().x).step_by(4) {
            for y in (part.min().y & !3..part.max().y).step_by(4) {
                let corner = I64Vec3::new(x, y, chunk.min().z);
                load(&mut strip, corner, part, region, values);
                dense.add_strip(&strip, corner, part, &convert)?;
            }
        }
        Ok(dense)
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
                Self::scan(cube, cells, &chunk.values, &convert)?
            }
        };
        let mut crossings = Vec::with_capacity(chunk.crossings.len());
        for &(edge, crossing) in &chunk.crossings {
            for (end, is_forward) in edge.ends().into_iter().zip([true, false]) {
                let Some(value) = chunk.get(end) else { continue };
                if convert(value)?.is_some_and(Voxel::is_ground) {
                    let direction = Direction::new(edge.axis, is_forward);
                    crossings.push(Placed::new(Address::of(end), (direction, crossing)));
                    break;
                }
            }
        }
        dense.crossings = Queue::new(crossings);
        Ok(dense)
    }

    fn of_bricks<T: Copy + PartialEq, E>(
        bricks: &Bricks<T>,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Self, E> {
        let mut strokes = Vec::with_capacity(bricks.contents.len());
        let mut masks = Vec::with_capacity(bricks.masks.len());
        for run in bricks.contents.chunk_by(|a, b| a == b) {
            let stroke = match run[0] {
                Content::All(value) => convert(value)?.map_or(Stroke::Nothing, Stroke::All),
                Content::Masks { first, count } => {
                    let start = masks.len();
                    for &(value, mask) in &bricks.masks[first as usize..][..usize::from(count)] {
                        masks.extend(convert(value)?.map(|voxel| (voxel, mask)));
                    }
                    Stroke::Masks { first: start as u32, count: (masks.len() - start) as u8 }
                }
            };
            strokes.extend(std::iter::repeat_n(stroke, run.len()));
        }
        Ok(Self { strokes, masks, crossings: Queue::new(Vec::new()) })
    }

    fn uniform(chunk: Cube, voxel: Option<Voxel>) -> Self {
        let strokes = vec![voxel.map_or(Stroke::Nothing, Stroke::All); chunk.bricks()];
        Self { strokes, masks: Vec::new(), crossings: Queue::new(Vec::new()) }
    }

    #[inline]
    fn add_strip<T: Copy + PartialEq, E>(
        &mut self,
        strip: &Strip<T>,
        corner: I64Vec3,
        part: Region,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<(), E> {
        let mut mixed = [false; ROW];
        for row in &strip[1..] {
            for z in 0..ROW {
                mixed[z] |= row[z] != strip[0][z];
            }
        }
        let is_whole =
            part.contains(corner) && part.contains(corner + I64Vec3::new(3, 3, CHUNK_SIDE - 1));
        let mut last = None;
        for z in (0..ROW).step_by(4) {
            let cube =
                Cube { corner: Address::of(corner + I64Vec3::Z * z as i64), level: Level::BRICK };
            let inside = if is_whole { u64::MAX } else { part.within(cube).map_or(0, brick_mask) };
            let value = strip[0][z];
            let is_uniform = mixed[z..z + 4] == [false; 4] && strip[0][z..z + 4] == [value; 4];
            self.strokes[cube.corner.brick_in_chunk()] = match last {
                _ if !is_uniform || inside != u64::MAX => {
                    self.add_masks(strip, z, inside, &convert)?
                }
                Some((known, stroke)) if known == value => stroke,
                _ => last.insert((value, convert(value)?.map_or(Stroke::Nothing, Stroke::All))).1,
            };
        }
        Ok(())
    }

    fn add_masks<T: Copy + PartialEq, E>(
        &mut self,
        strip: &Strip<T>,
        z: usize,
        inside: u64,
        convert: impl Fn(T) -> Result<Option<Voxel>, E>,
    ) -> Result<Stroke, E> {
        let mut values = [strip[0][z]; 64];
        for (four, row) in values.chunks_exact_mut(4).zip(strip) {
            four.copy_from_slice(&row[z..z + 4]);
        }
        let first = self.masks.len();
        let mut left = swap_x_and_z(inside);
        while left != 0 {
            let lowest = left.trailing_zeros() as usize;
            // Its own bit is named because a value such as NaN does not equal itself.
            let mask = (equal_to(&values, values[lowest]) | 1 << lowest) & left;
            self.masks.extend(convert(values[lowest])?.map(|voxel| (voxel, swap_x_and_z(mask))));
            left ^= mask;
        }
        let count = (self.masks.len() - first) as u8;
        Ok(if count == 0 { Stroke::Nothing } else { Stroke::Masks { first: first as u32, count } })
    }
}

/// Copies the rows at `corner`. What lies outside `part` is left stale, and masked off later.
#[inline]
fn load<T: Copy>(
    strip: &mut Strip<T>,
    corner: I64Vec3,
    part: Region,
    region: Region,
    values: &[T],
) {
    let (skipped, length) = ((part.min().z - corner.z) as usize, part.size().z as usize);
    for (number, row) in (0..).zip(strip) {
        let start = I64Vec3::new(corner.x + number / 4, corner.y + number % 4, part.min().z);
        if part.contains(start) {
            let source = &values[region.array_index(start)..];
            if length == ROW {
                row.copy_from_slice(&source[..ROW]);
            } else {
                row[skipped..][..length].copy_from_slice(&source[..length]);
            }
        }
    }
}

/// One bit for each of `values` that equals `wanted`.
#[inline]
fn equal_to<T: Copy + PartialEq>(values: &[T; 64], wanted: T) -> u64 {
    let mut equal = [false; 64];
    for (equal, value) in equal.iter_mut().zip(values) {
        *equal = *value == wanted;
    }
    mask_of(equal)
}

impl Brush for Dense {
    #[inline]
    fn cover(&mut self, _: Id, cube: Cube) -> Cover {
        let strokes = &self.strokes[cube.corner.brick_in_chunk()..][..cube.bricks()];
        let is_uniform = || strokes[1..].iter().all(|stroke| *stroke == strokes[0]);
        match strokes[0] {
            _ if self.crossings.reaches(cube) => Cover::Partly,
            Stroke::Nothing if is_uniform() => Cover::Nothing,
            Stroke::All(voxel) if is_uniform() => Cover::All(Id::bud(voxel)),
            _ => Cover::Partly,
        }
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, cube: Cube) -> Result<bool> {
        let mut changed = match self.strokes[cube.corner.brick_in_chunk()] {
            Stroke::Nothing => false,
            Stroke::All(voxel) => brick.paint(voxel, u64::MAX),
            Stroke::Masks { first, count } => self.masks[first as usize..][..usize::from(count)]
                .iter()
                .fold(false, |changed, &(voxel, mask)| brick.paint(voxel, mask) | changed),
        };
        while let Some(placed) = self.crossings.take(cube) {
            let (direction, crossing) = placed.what;
            brick.set_crossing(placed.index(), direction, crossing);
            changed = true;
        }
        Ok(changed)
    }
}
