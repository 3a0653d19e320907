//! A small box of cubes as rows of bits, whose faces lie where neighbouring bits differ.

use budwood_octree::backend::set_bits;
use glam::{I64Vec3, IVec3};

/// The widest box, in cells.
pub(super) const MAX_SIDE: i64 = 32;

/// Which cells of a box are solid.
#[derive(Debug, Default)]
pub(super) struct CubeGrid {
    min: I64Vec3,
    size: IVec3,
    /// For each z and y, a bit for each x.
    rows: Vec<u64>,
}

impl CubeGrid {
    /// Makes it an empty box.
    pub(super) fn reset(&mut self, min: I64Vec3, max: I64Vec3) {
        self.min = min;
        self.size = (max - min).as_ivec3();
        self.rows.clear();
        self.rows.resize((self.size.y * self.size.z) as usize, 0);
    }

    /// Adds the cells of a brick's mask that lie in the box.
    #[inline]
    pub(super) fn add_brick(&mut self, corner: I64Vec3, mask: u64) {
        let corner = (corner - self.min).as_ivec3();
        let low = corner.max(IVec3::ZERO);
        let high = (corner + 4).min(self.size);
        let inside = (1 << self.size.x) - 1;
        for z in low.z..high.z {
            for y in low.y..high.y {
                let four = mask >> (4 * (y - corner.y) + 16 * (z - corner.z)) & 15;
                self.rows[(z * self.size.y + y) as usize] |= four << (corner.x + 4) >> 4 & inside;
            }
        }
    }

    /// Calls `visit` with the solid cell and the outward step of each face between two of its cells.
    pub(super) fn for_each_face(&self, mut visit: impl FnMut(I64Vec3, I64Vec3)) {
        let row = |y: i32, z: i32| self.rows[(z * self.size.y + y) as usize];
        for z in 0..self.size.z {
            for y in 0..self.size.y {
                let own = row(y, z);
                let changes = [
                    (own ^ own >> 1) & ((1 << (self.size.x - 1)) - 1),
                    if y + 1 < self.size.y { own ^ row(y + 1, z) } else { 0 },
                    if z + 1 < self.size.z { own ^ row(y, z + 1) } else { 0 },
                ];
                for (step, changes) in I64Vec3::AXES.into_iter().zip(changes) {
                    for x in set_bits(changes) {
                        let cell = self.min + I64Vec3::new(x.into(), y.into(), z.into());
                        match own >> x & 1 {
                            1 => visit(cell, step),
                            _ => visit(cell + step, -step),
                        }
                    }
                }
            }
        }
    }
}
