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
