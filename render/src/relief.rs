//! The colours of a [`Relief`].

use budwood_world::Color;
use budwood_world::render::Relief;
use glam::{DVec3, Vec3};

/// The colours at even steps from its low to its high, in sRGB.
const RAMP: [[u8; 3]; 4] =
    [[0x4c, 0x84, 0x52], [0xb9, 0xb8, 0x6c], [0xa4, 0x77, 0x50], [0xe9, 0xe4, 0xdc]];

/// The same in linear colour.
pub fn relief_ramp() -> [Vec3; 4] {
    RAMP.map(|it| Color::from_srgb(it).linear())
}

/// The colour and the shading normal of ground that is `height` voxels above a relief's low.
pub(crate) fn tinted(relief: Relief, height: f64, normal: DVec3) -> (Vec3, DVec3) {
    let place = 3.0 * (height / (relief.high as f64 - relief.low as f64)).clamp(0.0, 1.0) as f32;
    let weighted =
        |(stop, color): (u8, Vec3)| color * (1.0 - (place - f32::from(stop)).abs()).max(0.0);
    let steepened = normal.with_y(normal.y / f64::from(relief.steepening));
    ((0..).zip(relief_ramp()).map(weighted).sum(), steepened.normalize_or(normal))
}
