//! The rules by which whole trees are combined.

use super::zip::{CombineRule, HermiteVoxel};
use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::space::Level;
use crate::voxel::Voxel;

/// How [`Transaction::overlay`](crate::Transaction::overlay) lays another snapshot on this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// The other wins wherever it is set, its air included.
    Over,
    /// The other shows only where this one is unset.
    Under,
    /// The other's visible voxels win, and its air replaces only what is unset.
    Visible,
    /// The other's visible voxels win, and its air replaces nothing.
    Solid,
}

impl Blend {
    fn base_and_top<T>(self, [this, other]: [T; 2]) -> (T, T) {
        if self == Self::Under { (other, this) } else { (this, other) }
    }
}

impl CombineRule<2> for Blend {
    fn value(&self, values: [HermiteVoxel; 2]) -> HermiteVoxel {
        let (base, top) = self.base_and_top(values);
        let wins = match self {
            Self::Over | Self::Under => top.is_set() || !base.is_set(),
            Self::Visible => top.voxel.is_visible() || !base.is_set(),
            Self::Solid => top.voxel.is_visible(),
        };
        if wins { top } else { base }
    }

    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; 2], level: Level) -> Result<Option<Id>> {
        let (base, top) = self.base_and_top(ids);
        if top == base || top == Id::bud(Voxel::UNSET) {
            return Ok(Some(base));
        }
        if *self == Self::Solid {
            let summary = nodes.summary(top, level)?;
            let air_is_harmless = !summary.has_air() || base == Id::bud(Voxel::AIR);
            let covers = !summary.has_unset() && air_is_harmless;
            return Ok((!summary.has_visible()).then_some(base).or(covers.then_some(top)));
        }
        if base == Id::bud(Voxel::UNSET) {
            return Ok(Some(top));
        }
        let summary = nodes.summary(top, level)?;
        let air_is_harmless =
            *self != Self::Visible || !summary.has_air() || base == Id::bud(Voxel::AIR);
        if !summary.has_unset() && air_is_harmless {
            return Ok(Some(top));
        }
        let is_lost = *self == Self::Visible
            && !summary.has_visible()
            && !nodes.summary(base, level)?.has_unset();
        Ok(is_lost.then_some(base))
    }
}

/// What [`Transaction::replay`](crate::Transaction::replay) does with a voxel that is not as the
/// change found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conflict {
    /// The change is made all the same.
    Overwrite,
    /// The voxel stays as it is.
    Keep,
}

impl CombineRule<3> for Conflict {
    fn value(&self, [this, before, after]: [HermiteVoxel; 3]) -> HermiteVoxel {
        if this == before || (before != after && *self == Self::Overwrite) { after } else { this }
    }

    fn shortcut(
        &self,
        nodes: Nodes<'_>,
        [this, before, after]: [Id; 3],
        level: Level,
    ) -> Result<Option<Id>> {
        if before == after || this == after {
            return Ok(Some(this));
        }
        let is_all_changed = match before.as_bud() {
            Some(Voxel::UNSET) => !nodes.summary(after, level)?.has_unset(),
            Some(Voxel::AIR) => !nodes.summary(after, level)?.has_air(),
            other => other.is_some() && after.is_bud(),
        };
        Ok((this == before || (is_all_changed && *self == Self::Overwrite)).then_some(after))
    }
}

/// Passes every voxel through a function.
pub(crate) struct Remap<F>(pub(crate) F);

impl<F: Fn(Voxel) -> Voxel> CombineRule<1> for Remap<F> {
    fn value(&self, [value]: [HermiteVoxel; 1]) -> HermiteVoxel {
        value.made_of(self.0(value.voxel))
    }

    fn shortcut(&self, _: Nodes<'_>, _: [Id; 1], _: Level) -> Result<Option<Id>> {
        Ok(None)
    }
}

/// The same, given a second tree and what the function makes of that. What the two share is not walked again.
pub(crate) struct RemapChanges<'a>(pub(crate) &'a dyn Fn(Voxel) -> Voxel);

impl CombineRule<3> for RemapChanges<'_> {
    fn value(&self, [value, ..]: [HermiteVoxel; 3]) -> HermiteVoxel {
        value.made_of(self.0(value.voxel))
    }

    fn shortcut(
        &self,
        _: Nodes<'_>,
        [this, known, remapped]: [Id; 3],
        _: Level,
    ) -> Result<Option<Id>> {
        Ok((this == known).then_some(remapped))
    }
}

/// Unsets a tree wherever a stencil is unset.
pub(crate) struct Restrict;

impl CombineRule<2> for Restrict {
    fn value(&self, [this, stencil]: [HermiteVoxel; 2]) -> HermiteVoxel {
        if stencil.is_set() { this } else { stencil }
    }

    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; 2], level: Level) -> Result<Option<Id>> {
        let [this, stencil] = ids;
        if ids.contains(&Id::bud(Voxel::UNSET)) {
            return Ok(Some(Id::bud(Voxel::UNSET)));
        }
        Ok((this == stencil || !nodes.summary(stencil, level)?.has_unset()).then_some(this))
    }
}

/// Copies from a backdrop what is unset, wherever a stencil is set.
pub(crate) struct CopyBackdrop;

impl CombineRule<3> for CopyBackdrop {
    fn value(&self, [this, stencil, backdrop]: [HermiteVoxel; 3]) -> HermiteVoxel {
        if stencil.is_set() && !this.is_set() { backdrop } else { this }
    }

    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; 3], level: Level) -> Result<Option<Id>> {
        let is_idle = ids[1..].contains(&Id::bud(Voxel::UNSET));
        Ok((is_idle || !nodes.summary(ids[0], level)?.has_unset()).then_some(ids[0]))
    }
}

/// Gives the ground a stencil's material wherever that is set, be it this tree's ground or that
/// of a backdrop which shows through.
pub(crate) struct Paint;

impl CombineRule<3> for Paint {
    fn value(&self, [this, stencil, backdrop]: [HermiteVoxel; 3]) -> HermiteVoxel {
        let shown = if this.is_set() { this } else { backdrop };
        let is_painted = stencil.is_set() && shown.voxel.is_ground();
        if is_painted && shown.voxel != stencil.voxel { shown.made_of(stencil.voxel) } else { this }
    }

    fn shortcut(&self, nodes: Nodes<'_>, ids: [Id; 3], level: Level) -> Result<Option<Id>> {
        let [this, stencil, backdrop] = ids;
        let has_ground = |id| nodes.summary(id, level).map(|summary| summary.has_ground());
        let is_idle =
            stencil == Id::bud(Voxel::UNSET) || !(has_ground(this)? || has_ground(backdrop)?);
        Ok(is_idle.then_some(this))
    }
}
