//! Text as other programs write it: in any Unicode encoding, and with `4.0` for 4.

mod encoding;
mod whole;

pub(crate) use encoding::transcode;
pub use encoding::{NotText, decode_text, decode_text_lossy};
pub(crate) use whole::{Whole, whole};
