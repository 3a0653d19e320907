//! The landscape's materials.

use crate::palette::Role;
use crate::palette::{Color, Hint, Material};

pub(super) const WATER: Role = Role(1);
pub(super) const BEDROCK: Role = Role(2);
/// The layers that show on cliffs.
pub(super) const STRATA: [Role; 3] = [Role(3), Role(4), Role(5)];
pub(super) const SOIL: Role = Role(6);
pub(super) const SAND: Role = Role(7);
pub(super) const SNOW: Role = Role(8);
/// From lush to dry.
pub(super) const GRASS: [Role; 4] = [Role(9), Role(10), Role(11), Role(12)];
pub(super) const BARK: Role = Role(13);
pub(super) const NEEDLES: [Role; 2] = [Role(14), Role(15)];
/// Three greens, then two autumn colours.
pub(super) const LEAVES: [Role; 5] = [Role(16), Role(17), Role(18), Role(19), Role(20)];

pub(super) fn materials() -> Vec<Material> {
    const COLORS: [u32; 20] = [
        0x1d6a8a, 0x6f6c69, 0x8b857c, 0x837e77, 0x91897e, 0x735a3e, 0xdccb98, 0xf2f5fa, 0x55893a,
        0x65963e, 0x7ba046, 0x939f55, 0x57412d, 0x27553a, 0x32643c, 0x3f7c31, 0x559134, 0x6f9f38,
        0xd3a033, 0xc2622b,
    ];
    let material = |color: u32| {
        Material::new(Color::from_srgb([16, 8, 0].map(|shift| (color >> shift) as u8)))
    };
    let mut materials = COLORS.map(material);
    materials[0] = materials[0].with_hint(Hint::Water { alpha: 0.2, attenuation: 0.09 });
    materials.into()
}
