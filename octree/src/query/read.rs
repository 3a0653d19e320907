//! Reading a box into a dense array.

use glam::I64Vec3;

use crate::error::Result;
use crate::node::{Id, brick_mask, brick_offset};
use crate::space::{Cube, Level, Region};
use crate::tree::Tree;
use crate::voxel::Voxel;

pub(crate) fn read_region<T: Copy>(
    tree: &Tree,
    region: Region,
    values: &mut [T],
    convert: impl FnMut(Voxel) -> T,
) -> Result<()> {
    region.check_array(values.len())?;
    if region.is_empty() {
        return Ok(());
    }
    let cube = Cube::root(region.root_level());
    Array { tree, region, values, convert }.read(tree.id_of(cube)?, cube)
}

struct Array<'a, T, F> {
    tree: &'a Tree,
    region: Region,
    values: &'a mut [T],
    convert: F,
}

impl<T: Copy, F: FnMut(Voxel) -> T> Array<'_, T, F> {
    fn read(&mut self, id: Id, cube: Cube) -> Result<()> {
        let Some(local) = self.region.within(cube) else { return Ok(()) };
        if let Some(voxel) = id.as_bud() {
            let value = (self.convert)(voxel);
            self.fill(local.moved(cube.min()), value);
        } else if cube.level == Level::BRICK {
            let (wanted, size) = (brick_mask(local), self.region.size());
            let strides = I64Vec3::new(size.y * size.z, size.z, 1);
            let corner = (cube.min() - self.region.min()).dot(strides);
            for (voxel, mask) in self.tree.nodes().packed(id)?.masks() {
                let mut mask = mask & wanted;
                if mask != 0 {
                    let value = (self.convert)(voxel);
                    while mask != 0 {
                        self.values[(corner + brick_offset(mask.trailing_zeros()).dot(strides))
                            as usize] = value;
                        mask &= mask - 1;
                    }
                }
            }
        } else {
            for (octant, child) in self.tree.children(id, cube.level)?.into_iter().enumerate() {
                self.read(child, cube.child(octant))?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, part: Region, value: T) {
        // Most rows are short, and a loop of unknown length would spend longer starting than storing.
        match part.size().z {
            4 => self.fill_rows(part, 4, value),
            8 => self.fill_rows(part, 8, value),
            16 => self.fill_rows(part, 16, value),
            length => self.fill_rows(part, length as usize, value),
        }
    }

    #[inline(always)]
    fn fill_rows(&mut self, part: Region, length: usize, value: T) {
        let stride = self.region.size().z as usize;
        for x in part.min().x..part.max().x {
            let first = self.region.array_index(part.min().with_x(x));
            for row in 0..part.size().y as usize {
                self.values[first + row * stride..][..length].fill(value);
            }
        }
    }
}
