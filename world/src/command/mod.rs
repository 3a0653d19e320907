//! Changes to a world as values, which can be logged, sent to a peer and read from text.

mod json;
mod kinds;
mod lines;

pub use kinds::{Command, Origin};
pub use lines::commands;
