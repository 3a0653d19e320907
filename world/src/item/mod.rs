//! The plain values that a document holds beside its voxels, and the rules for their names.

mod datum;
mod layer;
mod map;
pub(crate) mod name;
mod object;
mod units;

pub use datum::{Datum, Json};
pub use layer::Layer;
pub use map::MapFrame;
pub use object::{Object, ObjectLayer};
pub use units::SourceUnits;
