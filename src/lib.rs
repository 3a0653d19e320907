//! A voxel engine: one unbounded, memory-mapped world octree, ray cast by Vulkan compute.
//!
//! ```
//! use budwood::octree::{MaterialId, Shape};
//! use budwood::world::{World, render};
//!
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(1)?)?;
//! edit.finish()?;
//!
//! let mut options = render::Options::default();
//! options.size = [320, 180].into();
//! let camera = world.camera(&render::View::default(), options.size)?;
//! let picture = render::draw(&world.scene(), &camera, &options)?;
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ball.png");
//! budwood::formats::save_picture(&picture, path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | [`world`] | Worlds, with their materials, generators, history and cameras: the place to start |
//! | [`octree`] | The tree beneath: coordinates, shapes, snapshots, rays and the file |
//! | [`mesh`] | Watertight meshes of a world, and what can be measured on them |
//! | [`formats`] | Other people's files, in and out |
//! | [`bench`](mod@bench) | Timing Budwood on your own voxels |
//! | [`backend`] | What renderers are built on. It is unstable |
//! | `vk` | The Vulkan ray caster, with the feature `vulkan` |
//!
//! The default feature, `cli`, builds the `budwood` command and turns on the others. A library wants
//! `default-features = false, features = ["vulkan"]`, or `["window"]` for a swapchain too. The features
//! `openvdb` and `minecraft` add those families of files to [`formats`].

pub mod bench;
mod stage;
pub mod world;

#[doc(inline)]
pub use budwood_formats as formats;
#[doc(inline)]
pub use budwood_mesh as mesh;
#[doc(inline)]
pub use budwood_octree as octree;
pub use budwood_octree::glam;
#[doc(inline)]
pub use budwood_render::backend;
#[cfg(feature = "vulkan")]
#[doc(inline)]
pub use budwood_vk as vk;

/// The manual's programs are run as tests.
#[cfg(all(doctest, feature = "vulkan"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library-tutorial.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/generators.md")]
#[doc = include_str!("../docs/terrain.md")]
#[doc = include_str!("../docs/hermite.md")]
#[doc = include_str!("../docs/entities.md")]
#[doc = include_str!("../docs/document.md")]
#[doc = include_str!("../docs/streaming.md")]
#[doc = include_str!("../docs/blocks.md")]
#[doc = include_str!("../docs/views.md")]
#[doc = include_str!("../docs/megastructure.md")]
#[doc = include_str!("../docs/import-export.md")]
#[doc = include_str!("../docs/rendering.md")]
#[doc = include_str!("../docs/light.md")]
#[cfg_attr(feature = "rapier", doc = include_str!("../docs/destruction.md"))]
struct Manual;
