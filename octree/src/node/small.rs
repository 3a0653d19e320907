//! The fast path for bricks of up to four distinct voxels and no crossings, which are nearly all
//! bricks.
//!
//! Their two [stored forms](super::packed) alternate at random from brick to brick, and so does
//! which of their masks are empty. Either would defeat the branch predictor, so the code here is
//! branchless.

use std::hint::select_unpredictable;

use super::id::UNIT_WORDS;
use crate::voxel::Voxel;

/// A brick in a short form.
#[derive(Clone, Copy, Default)]
pub(crate) struct SmallBrick {
    /// Four voxels, of 16 bits each.
    pub(super) palette: u64,
    /// The two bit planes of each cell's index into the palette.
    pub(super) planes: [u64; 2],
}

/// The result of packing masks into a short form.
pub(super) enum Packing {
    Done,
    /// The masks hold only this voxel, so nothing was stored.
    Bud(Voxel),
    /// The masks hold more than four voxels, so nothing was stored.
    TooMany,
}

impl SmallBrick {
    /// The brick that `words` start with, which were packed or parsed before, if it has a short form.
    #[inline(always)]
    pub(super) fn of(words: &[u32]) -> Option<Self> {
        let a = words[0] & 0xFFFF;
        let b = words[0] >> 16;
        if a == b {
            return None;
        }
        let wide = usize::from(a > b);
        let pair = |at: usize| bytemuck::cast::<[u32; 2], u64>([words[at], words[at + 1]]);
        let high = pair(1 + 3 * wide) & (wide as u64).wrapping_neg();
        Some(Self { palette: pair(0), planes: [pair(1 + wide), high] })
    }

    #[inline(always)]
    pub(super) fn uniform(voxel: Voxel) -> Self {
        Self { palette: voxel.bits().into(), planes: [0; 2] }
    }

    /// The voxel at bit `index`.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Voxel {
        let [low, high] = self.planes.map(|plane| plane >> index & 1);
        Voxel::from_bits((self.palette >> (16 * (low + 2 * high))) as u16)
    }

    /// Each entry of the palette, with the cells that name it. Some masks may be zero, and their voxels
    /// then mean nothing.
    #[inline(always)]
    pub(crate) fn masks(self) -> [(Voxel, u64); 4] {
        let [low, high] = self.planes;
        let entry =
            |number: u32, mask| (Voxel::from_bits((self.palette >> (16 * number)) as u16), mask);
        [entry(0, !low & !high), entry(1, low & !high), entry(2, !low & high), entry(3, low & high)]
    }

    /// Appends the words of a brick whose masks are in any order, and may be zero or repeat a voxel.
    #[inline(always)]
    pub(super) fn pack<const N: usize>(masks: &[(Voxel, u64); N], out: &mut Vec<u32>) -> Packing {
        // A key is one more than its voxel while that is still to be placed, and otherwise zero.
        // The loop below is a selection sort that merges the masks of equal voxels.
        let mut keys = [0; N];
        for (key, &(voxel, mask)) in keys.iter_mut().zip(masks) {
            *key = (u32::from(voxel.bits()) + 1) * u32::from(mask != 0);
        }
        let mut sorted = [(0, 0); 4];
        for (highest, cells) in sorted.iter_mut().take(N) {
            *highest = keys.iter().fold(0, |highest, &key| key.max(highest));
            for (key, (_, mask)) in keys.iter_mut().zip(masks) {
                *cells |= select_unpredictable(*key == *highest, *mask, 0);
                *key = select_unpredictable(*key == *highest, 0, *key);
            }
        }
        let [(a, in_a), (b, in_b), (c, in_c), (d, in_d)] = sorted;
        if N > 4 && keys != [0; N] {
            return Packing::TooMany;
        } else if b == 0 {
            return Packing::Bud(Voxel::from_bits((a - 1) as u16));
        }
        let pair = |first: u32, second: u32| first.wrapping_sub(1) | second.wrapping_sub(1) << 16;
        let (d, in_d) = select_unpredictable(d == 0, (c, 0), (d, in_d));
        let low = in_b | in_d;
        let high = in_c | in_d;
        let is_short = c == 0;
        let length = out.len() + ((2 * UNIT_WORDS) >> u32::from(is_short));
        out.extend_from_slice(&[
            select_unpredictable(is_short, pair(b, a), pair(a, b)),
            select_unpredictable(is_short, in_a as u32, pair(c, d)),
            select_unpredictable(is_short, (in_a >> 32) as u32, low as u32),
            (low >> 32) as u32,
            high as u32,
            (high >> 32) as u32,
        ]);
        out.truncate(length);
        Packing::Done
    }
}
