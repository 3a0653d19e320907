//! Whole meshes of a world's surface, and what can be measured on them. For a mesh of each chunk that
//! follows a world's edits, see [`MeshView`]; and for such meshes out to the horizon, [`RingView`].
//!
//! Every whole mesh is closed, wound outward, and manifold at its edges and vertices, whatever the voxels. Its
//! smooth ground does not intersect itself.
//!
//! ```
//! use budwood_mesh::{Options, extract};
//! use budwood_octree::{Field, MaterialId, Region, Shape, Store, Voxel};
//!
//! let mut store = Store::new();
//! let empty = store.empty(Voxel::AIR);
//! let mut edit = store.edit(&empty)?;
//! let ball = Field::of(&Shape::sphere([0, 0, 0], 20.0))?;
//! edit.fill_smooth(&ball, Voxel::ground(MaterialId::new(1)?))?;
//! let world = edit.finish()?;
//!
//! let mut options = Options::default();
//! let full = extract(&world, Region::ALL, &options)?;
//! assert!((full.volume() / 33_510.3 - 1.0).abs() < 0.001);
//!
//! options.error = Some(0.2);
//! let simple = extract(&world, Region::ALL, &options)?;
//! assert!(simple.topology().is_watertight() && simple.triangles.len() < full.triangles.len() / 5);
//! # Ok::<(), budwood_mesh::Error>(())
//! ```

mod adjacency;
mod cluster;
mod collapse;
mod compare;
mod contour;
#[cfg(feature = "rapier")]
mod debris;
mod distances;
mod error;
mod history;
mod intersections;
mod measure;
mod mesh;
mod mesher;
mod section;
mod topology;
mod triangle;
mod unfold;
mod view;

pub use compare::{Comparison, Distances, compare};
pub use distances::signed_distances;
pub use error::{Error, Result};
pub use measure::{Earthworks, Measures, earthworks, measure};
pub use mesh::Mesh;
pub use mesher::{Mesher, Method, Options, extract};
pub use section::{Section, Station, section};
pub use topology::Topology;
pub use view::{
    Arrays, ChunkChange, ChunkId, ChunkMesh, ChunkMesher, MeshView, ModelId, PackedVertex,
    Placement, Purpose, RingMesh, RingOptions, RingView, Triangles, ViewChange, ViewOptions,
};
#[cfg(feature = "rapier")]
pub use {
    debris::{Debris, DebrisOptions, Velocity},
    rapier3d,
    view::Colliders,
};
