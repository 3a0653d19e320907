//! Taking another world's materials, ranges and blocksets into a palette.
//!
//! No look is lost, and taking the same palette in again changes nothing. A material goes to the
//! first of these that applies:
//!
//! 1. its counterpart, if both worlds have it from one source: it is predefined, or has the same role
//!    in a range that they share. It may bring its restyled look there.
//! 2. its own id, if that is free or holds an equal material, so that no voxel has to be rewritten.
//! 3. its place in a run that a range or an instance needs.
//! 4. an equal material, or else the first free slot.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use budwood_octree::{MaterialId, Voxel};
use hashbrown::HashMap;

use super::blockset_union::Renames;
use super::material::Material;
use super::range::{GENERATOR_KEY, Range, is_run, run};
use super::role::RoleDef;
use super::slots::Palette;
use crate::error::{Error, Result};
use crate::item::name::{Occupant, find_name};
use crate::storage::lazy::try_init;

/// Finds the materials that a world's voxels and instances show. That reads all of them, so it is
/// called only when a restyled material makes it matter, and once at most.
pub(crate) type Usage<'a> = &'a mut dyn FnMut() -> Result<BTreeSet<MaterialId>>;

/// How the other palette stands to this one.
pub(crate) enum PaletteRelation<'a> {
    /// It is a whole document's.
    Document {
        /// Whether both have one generator, whose materials must then stay one.
        shares_generator: bool,
        /// Whether an equal material comes before a free slot of its own id.
        reuses: bool,
        own_usage: Usage<'a>,
        other_usage: Usage<'a>,
    },
    /// It has the materials that a change to this same world needs. The slots of those that are
    /// `pinned` have been seen to, and they keep their ids whatever they look like.
    Difference { pinned: &'a BTreeSet<MaterialId> },
}

/// What else comes with the other palette.
#[derive(Default)]
pub(crate) struct UnionExtras {
    /// The first slot and the length of each run that an instance has.
    pub(crate) runs: BTreeSet<(MaterialId, usize)>,
    /// The ranges that are to have other keys.
    pub(crate) keys: HashMap<String, String>,
}

/// From another world's materials to this one's.
#[derive(Default)]
pub(crate) struct Remapping {
    ids: HashMap<MaterialId, MaterialId>,
    /// This world's voxel for each of the other's, where they differ.
    voxels: HashMap<Voxel, Voxel>,
    bases: HashMap<(MaterialId, usize), MaterialId>,
    renames: Renames,
}

impl Remapping {
    /// One that starts out knowing where some materials go.
    pub(crate) fn of(ids: HashMap<MaterialId, MaterialId>) -> Self {
        Self { ids, ..Self::default() }
    }

    /// Unites the blocksets, which is the first half of taking a palette in.
    pub(crate) fn begin(own: &mut Palette, other: &Palette) -> Result<Self> {
        let mut remapping = Self::default();
        for (name, set) in other.sets()? {
            let united = match own.sets()?.get(name) {
                Some(known) if known == set => continue,
                Some(known) => known.united(set, &mut remapping.renames)?.into(),
                None => set.clone(),
            };
            if own.sets()?.get(name) != Some(&united) {
                own.link(name, Some(united))?;
            }
        }
        Ok(remapping)
    }

    /// Takes in the materials and the ranges.
    pub(crate) fn complete(
        &mut self,
        own: &mut Palette,
        other: &Palette,
        needs: &UnionExtras,
        relation: PaletteRelation<'_>,
    ) -> Result<()> {
        let mut union = Union { before: own.clone(), own, other, remapping: self };
        let (shared, new) = union.sort_ranges(&needs.keys)?;
        let reuses = matches!(relation, PaletteRelation::Document { reuses: true, .. });
        match relation {
            PaletteRelation::Document { shares_generator, own_usage, other_usage, .. } => {
                union.pair(&shared, shares_generator, [own_usage, other_usage])?;
            }
            PaletteRelation::Difference { pinned } => {
                union.remapping.ids.extend(pinned.iter().map(|&id| (id, id)))
            }
        }
        union.keep_ids(reuses)?;
        for range in new {
            let base = union.place_run(range.base, range.roles.len())?;
            let roles = range.roles.iter().map(|role| union.remapping.role(role));
            union.own.define_range(&Range { base, roles: roles.collect(), ..range.clone() })?;
        }
        for &(base, count) in &needs.runs {
            union.place_run(base, count)?;
        }
        union.add_the_rest()
    }

