//! Deciding where things go, and which way they face.

mod orientation;
mod pool;
mod scatter;
mod transform;

pub use orientation::Orientation;
pub use pool::{Variant, VariantPool};
pub use scatter::{Candidate, Scatter};
pub use transform::Transform;
