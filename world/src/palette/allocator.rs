//! Giving runs of slots to the roles of entities and generators.

use budwood_octree::MaterialId;

use super::material::Material;
use super::range::{Range, run};
use super::role::RoleDef;
use super::slots::Palette;
use crate::error::{Error, Result};

impl Palette {
    /// Gives `roles` the first free run of slots, and returns its base: role `r` is then material
    /// `base + r - 1`.
    ///
    /// A `key` that has a run already shares it, if its roles have the same ids. Other roles are an
    /// error, and so is running out of slots; neither changes anything.
    ///
    /// ```
    /// use budwood_world::{Color, Material, Palette, RoleDef};
    ///
    /// let green = Material::new(Color::from_srgb([60, 140, 50]));
    /// let roles = [RoleDef::new("bark", "Bark", green), RoleDef::new("leaf", "Leaves", green)];
    /// let mut palette = Palette::default();
    /// assert_eq!(palette.allocate("oak", &roles)?.get(), 16);
    /// assert_eq!(palette.allocate("oak", &roles)?.get(), 16);
    /// assert_eq!((palette.slot_of("oak", "leaf")?.get(), palette.used()), (17, 17));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn allocate(&mut self, key: &str, roles: &[RoleDef]) -> Result<MaterialId> {
        self.allocate_from(MaterialId::AIR, key, roles)
    }

    /// The same, but leaves the slots below `first` to the caller.
    pub fn allocate_from(
        &mut self,
        first: MaterialId,
        key: &str,
        roles: &[RoleDef],
    ) -> Result<MaterialId> {
        let base = match self.ranges.get(key) {
            Some(range) => range.base,
            None => self.find_run(first, roles.len(), |id, _| self.get(id).is_none())?,
        };
        self.define_range(key, &Range { base, roles: roles.into() })?;
        Ok(base)
    }

    /// The slot of one role of a key.
    pub fn slot_of(&self, key: &str, role_id: &str) -> Result<MaterialId> {
        let slot = |range: &Range| {
            let place = range.roles.iter().position(|role| role.id == role_id)?;
            MaterialId::new(range.base.get() + place as u16).ok()
        };
        let unknown = || Error::UnknownRole { key: key.into(), role: role_id.into() };
        self.ranges.get(key).and_then(slot).ok_or_else(unknown)
    }

    /// Gives a key a run whose free slots get their roles' materials. The others may have been restyled.
    pub(crate) fn define_range(&mut self, key: &str, range: &Range) -> Result<()> {
        if let Some(known) = self.ranges.get(key) {
            let outline = |role: &RoleDef| (role.id.clone(), role.material.is_ground());
            let is_same = known.roles.iter().map(outline).eq(range.roles.iter().map(outline));
            let is_shared = is_same && known.base == range.base;
            return if is_shared { Ok(()) } else { Err(Error::OtherRoles(key.into())) };
        }
        let mut next = self.clone();
        for (id, role) in run(range.base, range.roles.len())?.zip(&*range.roles) {
            if next.get(id).is_none() {
                next.define(id, role.material)?;
            }
        }
        next.require_roles(range.base, &range.roles)?;
        next.name_range(key, range.clone());
        *self = next;
        Ok(())
    }

    /// The base of a run that holds `materials`: `wished` if it can be, else any that does already,
    /// else a new one.
    pub(crate) fn take_in_run(
        &mut self,
        wished: MaterialId,
        materials: &[Material],
    ) -> Result<MaterialId> {
        let fits = |id, place: usize| self.get(id).is_none_or(|held| *held == materials[place]);
        let base = match self.find_run(wished, materials.len(), fits) {
            Ok(base) if base == wished => base,
            _ => self
                .find_run(MaterialId::AIR, materials.len(), |id, place| {
                    self.get(id) == Some(&materials[place])
                })
                .or_else(|_| self.find_run(MaterialId::AIR, materials.len(), fits))?,
        };
        run(base, materials.len())?
            .zip(materials)
            .try_for_each(|(id, &new)| self.define(id, new))?;
        Ok(base)
    }

    /// Fails unless the run from `base` is defined, and is ground just where `roles` are.
    pub(crate) fn require_roles(&self, base: MaterialId, roles: &[RoleDef]) -> Result<()> {
        run(base, roles.len())?.zip(roles).try_for_each(|(id, role)| {
            let is_ground = self.get(id).ok_or(Error::UnknownMaterial(id))?.is_ground();
            if is_ground == role.material.is_ground() { Ok(()) } else { Err(Error::OtherKind(id)) }
        })
    }

    /// The materials of a run, all of which must be defined.
    pub(crate) fn materials_from(&self, base: MaterialId, count: usize) -> Result<Vec<Material>> {
        run(base, count)?
            .map(|id| self.get(id).copied().ok_or(Error::UnknownMaterial(id)))
            .collect()
    }

    fn find_run(
        &self,
        first: MaterialId,
        count: usize,
        fits: impl Fn(MaterialId, usize) -> bool,
    ) -> Result<MaterialId> {
        let bases = (first.get().max(1)..).map_while(|number| MaterialId::new(number).ok());
        let is_found = |&base: &MaterialId| {
            run(base, count).is_ok_and(|ids| ids.enumerate().all(|(place, id)| fits(id, place)))
        };
        { bases }.find(is_found).ok_or(Error::PaletteFull)
    }
}
