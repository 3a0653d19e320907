//! The parts of a catalog that others refer to.

use budwood_octree::MaterialId;
use serde::{Deserialize, Serialize};

/// Something that voxels and instances use. Undo leaves it, since a peer or a later step may use it
/// too; it is given back once it is reclaimable and nothing does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Asset {
    /// By its id.
    Material(u16),
    /// By its key.
    Range(String),
    /// By its id.
    Entity(String),
}

impl From<MaterialId> for Asset {
    fn from(id: MaterialId) -> Self {
        Self::Material(id.get())
    }
}
