//! What a world saves: its layers, palette, entities, instances, sites, objects, templates, generator
//! and history.

mod blocksets;
mod catalog;
mod history;
mod layer;
mod object;
mod sections;

pub(crate) use catalog::{Catalog, Swap};
pub use history::Step;
pub(crate) use history::{Change, Effects, History};
pub(crate) use layer::LayerList;
pub use layer::{Layer, LayerId};
pub use object::{Object, ObjectLayer};
pub(crate) use sections::{Document, HISTORY_SECTION, Trees, UNITS_SECTION};
