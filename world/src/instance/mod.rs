//! Models that are drawn by reference, and never written to the tree.

mod figures;

use std::fmt;

use budwood_octree::MaterialId;

pub use self::figures::{Figure, Figures};
use crate::place::Transform;

/// Names an instance for as long as its world lasts. It is below 2^53, so that JSON holds it exactly.
///
/// The figures of anchors have the ids from there on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

impl InstanceId {
    pub(crate) const LIMIT: u64 = 1 << 53;

    /// The id of the site, if this names the figure of its anchor.
    pub fn site(self) -> Option<u64> {
        self.0.checked_sub(Self::LIMIT)
    }

    pub(crate) fn of_site(id: u64) -> Self {
        Self(Self::LIMIT + id)
    }
}

impl fmt::Display for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One of a world's entities, standing somewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The entity's id.
    pub entity: String,
    /// Where and how it stands.
    pub transform: Transform,
    /// The material of its role 1. The others follow.
    pub base: MaterialId,
}

impl Instance {
    /// An instance of the entity with this id.
    pub fn new(entity: impl Into<String>, transform: Transform, base: MaterialId) -> Self {
        Self { entity: entity.into(), transform, base }
    }
}