    /// Whether no voxel has to be rewritten.
    pub(crate) fn is_identity(&self) -> bool {
        self.voxels.is_empty()
    }

    pub(crate) fn voxel(&self, voxel: Voxel) -> Voxel {
        self.voxels.get(&voxel).copied().unwrap_or(voxel)
    }

    /// The slots here that the other's materials have gone to.
    pub(crate) fn places(&self) -> impl Iterator<Item = MaterialId> {
        self.ids.values().copied()
    }

    /// `None` if the other palette has no such material.
    pub(crate) fn id(&self, id: MaterialId) -> Option<MaterialId> {
        self.ids.get(&id).copied()
    }

    /// Where a run went that was among the [`UnionExtras`].
    pub(crate) fn base(&self, base: MaterialId, count: usize) -> MaterialId {
        self.bases.get(&(base, count)).copied().unwrap_or(base)
    }

    pub(crate) fn role(&self, role: &RoleDef) -> RoleDef {
        RoleDef { material: self.look(role.material), ..role.clone() }
    }

    /// A material with its blocks under the names that they have here.
    pub(crate) fn look(&self, mut material: Material) -> Material {
        let renamed = |key| self.renames.get(&key).copied().unwrap_or(key);
        material.blocks = material.blocks.map(|blocks| blocks.with_keys(renamed));
        material
    }
}

/// One palette while it takes in another.
struct Union<'a> {
    own: &'a mut Palette,
    /// This palette as it was.
    before: Palette,
    other: &'a Palette,
    remapping: &'a mut Remapping,
}

/// One material as both palettes have it.
struct Counterparts {
    own: MaterialId,
    other: MaterialId,
    /// Its look before anybody restyled it.
    original: Material,
    is_generated: bool,
}

