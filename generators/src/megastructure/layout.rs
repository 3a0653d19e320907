//! What each cell is: its district and its biome.

use std::fmt;

use glam::{I64Vec3, IVec3};

use super::Biome;
use budwood_world::noise::{Noise, hash};
use budwood_world::{Lattice, Random};

pub(super) const LATTICE: Lattice = Lattice::new(512, 96);

/// Below this density a cell is open, and from the next it is solid.
const SHELL: f32 = 0.0;
const SOLID: f32 = 0.2;
/// A tower or a shaft is this many cells tall, unless another follows on.
const RUN: i64 = 32;
/// The shares of columns that are towers, and shafts.
const TOWERS: f64 = 0.11;
const SHAFTS: f64 = 0.02;

/// What kind of building a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum District {
    /// None. Bridges cross it, and spires reach into it from above and below.
    Cavern,
    /// Part of an open well of lit rings, which runs through caverns and blocks alike.
    Shaft,
    /// Part of a slender tower in a cavern.
    Tower,
    /// A block beside a cavern, opened up by arcades, portals or breaches.
    Shell,
    /// A closed block.
    Solid,
}

impl District {
    /// Whether it holds a building of its own.
    pub fn is_built(self) -> bool {
        self != Self::Cavern
    }

    /// Whether bridges can end in it, and spires stand on it.
    pub(super) fn is_bearing(self) -> bool {
        matches!(self, Self::Tower | Self::Shell | Self::Solid)
    }
}

impl fmt::Display for District {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cavern => "cavern",
            Self::Shaft => "shaft",
            Self::Tower => "tower",
            Self::Shell => "shell",
            Self::Solid => "solid",
        })
    }
}

/// The independent streams of random numbers.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Column = 16,
    Building,
    Link,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) seed: u64,
    density: Noise,
    climate: [Noise; 2],
}

impl Layout {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, density: Noise::new(seed, 0), climate: [1, 2].map(|it| Noise::new(seed, it)) }
    }

    pub(super) fn district(&self, cell: I64Vec3) -> District {
        let kind = self.column(cell).unit();
        if kind < SHAFTS {
            return District::Shaft;
        }
        let octave = |scale| self.density.at_3d(cell, IVec3::splat(scale));
        match 0.6 * octave(4) + octave(3) {
            SOLID.. => District::Solid,
            SHELL.. => District::Shell,
            _ if kind < SHAFTS + TOWERS => District::Tower,
            _ => District::Cavern,
        }
    }

    /// The two fields span a plane, whose middle is one biome and whose quarters are the others.
    pub(super) fn biome(&self, cell: I64Vec3) -> Biome {
        let [a, b] = self.climate.map(|field| field.at_3d(cell, IVec3::splat(6)));
        match (a > 0.0, b > 0.0) {
            _ if a * a + b * b < 0.15 * 0.15 => Biome::Transit,
            (false, false) => Biome::Industrial,
            (false, true) => Biome::Collapsed,
            (true, false) => Biome::Crystal,
            (true, true) => Biome::Cathedral,
        }
    }

    /// The radius of the tower in a cell, if that has one.
    pub(super) fn girth(&self, cell: I64Vec3) -> i32 {
        let mut random = self.column(cell);
        random.bits();
        96 + 32 * random.below(4) as i32
    }

    pub(super) fn random(&self, stream: Stream, cell: I64Vec3) -> Random {
        Random::new(hash(hash(self.seed, cell.x, cell.z), cell.y, stream as i64))
    }

    /// The stream that the cells of one run of a column share. Runs start at any height.
    fn column(&self, cell: I64Vec3) -> Random {
        let start = (hash(self.seed, cell.x, cell.z) % RUN as u64) as i64;
        self.random(Stream::Column, cell.with_y((cell.y + start).div_euclid(RUN)))
    }
}
