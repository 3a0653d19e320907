//! From voxels to polygons. All methods start from the same four-sided faces, one for each crossing.
//!
//! Plain dual contouring may intersect itself. A *clean* mesh does not, by this argument (after Ju and Udeshi,
//! "Intersection-free Contouring on an Octree Grid", 2006). While every vertex lies inside its own cell, the
//! tetrahedra between an edge of the grid and the vertices of two cells beside it fill space without overlap. So
//! triangles that keep to the tetrahedra of their own edges cannot meet:
//!
//! ```text
//!    a───────d      a───────d      a───────d      a, b, c, d   vertices
//!    │ ╲     │      │ ╲   ╱ │     ╱  ╲   ╱ │      m, n         crossings
//!    │   ╲   │      │   m   │    n ─── m   │
//!    │     ╲ │      │ ╱   ╲ │     ╲  ╱   ╲ │
//!    b───────c      b───────c      b───────c
//!      split           fan        fan with arc
//! ```
//!
//! A face is *split* if that passes a test, and is otherwise a *fan*, which always keeps to them. Where a fan
//! would fold, its side gives way to the *arc* between two crossings. A cell with several sheets has only arcs.
//!
//! All that is decided cell by cell, so patches agree. What breaks the argument is a *sharp* vertex, which has
//! left its cell for a crease, or keeps a wall upright. Those alone are reviewed, with an exact test.

mod blocks;
mod contouring;
mod downsample;
mod facing;
mod patch_list;
mod piece;
mod placement;
mod polygons;
mod review;
mod rounds;
mod rules;
mod samples;
mod triangulator;
mod welder;

pub(crate) use blocks::merged_blocks;
pub(crate) use contouring::Contouring;
pub(crate) use downsample::Downsampled;
pub(crate) use patch_list::{PatchList, Scope};
pub(crate) use rules::{Rules, Style, VertexKey};
pub(crate) use welder::MAX_FACES;
