//! A run of slots.

use std::sync::Arc;

use budwood_octree::MaterialId;

use super::role::RoleDef;
use crate::error::{Error, Result};

/// The key of the range that a world's generator has.
pub(crate) const GENERATOR_KEY: &str = "generator";

/// The slots that one key has been given.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Range {
    pub(crate) key: String,
    pub(crate) base: MaterialId,
    /// The roles, as they were first given.
    pub(crate) roles: Arc<[RoleDef]>,
}

impl Range {
    /// Whether these roles can share it: they have the same ids, and are ground where its own are.
    pub(crate) fn has_roles(&self, roles: &[RoleDef]) -> bool {
        let is_alike = |(a, b): (&RoleDef, &RoleDef)| {
            a.id == b.id && a.material.is_ground() == b.material.is_ground()
        };
        self.roles.len() == roles.len() && self.roles.iter().zip(roles).all(is_alike)
    }
}

/// Whether each of these slots follows the one before.
pub(crate) fn is_run(slots: &[MaterialId]) -> bool {
    slots.is_sorted_by(|a, b| a.get() + 1 == b.get())
}

/// The ids of `count` roles from `base`, or an error if they do not all fit.
pub(crate) fn run(base: MaterialId, count: usize) -> Result<impl Iterator<Item = MaterialId>> {
    let end = usize::from(base.get()) + count;
    if base == MaterialId::AIR || end > usize::from(MaterialId::MAX.get()) + 1 {
        return Err(Error::InvalidBase { base, roles: count });
    }
    Ok((base.get()..end as u16).filter_map(|number| MaterialId::new(number).ok()))
}
