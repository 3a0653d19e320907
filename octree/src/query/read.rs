//! Reading a box into a dense array.

use glam::I64Vec3;

use crate::error::Result;
use crate::node::Id;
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
            let brick = self.tree.nodes().packed(id)?.to_array(&mut self.convert);
            // With constant bounds, the loops of a whole brick become sixteen moves.
            if local.fills(Level::BRICK) {
                self.copy_brick(
                    &brick,
                    cube.min(),
                    Region::local(I64Vec3::ZERO, I64Vec3::splat(4)),
                );
            } else {
                self.copy_brick(&brick, cube.min(), local);
            }
        } else {
            for (octant, child) in self.tree.children(id, cube.level)?.into_iter().enumerate() {
                self.read(child, cube.child(octant))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn copy_brick(&mut self, brick: &[T; 64], corner: I64Vec3, part: Region) {
        let length = part.size().z as usize;
        for x in part.min().x..part.max().x {
            for y in part.min().y..part.max().y {
                let start = I64Vec3::new(x, y, part.min().z);
                let row = &brick[(x * 16 + y * 4 + start.z) as usize..][..length];
                self.values[self.region.array_index(corner + start)..][..length]
                    .copy_from_slice(row);
            }
        }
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
