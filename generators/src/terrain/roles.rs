//! The materials of the ground.

use crate::landscape::paint::{GRASSES, RoleColor, grasses, role_defs};
use budwood_world::{Role, RoleDef};

pub(super) const WATER: Role = Role(1);
/// All that is underground.
pub(super) const STONE: Role = Role(2);
/// The layers that show on cliffs.
pub(super) const CRAGS: [Role; 3] = [Role(3), Role(4), Role(5)];
pub(super) const SCREE: Role = Role(6);
pub(super) const SOIL: Role = Role(7);
pub(super) const SILT: Role = Role(8);
pub(super) const SAND: Role = Role(9);
pub(super) const SNOW: Role = Role(10);
/// The first of the shades of grass, which come last.
pub(super) const GRASS: Role = Role(11);

const ROLE_COLORS: [RoleColor; 10] = [
    ("water", 0x19688a),
    ("stone", 0x7b7772),
    ("crag.mid", 0x88847f),
    ("crag.dark", 0x827f7c),
    ("crag.light", 0x8e8981),
    ("scree", 0x968f83),
    ("soil", 0x735a3e),
    ("silt", 0xa39c78),
    ("sand", 0xd9c896),
    ("snow", 0xf2f5fa),
];

pub(super) const COUNT: usize = ROLE_COLORS.len() + GRASSES as usize;

pub(super) fn ground() -> impl Iterator<Item = RoleDef> {
    role_defs(ROLE_COLORS).into_iter().chain(grasses())
}
