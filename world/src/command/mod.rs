//! Changes to a world as values, which can be logged, sent to a peer and read from text.
//!
//! Each command is declared once, by a row of [`table`]. The row gives its variant of [`Command`], its
//! `op`, its keys, and the list of a JSON document that it appears in.

mod binary;
mod claim;
mod declaration;
mod forms;
mod json;
mod keys;
mod lines;
mod origin;
mod stored;
mod stroke;
mod swap;
mod table;

pub use binary::{decode_commands, encode_commands};
pub use claim::Claim;
pub(crate) use forms::material_item;
pub use lines::commands;
pub use origin::Origin;
pub(crate) use stored::{from_line, from_lines, to_lines};
pub use stroke::Stroke;
pub(crate) use swap::{Swap, swap_of};
pub use table::Command;
pub(crate) use table::{OPS, Op};
