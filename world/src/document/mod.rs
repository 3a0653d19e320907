//! What a world saves: its layers, palette, entities, instances, sites, objects, templates, generator
//! and history.

mod blocksets;
mod catalog;
mod history;
mod layers;
mod objects;
mod sections;

pub(crate) use catalog::Catalog;
pub use history::Step;
pub(crate) use history::{Change, Effects, History};
pub(crate) use layers::LayerList;
pub(crate) use sections::{Document, HISTORY_SECTION, Trees, UNITS_SECTION};
