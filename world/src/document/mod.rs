//! What a world saves: its layers, palette, entities, instances, sites, objects, templates, data, units,
//! generator and history.

mod asset;
mod blocksets;
mod catalog;
mod content;
mod data;
mod directory;
mod history;
mod journal;
mod layers;
mod rows;
mod sections;
mod stack;
mod stale;
mod swaps;
mod ticket;
mod version1;

pub(crate) use asset::Asset;
pub(crate) use catalog::Catalog;
pub(crate) use content::{Content, LayerChange, Trees};
pub(crate) use data::data_key;
pub use history::Step;
pub(crate) use history::{Effects, History, Replay};
pub(crate) use journal::Journal;
pub(crate) use layers::LayerList;
pub(crate) use sections::{Document, HISTORY_SECTION, Opened};
pub(crate) use stack::LayerStack;
pub(crate) use ticket::Ticket;
pub(crate) use version1::upgrade_templates;
