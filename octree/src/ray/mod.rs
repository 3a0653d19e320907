//! Rays, and where they first meet something.

mod line;
mod traverse;

pub use line::{Hit, Ray};
pub(crate) use traverse::cast;
