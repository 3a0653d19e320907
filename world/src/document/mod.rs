//! What a world saves: its palette, voxels, generator and history.

mod history;
mod sections;

pub use history::Step;
pub(crate) use history::{Change, History};
pub(crate) use sections::{Document, HISTORY_SECTION, UNITS_SECTION};
