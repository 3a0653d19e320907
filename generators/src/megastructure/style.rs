//! The five biomes, and what tells them apart.

use std::fmt;

use glam::IVec2;

use super::koch::Island;
use super::koch::Motif;
use crate::landscape::paint::role_def;
use budwood_world::{Color, Hint, Role, RoleDef};

/// A manner of building, with its own height, strength of relief, windows and spires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Biome {
    /// Rusted iron with square relief, pipes and chimneys, in the light of furnaces.
    Industrial,
    /// Pale clustered piers with arcades, rose windows and tall spires.
    Cathedral,
    /// Violet snowflakes that taper to shards, with glowing veins.
    Crystal,
    /// Stained concrete, broken open to its floors, and mostly dark.
    Collapsed,
    /// White hulls with bands of light, portals, platforms and masts.
    Transit,
}

impl Biome {
    /// All of them.
    pub const ALL: &[Self] =
        &[Self::Industrial, Self::Cathedral, Self::Crystal, Self::Collapsed, Self::Transit];

    /// A colour that stands for it on a map.
    pub fn color(self) -> Color {
        color(self.style().on_map)
    }

    pub(super) fn style(self) -> &'static BiomeStyle {
        &STYLES[self as usize]
    }

    pub(super) fn role(self, finish: Finish) -> Role {
        Role(1 + self as u16 * FINISHES.len() as u16 + finish as u16)
    }
}

impl fmt::Display for Biome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.style().name)
    }
}

/// The roles that each biome has.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    Wall,
    /// The wall's second colour.
    Patch,
    /// Cornices, frames and spires.
    Trim,
    /// Recesses and bare structure.
    Dark,
    /// A window that is not lit.
    Pane,
    /// One that is.
    Light,
    /// Lines and signs of another colour.
    Glow,
}

const FINISHES: [&str; 7] = ["wall", "patch", "trim", "dark", "pane", "light", "glow"];

pub(super) struct BiomeStyle {
    name: &'static str,
    /// In the order of [`Finish`], as `0xRRGGBB` in sRGB.
    colors: [u32; FINISHES.len()],
    on_map: u32,
    /// The haze above, level and below, and the light.
    pub(super) air: [u32; 4],
    /// The plan of a block, and of a tower.
    pub(super) block: Island,
    pub(super) tower: Island,
    /// The strength of relief.
    pub(super) relief: f64,
    /// How much of a cell the tallest crown takes, and how much of that is its spire.
    pub(super) height: f64,
    pub(super) spire: f64,
    /// The width and height of the piece of wall that has one window, and the share that are lit.
    pub(super) bay: IVec2,
    pub(super) lit: f64,
    /// The share of buildings and links that have their lines of light on.
    pub(super) powered: f64,
}

const STYLES: [BiomeStyle; 5] = [
    BiomeStyle {
        name: "industrial",
        colors: [0x8c5a3c, 0x5c5854, 0xb48458, 0x24201f, 0x302824, 0xffc458, 0xff8410],
        on_map: 0xc8743a,
        air: [0x485460, 0x745c50, 0xe08030, 0xfff0dc],
        block: Island(4, Motif::Merlon),
        tower: Island(4, Motif::Merlon),
        relief: 0.6,
        height: 0.85,
        spire: 0.65,
        bay: IVec2::new(8, 16),
        lit: 0.3,
        powered: 0.3,
    },
    BiomeStyle {
        name: "cathedral",
        colors: [0xcdbd9c, 0xa8926e, 0xe6dac0, 0x4a3c34, 0x6c6060, 0xffc866, 0x5a78ff],
        on_map: 0xe2d2a0,
        air: [0xfce8c4, 0x7c88a4, 0x141828, 0xffe4b4],
        block: Island(8, Motif::Peak),
        tower: Island(4, Motif::Peak),
        relief: 0.9,
        height: 1.0,
        spire: 0.6,
        bay: IVec2::new(8, 64),
        lit: 0.22,
        powered: 0.35,
    },
    BiomeStyle {
        name: "crystal",
        colors: [0x8c84c8, 0xb4a4e4, 0xe0dcff, 0x1c1638, 0x544ca0, 0x48e4ff, 0xff48c8],
        on_map: 0x9a6ae6,
        air: [0x283468, 0x504c94, 0xc070c8, 0xe0f0ff],
        block: Island(6, Motif::Cleft),
        tower: Island(3, Motif::Peak),
        relief: 1.0,
        height: 0.95,
        spire: 0.9,
        bay: IVec2::new(16, 64),
        lit: 0.45,
        powered: 0.35,
    },
    BiomeStyle {
        name: "collapsed",
        colors: [0x8c8c84, 0x587044, 0xa4a298, 0x3a322c, 0x343a36, 0xf0ecb0, 0xff3828],
        on_map: 0x74906a,
        air: [0xdce4dc, 0x74847c, 0x141c1c, 0xfff4d8],
        block: Island(4, Motif::Socket),
        tower: Island(4, Motif::Socket),
        relief: 0.45,
        height: 0.6,
        spire: 0.3,
        bay: IVec2::new(16, 16),
        lit: 0.12,
        powered: 0.1,
    },
    BiomeStyle {
        name: "transit",
        colors: [0xd2d8de, 0x38587c, 0xf0f2f4, 0x222c3a, 0x3c5068, 0xb4e8ff, 0x20a4ff],
        on_map: 0x58b4e6,
        air: [0xb4d8f4, 0x386488, 0x060e20, 0xffffff],
        block: Island(8, Motif::Socket),
        tower: Island(8, Motif::Merlon),
        relief: 0.35,
        height: 0.75,
        spire: 0.5,
        bay: IVec2::new(32, 16),
        lit: 0.4,
        powered: 0.6,
    },
];

pub(super) fn color(rgb: u32) -> Color {
    Color::from_srgb([16, 8, 0].map(|shift| (rgb >> shift) as u8))
}

/// Those of each biome in turn, with ids such as `crystal.glow`.
pub(super) fn roles() -> Vec<RoleDef> {
    let role = |style: &BiomeStyle, (finish, color)| {
        let mut role = role_def(&format!("{}.{finish}", style.name), color);
        if let "light" | "glow" = finish {
            role.material = role.material.with_hint(Hint::Emissive { strength: 2.2 });
        }
        role
    };
    let of = |style: &'static BiomeStyle| {
        FINISHES.into_iter().zip(style.colors).map(move |it| role(style, it))
    };
    STYLES.iter().flat_map(of).collect()
}
