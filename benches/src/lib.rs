//! The workloads that every contender is given: a terrain, and sets of points in it.
//!
//! All of it is integer arithmetic on one hash, so it is the same on every machine, and each
//! piece of work has a known checksum.

pub mod heap;
mod points;
pub mod table;
mod terrain;

pub use points::{height, mix, surface_points, uniform_points};
pub use terrain::{Grid, ORIGIN, SIZE};

/// What each piece of work must add up to on [`Grid::terrain`].
pub mod checksum {
    /// Solid voxels in the terrain.
    pub const SOLID: u64 = 140_065_846;
    /// The sum of the materials at [`work::uniform_reads`](crate::work::uniform_reads).
    pub const UNIFORM_READS: u64 = 1_918_983;
    /// The sum of the materials at [`work::surface_reads`](crate::work::surface_reads).
    pub const SURFACE_READS: u64 = 1_195_334;
    /// The sum of the materials in the cube of [`work::SCAN`](crate::work::SCAN).
    pub const SCAN: u64 = 32_087_154;
    /// Solid voxels left after carving at [`work::carves`](crate::work::carves).
    pub const SOLID_AFTER_CARVES: u64 = 133_788_800;
}

/// Where each piece of work reads or writes.
pub mod work {
    use std::ops::Range;

    use glam::I64Vec3;

    use crate::{surface_points, uniform_points};

    /// The coordinates, on every axis, of the cube that is read in bulk.
    pub const SCAN: Range<i64> = -128..128;
    /// The radius of each carved ball.
    pub const CARVE_RADIUS: i64 = 32;

    const POINTS: u32 = 1_000_000;

    /// A million points anywhere in the terrain's box.
    pub fn uniform_reads() -> Vec<I64Vec3> {
        uniform_points(POINTS, 101)
    }

    /// A million points near the terrain's surface.
    pub fn surface_reads() -> Vec<I64Vec3> {
        surface_points(POINTS, 102, 1024)
    }

    /// The central voxels of a hundred balls on the surface.
    pub fn carves() -> Vec<I64Vec3> {
        surface_points(100, 103, 900)
    }

    /// A million points near the terrain's surface, to be given [`written_materials`].
    pub fn surface_writes() -> Vec<I64Vec3> {
        surface_points(POINTS, 104, 1024)
    }

    /// A million points over sixteen times the terrain's area, to be written into an empty world.
    pub fn sparse_writes() -> Vec<I64Vec3> {
        surface_points(POINTS, 105, 4096)
    }

    /// The material of each of a million writes.
    pub fn written_materials() -> Vec<u8> {
        (0..POINTS).map(|index| 1 + (index & 3) as u8).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_workload_has_its_checksums() {
        let mut grid = Grid::terrain();
        assert_eq!(grid.solid(), checksum::SOLID);
        assert_eq!(grid.sum(&work::uniform_reads()), checksum::UNIFORM_READS);
        assert_eq!(grid.sum(&work::surface_reads()), checksum::SURFACE_READS);
        assert_eq!(grid.sum_of_cube(work::SCAN), checksum::SCAN);

        for centre in work::carves() {
            grid.carve(centre, work::CARVE_RADIUS);
        }
        assert_eq!(grid.solid(), checksum::SOLID_AFTER_CARVES);
    }
}
