//! A brick as it is stored, with palette compression: a palette of 16-bit voxels, then one 64-bit
//! plane for each bit of an index into it.
//!
//! The two commonest sizes have no room for a header, so the order of the first two half-words
//! tells the forms apart:
//!
//! ```text
//! a < b   two voxels      │ a b │ plane │                          12 bytes
//! a > b   three or four   │ a b │ c d │ plane │ plane │            24 bytes
//! a = b   a voxels        │ a a │ palette ... │ planes ... │       5 <= a <= 64
//! ```
//!
//! Longer palettes descend, and an odd one repeats its last voxel. A brick with crossings wraps one
//! of those forms, in which a brick of one ground voxel has air as its other:
//!
//! ```text
//! a = b   a > 64          │ a a │ voxels ... │ crossings ... │     a = directions | units << 6
//! ```

use std::hint::select_unpredictable;

use fearless_simd::{mask8x64, prelude::*};

use super::brick::Brick;
use super::crossings::PackedCrossings;
use super::id::UNIT_WORDS;
use super::mask::swap_x_and_z;
use super::small::SmallBrick;
use crate::voxel::Voxel;

#[derive(Clone, Copy)]
struct BrickLayout {
    /// The words before the palette.
    header: usize,
    entries: usize,
}

impl BrickLayout {
    #[inline]
    fn of(first_word: u32) -> Self {
        let a = first_word & 0xFFFF;
        let b = first_word >> 16;
        if a == b {
            Self { header: 1, entries: a as usize }
        } else {
            Self { header: 0, entries: if a < b { 2 } else { 4 } }
        }
    }

    #[inline]
    fn is_known(self) -> bool {
        self.header == 0 || (5..=64).contains(&self.entries)
    }

    /// For a brick with crossings: a bit for each direction that has any, and its length in words.
    #[inline]
    fn wrapping(self) -> Option<(u32, usize)> {
        (self.entries > 64).then_some((self.entries as u32 & 63, (self.entries >> 6) * UNIT_WORDS))
    }

    #[inline]
    fn planes(self) -> usize {
        (usize::BITS - (self.entries - 1).leading_zeros()) as usize
    }

    #[inline]
    fn first_plane(self) -> usize {
        self.header + self.entries.div_ceil(2)
    }

    #[inline]
    fn words(self) -> usize {
        (self.first_plane() + 2 * self.planes()).next_multiple_of(UNIT_WORDS)
    }
}

/// One stored brick.
#[derive(Clone, Copy)]
pub(crate) struct PackedBrick<'a> {
    /// All of the brick's words, padding included.
    words: &'a [u32],
    /// The words that hold its voxels.
    voxels: &'a [u32],
}

impl<'a> PackedBrick<'a> {
    /// The brick that `words` start with, or `None` if its voxels are malformed.
    #[inline(always)]
    pub(crate) fn parse(words: &'a [u32]) -> Option<Self> {
        let first = *words.first()?;
        let a = first & 0xFFFF;
        let b = first >> 16;
        if a == b {
            return Self::parse_rare(words, BrickLayout::of(first));
        }
        words.get(..UNIT_WORDS << usize::from(a > b)).map(|words| Self { words, voxels: words })
    }

    /// Parses the long forms. It is out of line, so that the two short forms do not pay for it.
    #[inline(never)]
    fn parse_rare(words: &'a [u32], outer: BrickLayout) -> Option<Self> {
        if outer.is_known() {
            return words.get(..outer.words()).map(|words| Self { words, voxels: words });
        }
        let words = words.get(..outer.wrapping()?.1)?;
        let layout = Some(BrickLayout::of(words[1])).filter(|layout| layout.is_known())?;
        Some(Self { words, voxels: words.get(1..1 + layout.words())? })
    }

    /// The brick that `words` start with, which was packed or parsed before.
    #[inline(always)]
    pub(crate) fn trusted(words: &'a [u32]) -> Self {
        Self::parse(words).expect("the brick was packed or parsed before")
    }

    /// Appends the words of a brick. If it is only a bud, gives its voxel instead.
    #[inline]
    pub(crate) fn pack(brick: &mut Brick, out: &mut Vec<u32>) -> Option<Voxel> {
        if brick.prune_crossings().is_none() {
            if let [(voxel, _)] = *brick.masks() {
                return Some(voxel);
            }
            Self::pack_voxels(brick, out);
            return None;
        }
        let start = out.len();
        out.push(0);
        Self::pack_voxels(brick, out);
        let directions = brick.prune_crossings().map_or(0, |crossings| crossings.pack(out));
        let units = (out.len() - start).div_ceil(UNIT_WORDS);
        out.resize(start + units * UNIT_WORDS, 0);
        out[start] = (directions | (units as u32) << 6) * 0x0001_0001;
        None
    }

