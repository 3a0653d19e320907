//! Roles written as a table of colours.

use budwood_world::{Color, Detail, Hint, Material, RoleDef};

/// A role's id, and its colour as `0xRRGGBB` in sRGB.
pub(crate) type RoleColor = (&'static str, u32);

/// The role with this id is water, and all others are plain.
const WATER: &str = "water";
/// Bodies go through the roles that have one of these words in their ids.
const PASSABLE: [&str; 2] = ["blade", "bloom"];

/// How many voxels make a metre in the built-in worlds. Their trees then tower, and their grass reaches the knee.
pub(crate) const METRE: f64 = 5.0;

/// The texture of a landscape's role, by the words of its id.
pub(crate) fn detail_of(role: &RoleDef) -> Option<Detail> {
    role.id.split('.').find_map(|word| match word {
        "grass" if role.id.starts_with(word) => Some(Detail::Turf),
        "crag" | "sandstone" => Some(Detail::Strata),
        "stone" | "bedrock" | "granite" | "scree" => Some(Detail::Rock),
        "soil" | "silt" | "sand" | "snow" | "leaf" | "bloom" | "moss" => Some(Detail::Grain),
        "bark" | "blade" => Some(Detail::Fibres),
        _ => None,
    })
}

/// Its name is its id in words: `bark.dark` is "Bark, dark".
pub(crate) fn role_def(id: &str, color: u32) -> RoleDef {
    let mut name = id.replace('.', ", ").replace('_', " ");
    name[..1].make_ascii_uppercase();
    let plain = Material::new(Color::from_srgb([16, 8, 0].map(|shift| (color >> shift) as u8)));
    let is_passable = id.split('.').any(|word| PASSABLE.contains(&word));
    let plain = if is_passable { plain.passable() } else { plain };
    let water = plain.with_hint(Hint::Water { alpha: 0.15, attenuation: 0.08 });
    RoleDef::new(id, name, if id == WATER { water } else { plain })
}

pub(crate) fn role_defs(paints: impl IntoIterator<Item = RoleColor>) -> Vec<RoleDef> {
    paints.into_iter().map(|(id, color)| role_def(id, color)).collect()
}

/// The shades of grass, from lush to dry, which follow a landscape's other roles.
pub(crate) const GRASSES: u16 = 12;

pub(crate) fn grasses() -> impl Iterator<Item = RoleDef> {
    const LUSH: [u32; 3] = [0x42, 0x78, 0x34];
    const DRY: [u32; 3] = [0xa6, 0xa8, 0x56];
    (0..u32::from(GRASSES)).map(|shade| {
        let part =
            |part: usize| LUSH[part] + (DRY[part] - LUSH[part]) * shade / u32::from(GRASSES - 1);
        role_def(&format!("grass.{}", shade + 1), part(0) << 16 | part(1) << 8 | part(2))
    })
}

/// Which of those a dryness from 0 to 1 has.
#[inline]
pub(crate) fn grass_shade(dryness: f32) -> u16 {
    ((dryness * f32::from(GRASSES)) as u16).min(GRASSES - 1)
}
