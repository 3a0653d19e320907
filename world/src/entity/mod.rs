//! The things that are placed in a world: models, their rigs, and the entities that hold them.

mod clip;
mod encoding;
mod model;
mod piece;
mod pose;
mod rig;
mod sketch;
mod stamp;

use std::collections::BTreeMap;

pub use self::clip::{Clip, Pose, Track};
pub use self::model::Model;
pub(crate) use self::model::require_size;
pub use self::rig::{Bone, Rig};
pub use self::sketch::Sketch;
pub use self::stamp::Stamp;
use crate::error::{Error, Result};
use crate::palette::RoleDef;

/// A model with a name, and all else that is known about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Prefab")]
pub struct Entity {
    /// Names it among the entities of a world.
    pub id: String,
    /// What it is, such as `tree.broadleaf`. Entities of one kind share their slots in the palette.
    pub kind: String,
    /// Its voxels, at rest.
    pub model: Model,
    /// Anything else, such as its seed or its source.
    pub metadata: BTreeMap<String, String>,
    /// Its bones, if it can move.
    pub rig: Option<Rig>,
    /// The ways in which they move.
    pub clips: Vec<Clip>,
}

impl Entity {
    /// An entity with no metadata and no rig.
    pub fn new(id: impl Into<String>, kind: impl Into<String>, model: Model) -> Self {
        let id = id.into();
        let kind = kind.into();
        Self { id, kind, model, metadata: BTreeMap::new(), rig: None, clips: Vec::new() }
    }

    /// The same entity with other roles, each of which must be ground just if the old one is.
    pub(crate) fn with_roles(&self, change: impl FnMut(&RoleDef) -> RoleDef) -> Self {
        Self { model: self.model.with_roles(change), ..self.clone() }
    }

    /// The model as the clip with this name has it after `time` seconds. Its anchor stays where it
    /// was, so it can take the place of the model at rest.
    pub fn posed(&self, clip: &str, time: f64) -> Result<Model> {
        let found = self.rig.as_ref().zip(self.clips.iter().find(|other| other.name == clip));
        let missing =
            || Error::InvalidRig(format!("{:?} has no rig with a clip {clip:?}", self.id));
        let (rig, clip) = found.ok_or_else(missing)?;
        rig.bake(&self.model, &clip.pose(time)?)
    }
}
