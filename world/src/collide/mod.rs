//! Boxes that meet the drawn surface.
//!
//! A query fits the faces near the box, as the mesher would, and tests the box against each triangle.
//! Blocks and smooth ground take the same path, since blocks contour to their own faces.

mod body;
mod collider;
mod convex;
mod obstacles;
mod slide;

pub use body::Body;
pub use collider::{Collider, Contact, Space, Sweep};
pub use slide::{Gait, Slide};
