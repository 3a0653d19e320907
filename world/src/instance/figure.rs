//! One instance as it is drawn.

use budwood_octree::MaterialId;

use crate::entity::Model;
use crate::place::Transform;

/// An instance in its present pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "PosedInstance", alias = "SceneInstance")]
pub struct Figure {
    /// Its voxels.
    pub model: Model,
    /// Where and how it stands.
    pub transform: Transform,
    /// The material of its role 1. The others follow.
    pub base: MaterialId,
}

/// Figures are equal if they are drawn alike. Models are compared by their keys.
impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        self.model.key() == other.model.key()
            && self.model.anchor() == other.model.anchor()
            && self.transform == other.transform
            && self.base == other.base
    }
}
