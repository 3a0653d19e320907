//! The landscape's materials, and where each lies.

use super::relief::ReliefSample;
use crate::landscape::paint::{GRASSES, RoleColor, grass_shade, grasses, role_defs};
use crate::vegetation::Conditions;
use budwood_world::noise::smoothstep;
use budwood_world::{Role, RoleDef};

pub(super) const WATER: Role = Role(1);
pub(super) const BEDROCK: Role = Role(2);
/// The layers of the cliffs, from pale to dark.
const SANDSTONE: [Role; 5] = [Role(3), Role(4), Role(5), Role(6), Role(7)];
/// The layers of the mountains.
const GRANITE: [Role; 3] = [Role(8), Role(9), Role(10)];
const SAND: Role = Role(11);
const SNOW: Role = Role(12);
/// The first of the shades of grass, which come last.
const GRASS: Role = Role(13);

/// All below this is bedrock.
pub(super) const BEDROCK_TOP: i64 = -64;
const GRANITE_BOTTOM: i64 = 148;
const TREE_LINE: f32 = 230.0;
const SNOW_LINE: f32 = 280.0;

const ROLE_COLORS: [RoleColor; 12] = [
    ("water", 0x127a8c),
    ("bedrock", 0x625e5c),
    ("sandstone.1", 0xe0c9a2),
    ("sandstone.2", 0xd4b184),
    ("sandstone.3", 0xc79a6c),
    ("sandstone.4", 0xbb845c),
    ("sandstone.5", 0xa87252),
    ("granite.light", 0x8c8580),
    ("granite.mid", 0x857f7b),
    ("granite.dark", 0x7e7977),
    ("sand", 0xe3d2a2),
    ("snow", 0xf2f5fa),
];

pub(super) const COUNT: usize = ROLE_COLORS.len() + GRASSES as usize;

pub(super) fn ground() -> impl Iterator<Item = RoleDef> {
    role_defs(ROLE_COLORS).into_iter().chain(grasses())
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
pub(super) fn cover(sample: &ReliefSample, y: f32, slope: f32) -> Option<Role> {
    let altitude = y + 90.0 * sample.moisture + 50.0 * sample.patch;
    let slope = slope + 0.4 * sample.patch;
    if altitude > SNOW_LINE && slope < 1.15 + (altitude - SNOW_LINE) / 170.0 {
        Some(SNOW)
    } else if slope > 1.3 - 1.2 * smoothstep(TREE_LINE - 70.0, SNOW_LINE, altitude) {
        None
    } else if y < 3.2 + 3.0 * sample.patch {
        Some(SAND)
    } else {
        let dryness = 0.25 - 0.8 * sample.moisture + 0.2 * sample.patch + y / 450.0;
        Some(Role(GRASS.0 + grass_shade(dryness)))
    }
}

/// What a plant finds on the ground at a column.
pub(super) fn conditions(sample: &ReliefSample, slope: f32) -> Conditions {
    let height = sample.height(0.0);
    let is_fertile = cover(sample, height, slope) >= Some(GRASS);
    let moisture = sample.moisture + 0.2 * sample.patch + 0.04;
    Conditions {
        height,
        slope,
        moisture,
        chill: height / TREE_LINE - 0.12 * smoothstep(0.0, 80.0, TREE_LINE - height),
        is_fertile,
    }
}
