//! From crossings to triangles, by dual contouring (Ju, Losasso, Schaefer and Warren, "Dual
//! Contouring of Hermite Data", 2002).
//!
//! A voxel's *cell* is the cube between its centre and that of the voxel one step up on every axis.
//! Each cell that the surface passes through gets a vertex for each sheet of it, and each edge
//! with a crossing gets a face that joins the four cells around it:
//!
//! ```text
//!    ○───────○───────○      ● ground     ○ open     × crossing     ◆ vertex
//!    │   ◆━━━×━━━◆   │
//!    │   ┃   │   ┃   │
//!    ○───×───●───×───○
//! ```
//!
//! Nothing here is stored. Meshers and ray casters all take their triangles from a [`Patch`].

mod batch;
mod feature;
mod grid;
mod lanes;
mod outline;
mod patch;
mod quadric;
mod sheets;
mod solver;
mod sparse;

pub use batch::PlaneBatch;
pub use feature::{Feature, Leaf};
pub use outline::PatchCrossing;
pub use patch::{Face, Patch, Vertex};
pub use quadric::{Plane, Quadric};
pub use solver::{Mean, Qef, Solver};
