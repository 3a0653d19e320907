//! Where each piece of work reads or writes.

use glam::I64Vec3;

use crate::grid::near_surface;
use crate::{Grid, height, mix};

/// The width of the terrain that the targets are set for.
pub const TERRAIN_WIDTH: i64 = 1024;
/// The radius of each carved ball.
pub const CARVE_RADIUS: i64 = 32;

const POINTS: u32 = 1_000_000;

/// A million points anywhere in the box.
pub fn uniform_reads(grid: &Grid) -> Vec<I64Vec3> {
    grid.uniform_points(POINTS, 101)
}

/// A million points near the surface.
pub fn surface_reads(grid: &Grid) -> Vec<I64Vec3> {
    grid.surface_points(POINTS, 102, 1.0)
}

/// The steps from a voxel to the 26 around it, in the order of a dense array.
pub fn neighbours() -> Vec<I64Vec3> {
    let cube = (0..27).map(|index| I64Vec3::new(index / 9, index / 3 % 3, index % 3) - 1);
    cube.filter(|&step| step != I64Vec3::ZERO).collect()
}

/// `millions` of steps from the middle of the surface, each to a random neighbour across a face.
pub fn walk(grid: &Grid, millions: u32) -> Vec<I64Vec3> {
    let mut at = I64Vec3::Y * grid.height(0, 0);
    let step = |index| {
        let way = mix(index) % 6;
        at[way as usize / 2] += i64::from(way % 2) * 2 - 1;
        at = at.clamp(grid.origin(), grid.origin() + grid.size() - 1);
        at
    };
    (0..millions * POINTS).map(step).collect()
}

/// What a walk writes where it has read `material`.
#[inline]
pub fn next_material(material: u8) -> u8 {
    1 + (material & 3)
}

/// The corners of the box that is read in bulk: the middle 256 x 256 x 256 voxels, times `scale`.
pub fn scan(grid: &Grid, scale: u32) -> [I64Vec3; 2] {
    let reach = (128.0 * f64::from(scale).sqrt()) as i64;
    let reach = I64Vec3::new(reach, 128, reach).min(grid.size() / 2);
    [-reach, reach]
}

/// The central voxels of a hundred balls on the surface.
pub fn carves(grid: &Grid) -> Vec<I64Vec3> {
    grid.surface_points(100, 103, 900.0 / 1024.0)
}

/// `millions` of points near the surface, to be given [`written_materials`].
pub fn surface_writes(grid: &Grid, millions: u32) -> Vec<I64Vec3> {
    grid.surface_points(millions * POINTS, 104, 1.0)
}

/// `millions` of points, each million over 4096 x 4096 columns, to be written into an empty world.
pub fn sparse_writes(millions: u32) -> Vec<I64Vec3> {
    let size = I64Vec3::splat((4096.0 * f64::from(millions).sqrt()) as i64);
    near_surface(millions * POINTS, 105, size, height).collect()
}

/// The material of each of `count` writes.
pub fn written_materials(count: usize) -> Vec<u8> {
    (0..count).map(|index| 1 + (index & 3) as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_terrain_has_its_checksums() {
        let mut grid = Grid::terrain(TERRAIN_WIDTH);
        assert_eq!(grid.solid(), 140_065_846);
        assert_eq!(grid.sum(&uniform_reads(&grid)), 1_918_983);
        assert_eq!(grid.sum(&surface_reads(&grid)), 1_195_334);
        let [min, max] = scan(&grid, 1);
        assert_eq!(grid.sum_between(min, max), 32_087_154);

        for centre in carves(&grid) {
            grid.carve(centre, CARVE_RADIUS);
        }
        assert_eq!(grid.solid(), 133_788_800);
    }

    #[test]
    fn a_ray_finds_the_first_solid_voxel_and_its_material() {
        let grid = Grid::of(I64Vec3::new(2, 4, 1), vec![1, 0, 2, 0, 0, 0, 0, 0]);
        let cast = |from: [f64; 3], way: [f64; 3]| {
            grid.cast(from.into(), way.into()).map(|(depth, material)| (depth as f32, material))
        };
        assert_eq!(cast([-0.5, 9.0, 0.5], [0.0, -2.0, 0.0]), Some((8.0, 2)));
        assert_eq!(cast([3.0, 2.5, 0.5], [-3.0, -4.0, 0.0]), Some((5.0, 1)));
        assert_eq!(cast([0.5, 9.0, 0.5], [0.0, -1.0, 0.0]), None);
    }

    #[test]
    fn the_surface_of_any_array_is_its_highest_voxels() {
        let grid = Grid::of(I64Vec3::new(2, 4, 1), vec![1, 0, 2, 0, 0, 0, 0, 0]);
        assert_eq!([grid.height(-1, 0), grid.height(0, 0)], [0, -2]);
        assert_eq!([grid.get(I64Vec3::NEG_X), grid.get(I64Vec3::X)], [2, 0]);
    }
}
