//! The benchmark terrain, as a dense array.

use std::ops::Range;

use glam::I64Vec3;

use crate::points::hash;
use crate::{height, mix, uniform_points};

/// The terrain's lowest corner.
pub const ORIGIN: I64Vec3 = I64Vec3::new(-512, -128, -512);
/// The terrain's size in voxels.
pub const SIZE: I64Vec3 = I64Vec3::new(1024, 256, 1024);

/// How far below the surface each of the materials 1 to 4 begins.
const STRATA: [i64; 4] = [0, 1, 4, 40];
const CAVES: u32 = 256;
const CAVE_SALT: u32 = 100;

/// One material a voxel over the box at [`ORIGIN`], in the order `[x][y][z]`.
#[derive(Clone)]
pub struct Grid {
    materials: Vec<u8>,
}

impl Grid {
    /// Hills of four materials in strata, with 256 round caves.
    pub fn terrain() -> Self {
        let mut materials = Vec::with_capacity(SIZE.element_product() as usize);
        let along = |axis: usize| ORIGIN[axis]..ORIGIN[axis] + SIZE[axis];
        for x in along(0) {
            let heights: Vec<i64> = along(2).map(|z| height(x, z)).collect();
            for y in along(1) {
                let material = |top: &i64| STRATA.iter().filter(|&&depth| top - y >= depth).count();
                materials.extend(heights.iter().map(|top| material(top) as u8));
            }
        }
        let mut grid = Self { materials };
        for (index, centre) in (0..).zip(uniform_points(CAVES, CAVE_SALT)) {
            grid.carve(centre, 8 + hash(index, 3, CAVE_SALT) % 24);
        }
        grid
    }

    /// This grid with one deep voxel in 64 turned to material 5, which leaves little to share.
    pub fn with_ore(&self) -> Self {
        let vein = |(index, &material): (u32, &u8)| {
            if material >= 3 && mix(index).is_multiple_of(64) { 5 } else { material }
        };
        Self { materials: (0..).zip(&self.materials).map(vein).collect() }
    }

    /// Every voxel's material.
    pub fn materials(&self) -> &[u8] {
        &self.materials
    }

    /// The material at a point, which must be in the box.
    pub fn get(&self, at: I64Vec3) -> u8 {
        self.materials[index(at)]
    }

    /// Writes the material at a point, which must be in the box.
    pub fn set(&mut self, at: I64Vec3, material: u8) {
        self.materials[index(at)] = material;
    }

    /// Adds up the materials at `points`.
    pub fn sum(&self, points: &[I64Vec3]) -> u64 {
        points.iter().map(|&at| u64::from(self.get(at))).sum()
    }

    /// Adds up the materials in the cube that spans `side` on every axis.
    pub fn sum_of_cube(&self, side: Range<i64>) -> u64 {
        let rows = side.clone().flat_map(|x| side.clone().map(move |y| (x, y)));
        let points = rows.flat_map(|(x, y)| side.clone().map(move |z| I64Vec3::new(x, y, z)));
        points.map(|at| u64::from(self.get(at))).sum()
    }

    /// How many voxels are not air.
    pub fn solid(&self) -> u64 {
        self.materials.iter().filter(|&&material| material != 0).count() as u64
    }

    /// Empties the voxels within `radius` of the voxel `centre`.
    pub fn carve(&mut self, centre: I64Vec3, radius: i64) {
        let min = (centre - radius).max(ORIGIN);
        let max = (centre + radius + 1).min(ORIGIN + SIZE);
        for x in min.x..max.x {
            for y in min.y..max.y {
                for z in min.z..max.z {
                    let at = I64Vec3::new(x, y, z);
                    if at.distance_squared(centre) <= radius * radius {
                        self.set(at, 0);
                    }
                }
            }
        }
    }
}

fn index(at: I64Vec3) -> usize {
    let at = at - ORIGIN;
    ((at.x * SIZE.y + at.y) * SIZE.z + at.z) as usize
}
