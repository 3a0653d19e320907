//! The five biomes, and what tells them apart.

use std::fmt;

use glam::IVec2;

use super::koch::Motif;
use super::outline::Island;
use crate::generate::paint::role_def;
use crate::palette::{Color, Hint, Role, RoleDef};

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
    pub const ALL: [Self; 5] =
        [Self::Industrial, Self::Cathedral, Self::Crystal, Self::Collapsed, Self::Transit];

    /// A colour that stands for it on a map.
    pub fn color(self) -> Color {
        color(self.style().on_map)
    }

    pub(super) fn style(self) -> &'static Style {
        &STYLES[self as usize]
    }

    pub(super) fn role(self, stuff: Stuff) -> Role {
        Role(1 + self as u16 * STUFFS.len() as u16 + stuff as u16)
    }
}

impl fmt::Display for Biome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.style().name)
    }
}

/// The roles that each biome has.
#[derive(Clone, Copy)]
pub(super) enum Stuff {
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

const STUFFS: [&str; 7] = ["wall", "patch", "trim", "dark", "pane", "light", "glow"];

pub(super) struct Style {
    name: &'static str,
    /// In the order of [`Stuff`], as `0xRRGGBB` in sRGB.
    colors: [u32; STUFFS.len()],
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
}

const STYLES: [Style; 5] = [
    Style {
        name: "industrial",
        colors: [0x6e4a38, 0x4c4644, 0x9a6a44, 0x24201f, 0x1a1614, 0xffa83c, 0xff4a14],
        on_map: 0xc8743a,
        air: [0x2a1c1a, 0x74452c, 0xd8681e, 0xffc898],
        block: Island(4, Motif::Merlon),
        tower: Island(4, Motif::Merlon),
        relief: 0.6,
        height: 0.85,
        spire: 0.45,
        bay: IVec2::new(8, 16),
        lit: 0.3,
    },
    Style {
        name: "cathedral",
        colors: [0xcdbd9c, 0xa8926e, 0xe6dac0, 0x4a3c34, 0x2c2838, 0xffc866, 0x5a78ff],
        on_map: 0xe2d2a0,
        air: [0xffeec4, 0xb09c80, 0x3c3644, 0xfff0d0],
        block: Island(8, Motif::Peak),
        tower: Island(4, Motif::Peak),
        relief: 0.9,
        height: 1.0,
        spire: 0.6,
        bay: IVec2::new(8, 64),
        lit: 0.3,
    },
    Style {
        name: "crystal",
        colors: [0x4a3a8c, 0x6a52b4, 0xa48ce6, 0x1c1638, 0x241c50, 0x48e4ff, 0xff48c8],
        on_map: 0x9a6ae6,
        air: [0x100c30, 0x3c2c7c, 0x8c3cb4, 0xc8c0ff],
        block: Island(6, Motif::Cleft),
        tower: Island(3, Motif::Peak),
        relief: 1.0,
        height: 0.95,
        spire: 0.9,
        bay: IVec2::new(16, 64),
        lit: 0.4,
    },
    Style {
        name: "collapsed",
        colors: [0x868a80, 0x56684a, 0x9c9e94, 0x3a322c, 0x161a18, 0xc8ffa0, 0xff3828],
        on_map: 0x74906a,
        air: [0xb4c8b0, 0x5c7466, 0x141e1c, 0xe4f0d8],
        block: Island(4, Motif::Socket),
        tower: Island(4, Motif::Socket),
        relief: 0.45,
        height: 0.6,
        spire: 0.3,
        bay: IVec2::new(16, 16),
        lit: 0.16,
    },
    Style {
        name: "transit",
        colors: [0xd2d8de, 0x38587c, 0xf0f2f4, 0x222c3a, 0x14202e, 0xb4e8ff, 0x20a4ff],
        on_map: 0x58b4e6,
        air: [0x88b8e0, 0x3c6896, 0x0c1c3a, 0xe8f4ff],
        block: Island(8, Motif::Socket),
        tower: Island(8, Motif::Merlon),
        relief: 0.35,
        height: 0.75,
        spire: 0.5,
        bay: IVec2::new(32, 16),
        lit: 0.4,
    },
];

pub(super) fn color(rgb: u32) -> Color {
    Color::from_srgb([16, 8, 0].map(|shift| (rgb >> shift) as u8))
}

/// Those of each biome in turn, with ids such as `crystal.glow`.
pub(super) fn roles() -> Vec<RoleDef> {
    let role = |style: &Style, (stuff, color)| {
        let mut role = role_def(&format!("{}.{stuff}", style.name), color);
        if let "light" | "glow" = stuff {
            role.material = role.material.with_hint(Hint::Emissive { strength: 3.0 });
        }
        role
    };
    let of =
        |style: &'static Style| STUFFS.into_iter().zip(style.colors).map(move |it| role(style, it));
    STYLES.iter().flat_map(of).collect()
}
