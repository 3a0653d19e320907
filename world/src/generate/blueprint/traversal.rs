//! Turning a chunk's parts into nodes.
//!
//! On the way down, each node keeps only the parts that cross it, and the role that lies under them.

use std::ops::Range;

use budwood_octree::Axis;
use budwood_octree::Overlap;
use budwood_octree::backend::Pattern;
use glam::{IVec2, IVec3, UVec3, Vec3Swizzles};

use crate::palette::Role;

/// The parts that touch one chunk, in its cells.
#[derive(Default)]
pub(super) struct Parts {
    pub(super) list: Vec<BoxPart>,
    pub(super) windows: Vec<Window>,
    /// A bit for each cell across the chunk.
    pub(super) rows: Vec<u64>,
}

pub(super) struct BoxPart {
    pub(super) min: IVec3,
    pub(super) max: IVec3,
    pub(super) windows: Range<u32>,
    /// The only role that it replaces, if not all.
    pub(super) from: Option<Role>,
    pub(super) role: Role,
}

/// What a part's box shows of one stencil.
pub(super) struct Window {
    pub(super) axis: Axis,
    /// Where its row 0 would be among the rows. Only those that cross the box are there.
    pub(super) row_zero: i32,
}

/// The coordinates of a place in a stencil that cuts along `axis`.
#[inline]
pub(super) fn across(axis: Axis, place: IVec3) -> IVec2 {
    match axis {
        Axis::X => place.zy(),
        Axis::Y => place.xz(),
        Axis::Z => place.xy(),
    }
}

/// The bits of a range that is not empty, and lies within 64.
#[inline]
pub(super) fn bits(range: Range<i32>) -> u64 {
    u64::MAX >> (64 - (range.end - range.start)) << range.start
}

impl Parts {
    pub(super) fn traversal(&self) -> impl Pattern<Role> {
        let mut frames: [Frame; 5] = Default::default();
        frames[0].parts = (0..self.list.len() as u32).collect();
        Traversal { parts: self, frames, layers: Vec::new() }
    }

    #[inline]
    fn windows_of(&self, part: &BoxPart) -> &[Window] {
        &self.windows[part.windows.start as usize..part.windows.end as usize]
    }

    #[inline]
    fn rows_of(&self, window: &Window, rows: Range<i32>) -> &[u64] {
        &self.rows[(window.row_zero + rows.start) as usize..(window.row_zero + rows.end) as usize]
    }

    /// It may say `Across` of a node that each cut leaves something of, and all together nothing.
    #[inline]
    fn overlap(&self, part: &BoxPart, corner: IVec3, side: i32) -> Overlap {
        let min = part.min.max(corner);
        let max = part.max.min(corner + side);
        if !min.cmplt(max).all() {
            return Overlap::Outside;
        }
        let mut is_inside = max - min == IVec3::splat(side);
        for window in self.windows_of(part) {
            let min = across(window.axis, min);
            let max = across(window.axis, max);
            let rows = self.rows_of(window, min.y..max.y);
            let columns = bits(min.x..max.x);
            let (any, all) = rows.iter().fold((0, !0), |(any, all), row| (any | row, all & row));
            if any & columns == 0 {
                return Overlap::Outside;
            }
            is_inside &= all & columns == columns;
        }
        if is_inside { Overlap::Inside } else { Overlap::Across }
    }

    /// The cells of a brick that are in a part.
    #[inline]
    fn mask(&self, part: &BoxPart, corner: IVec3) -> u64 {
        let min = part.min.max(corner);
        let max = part.max.min(corner + 4);
        if !min.cmplt(max).all() {
            return 0;
        }
        let low = min - corner;
        let high = max - corner;
        let mut mask = (bits(low.x..high.x) * 0x1111_1111_1111_1111)
            & (bits(4 * low.y..4 * high.y) * EACH_Z)
            & bits(16 * low.z..16 * high.z);
        for window in self.windows_of(part) {
            let [corner, min, max] = [corner, min, max].map(|place| across(window.axis, place));
            let rows = (min.y - corner.y..).zip(self.rows_of(window, min.y..max.y));
            let fours = rows.map(|(v, row)| (v, row >> corner.x & 15));
            mask &= match window.axis {
                Axis::X => fours.map(|(y, zs)| spread(zs) << (4 * y)).sum::<u64>() * 0xF,
                Axis::Y => fours.map(|(z, xs)| xs << (16 * z)).sum::<u64>() * 0x1111,
                Axis::Z => fours.map(|(y, xs)| xs << (4 * y)).sum::<u64>() * EACH_Z,
            };
            if mask == 0 {
                break;
            }
        }
        mask
    }
}

/// The first cell of each of a brick's four slices.
const EACH_Z: u64 = 0x0001_0001_0001_0001;

/// Moves each of four bits to the start of its slice.
#[inline]
fn spread(four: u64) -> u64 {
    (four * (1 | 1 << 15 | 1 << 30 | 1 << 45)) & EACH_Z
}

/// What is left to decide in a node.
#[derive(Default)]
struct Frame {
    under: Role,
    parts: Vec<u32>,
}

struct Traversal<'a> {
    parts: &'a Parts,
    /// All the parts, and then those of the latest node of each side from 64 down to 8.
    frames: [Frame; 5],
    /// The roles of the present brick, with masks that do not overlap.
    layers: Vec<(Role, u64)>,
}

impl Pattern<Role> for Traversal<'_> {
    fn node(&mut self, corner: UVec3, side: u32) -> Option<Role> {
        let (above, below) = self.frames.split_at_mut(7 - side.ilog2() as usize);
        let parent = &above[above.len() - 1];
        let node = &mut below[0];
        node.under = parent.under;
        node.parts.clear();
        for &number in &parent.parts {
            let part = &self.parts.list[number as usize];
            let is_first = node.parts.is_empty();
            let is_idle = part.role == node.under || part.from.is_some_and(|it| it != node.under);
            if is_first && is_idle {
                continue;
            }
            match self.parts.overlap(part, corner.as_ivec3(), side as i32) {
                Overlap::Outside => {}
                Overlap::Inside if is_first || part.from.is_none() => {
                    node.under = part.role;
                    node.parts.clear();
                }
                _ => node.parts.push(number),
            }
        }
        node.parts.is_empty().then_some(node.under)
    }

    fn brick(&mut self, corner: UVec3, mut paint: impl FnMut(Role, u64)) {
        let Frame { under, parts } = &self.frames[4];
        let layers = &mut self.layers;
        layers.clear();
        layers.push((*under, u64::MAX));
        for part in parts.iter().map(|&number| &self.parts.list[number as usize]) {
            let place_of = |role| layers.iter().position(|layer| layer.0 == role);
            let open = part.from.map_or(!0, |from| place_of(from).map_or(0, |it| layers[it].1));
            let mask = if open == 0 { 0 } else { open & self.parts.mask(part, corner.as_ivec3()) };
            if mask != 0 {
                let place = place_of(part.role);
                layers.iter_mut().for_each(|layer| layer.1 &= !mask);
                match place {
                    Some(place) => layers[place].1 |= mask,
                    None => layers.push((part.role, mask)),
                }
            }
        }
        layers.iter().for_each(|&(role, mask)| paint(role, mask));
    }
}
