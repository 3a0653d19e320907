//! Budwood's Vulkan compute ray caster.
//!
//! A [`Renderer`] keeps a copy of the part of a snapshot that the camera needs, at the detail that
//! it needs, and casts a ray through that for each pixel. After an edit it uploads only the new
//! nodes. Vulkan is loaded at run time, so a program that uses this crate still starts where there
//! is no driver, and can fall back on [`budwood_render::draw`].
//!
//! ```
//! use budwood_octree::{MaterialId, Shape};
//! use budwood_vk::Renderer;
//! use budwood_world::World;
//! use budwood_world::render::{Camera, Options};
//!
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(3)?)?;
//! edit.finish()?;
//!
//! let camera = Camera::look_at([0, 0, 60], [0, 0, 0])?;
//! let mut options = Options::default();
//! options.size = [161, 91].into();
//!
//! let mut renderer = Renderer::new()?;
//! let picture = renderer.draw(&world.scene(), &camera, &options)?;
//! assert_eq!(picture.depth()[161 * 91 / 2], 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod backend;
mod device;
mod error;
mod options;
mod passes;
#[cfg(feature = "window")]
mod presenter;
mod renderer;
mod stats;
mod target;
mod tree;

pub use ash;
#[cfg(feature = "window")]
pub use device::window::Canvas;
pub use device::{HostDevice, ValidationLog};
pub use error::{Error, Result};
pub use options::RendererOptions;
#[cfg(feature = "window")]
pub use presenter::Presenter;
pub use renderer::Renderer;
pub use stats::{PassTime, Stats};
pub use target::Target;
