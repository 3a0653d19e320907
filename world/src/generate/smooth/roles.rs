//! The landscape's materials, and where each lies.

use super::relief::Sample;
use crate::generate::noise::ramp;
use crate::palette::Role;
use crate::palette::{Color, Hint, Material};

pub(super) const WATER: Role = Role(1);
pub(super) const BEDROCK: Role = Role(2);
/// The layers of the cliffs, from pale to dark.
const SANDSTONE: [Role; 5] = [Role(3), Role(4), Role(5), Role(6), Role(7)];
/// The layers of the mountains.
const GRANITE: [Role; 3] = [Role(8), Role(9), Role(10)];
const SAND: Role = Role(11);
const SNOW: Role = Role(12);
pub(super) const NEEDLES: [Role; 3] = [Role(13), Role(14), Role(15)];
/// The first of the shades of grass, which run from lush to dry.
const GRASS: Role = Role(16);
const GRASSES: u16 = 12;

/// All below this is bedrock.
pub(super) const BEDROCK_TOP: i64 = -64;
const GRANITE_BOTTOM: i64 = 148;
pub(super) const TREE_LINE: f32 = 230.0;
const SNOW_LINE: f32 = 280.0;

pub(super) fn materials() -> Vec<Material> {
    const COLORS: [u32; 15] = [
        0x127a8c, 0x625e5c, 0xe0c9a2, 0xd4b184, 0xc79a6c, 0xbb845c, 0xa87252, 0x8c8580, 0x857f7b,
        0x7e7977, 0xe3d2a2, 0xf2f5fa, 0x24503a, 0x2d5c38, 0x3a6a3a,
    ];
    const LUSH: [u16; 3] = [0x3a, 0x72, 0x32];
    const DRY: [u16; 3] = [0x9c, 0xa6, 0x50];
    let fixed = COLORS.map(|color| [16, 8, 0].map(|shift| (color >> shift) as u8));
    let grasses = (0..GRASSES).map(|shade| {
        [0, 1, 2].map(|part| (LUSH[part] + (DRY[part] - LUSH[part]) * shade / (GRASSES - 1)) as u8)
    });
    let colors = fixed.into_iter().chain(grasses).map(Color::from_srgb);
    let mut materials: Vec<_> = colors.map(Material::new).collect();
    materials[0] = materials[0].with_hint(Hint::Water { alpha: 0.1, attenuation: 0.07 });
    materials
}

/// The shade of the layer at a height, from 0 for pale to 4 for dark.
#[inline]
fn layer(y: i64) -> usize {
    const LAYERS: [u8; 32] = [
        3, 4, 3, 3, 2, 1, 2, 3, 2, 1, 1, 0, 0, 1, 2, 2, 3, 3, 4, 3, 2, 2, 1, 2, 1, 0, 0, 1, 1, 2,
        3, 2,
    ];
    LAYERS[(y >> 2 & 31) as usize].into()
}

/// From -2 to 2. Pale layers are hard, and stand out of a cliff.
#[inline]
pub(super) fn hardness(y: i64) -> f32 {
    2.0 - layer(y) as f32
}

/// The rock at a height. Layers are level, so that the inside of the ground is a few shared nodes.
#[inline]
pub(super) fn stratum(y: i64) -> Role {
    match y {
        ..BEDROCK_TOP => BEDROCK,
        BEDROCK_TOP..GRANITE_BOTTOM => SANDSTONE[layer(y)],
        _ => GRANITE[layer(y) / 2],
    }
}

/// What grows or settles on the ground at height `y`, which rises by `slope` for each voxel.
pub(super) fn cover(sample: &Sample, y: f32, slope: f32) -> Option<Role> {
    let altitude = y + 90.0 * sample.moisture + 50.0 * sample.patch;
    let slope = slope + 0.4 * sample.patch;
    if altitude > SNOW_LINE && slope < 1.15 + (altitude - SNOW_LINE) / 170.0 {
        Some(SNOW)
    } else if slope > 1.3 - 1.2 * ramp(TREE_LINE - 70.0, SNOW_LINE, altitude) {
        None
    } else if y < 3.2 + 3.0 * sample.patch {
        Some(SAND)
    } else {
        let dryness = 0.25 - 0.8 * sample.moisture + 0.2 * sample.patch + y / 450.0;
        Some(Role(GRASS.0 + ((dryness * f32::from(GRASSES)) as u16).min(GRASSES - 1)))
    }
}
