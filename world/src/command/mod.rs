//! Changes to a world as values, which can be logged, sent to a peer and read from text.

mod blocksets;
mod json;
mod kinds;
mod lines;
mod op;
mod parts;
mod strokes;
mod values;

pub(crate) use json::material_line;
pub(crate) use kinds::Swap;
pub use kinds::{Command, Origin, Stroke};
pub use lines::commands;
pub(crate) use lines::{from_lines, to_lines};
