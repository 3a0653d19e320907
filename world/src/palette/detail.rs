//! The texture that renderers add to a material.

use serde::{Deserialize, Serialize};

/// A procedural texture that the Vulkan renderer adds to a material. It takes no room in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Detail {
    /// One even colour, without the slight difference that each block otherwise has.
    Flat,
    /// A fine speckle, as of sand, snow, soil or concrete.
    Grain,
    /// Blotches, cracks and relief.
    Rock,
    /// Rock that lies in level beds.
    Strata,
    /// Grass, with soil under its edge and on steep slopes.
    Turf,
    /// Upright streaks, as of bark or stalks.
    Fibres,
}

impl Detail {
    /// Every kind. A file stores a place in this list, so new ones go at its end.
    pub const ALL: &[Self] =
        &[Self::Flat, Self::Grain, Self::Rock, Self::Strata, Self::Turf, Self::Fibres];
}
