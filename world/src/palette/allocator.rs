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
        let base = match self.ranges.get(key)? {
            Some(range) => range.base,
            None => self.free_run(first, roles.len())?,
        };
        self.define_range(&Range { key: key.into(), base, roles: roles.into() })?;
        Ok(base)
    }

    /// The slot of one role of a key. Under `generator`, that includes the roles of later versions.
    pub fn slot_of(&self, key: &str, role_id: &str) -> Result<MaterialId> {
        let slot = |range: &Range| {
            let place = range.roles.iter().position(|role| role.id == role_id)?;
            MaterialId::new(range.base.get() + place as u16).ok()
        };
        let unknown = || Error::UnknownRole { key: key.into(), role: role_id.into() };
        let parts = self.parts_of(key)?;
        parts.into_iter().rev().find_map(slot).ok_or_else(unknown)
    }

    /// Gives a key more roles, in a run of their own, since the slots after its first may be taken.
    pub(crate) fn extend_range(
        &mut self,
        key: &str,
        roles: Vec<RoleDef>,
    ) -> Result<impl Iterator<Item = MaterialId> + use<>> {
        if roles.is_empty() {
            return run(MaterialId::MAX, 0);
        }
        let key = part_key(key, self.parts_of(key)?.len());
        run(self.allocate(&key, &roles)?, roles.len())
    }

    /// A key's range, and then those that extend it.
    fn parts_of(&self, key: &str) -> Result<Vec<&Range>> {
        (0..).map_while(|part| self.ranges.get(part_key(key, part)).transpose()).collect()
    }

    /// Gives a key a run whose free slots get their roles' materials. The others may have been restyled.
    pub(crate) fn define_range(&mut self, range: &Range) -> Result<()> {
        if let Some(known) = self.ranges.get(&range.key)? {
            let is_shared = known.base == range.base && known.has_roles(&range.roles);
            return if is_shared { Ok(()) } else { Err(Error::OtherRoles(range.key.clone())) };
        }
        let mut next = self.clone();
        for (id, role) in run(range.base, range.roles.len())?.zip(&*range.roles) {
            if next.get(id).is_none() {
                next.define(id, role.material)?;
            }
        }
        next.require_roles(range.base, &range.roles)?;
        next.ranges.insert(range.clone())?;
        next.revise();
        *self = next;
        Ok(())
    }

    /// Forgets a key. Its slots stay.
    pub(crate) fn release_range(&mut self, key: &str) -> Result<()> {
        self.revise();
        self.ranges.remove(key)
    }

    /// The base of the first run that holds `materials`.
    pub(crate) fn find_run(&self, materials: &[Material]) -> Option<MaterialId> {
        let holds_all = |&base: &MaterialId| {
            let slots = run(base, materials.len());
            slots.is_ok_and(|ids| ids.map(|id| self.get(id)).eq(materials.iter().map(Some)))
        };
        self.equals(*materials.first()?).find(holds_all)
    }

    /// The base of such a run, or else of the first free one, now holding them.
    pub(crate) fn add_run(&mut self, materials: &[Material]) -> Result<MaterialId> {
        if let Some(base) = self.find_run(materials) {
            return Ok(base);
        }
        let base = self.free_run(MaterialId::AIR, materials.len())?;
        let mut slots = run(base, materials.len())?.zip(materials);
        slots.try_for_each(|(id, &material)| self.define(id, material)).map(|()| base)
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

    /// The base of the first `count` free slots in a row, from `first` on.
    pub(crate) fn free_run(&self, first: MaterialId, count: usize) -> Result<MaterialId> {
        let mut base = first.max(MaterialId::from_u8(1));
        let mut found = 0;
        let mut vacant = self.slots.vacant(first);
        while found < count {
            let id = vacant.next().ok_or(Error::PaletteFull)?;
            if usize::from(id.get() - base.get()) != found {
                base = id;
                found = 0;
            }
            found += 1;
        }
        Ok(base)
    }
}

fn part_key(key: &str, part: usize) -> String {
    if part == 0 { key.into() } else { format!("{key}+{part}") }
}
