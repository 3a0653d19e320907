//! Cameras and pictures, which every renderer shares, and a plain renderer for the CPU.
//!
//! ```
//! use budwood_world::{World, render};
//!
//! let world = World::new();
//! let mut options = render::Options::default();
//! options.size = [64, 36].into();
//! let camera = world.camera(&render::View::default(), options.size)?;
//! let picture = render::draw(&world.scene(), &camera, &options)?;
//! assert!(picture.depth().iter().all(|depth| depth.is_infinite()));
//! # Ok::<(), budwood_world::Error>(())
//! ```

mod boxes;
mod camera;
mod cpu;
mod figures;
mod interior;
mod options;
mod pick;
mod picture;
pub(crate) mod sampling;
mod shapes;
pub(crate) mod sky;
mod sprite;
pub(crate) mod stand_in;
mod view;

pub use camera::{Camera, Projection};
pub use cpu::draw;
pub use interior::Interior;
pub use options::{Background, DebugView, Lod, Options, Quality};
pub use pick::Pick;
pub use picture::Picture;
pub use sprite::sprite;
pub use view::{Vantage, View};
