//! Cameras, options and pictures, which every renderer shares.

mod camera;
mod hull;
mod interior;
mod options;
mod picture;
mod relief;
mod studio;
mod view;

pub use camera::{Camera, Projection};
pub use interior::Interior;
pub use options::{Background, DebugView, Lens, Lod, Options, Quality};
pub use picture::Picture;
pub use relief::Relief;
pub use studio::Studio;
pub use view::{Vantage, View};

pub use crate::scene::raycast::Pick;
