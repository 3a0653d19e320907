//! Changes to a world as values, which can be logged, sent to a peer and read from text.

mod blocksets;
mod json;
mod kinds;
mod lines;
mod op;
mod parts;
mod stored;
mod strokes;
mod swap;
mod values;

pub(crate) use json::material_line;
pub use kinds::{Command, Origin, Stroke};
pub use lines::commands;
pub(crate) use stored::{from_line, from_lines, to_lines};
pub(crate) use swap::{Swap, swap_of};
