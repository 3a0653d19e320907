//! Trees, bushes, grass and rocks: how each is grown, and where the landscapes put them.

mod broadleaf;
mod conifer;
mod drawing;
mod flora;
mod habitat;
mod species;
mod undergrowth;

pub(crate) use flora::{Flora, Planting};
pub(crate) use habitat::Conditions;
pub use species::Species;
