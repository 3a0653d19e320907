//! Materials that are named by what they are for, and get their ids later.

use budwood_octree::MaterialId;

use super::color::Color;
use super::material::Material;

/// What the id of a role starts with, if the number of a slot follows.
const SLOT_PREFIX: &str = "material.";

/// A value in a model or a generated chunk: the place, counted from 1, of a [`RoleDef`] in its
/// list. The world decides which material id it gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role(pub u16);

impl Role {
    /// Empty space.
    pub const AIR: Self = Self(0);

    /// The number that this role has where role 1 has `base`. Air stays air.
    #[inline]
    pub(crate) fn number_from(self, base: u16) -> u16 {
        if self == Self::AIR { 0 } else { base + (self.0 - 1) }
    }
}

/// What a [`Role`] stands for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoleDef {
    /// A name for programs, such as `bark.dark`, that stays the same from version to version.
    pub id: String,
    /// A name for people.
    pub name: String,
    /// Its colour and hint, until it is restyled.
    pub material: Material,
}

impl RoleDef {
    /// A role with this id, name and look.
    pub fn new(id: impl Into<String>, name: impl Into<String>, material: Material) -> Self {
        Self { id: id.into(), name: name.into(), material }
    }

    /// A matt role of an sRGB colour, whose id is its name too.
    pub fn plain(id: &str, srgb: [u8; 3]) -> Self {
        Self::new(id, id, Material::new(Color::from_srgb(srgb)))
    }

    /// The role for a material that has no name. In a template it stands for that very slot.
    pub(crate) fn of_slot(id: MaterialId, material: Material) -> Self {
        Self::new(format!("{SLOT_PREFIX}{}", id.get()), format!("Material {id}"), material)
    }

    /// The slot that [`RoleDef::of_slot`] made it from.
    pub(crate) fn slot(&self) -> Option<MaterialId> {
        MaterialId::new(self.id.strip_prefix(SLOT_PREFIX)?.parse().ok()?).ok()
    }

    /// The same role, standing for its look alone and not for a slot.
    pub(crate) fn without_slot(&self) -> Self {
        let id = self.slot().map_or_else(|| self.id.clone(), |slot| format!("look.{}", slot.get()));
        Self { id, ..self.clone() }
    }
}
