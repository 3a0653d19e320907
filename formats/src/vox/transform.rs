//! The scene graph's transforms: one of the cube's 48 turns and mirrors, then a translation.

use glam::I64Vec3;

/// A map of points, exact in integers.
#[derive(Clone, Copy, Debug)]
pub(super) struct VoxTransform {
    /// For each axis of the result, the axis that it is taken from.
    axes: [usize; 3],
    /// For each axis of the result, 1 or -1.
    signs: I64Vec3,
    translation: I64Vec3,
}

impl VoxTransform {
    pub(super) const IDENTITY: Self = Self::translation(I64Vec3::ZERO);

    pub(super) const fn translation(translation: I64Vec3) -> Self {
        Self { axes: [0, 1, 2], signs: I64Vec3::ONE, translation }
    }

    /// Reads a keyframe's `_t`: three 32-bit integers.
    pub(super) fn parse_translation(text: &str) -> Option<Self> {
        let numbers = text.split_whitespace().map(|word| word.parse::<i32>().ok().map(i64::from));
        let numbers: [i64; 3] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some(Self::translation(numbers.into()))
    }

    /// Reads a keyframe's `_r`: a byte that packs a matrix with one 1 or -1 in each row. Bits 0
    /// and 1 give the column of the first row's, bits 2 and 3 the second's, and 4 to 6 the signs.
    pub(super) fn parse_rotation(text: &str) -> Option<Self> {
        let byte: usize = text.trim().parse().ok()?;
        let first = byte & 3;
        let second = byte >> 2 & 3;
        if byte >= 128 || first == 3 || second == 3 || first == second {
            return None;
        }
        let signs = [4, 5, 6].map(|bit| if byte >> bit & 1 == 0 { 1 } else { -1 }).into();
        Some(Self { axes: [first, second, 3 - first - second], signs, ..Self::IDENTITY })
    }

    /// The transform that applies `inner`, and then this one.
    pub(super) fn after(&self, inner: &Self) -> Self {
        Self {
            axes: self.axes.map(|axis| inner.axes[axis]),
            signs: self.turn(inner.signs),
            translation: self.turn(inner.translation) + self.translation,
        }
    }

    /// This turn, with the translation that lies `done` of `steps` along the way to another's. As in
    /// `ogt_vox`, that is rounded towards zero.
    pub(super) fn towards(&self, other: &Self, [done, steps]: [u32; 2]) -> Self {
        let weighted =
            self.translation * i64::from(steps - done) + other.translation * i64::from(done);
        Self { translation: weighted / i64::from(steps), ..*self }
    }

    /// The voxel that holds the image of a voxel's centre.
    pub(super) fn voxel(&self, voxel: I64Vec3) -> I64Vec3 {
        // Along a flipped axis the centre `v + 0.5` lands in `-v - 1`, not in `-v`.
        self.turn(voxel) + self.signs.min(I64Vec3::ZERO) + self.translation
    }

    fn turn(&self, vector: I64Vec3) -> I64Vec3 {
        I64Vec3::from(self.axes.map(|axis| vector[axis])) * self.signs
    }
}
