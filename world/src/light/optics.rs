//! What each material does to light.

use budwood_octree::Voxel;

use super::levels::Levels;
use crate::block::Filling;
use crate::palette::{Look, Palette};

/// What a voxel does to light.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Optics {
    pub(super) emits: Levels,
    pub(super) is_opaque: bool,
}

impl Optics {
    /// Looks a voxel up in the table that [`optics_by_id`] gives.
    #[inline]
    pub(super) fn of(voxel: Voxel, table: &[Option<Self>]) -> Self {
        let known = voxel.material().and_then(|id| *table.get(usize::from(id.get()))?);
        known.unwrap_or(Self { emits: Levels::DARK, is_opaque: voxel.is_ground() })
    }

    /// A pair that closes its cell is as opaque as a cube.
    fn of_look(look: &Look) -> Self {
        let is_closed = || !look.is_shaped() || look.parts.len() > 1 && look.geometry().is_closed();
        Self {
            emits: Levels::new(look.light()),
            is_opaque: look.filling != Filling::Clear && is_closed(),
        }
    }
}

/// The optics of each id that has a material.
pub(super) fn optics_by_id(palette: &Palette) -> Vec<Option<Optics>> {
    let mut optics = Vec::new();
    for (id, material) in palette.iter() {
        optics.resize(usize::from(id.get()), None);
        let plain = Optics { emits: Levels::DARK, is_opaque: material.is_ground() };
        optics.push(Some(palette.look(id).map_or(plain, Optics::of_look)));
    }
    optics
}

/// The same as plain values. An id that has no material does nothing to light.
pub(crate) fn emission_and_opacity(palette: &Palette) -> Vec<([u8; 3], bool)> {
    let optics = optics_by_id(palette).into_iter().map(Option::unwrap_or_default);
    optics.map(|it| (it.emits.to_array(), it.is_opaque)).collect()
}
