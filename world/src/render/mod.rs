//! Cameras, options and pictures, which every renderer shares.

mod camera;
mod interior;
mod options;
mod picture;
mod view;

pub use camera::{Camera, Projection};
pub use interior::Interior;
pub use options::{Background, DebugView, Lod, Options, Quality};
pub use picture::Picture;
pub use view::{Vantage, View};

pub use crate::scene::raycast::Pick;
