//! One chunk of voxels and crossings, as a generator or an importer writes it.

use glam::{I64Vec3, IVec3};

use crate::crossing::Crossing;
use crate::space::{CHUNK_SIDE, Edge, Region};

const SIDE: usize = CHUNK_SIDE as usize;

/// A cube of 64 values a side, for [`Transaction::write_chunks`](crate::Transaction::write_chunks).
///
/// It starts as the default value, which stands for air. Whatever is written outside it is dropped.
#[derive(Debug)]
pub struct Chunk<T> {
    region: Region,
    /// In `[x][y][z]` order, or a single value for as long as the chunk is uniform.
    pub(crate) values: Vec<T>,
    pub(crate) crossings: Vec<(Edge, Crossing)>,
}

impl<T: Copy> Chunk<T> {
    pub(crate) fn new(region: Region, value: T) -> Self {
        Self { region, values: vec![value], crossings: Vec::new() }
    }

    /// The chunk's place in the world.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Sets a box, given in world coordinates. Filling the whole chunk costs nothing.
    pub fn fill(&mut self, region: Region, value: T) {
        match region.intersection(self.region) {
            Some(part) if part == self.region => self.values = vec![value],
            Some(part) => {
                let (min, max) = (part.min(), part.max());
                for (x, y) in (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y))) {
                    let start = self.index(I64Vec3::new(x, y, min.z));
                    self.values_mut()[start..][..part.size().z as usize].fill(value);
                }
            }
            None => {}
        }
    }

    /// Sets every voxel from its offset in the chunk, which runs from 0 to 63 on each axis.
    #[inline]
    pub fn fill_with(&mut self, mut value: impl FnMut(IVec3) -> T) {
        for (number, row) in (0..).zip(self.values_mut().chunks_exact_mut(SIDE)) {
            for (z, voxel) in (0..).zip(row) {
                *voxel = value(IVec3::new(number / SIDE as i32, number % SIDE as i32, z));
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
        self.region
            .contains(position)
            .then(|| *self.values.get(self.index(position)).unwrap_or(&self.values[0]))
    }

    /// All 64 x 64 x 64 values, in `[x][y][z]` order.
    #[inline]
    pub fn values_mut(&mut self) -> &mut [T] {
        if let [value] = self.values[..] {
            self.values = vec![value; SIDE.pow(3)];
        }
        &mut self.values
    }

    /// Says where the surface cuts an edge, given in world coordinates.
    ///
    /// Set every crossing that has an end in the chunk, so also those of the edges that start one
    /// voxel below it. The chunk keeps those that lead out of its own ground once it is complete.
    /// Where none is set, the surface is the face of a block.
    #[inline]
    pub fn set_crossing(&mut self, edge: Edge, crossing: Crossing) {
        self.crossings.push((edge, crossing));
    }

    #[inline]
    fn index(&self, position: I64Vec3) -> usize {
        let offset = (position - self.region.min()).as_usizevec3();
        (offset.x * SIDE + offset.y) * SIDE + offset.z
    }
}
