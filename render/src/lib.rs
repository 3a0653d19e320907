//! The CPU renderer, and the sky that it shares with the Vulkan renderer. It needs no driver.
//!
//! ```
//! use budwood_world::World;
//! use budwood_world::render::{Options, View};
//!
//! let world = World::new();
//! let mut options = Options::default();
//! options.size = [64, 36].into();
//! let camera = world.camera(&View::default(), options.size)?;
//! let picture = budwood_render::draw(&world.scene(), &camera, &options)?;
//! assert!(picture.depth().iter().all(|depth| depth.is_infinite()));
//! # Ok::<(), budwood_world::Error>(())
//! ```

pub mod backend;
mod cpu;
mod lamps;
mod relief;
mod sampling;
mod sky;
mod sprite;
mod stand_in;

pub use cpu::draw;
pub use sprite::sprite;
