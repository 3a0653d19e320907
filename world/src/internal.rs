//! What Budwood's other crates need of this one, in order to draw the same. Any release may change it.

pub use crate::block::{Cover, Filling, Geometry, HalfSpace, Piece, Polygon};
pub use crate::instance::{Content, Group, Hierarchy, Placed, Shared};
pub use crate::light::{BRIGHTNESS, TILE_SIDE as LIGHT_TILE_SIDE};
pub use crate::palette::{Definition, Look, Part};
pub use crate::render::sampling::jitter;
pub use crate::render::sky::{Sky, Tones};
pub use crate::render::stand_in::{STAND_IN_PIXELS, STAND_IN_STEEPNESS, slopes_stand_ins};
pub use crate::text::{NotText, decode_text, decode_text_lossy};
