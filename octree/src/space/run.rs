//! Cubes in a row along z, which is the way that dense arrays lie in memory.

use glam::I64Vec3;

use super::address::{Address, CHUNK_SIDE, Cube, Level};
use super::region::Region;

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) first: Cube,
    length: i64,
}

impl Run {
    /// The most chunks in a run. Their rows are then long enough for the hardware prefetcher.
    pub(crate) const MAX_LENGTH: i64 = 16;

    pub(crate) fn of(cube: Cube) -> Self {
        Self { first: cube, length: 1 }
    }

    /// The chunks that a box touches.
    pub(crate) fn all_in(region: Region) -> impl Iterator<Item = Self> {
        let chunks = if region.is_empty() {
            Region::local(I64Vec3::ZERO, I64Vec3::ZERO)
        } else {
            region.rounded_to_chunks()
        };
        let along = move |axis: usize, chunks_a_step: i64| {
            (chunks.min()[axis]..chunks.max()[axis]).step_by((chunks_a_step * CHUNK_SIDE) as usize)
        };
        let columns = along(0, 1).flat_map(move |x| along(1, 1).map(move |y| (x, y)));
        columns.flat_map(move |(x, y)| {
            along(2, Self::MAX_LENGTH).map(move |z| Self {
                first: Cube { corner: Address::of(I64Vec3::new(x, y, z)), level: Level::CHUNK },
                length: ((chunks.max().z - z) / CHUNK_SIDE).min(Self::MAX_LENGTH),
            })
        })
    }

    pub(crate) fn cubes(self) -> impl Iterator<Item = Cube> {
        (0..self.length).map(move |number| self.cube(number))
    }

    /// The level of the smallest root that holds it.
    pub(crate) fn root_level(self) -> Level {
        self.first.root_level().max(self.cube(self.length - 1).root_level())
    }

    fn cube(self, number: i64) -> Cube {
        let step = I64Vec3::Z * (number * self.first.level.side());
        Cube { corner: Address::of(self.first.min() + step), ..self.first }
    }
}
