//! The tiles of the basic blockset. All is integer arithmetic, so they are the same everywhere.

use glam::{IVec2, IVec3};

use crate::noise::random::hash;

pub(super) const SIZE: u32 = 16;
const SIDE: i32 = SIZE as i32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BasicTile {
    Brick,
    Cobble,
    Planks,
    Roof,
    Ashlar,
    Grass,
    Turf,
    Soil,
    Sand,
    Gravel,
    Bark,
    Rings,
    Leaves,
    Plaster,
    Window,
    Copper,
    Lantern,
    Torch,
    Crystal,
}

/// A colour in sRGB, and the percentage by which to lighten it.
type Shade = ([i32; 3], i32);

impl BasicTile {
    pub(super) const ALL: [Self; 19] = {
        use BasicTile::*;
        [
            Brick, Cobble, Planks, Roof, Ashlar, Grass, Turf, Soil, Sand, Gravel, Bark, Rings,
            Leaves, Plaster, Window, Copper, Lantern, Torch, Crystal,
        ]
    };

    pub(super) fn pixel(self, at: IVec2) -> [u8; 4] {
        let (color, lighter) = self.paint(at);
        let rgb = IVec3::from(color) * (100 + lighter + self.noise(at, 3)) / 100;
        let alpha = if self == Self::Window && !is_frame(at) { 0 } else { 255 };
        rgb.clamp(IVec3::ZERO, IVec3::splat(255)).extend(alpha).as_u8vec4().into()
    }

    fn paint(self, at @ IVec2 { x, y }: IVec2) -> Shade {
        let from_middle = (2 * at - (SIDE - 1)).abs();
        match self {
            Self::Brick => self.courses(at, [8, 4], [166, 78, 58], [186, 174, 158]),
            Self::Ashlar => self.courses(at, [16, 8], [150, 148, 143], [104, 102, 100]),
            Self::Planks => {
                let (color, lighter) = self.courses(at, [16, 4], [178, 132, 80], [112, 78, 46]);
                (color, lighter + self.noise(IVec2::new(x / 5, y), 5))
            }
            Self::Roof => {
                let shingle = IVec2::new((x + y / 4 % 2 * 2) % SIDE, y);
                let edge = if shingle.x % 4 == 0 { -16 } else { 0 };
                (
                    [78, 96, 122],
                    self.noise(shingle / 4, 9) + edge + [-22, -2, 5, 12][y as usize % 4],
                )
            }
            Self::Cobble => self.stones(at, 5, [134, 132, 128]),
            Self::Gravel => self.stones(at, 3, [156, 146, 132]),
            Self::Grass => ([96, 148, 62], self.noise(at / 2, 6) + self.noise(at.with_y(y / 2), 7)),
            Self::Turf if y < 4 + self.noise(at.with_y(0), 1) => Self::Grass.paint(at),
            Self::Turf | Self::Soil => ([124, 88, 58], self.noise(at / 2, 9) + self.noise(-at, 5)),
            Self::Sand => ([218, 198, 144], self.noise(IVec2::new(x / 3, y), 3)),
            Self::Bark => {
                ([100, 72, 46], self.noise(at.with_y(0), 14) + self.noise(at.with_y(y / 4 + 1), 9))
            }
            Self::Rings if from_middle.max_element() > 13 => Self::Bark.paint(at),
            Self::Rings => ([190, 148, 96], -14 * (from_middle.length_squared().isqrt() / 3 % 2)),
            Self::Leaves => ([58, 112, 50], self.noise(at / 2, 18) + self.noise(-at, 14)),
            Self::Plaster => ([228, 220, 202], self.noise(at / 4, 2)),
            Self::Window if is_frame(at) => ([86, 60, 38], 0),
            Self::Window => ([210, 232, 240], 0),
            Self::Copper if from_middle == IVec2::splat(11) => ([238, 170, 120], 0),
            Self::Copper => ([204, 122, 78], if from_middle.max_element() == 15 { -24 } else { 0 }),
            Self::Lantern if from_middle.max_element() > 12 => ([44, 36, 30], 0),
            Self::Lantern => ([255, 206, 128], 14 - from_middle.length_squared() / 10),
            Self::Torch if y < 5 => ([255, 226 - 22 * y, 150 - 28 * y], 0),
            Self::Torch => ([62, 42, 26], self.noise(at.with_y(0), 12)),
            Self::Crystal => ([96, 190, 244], 12 * ((x + y) / 2 % 3) - 8),
        }
    }

    /// Rows of blocks in a running bond, each lit from above.
    fn courses(self, at: IVec2, size: [i32; 2], face: [i32; 3], joint: [i32; 3]) -> Shade {
        let size = IVec2::from(size);
        let at = at.with_x((at.x + at.y / size.y % 2 * size.x / 2) % SIDE);
        match at % size {
            within if within.cmpeq(size - 1).any() => (joint, 0),
            within => (face, self.noise(at / size + SIDE, 9) + if within.y == 0 { 7 } else { 0 }),
        }
    }

    /// The cells around jittered points, about `width` apart, with dark gaps.
    fn stones(self, at: IVec2, width: i32, color: [i32; 3]) -> Shade {
        let count = SIDE / width;
        let mut stones: Vec<_> = (0..count * count)
            .map(|number| {
                let cell = IVec2::new(number % count, number / count);
                let jitter = IVec2::new(self.noise(cell, 1), self.noise(cell + SIDE, 1));
                let away =
                    (at - cell * SIDE / count - jitter + SIDE / 2).rem_euclid(IVec2::splat(SIDE));
                ((away - SIDE / 2).length_squared(), number)
            })
            .collect();
        stones.sort_unstable();
        let is_gap = stones[1].0 - stones[0].0 < width - 1;
        (
            color,
            if is_gap { -28 } else { self.noise(IVec2::splat(stones[0].1), 13) + 6 - stones[0].0 },
        )
    }

    /// From `-most` to `most`.
    fn noise(self, at: IVec2, most: i32) -> i32 {
        let bits = hash(64 * self as u64 + most as u64, at.x.into(), at.y.into());
        (bits % (2 * most as u64 + 1)) as i32 - most
    }
}

fn is_frame(at: IVec2) -> bool {
    at.min_element() == 0 || at.max_element() == SIDE - 1 || at.cmpeq(IVec2::splat(SIDE / 2)).any()
}
