//! The tiles of blocks that no resource pack supplies: a few patterns, drawn in a family's colour.
//!
//! All is integer arithmetic, so they are the same everywhere.

use budwood_world::noise::hash;
use glam::{IVec2, IVec3, UVec2};

const SIDE: i32 = 16;

/// A colour in sRGB, as `0xRRGGBB`.
pub(super) type Hex = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pattern {
    Smooth,
    Grain,
    Cobbles,
    Bricks,
    /// One dressed stone, or a plate, with a darker rim.
    Plate,
    Planks,
    Bark,
    /// The end of a log, in bark of this colour.
    Rings(Hex),
    Leaves,
    /// Spots of this colour, as of ore in stone.
    Spots(Hex),
    /// A fringe of this colour along the top, as of turf on soil.
    Fringe(Hex),
    /// A stick, with a flame of this colour.
    Torch(Hex),
    // The rest are partly clear.
    Frame,
    Blades,
    /// Stalks, with blooms of this colour.
    Flowers(Hex),
    Tangle,
    Ladder,
    Knob,
    Clear,
}

/// A square picture in sRGB and alpha, by rows from the top.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Tile {
    /// A power of two.
    pub(super) side: u32,
    pub(super) pixels: Vec<[u8; 4]>,
}

impl Tile {
    pub(super) fn paint(side: u32, pixel: impl Fn(UVec2) -> [u8; 4]) -> Self {
        Self {
            side,
            pixels: (0..side * side).map(|it| pixel(UVec2::new(it % side, it / side))).collect(),
        }
    }

    /// The smallest tile of which this is an enlargement. An atlas enlarges all its tiles to one size.
    pub(super) fn reduced(self) -> Self {
        let half = Self::paint(self.side / 2, |at| self.pixel(2 * at, self.side));
        let is_same =
            self.side > 1 && Self::paint(self.side, |at| half.pixel(at, self.side)) == self;
        if is_same { half.reduced() } else { self }
    }

