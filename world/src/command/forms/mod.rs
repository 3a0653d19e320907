//! The JSON keys of those commands whose keys are not simply their fields.
//!
//! A form has two functions, which the [table](super::table) calls: `of` takes the command's fields
//! and gives what is written, and `fields` gives them back from what was read.

mod layer;
mod object;
mod palette;
mod placement;
mod stroke;

pub(super) use layer::LayerForm;
pub(super) use object::{ObjectForm, ObjectLayerForm};
pub(crate) use palette::material_item;
pub(super) use palette::{LinkedBlockForm, LinkedSetForm, MaterialForm};
pub(super) use placement::{InstanceForm, PlaceTemplateForm, SaveTemplateForm, SiteForm};
pub(super) use stroke::{Ink, SmoothForm, StrokeForm, Tool};