impl Union<'_> {
    /// The materials of the other's ranges that this palette has too, and the ranges that it lacks,
    /// under keys that are free.
    fn sort_ranges(
        &self,
        keys: &HashMap<String, String>,
    ) -> Result<(Vec<Counterparts>, Vec<Range>)> {
        let mut shared = Vec::new();
        let mut new = Vec::new();
        for range in self.other.ranges().iter() {
            let range = range?;
            let wish = keys.get(&range.key).unwrap_or(&range.key);
            let key = find_name(wish, |key| {
                // The other's own range of that key comes first.
                let is_reserved = key != range.key && self.other.ranges().get(key)?.is_some();
                let occupant =
                    Occupant::of(self.own.ranges().get(key)?, |it| it.has_roles(&range.roles));
                Ok(if is_reserved && occupant == Occupant::Nobody {
                    Occupant::Another
                } else {
                    occupant
                })
            })?;
            let Some(known) = self.own.ranges().get(&key)? else {
                new.push(Range { key, ..range.clone() });
                continue;
            };
            let slots =
                run(known.base, range.roles.len())?.zip(run(range.base, range.roles.len())?);
            shared.extend(slots.zip(&*range.roles).map(|((own, other), role)| Counterparts {
                own,
                other,
                original: role.material,
                is_generated: key == GENERATOR_KEY,
            }));
        }
        Ok((shared, new))
    }

    /// Joins counterparts, unless their looks differ and both are shown.
    fn pair(
        &mut self,
        shared: &[Counterparts],
        shares_generator: bool,
        usages: [Usage<'_>; 2],
    ) -> Result<()> {
        let predefined = Palette::default();
        let predefined = predefined.iter().map(|(id, &original)| Counterparts {
            own: id,
            other: id,
            original,
            is_generated: false,
        });
        let [mut own_shows, mut other_shows] = usages.map(|usage| {
            let known = OnceLock::new();
            move |id| try_init(&known, &mut *usage).map(|shown| shown.contains(&id))
        });
        // A look that an earlier merge has put in another slot must go there again.
        let is_added = |id| Palette::default().get(id).is_none();
        for pair in shared.iter().chain(&Vec::from_iter(predefined)) {
            let (Some(&own), Some(theirs)) = (self.own.get(pair.own), self.look(pair.other)) else {
                continue;
            };
            if self.remapping.ids.contains_key(&pair.other) || !own.can_become(theirs) {
                continue;
            }
            let is_restyled = theirs != own && theirs != pair.original;
            let are_one = if theirs == own || pair.is_generated && shares_generator {
                true
            } else if is_restyled {
                own == pair.original
                    && !self.before.equals(theirs).any(is_added)
                    && !own_shows(pair.own)?
            } else {
                !other_shows(pair.other)?
            };
            if are_one {
                self.remapping.ids.insert(pair.other, pair.own);
                if is_restyled {
                    self.own.restyle(pair.own, theirs)?;
                }
            }
        }
        Ok(())
    }

    fn keep_ids(&mut self, reuses: bool) -> Result<()> {
        for (id, material) in self.unplaced() {
            let place = match self.own.get(id) {
                Some(own) => (*own == material).then_some(id),
                None => self.foreign_equal(material).filter(|_| reuses).or(Some(id)),
            };
            if let Some(place) = place {
                self.own.define(place, material)?;
                self.remapping.ids.insert(id, place);
            }
        }
        Ok(())
    }

    /// The base of a run that stands for one of the other's.
    fn place_run(&mut self, base: MaterialId, count: usize) -> Result<MaterialId> {
        if let Some(&known) = self.remapping.bases.get(&(base, count)) {
            return Ok(known);
        }
        let ids: Vec<_> = run(base, count)?.collect();
        let places: Option<Vec<_>> = ids.iter().map(|&id| self.remapping.id(id)).collect();
        let own = match places.filter(|places| is_run(places)) {
            Some(places) => places.first().copied().unwrap_or(base),
            None => {
                let looks = ids.iter().map(|&id| self.look(id).ok_or(Error::UnknownMaterial(id)));
                let looks = looks.collect::<Result<Vec<_>>>()?;
                self.own.add_run(&looks)?
            }
        };
        for (id, place) in ids.into_iter().zip(run(own, count)?) {
            self.remapping.ids.entry(id).or_insert(place);
        }
        self.remapping.bases.insert((base, count), own);
        Ok(own)
    }

    fn add_the_rest(&mut self) -> Result<()> {
        for (id, material) in self.unplaced() {
            self.remapping.ids.insert(id, self.own.add(material)?);
        }
        for (&id, &place) in self.remapping.ids.iter().filter(|(id, place)| id != place) {
            self.remapping.voxels.insert(self.other.voxel(id)?, self.own.voxel(place)?);
        }
        Ok(())
    }

    /// A slot that held this material already, and not because the other palette has it there too.
    fn foreign_equal(&self, material: Material) -> Option<MaterialId> {
        let is_foreign = |&id: &MaterialId| {
            self.look(id) != Some(material) && self.own.get(id) == Some(&material)
        };
        self.before.equals(material).find(is_foreign)
    }

    fn look(&self, id: MaterialId) -> Option<Material> {
        self.other.get(id).map(|&material| self.remapping.look(material))
    }

    fn unplaced(&self) -> Vec<(MaterialId, Material)> {
        let materials = self.other.iter().filter(|(id, _)| !self.remapping.ids.contains_key(id));
        materials.map(|(id, &material)| (id, self.remapping.look(material))).collect()
    }
}
