//! Models that are drawn by reference, and never written to the tree.

mod figure;
mod figures;
mod hierarchy;

use budwood_octree::MaterialId;

pub use self::figure::Figure;
pub use self::figures::Figures;
pub use self::hierarchy::{Content, Group, Hierarchy, Placed, Shared};
use crate::place::Transform;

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
