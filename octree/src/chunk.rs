//! One chunk of voxels and crossings, as a generator or an importer writes it.

use glam::{I64Vec3, IVec3, U8Vec3, UVec3};

use crate::crossing::Crossing;
use crate::pattern::{BrickGrid, Pattern};
use crate::space::{Axis, CHUNK_SIDE, Cube, Direction, Edge, Level, Region};

const SIDE: usize = CHUNK_SIDE as usize;

/// A cube of 64 values a side, for [`Transaction::write_chunks`](crate::Transaction::write_chunks).
///
/// It starts as the default value, which stands for air. Whatever is written outside it is dropped.
///
/// In a *coarse* chunk each value stands for a cell of many voxels. Places are still given in voxels:
/// a cell is in a box if the voxel at its middle is, and setting any of its voxels sets it.
#[derive(Debug)]
pub struct Chunk<T> {
    region: Region,
    lod: u8,
    /// The values in `[x][y][z]` order, or a single value for as long as the chunk is uniform. It
    /// is empty while `bricks` holds the values.
    pub(crate) values: Vec<T>,
    /// The values as a [`Pattern`] wrote them, until something needs the dense array.
    pub(crate) bricks: Option<BrickGrid<T>>,
    pub(crate) crossings: Vec<(Edge, Crossing)>,
    /// The crossings whose ground ends are known, by those voxels' offsets in the chunk.
    pub(crate) exits: Vec<(U8Vec3, Direction, Crossing)>,
}

impl<T: Copy> Chunk<T> {
    pub(crate) fn new(cube: Cube, value: T) -> Self {
        let region = Region::local(cube.min(), cube.min() + cube.level.side());
        Self {
            region,
            lod: cube.level.get() - Level::CHUNK.get(),
            values: vec![value],
            bricks: None,
            crossings: Vec::new(),
            exits: Vec::new(),
        }
    }

    /// The chunk's place in the world.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The level of detail: each cell is `2^lod` voxels wide.
    #[inline]
    pub fn lod(&self) -> u8 {
        self.lod
    }

    /// Sets a box, given in world coordinates. Filling the whole chunk costs nothing.
    pub fn fill(&mut self, region: Region, value: T) {
        let Some(part) = region.intersection(self.region) else { return };
        let below_middle = ((1 << self.lod) - 1) / 2;
        let cell =
            |at: I64Vec3| ((at - self.region.min() + below_middle) >> self.lod).as_usizevec3();
        let min = cell(part.min());
        let max = cell(part.max());
        if (max - min).min_element() == SIDE {
            self.values = vec![value];
            self.bricks = None;
        } else if min.cmplt(max).all() {
            let values = self.values_mut();
            for (x, y) in (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y))) {
                values[(x * SIDE + y) * SIDE..][min.z..max.z].fill(value);
            }
        }
    }

    /// Sets every cell from the offset in the chunk of the voxel at its middle.
    #[inline]
    pub fn fill_with(&mut self, mut value: impl FnMut(IVec3) -> T) {
        let side = 1 << self.lod;
        for (number, row) in (0..).zip(self.values_mut().chunks_exact_mut(SIDE)) {
            for (z, voxel) in (0..).zip(row) {
                *voxel = value(
                    IVec3::new(number / SIDE as i32, number % SIDE as i32, z) * side + side / 2,
                );
            }
        }
    }

    /// Sets one voxel, given in world coordinates.
    #[inline]
    pub fn set(&mut self, position: impl Into<I64Vec3>, value: T) {
        let position = position.into();
        if self.region.contains(position) {
            let index = self.index(position);
            self.values_mut()[index] = value;
        }
    }

    /// The value at a position in world coordinates, or `None` outside the chunk.
    #[inline]
    pub fn get(&self, position: impl Into<I64Vec3>) -> Option<T> {
        let position = position.into();
        self.region.contains(position).then(|| match &self.bricks {
            Some(bricks) => bricks.get(((position - self.region.min()) >> self.lod).as_uvec3()),
            None => *self.values.get(self.index(position)).unwrap_or(&self.values[0]),
        })
    }

    /// All 64 x 64 x 64 values, in `[x][y][z]` order.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [T] {
        if self.values.len() <= 1 {
            self.make_dense();
        }
        &mut self.values
    }

    /// Says where the surface cuts an edge, given in world coordinates.
    ///
    /// Set every crossing that has an end in the chunk, so also those of the edges that start one
    /// voxel below it. The chunk keeps those that lead out of its own ground once it is complete.
    /// Where none is set, the surface is the face of a block, as it always is in a coarse chunk.
    #[inline]
    pub fn set_crossing(&mut self, edge: Edge, crossing: Crossing) {
        if self.lod == 0 {
            self.crossings.push((edge, crossing));
        }
    }

    #[cold]
    fn make_dense(&mut self) {
        self.values = match self.bricks.take() {
            Some(bricks) => bricks.to_dense(),
            None => vec![self.values[0]; SIDE.pow(3)],
        };
    }

    #[inline]
    fn index(&self, position: I64Vec3) -> usize {
        let offset = ((position - self.region.min()) >> self.lod).as_usizevec3();
        (offset.x * SIDE + offset.y) * SIDE + offset.z
    }
}

/// Sets every cell of a chunk from a pattern. As the last write to a chunk, it needs no dense array.
pub fn fill_nodes<T: Copy + Default>(chunk: &mut Chunk<T>, pattern: &mut impl Pattern<T>) {
    (chunk.values, chunk.bricks) = match pattern.node(UVec3::ZERO, SIDE as u32) {
        Some(value) => (vec![value], None),
        None => (Vec::new(), Some(BrickGrid::of(pattern, T::default()))),
    };
}

/// As [`Chunk::set_crossing`] in a chunk of full detail, for the edge that leaves a ground voxel forwards or backwards
/// along an axis, which is called an exit. That saves looking up both of its ends. Ground outside the chunk is ignored.
#[inline]
pub fn set_exit<T>(
    chunk: &mut Chunk<T>,
    ground: I64Vec3,
    axis: Axis,
    is_forward: bool,
    crossing: Crossing,
) {
    let offset = (ground - chunk.region.min()).as_u64vec3();
    if offset.x | offset.y | offset.z < SIDE as u64 {
        chunk.exits.push((offset.as_u8vec3(), Direction::new(axis, is_forward), crossing));
    }
}
