//! A box around what a node shows, relative to the node.

use budwood_octree::Region;
use glam::I64Vec3;

/// For each axis, the cells of a mask whose coordinate is 0, and the step between coordinates.
const SLABS: [(u64, u32); 3] =
    [(0x1111_1111_1111_1111, 1), (0x000f_000f_000f_000f, 4), (0x0000_0000_0000_ffff, 16)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LocalBounds {
    low: I64Vec3,
    high: I64Vec3,
}

impl LocalBounds {
    /// What a union starts from.
    pub(super) const NONE: Self = Self { low: I64Vec3::MAX, high: I64Vec3::MIN };

    /// Around the cells of a mask that is not empty, each `cell_side` wide.
    pub(super) fn of_mask(mask: u64, cell_side: i64) -> Self {
        let layers = SLABS.map(|(slab, step)| {
            (0..4).fold(0u8, |layers, i| layers | u8::from(mask & slab << (i * step) != 0) << i)
        });
        let low = I64Vec3::from(layers.map(|layers| layers.trailing_zeros().into()));
        let high = I64Vec3::from(layers.map(|layers| (8 - layers.leading_zeros()).into()));
        Self { low: low * cell_side, high: high * cell_side }
    }

    /// Also around `other`, which is relative to `offset`.
    pub(super) fn with(self, other: Self, offset: I64Vec3) -> Self {
        Self { low: self.low.min(other.low + offset), high: self.high.max(other.high + offset) }
    }

    /// The box in the world, for a node at `origin`.
    pub(super) fn at(self, origin: I64Vec3) -> Region {
        Region::clamped(origin + self.low, origin + self.high)
    }
}

/// The coordinates of the cell that a bit of a mask stands for.
pub(super) fn cell_of(bit: usize) -> I64Vec3 {
    I64Vec3::new(bit as i64 & 3, bit as i64 >> 2 & 3, bit as i64 >> 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_of_any_two_cells_are_tight() {
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            let low = cell_of(a).min(cell_of(b));
            let last = cell_of(a).max(cell_of(b));
            let expected = LocalBounds { low: low * 16, high: (last + 1) * 16 };
            assert_eq!(LocalBounds::of_mask(1 << a | 1 << b, 16), expected);
        }
    }
}