    /// A pixel of the tile as it would be at a `side` that is no less than its own.
    pub(super) fn pixel(&self, at: UVec2, side: u32) -> [u8; 4] {
        let at = at / (side / self.side);
        self.pixels[(at.y * self.side + at.x) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Texture {
    pub(super) color: Hex,
    pub(super) pattern: Pattern,
}

pub(super) fn channels(color: Hex) -> [u8; 3] {
    let [_, rgb @ ..] = color.to_be_bytes();
    rgb
}

impl Texture {
    pub(super) fn draw(self) -> Tile {
        Tile::paint(SIDE as u32, |at| {
            let at = at.as_ivec2();
            let (color, lighter) = self.shade(at);
            let rgb = IVec3::from(channels(color).map(i32::from))
                * (100 + lighter + self.noise(at, 2))
                / 100;
            let alpha = if self.is_opaque(at) { 255 } else { 0 };
            rgb.min(IVec3::splat(255)).extend(alpha).as_u8vec4().into()
        })
    }

    /// A pixel's colour, and the percentage by which to lighten it.
    fn shade(self, at @ IVec2 { x, y }: IVec2) -> (Hex, i32) {
        let grain = self.noise(at, 5) + self.noise(IVec2::new(x / 3, y / 2) + SIDE, 6);
        let lighter = match self.pattern {
            Pattern::Smooth | Pattern::Clear | Pattern::Knob => 0,
            Pattern::Grain | Pattern::Ladder => grain,
            Pattern::Cobbles => self.cobbles(at),
            Pattern::Bricks => self.courses(at, IVec2::new(8, 4)),
            Pattern::Planks => {
                self.courses(at, IVec2::new(16, 4)) + self.noise(IVec2::new(x / 5, y), 4)
            }
            Pattern::Plate | Pattern::Frame => {
                if rim(at) == 0 {
                    -14
                } else {
                    2
                }
            }
            Pattern::Bark => self.noise(IVec2::new(x, (y + 3 * x) % SIDE / 6), 16),
            Pattern::Leaves | Pattern::Tangle => self.noise(at, 16) + self.noise(at / 2 + SIDE, 16),
            Pattern::Blades => 14 - 2 * y + self.noise(at.with_y(0), 12),
            Pattern::Rings(bark) if rim(at) == 0 => return (bark, grain),
            Pattern::Rings(_) => [5, -7][rim(at) as usize % 2],
            Pattern::Spots(spot) if rim(at) > 0 && self.noise(at / 2 - SIDE, 10) > 6 => {
                return (spot, grain);
            }
            Pattern::Fringe(turf) if y < 4 + self.noise(at.with_y(0), 1) => return (turf, grain),
            Pattern::Torch(flame) if y < 4 => return (flame, 10 - 5 * y),
            Pattern::Flowers(bloom) if self.is_bloom(at) => return (bloom, grain),
            Pattern::Spots(_) | Pattern::Fringe(_) | Pattern::Torch(_) | Pattern::Flowers(_) => {
                grain
            }
        };
        (self.color, lighter)
    }

    fn is_opaque(self, at @ IVec2 { x, y }: IVec2) -> bool {
        match self.pattern {
            Pattern::Frame => rim(at) == 0,
            Pattern::Blades => {
                x % 3 != 0 && rim(at.with_y(8)) > 1 && y >= 11 + self.noise(at.with_y(1), 5)
            }
            Pattern::Flowers(_) => self.is_bloom(at) || x % 6 == 5 && y >= self.bloom_height(x),
            Pattern::Tangle => self.noise(at / 2 - SIDE, 10) > 1,
            Pattern::Ladder => matches!(x, 2 | 3 | 12 | 13) || y % 4 == 1 && rim(at.with_y(8)) > 0,
            Pattern::Knob => rim(at) > 5,
            Pattern::Clear => false,
            _ => true,
        }
    }

    fn bloom_height(self, x: i32) -> i32 {
        8 + self.noise(IVec2::new((x + 1) / 6, 2), 2)
    }

    fn is_bloom(self, IVec2 { x, y }: IVec2) -> bool {
        (4..SIDE - 2).contains(&x)
            && (x + 2) % 6 < 3
            && (y - self.bloom_height(x / 2 * 2 + 1)).abs() <= 1
    }

    /// Rows of blocks of `size`, each row offset by half a block, with dark joints.
    fn courses(self, at: IVec2, size: IVec2) -> i32 {
        let shifted = at.with_x((at.x + at.y / size.y % 2 * size.x / 2) % SIDE);
        let is_joint = (shifted % size).cmpeq(size - 1).any();
        if is_joint { -20 } else { 6 + self.noise(shifted / size + SIDE, 7) }
    }

    /// Voronoi cells about a jittered grid that wraps, with dark gaps between them.
    fn cobbles(self, at: IVec2) -> i32 {
        const CELL: i32 = 4;
        let mut nearest = Vec::from_iter((0..9).map(|nth| {
            let cell = at / CELL + IVec2::new(nth % 3, nth / 3) - 1;
            let wrapped = cell.rem_euclid(IVec2::splat(SIDE / CELL));
            let jitter = IVec2::new(self.noise(wrapped, 1), self.noise(wrapped + SIDE, 1));
            ((cell * CELL + CELL / 2 + jitter).distance_squared(at), self.noise(wrapped - SIDE, 12))
        }));
        nearest.sort_unstable();
        if nearest[1].0 - nearest[0].0 < 2 { -24 } else { 5 + nearest[0].1 }
    }

    /// A number from `-reach` to `reach`.
    fn noise(self, at: IVec2, reach: i32) -> i32 {
        (hash(self.color.into(), at.x.into(), at.y.into()) % (2 * reach + 1) as u64) as i32 - reach
    }
}

/// How many pixels lie between this one and the tile's edge.
fn rim(at: IVec2) -> i32 {
    at.min(SIDE - 1 - at).min_element()
}