    fn pack_voxels(brick: &mut Brick, out: &mut Vec<u32>) {
        let pair = |a: Voxel, b: Voxel| u32::from(a.bits()) | u32::from(b.bits()) << 16;
        brick.sort();
        let masks = brick.masks();
        if let [(high, mask), ref second @ ..] = *masks
            && second.len() <= 1
        {
            let low = second.first().map_or(Voxel::AIR, |&(low, _)| low);
            return out.extend([pair(low, high), mask as u32, (mask >> 32) as u32]);
        }
        if let [(a, _), (b, in_b), (c, in_c), ref fourth @ ..] = *masks
            && fourth.len() <= 1
        {
            let (d, in_d) = fourth.first().copied().unwrap_or((c, 0));
            let [low, high]: [[u32; 2]; 2] = bytemuck::cast([in_b | in_d, in_c | in_d]);
            return out.extend([pair(a, b), pair(c, d), low[0], low[1], high[0], high[1]]);
        }
        let start = out.len();
        out.push(masks.len() as u32 * 0x0001_0001);
        out.extend(masks.chunks(2).map(|two| pair(two[0].0, two[two.len() - 1].0)));
        let layout = BrickLayout::of(out[start]);
        for bit in 0..layout.planes() {
            let with_bit = masks.iter().enumerate().filter(|(index, _)| index >> bit & 1 == 1);
            let plane = with_bit.fold(0, |plane, (_, (_, mask))| plane | mask);
            out.extend([plane as u32, (plane >> 32) as u32]);
        }
        out.resize(start + layout.words(), 0);
    }

