//! Nearest-neighbour upscaling of a draft, which makes each voxel a cube of many.

use super::brick::Brick;
use super::draft::{Draft, Part};
use super::id::Id;
use super::mask::octant_mask;
use super::packed::PackedBrick;
use crate::space::Level;

impl Draft {
    /// Copies `small`, whose ready parts are all buds, `levels` higher up, and gives the copy of `top`.
    pub(crate) fn enlarged(&mut self, small: &Self, top: Part, levels: u8) -> Part {
        let mut copies = vec![top; small.len()];
        let copy_of = |part, copies: &[Part]| match part {
            Part::Drafted(number) => copies[number as usize],
            ready => ready,
        };
        for brick in &small.bricks {
            copies[brick.number()] =
                self.enlarged_brick(PackedBrick::trusted(small.words_of(brick)), levels);
        }
        for branch in &small.branches {
            let parts = std::array::from_fn(|octant| copy_of(branch.children.get(octant), &copies));
            copies[branch.number as usize] = self.branch(parts, branch.level.raised(levels));
        }
        copy_of(top, &copies)
    }

    fn enlarged_brick(&mut self, brick: PackedBrick<'_>, levels: u8) -> Part {
        // The bits of a brick's first 2 x 2 x 2 voxels. Doubled, they are the first bit of each
        // octant.
        const STEPS: [usize; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
        let level = Level::BRICK.raised(levels);
        let mut halves = [Part::Ready(Id::ABOVE_ROOT); 8];
        for (half, first) in halves.iter_mut().zip(STEPS) {
            let voxels = STEPS.map(|step| brick.get(2 * first + step));
            *half = if level.below() == Level::BRICK {
                let masks = voxels.into_iter().zip(STEPS.map(|step| octant_mask(2 * step)));
                self.brick(&mut Brick::from_masks(masks))
            } else {
                self.branch(voxels.map(|voxel| Part::Ready(Id::bud(voxel))), level.below())
            };
        }
        self.branch(halves, level)
    }
}
