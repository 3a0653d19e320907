//! What a world saves: its palette, entities, instances, sites, voxels, generator and history.

mod catalog;
mod history;
mod sections;

pub(crate) use catalog::{Catalog, Swap};
pub use history::Step;
pub(crate) use history::{Change, History};
pub(crate) use sections::{Document, HISTORY_SECTION, UNITS_SECTION};