    #[inline]
    pub(crate) fn words(self) -> &'a [u32] {
        self.words
    }

    #[inline]
    pub(crate) fn has_crossings(self) -> bool {
        self.words.len() > self.voxels.len()
    }

    /// The brick's crossings, or `None` if they are malformed.
    #[inline]
    pub(crate) fn crossings(self) -> Option<PackedCrossings<'a>> {
        match BrickLayout::of(self.words[0]).wrapping() {
            Some((directions, _)) => {
                PackedCrossings::parse(directions, &self.words[1 + self.voxels.len()..])
            }
            None => Some(PackedCrossings::default()),
        }
    }

    /// The voxel at bit `index` of the trusted brick that `words` start with.
    #[inline(always)]
    pub(crate) fn get_from(words: &[u32], index: usize) -> Voxel {
        let a = words[0] & 0xFFFF;
        let b = words[0] >> 16;
        if a == b {
            return PackedBrick::trusted(words).get_from_rare_form(index);
        }
        // The two short forms alternate at random, so they share one path with no branch.
        let wide = usize::from(a > b);
        let bit = |word: usize| (words[word + index / 32] >> (index % 32)) as usize;
        let entry = bit(1 + wide) & 1 | (bit(1 + 3 * wide) & wide) << 1;
        half_word(words, entry)
    }

    /// The voxels of a trusted brick in a long form, if they have a short one, as those with crossings
    /// often do.
    #[inline(never)]
    pub(super) fn wrapped_small(words: &[u32]) -> Option<SmallBrick> {
        SmallBrick::of(PackedBrick::trusted(words).voxels)
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Voxel {
        Self::get_from(self.voxels, index)
    }

    fn get_from_rare_form(self, index: usize) -> Voxel {
        let layout = BrickLayout::of(self.voxels[0]);
        let bit = |plane| (self.plane(layout, plane) >> index & 1) as usize;
        self.entry(layout, (0..layout.planes()).map(|plane| bit(plane) << plane).sum())
    }

    /// Calls `visit` with each palette entry and the voxels that name it. Some masks may be zero,
    /// and their voxels then mean nothing.
    #[inline(always)]
    pub(crate) fn for_each_mask(self, mut visit: impl FnMut(Voxel, u64)) {
        match SmallBrick::of(self.voxels).map(SmallBrick::masks) {
            Some([a, b, c, d]) => {
                visit(a.0, a.1);
                visit(b.0, b.1);
                visit(c.0, c.1);
                visit(d.0, d.1);
            }
            None => self.for_each_of_many(visit),
        }
    }

    fn for_each_of_many(self, mut visit: impl FnMut(Voxel, u64)) {
        let layout = BrickLayout::of(self.voxels[0]);
        let entry = |entry| self.entry(layout, entry);
        let plane = |plane| self.plane(layout, plane);
        let low = plane(0);
        let high = plane(1);
        let quarters = [!low & !high, low & !high, !low & high, low & high];
        for group in 0..1u64 << (layout.planes() - 2) {
            // A plane, or its complement where the group's bit is clear.
            let matching =
                |number: usize| plane(number) ^ (group >> (number - 2) & 1).wrapping_sub(1);
            let mask = (2..layout.planes()).fold(u64::MAX, |mask, number| mask & matching(number));
            for (offset, quarter) in quarters.into_iter().enumerate() {
                visit(entry(4 * group as usize + offset), mask & quarter);
            }
        }
    }

    /// The voxels of the palette. One may repeat, and in a brick with crossings air may be unused.
    #[inline]
    pub(crate) fn palette(self) -> impl Iterator<Item = Voxel> {
        let layout = BrickLayout::of(self.voxels[0]);
        let words = &self.voxels[layout.header..layout.first_plane()];
        words.iter().flat_map(|&word| [word as u16, (word >> 16) as u16]).map(Voxel::from_bits)
    }

    /// The voxels that are neither air nor unset.
    #[inline(always)]
    pub(crate) fn visible(self) -> u64 {
        self.mask_where(Voxel::is_visible)
    }

    /// The voxels that are ground.
    #[inline]
    pub(crate) fn ground(self) -> u64 {
        self.mask_where(Voxel::is_ground)
    }

    /// The brick, if it has a short form and no crossings.
    #[inline(always)]
    pub(crate) fn small(self) -> Option<SmallBrick> {
        SmallBrick::of(self.words)
    }

    #[inline(always)]
    fn mask_where(self, is_wanted: impl Fn(Voxel) -> bool) -> u64 {
        // A brick of many materials is often solid, which its palette tells sooner than its planes.
        if self.voxels.len() > 2 * UNIT_WORDS && self.palette().all(&is_wanted) {
            return u64::MAX;
        }
        let mut wanted = 0;
        self.for_each_mask(|voxel, mask| {
            wanted |= mask & u64::from(is_wanted(voxel)).wrapping_neg()
        });
        wanted
    }

    /// The whole brick, or `None` if its crossings are malformed.
    #[inline]
    pub(crate) fn unpack(self) -> Option<Brick> {
        let mut brick = self.unpack_voxels();
        if self.has_crossings() {
            self.crossings()?.for_each(|index, direction, crossing| {
                brick.set_crossing(index, direction, crossing);
            });
        }
        Some(brick)
    }

    /// The brick without its crossings.
    #[inline]
    pub(crate) fn unpack_voxels(self) -> Brick {
        let mut brick = Brick::from_masks([]);
        self.for_each_mask(|voxel, mask| brick.add(voxel, mask));
        brick
    }

    /// All 64 voxels, converted, in the `[x][y][z]` order of dense arrays.
    #[inline(always)]
    pub(crate) fn to_array<S: Simd, T: Copy>(
        self,
        simd: S,
        mut convert: impl FnMut(Voxel) -> T,
    ) -> [T; 64] {
        let spread =
            |plane: u64| mask8x64::from_bitmask(simd, swap_x_and_z(plane)).to_vector().to_array();
        if let Some(small) = SmallBrick::of(self.voxels) {
            let masks = small.masks();
            let mut value = |entry: usize| {
                convert(select_unpredictable(masks[entry].1 == 0, masks[1].0, masks[entry].0))
            };
            let [a, b, c, d] = [value(0), value(1), value(2), value(3)];
            let low = spread(small.planes[0]);
            let high = spread(small.planes[1]);
            let mut values = [a; 64];
            for ((value, low), high) in values.iter_mut().zip(low).zip(high) {
                let (first, second) = if high == 0 { (a, b) } else { (c, d) };
                *value = if low == 0 { first } else { second };
            }
            return values;
        }
        let layout = BrickLayout::of(self.voxels[0]);
        let mut palette = [convert(self.entry(layout, layout.entries - 1)); 64];
        for (entry, value) in palette[..layout.entries - 1].iter_mut().enumerate() {
            *value = convert(self.entry(layout, entry));
        }
        let mut entries = [0; 64];
        let mut values = palette;
        for plane in 0..layout.planes() {
            for (entry, bit) in entries.iter_mut().zip(spread(self.plane(layout, plane))) {
                *entry |= bit as u8 & 1 << plane;
            }
        }
        for (value, entry) in values.iter_mut().zip(entries) {
            *value = palette[usize::from(entry & 63)];
        }
        values
    }

    /// A voxel of the palette. An index beyond the palette, which only a malformed file holds,
    /// reads as its last entry.
    #[inline]
    fn entry(self, layout: BrickLayout, entry: usize) -> Voxel {
        half_word(self.voxels, 2 * layout.header + entry.min(layout.entries - 1))
    }

    #[inline]
    fn plane(self, layout: BrickLayout, plane: usize) -> u64 {
        let at = layout.first_plane() + 2 * plane;
        u64::from(self.voxels[at]) | u64::from(self.voxels[at + 1]) << 32
    }
}

#[inline]
fn half_word(words: &[u32], index: usize) -> Voxel {
    Voxel::from_bits((words[index / 2] >> (index % 2 * 16)) as u16)
}
