//! A workload's voxels, as a dense array.

use glam::{DVec3, I64Vec3};

use crate::noise::{draw, hash};
use crate::{height, mix};

/// How far below the surface each of the materials 1 to 4 begins.
const STRATA: [i64; 4] = [0, 1, 4, 40];
const COLUMNS_FOR_A_CAVE: i64 = 4096;
const CAVE_SALT: u32 = 100;

/// One material a voxel over a box, in the order `[x][y][z]`.
#[derive(Clone)]
pub struct Grid {
    origin: I64Vec3,
    size: I64Vec3,
    materials: Vec<u8>,
    /// The surface of each column, in the order `[x][z]`.
    heights: Vec<i64>,
}

impl Grid {
    /// Hills of four materials in strata, with round caves: `width` a side, and 256 high.
    pub fn terrain(width: i64) -> Self {
        let size = I64Vec3::new(width, 256, width);
        let origin = -size / 2;
        let along = |axis: usize| origin[axis]..origin[axis] + size[axis];
        let heights: Vec<_> = along(0).flat_map(|x| along(2).map(move |z| height(x, z))).collect();
        let mut materials = Vec::with_capacity(size.element_product() as usize);
        for row in heights.chunks(width as usize) {
            for y in along(1) {
                let material = |top: &i64| STRATA.iter().filter(|&&depth| top - y >= depth).count();
                materials.extend(row.iter().map(|top| material(top) as u8));
            }
        }
        let mut grid = Self { origin, size, materials, heights };
        let caves = (width * width / COLUMNS_FOR_A_CAVE) as u32;
        for (index, centre) in (0..).zip(grid.uniform_points(caves, CAVE_SALT)) {
            grid.carve(centre, 8 + hash(index, 3, CAVE_SALT) % 24);
        }
        grid
    }

    /// Any array, centred on the origin. The surface of a column is its highest solid voxel.
    pub fn of(size: I64Vec3, materials: Vec<u8>) -> Self {
        assert_eq!(materials.len() as i64, size.element_product());
        let origin = -size / 2;
        let mut heights = vec![origin.y; (size.x * size.z) as usize];
        for (number, row) in (0..).zip(materials.chunks(size.z as usize)) {
            let tops = &mut heights[(number / size.y * size.z) as usize..];
            for (top, _) in tops.iter_mut().zip(row).filter(|(_, material)| **material != 0) {
                *top = origin.y + number % size.y;
            }
        }
        Self { origin, size, materials, heights }
    }

    /// This grid with one deep voxel in 64 turned to material 5, which leaves little to share.
    pub fn with_ore(mut self) -> Self {
        for (index, material) in (0..).zip(&mut self.materials) {
            if *material >= 3 && mix(index).is_multiple_of(64) {
                *material = 5;
            }
        }
        self
    }

    /// The box's lowest corner.
    pub fn origin(&self) -> I64Vec3 {
        self.origin
    }

    /// The box's size in voxels.
    pub fn size(&self) -> I64Vec3 {
        self.size
    }

    /// Every voxel's material.
    pub fn materials(&self) -> &[u8] {
        &self.materials
    }

    /// The material at a point, which is air outside the box.
    pub fn get(&self, at: I64Vec3) -> u8 {
        let is_inside = at.cmpge(self.origin).all() && at.cmplt(self.origin + self.size).all();
        if is_inside { self.materials[self.index(at)] } else { 0 }
    }

    /// Writes the material at a point, which must be in the box.
    pub fn set(&mut self, at: I64Vec3, material: u8) {
        let index = self.index(at);
        self.materials[index] = material;
    }

    /// The surface of a column, which must be in the box. Caves do not count.
    pub fn height(&self, x: i64, z: i64) -> i64 {
        self.heights[((x - self.origin.x) * self.size.z + z - self.origin.z) as usize]
    }

    /// Points spread evenly through the box.
    pub fn uniform_points(&self, count: u32, salt: u32) -> Vec<I64Vec3> {
        (0..count).map(|index| draw(index, salt) % self.size + self.origin).collect()
    }

    /// Points within four voxels of the surface, over the middle `share` of the box's width.
    pub fn surface_points(&self, count: u32, salt: u32, share: f64) -> Vec<I64Vec3> {
        let size = (self.size.as_dvec3() * share).as_i64vec3();
        let point = |at: I64Vec3| at.clamp(self.origin, self.origin + self.size - 1);
        near_surface(count, salt, size, |x, z| self.height(x, z)).map(point).collect()
    }

    /// Adds up the materials at `points`.
    pub fn sum(&self, points: &[I64Vec3]) -> u64 {
        points.iter().map(|&at| u64::from(self.get(at))).sum()
    }

    /// Adds up the materials in a box.
    pub fn sum_between(&self, min: I64Vec3, max: I64Vec3) -> u64 {
        let rows = (min.x..max.x).flat_map(|x| (min.y..max.y).map(move |y| (x, y)));
        let points = rows.flat_map(|(x, y)| (min.z..max.z).map(move |z| I64Vec3::new(x, y, z)));
        points.map(|at| u64::from(self.get(at))).sum()
    }

    /// The distance to the first solid voxel along a ray, and its material. It steps from voxel to voxel
    /// (Amanatides and Woo, 1987), and shares nothing with any contender.
    pub fn cast(&self, origin: DVec3, direction: DVec3) -> Option<(f64, u8)> {
        let direction = direction.normalize();
        let [low, high] = [self.origin, self.origin + self.size]
            .map(|corner| (corner.as_dvec3() - origin) / direction);
        let end = low.max(high).min_element();
        let ahead = I64Vec3::from(direction.cmpge(DVec3::ZERO));
        let mut at = origin.floor().as_i64vec3();
        let mut distance = 0.0;
        while distance <= end {
            if let material @ 1.. = self.get(at) {
                return Some((distance, material));
            }
            let exits = ((at + ahead).as_dvec3() - origin) / direction;
            let axis = exits.abs().min_position();
            distance = exits[axis].abs();
            at[axis] += 2 * ahead[axis] - 1;
        }
        None
    }

    /// How many voxels are not air.
    pub fn solid(&self) -> u64 {
        self.materials.iter().filter(|&&material| material != 0).count() as u64
    }

    /// Empties the voxels within `radius` of the voxel `centre`.
    pub fn carve(&mut self, centre: I64Vec3, radius: i64) {
        let min = (centre - radius).max(self.origin);
        let max = (centre + radius + 1).min(self.origin + self.size);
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

    fn index(&self, at: I64Vec3) -> usize {
        let at = at - self.origin;
        ((at.x * self.size.y + at.y) * self.size.z + at.z) as usize
    }
}

/// Points within four voxels of a surface, in a rectangle of `size` about the origin.
pub(crate) fn near_surface(
    count: u32,
    salt: u32,
    size: I64Vec3,
    height: impl Fn(i64, i64) -> i64,
) -> impl Iterator<Item = I64Vec3> {
    (0..count).map(move |index| {
        let random = draw(index, salt);
        let I64Vec3 { x, z, .. } = random % size - size / 2;
        I64Vec3::new(x, height(x, z) + random.y % 8 - 4, z)
    })
}
