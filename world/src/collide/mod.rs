//! Boxes that meet the drawn surface.
//!
//! A query gathers the facets near the box, of the world and of each instance there, and tests the box
//! against each. Plain blocks give squares, from bit masks. Smooth ground is fitted as the mesher would.

mod body;
mod collider;
mod convex;
mod cubes;
mod escape;
mod obstacles;
mod slide;
mod source;
mod surface;

pub use body::Body;
pub use collider::{Collider, Contact, Space, Sweep};
pub use slide::{Gait, Slide};
