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

mod camera;
mod cpu;
mod hierarchy;
mod options;
mod pick;
mod picture;
mod sampling;
mod shapes;
mod sky;
mod sprite;
mod stand_in;
mod view;

pub use camera::{Camera, Projection};
pub use cpu::draw;
pub use options::{Background, DebugView, Lod, Options, Quality};
pub use pick::Pick;
pub use picture::Picture;
pub use sky::Interior;
pub use sprite::sprite;
pub use view::{Pose, View};

/// What other casters need in order to draw the same. It is not part of the stable interface.
#[doc(hidden)]
pub mod casting {
    pub use super::hierarchy::{Content, Group, Hierarchy, Placed, Shared};
    pub use super::sampling::jitter;
    pub use super::sky::{Sky, Tones};
    pub use super::stand_in::{STAND_IN_PIXELS, STAND_IN_STEEPNESS, slopes_stand_ins};
    pub use crate::block::{Cover, Filling, Geometry, HalfSpace, Piece, Polygon};
    pub use crate::light::{BRIGHTNESS, TILE_SIDE as LIGHT_TILE_SIDE};
    pub use crate::palette::{Definition, Look, Part};
}
