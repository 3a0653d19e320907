//! Changes to a world as values, which can be logged, sent to a peer and read from text.

mod json;
mod kinds;
mod lines;
mod parts;
mod values;

pub use kinds::{Command, Origin};
pub use lines::commands;
pub(crate) use lines::{from_lines, to_lines};
